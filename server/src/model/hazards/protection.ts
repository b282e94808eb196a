// Asks what would go wrong without an S_NOP: for hovers, and for finding wait states that nothing needs.
import { startAt, walkPaths, whenShorter } from '../../analysis/path-walk.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import { rulesOf } from '../../release/lifetime.ts';
import type { ModelContext } from '../context.ts';
import { LONGEST_MFMA_WAIT } from './cdna/mfma-timing.ts';
import { HazardContext, type HazardRule } from './hazard.ts';
import { hazardRulesFor } from './index.ts';
import { RulesByOpcode } from './rules-by-opcode.ts';
import { Timeline, type Step } from './timeline.ts';

/** A hazard that the S_NOP keeps away. */
export interface Protected {
  readonly rule: HazardRule;
  readonly producer: MachineInstr | undefined;
  readonly consumer: MachineInstr;
  /** How many of the S_NOP's wait states it needs. */
  readonly needed: number;
}

export interface Protection {
  readonly present: number;
  /** The most that any of `hazards` needs. */
  readonly needed: number;
  readonly hazards: readonly Protected[];
  /** Within reach lies code that the rules cannot see into: inline assembly, a call, a return or a broken line. */
  readonly isUncertain: boolean;
}

/** Room for a second S_NOP and a bundle's header. */
const JUST_BELOW = 3;

/** Judges the S_NOPs of one function for one GPU, by every wait-state rule, whatever `--only` says. */
export class NopJudge {
  readonly context: HazardContext;
  private readonly rules: RulesByOpcode;

  constructor(scope: ModelContext) {
    const { fn, target, settings } = scope;
    this.context = new HazardContext(scope, new Timeline(fn, target), rulesOf(settings));
    this.rules = RulesByOpcode.of(hazardRulesFor(scope), scope);
  }

  protectionOf(nop: MachineInstr): Protection {
    const step = this.context.timeline.stepOf(nop);
    const present = step.waitStates;
    const consumers = this.within(step, 'next');
    const hazards: Protected[] = [];
    const [whole, cut] = [this.freshContext(), this.freshContext()];
    for (const consumer of consumers) {
      for (const rule of this.rules.rulesFor(consumer.opcode).ofWaitStates) {
        step.waitStates = 0;
        const without = rule.find(consumer, cut);
        step.waitStates = present;
        if (!without || without.missing <= (rule.find(consumer, whole)?.missing ?? 0)) continue;
        hazards.push({
          rule,
          producer: without.hit?.producer.anchor,
          consumer: consumer.anchor,
          needed: Math.min(present, without.missing),
        });
      }
    }
    const isOpaque = ({ opcode, operation }: Step): boolean =>
      opcode.isInlineAsm || opcode.isCall || operation.isBroken || (opcode.isIndirectBranch && !opcode.isReturn);
    // An XNACK clause has no greatest length.
    const isLongClause =
      consumers.length >= LONGEST_MFMA_WAIT && consumers.every(({ opcode }) => opcode.isVMEM || opcode.isSMEM);
    return {
      present,
      needed: Math.max(0, ...hazards.map(({ needed }) => needed)),
      hazards,
      isUncertain:
        this.context.fn.hasUnknownEdges ||
        isLongClause ||
        consumers.some(isOpaque) ||
        this.within(step, 'previous').some(isOpaque),
    };
  }

  /** The quick answer for the usual S_NOP: an instruction just below needs all of it. */
  isPlainlyNeeded(nop: MachineInstr): boolean {
    const context = this.freshContext();
    const step = context.timeline.stepOf(nop);
    step.waitStates--;
    let isNeeded = false;
    for (let next = step.next; next && !isNeeded && next.anchor.index <= nop.index + JUST_BELOW; next = next.next) {
      for (const rule of this.rules.rulesFor(next.opcode).ofWaitStates)
        isNeeded ||= rule.find(next, context) !== undefined;
    }
    step.waitStates++;
    return isNeeded;
  }

  /**
   * Judges later S_NOPs as if this one held only `waitStates`. Two that can each go may not both go; if each is
   * cut to what it needs before the next is judged, any choice of those cuts is safe.
   */
  assume(nop: MachineInstr, waitStates: number): void {
    this.context.timeline.stepOf(nop).waitStates = waitStates;
    this.context.timeline.noteChange(nop);
  }

  /** A rule may keep state in a context, which holds only while the wait states stay the same. */
  private freshContext(): HazardContext {
    return new HazardContext(this.context, this.context.timeline, this.context.rules);
  }

  /** The steps that lie within the longest wait of any rule, on some path in one direction. */
  private within(from: Step, side: 'next' | 'previous'): Step[] {
    const { timeline } = this.context;
    const steps = new Set<Step>();
    walkPaths([startAt(from.anchor, 0)], {
      direction: side === 'next' ? 'forward' : 'backward',
      visited: whenShorter((distance) => distance),
      through({ block, state, from: earlier }) {
        let distance = state;
        let step = !earlier ? from[side] : side === 'next' ? timeline.first(block) : timeline.last(block);
        for (; step && distance < LONGEST_MFMA_WAIT; step = step[side]) {
          steps.add(step);
          distance += step.waitStates;
        }
        return distance < LONGEST_MFMA_WAIT ? distance : undefined;
      },
    });
    return [...steps];
  }
}

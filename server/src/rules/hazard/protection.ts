// Asks what would go wrong without an S_NOP: for hovers, and for finding wait states that nothing needs.
import type { MachineInstr } from '../../mir/machine-function.ts';
import type { FunctionContext } from '../rule.ts';
import { Dispatch } from './engine/dispatch.ts';
import { Scene, type HazardRule } from './engine/hazard.ts';
import { Timeline, type Step } from './engine/timeline.ts';
import { HAZARD_RULES } from './index.ts';
import { LONGEST_MFMA_WAIT } from './cdna/mfma-timing.ts';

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
  readonly scene: Scene;
  private readonly dispatch: Dispatch;

  constructor(context: FunctionContext) {
    const { fn, target, hasGpu, settings } = context;
    this.scene = new Scene(context, new Timeline(fn, target), settings.rules);
    const isLeftOut = (rule: HazardRule): boolean => rule.isAfterLlvm22 === true && settings.rules === 'llvm-22';
    this.dispatch = Dispatch.of(HAZARD_RULES, context, (rule) => hasGpu && rule.appliesTo!(target) && !isLeftOut(rule));
  }

  protectionOf(nop: MachineInstr): Protection {
    const step = this.scene.timeline.stepOf(nop);
    const present = step.waitStates;
    const consumers = this.within(step, 'next');
    const hazards: Protected[] = [];
    const [whole, cut] = [this.freshScene(), this.freshScene()];
    for (const consumer of consumers) {
      for (const rule of this.dispatch.rulesFor(consumer.opcode).ofWaitStates) {
        step.waitStates = 0;
        const without = rule.find(consumer, cut);
        step.waitStates = present;
        if (!without || without.lack <= (rule.find(consumer, whole)?.lack ?? 0)) continue;
        hazards.push({
          rule,
          producer: without.hit?.producer.anchor,
          consumer: consumer.anchor,
          needed: Math.min(present, without.lack),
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
        this.scene.fn.hasUnknownEdges ||
        isLongClause ||
        consumers.some(isOpaque) ||
        this.within(step, 'previous').some(isOpaque),
    };
  }

  /** The quick answer for the usual S_NOP: an instruction just below needs all of it. */
  isPlainlyNeeded(nop: MachineInstr): boolean {
    const scene = this.freshScene();
    const step = scene.timeline.stepOf(nop);
    step.waitStates--;
    let isNeeded = false;
    for (let next = step.next; next && !isNeeded && next.anchor.index <= nop.index + JUST_BELOW; next = next.next) {
      for (const rule of this.dispatch.rulesFor(next.opcode).ofWaitStates)
        isNeeded ||= rule.find(next, scene) !== undefined;
    }
    step.waitStates++;
    return isNeeded;
  }

  /**
   * Judges later S_NOPs as if this one held only `waitStates`. Two that can each go may not both go; if each is
   * cut to what it needs before the next is judged, any choice of those cuts is safe.
   */
  assume(nop: MachineInstr, waitStates: number): void {
    this.scene.timeline.stepOf(nop).waitStates = waitStates;
    this.scene.timeline.noteChange(nop);
  }

  /** A rule may keep state in a scene, which holds only while the wait states stay the same. */
  private freshScene(): Scene {
    return new Scene(this.scene, this.scene.timeline, this.scene.isLatest ? 'latest' : 'llvm-22');
  }

  /** The steps that lie within the longest wait of any rule, on some path in one direction. */
  private within(from: Step, side: 'next' | 'previous'): Step[] {
    const { timeline } = this.scene;
    const distances = new Map<Step, number>();
    const entered = new Map<number, number>();
    const pending = [{ step: from[side], block: from.anchor.block, distance: 0 }];
    for (const path of pending) {
      let { step, distance } = path;
      for (; step && distance < LONGEST_MFMA_WAIT; step = step[side]) {
        distances.set(step, distance);
        distance += step.waitStates;
      }
      if (distance >= LONGEST_MFMA_WAIT) continue;
      for (const block of side === 'next' ? path.block.successors : path.block.predecessors) {
        if ((entered.get(block.index) ?? Infinity) <= distance) continue;
        entered.set(block.index, distance);
        pending.push({ step: side === 'next' ? timeline.first(block) : timeline.last(block), block, distance });
      }
    }
    return [...distances.keys()];
  }
}

// Asks the models what would go wrong if an instruction were another, or gone: for hovers, and for spare NOPs and waits.
import { startAt, walkPaths, whenShorter } from '../../analysis/path-walk.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import type { Side } from '../../mir/neighbours.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { rulesOf } from '../../release/lifetime.ts';
import { groupBy } from '../../support/group-by.ts';
import type { DepctrField } from '../../target/depctr.ts';
import { isWaitcnt, type Waitcnt } from '../../target/waitcnt.ts';
import type { ModelContext } from '../context.ts';
import { LONGEST_MFMA_WAIT } from '../hazards/cdna/mfma-timing.ts';
import { HazardContext, type Hazard, type HazardRule } from '../hazards/hazard.ts';
import { hazardRulesFor } from '../hazards/index.ts';
import { leavesFunction } from '../hazards/predicates.ts';
import { RulesByOpcode } from '../hazards/rules-by-opcode.ts';
import { isNop, Timeline, type Step } from '../hazards/timeline.ts';
import { missingSgprWaits } from '../sgpr-wait/analysis.ts';
import { requiredWithout } from '../waitcnt/analysis.ts';
import { countsOfNeeds } from '../waitcnt/required-waits.ts';
import { buildWaits } from '../../mir/waits.ts';
import { LooserWaits, type Loosening } from './counters.ts';

/** A hazard that a change would bring about, or make worse. */
export interface Exposed {
  readonly rule: HazardRule;
  readonly hazard: Hazard;
  readonly consumer: MachineInstr;
  /** How many of the instruction's wait states it needs. */
  readonly needed: number;
}

export interface Protection {
  /** The instruction's wait states. */
  readonly present: number;
  /** The most that any of `hazards` needs. */
  readonly needed: number;
  readonly hazards: readonly Exposed[];
  /** Within reach lies code that the rules cannot see into: inline assembly, a call, a caller or a broken line. */
  readonly isUncertain: boolean;
}

export type LostWait = { readonly consumer: MachineInstr } & (
  | { readonly counts: Waitcnt }
  | { readonly fields: readonly DepctrField[] }
);

/** Room for a second S_NOP and a bundle's header. */
const JUST_BELOW = 3;
/** In wait states, for a hazard that they do not end. */
const FURTHEST_CONSUMER = 2000;

/** One function on one GPU, with the changes assumed so far. It asks every hazard rule, whatever `--only` says. */
export class WhatIf {
  readonly timeline: Timeline;
  private readonly scope: ModelContext;
  private readonly rules: RulesByOpcode;
  private readonly release: number;
  private looser: LooserWaits | undefined;
  /** The rule that needed the last S_NOP. In unrolled code it needs the next one too. */
  private likelyRule: HazardRule | undefined;

  /** `release` chooses the hazard rules. */
  constructor(scope: ModelContext, release = rulesOf(scope.settings)) {
    this.release = release;
    this.scope = scope;
    this.timeline = new Timeline(scope.target);
    this.rules = RulesByOpcode.of(hazardRulesFor(scope, release), scope);
  }

  /**
   * Later questions take this change as made. Two NOPs that can each go may not both go; if each change is assumed
   * before the next is judged, any choice of them is safe.
   */
  assume(instruction: MachineInstr, replacement: ParsedInstr | undefined): void {
    this.timeline.replace(this.timeline.stepOf(instruction), replacement);
  }

  /** Tries counter waits with higher counts. */
  get looserWaits(): LooserWaits {
    return (this.looser ??= new LooserWaits(this.scope));
  }

  /** Assumes a loosening that the counters allow, unless the wait also keeps a hazard away. */
  loosen(loosening: Loosening): boolean {
    const [replacement] = buildWaits(this.scope.target, loosening.counts);
    const { hazards, isUncertain } = this.protectionOf(loosening.wait, replacement);
    if (hazards.length > 0 || isUncertain) return false;
    this.assume(loosening.wait, replacement);
    this.looserWaits.assume(loosening, replacement);
    return true;
  }

  /** What the instruction keeps away and `replacement` would not. `reach` is in wait states, on each side. */
  protectionOf(instruction: MachineInstr, replacement?: ParsedInstr, reach = LONGEST_MFMA_WAIT): Protection {
    const step = this.timeline.stepOf(instruction);
    const { hasUnknownEdges } = this.scope.fn;
    const present = step.waitStates;
    const [asIs, changed] = [this.newContext(), this.newContext()];
    const [above, below] = [this.near(step, 'previous', reach), this.near(step, 'next', reach)];
    const consumers = new Set(below);
    // An XNACK clause has no greatest length.
    const isLongClause = below.length >= reach && below.every(({ opcode }) => opcode.isVMEM || opcode.isSMEM);
    let isUncertain = !replacement && (hasUnknownEdges || isLongClause || above.some(isOpaque) || below.some(isOpaque));
    // The caller may go on with the consumer of any rule.
    isUncertain ||= isNop(step.opcode) && below.some(({ opcode }) => leavesFunction(opcode));

    // A hazard that the instruction ends would last until something else does.
    for (const { expiresAt } of this.rules.rules) {
      if (!expiresAt?.(step.operation, asIs) || (replacement && expiresAt(replacement, asIs))) continue;
      isUncertain ||= hasUnknownEdges;
      this.walk(step, 'next', (next, distance) => {
        consumers.add(next);
        isUncertain ||= isOpaque(next) || leavesFunction(next.opcode) || distance >= FURTHEST_CONSUMER;
        return distance < FURTHEST_CONSUMER && !expiresAt(next.operation, asIs);
      });
    }

    const found: [HazardRule, Step, Hazard][] = [];
    const check = (consumer: Step, rules: readonly HazardRule[]): void => {
      for (const rule of rules) {
        const hazard = rule.find(consumer, changed);
        if (hazard) found.push([rule, consumer, hazard]);
      }
    };
    this.timeline.whileReplaced(step, replacement, () => {
      for (const consumer of consumers) check(consumer, this.rules.rulesFor(consumer.opcode).ofWaitStates);
      // Wait states count only above a consumer, but the fixes of other rules can follow it.
      for (const consumer of above) consumers.add(consumer);
      for (const consumer of consumers) check(consumer, this.rules.rulesFor(consumer.opcode).others);
    });
    const hazards = found
      .filter(([rule, consumer, { missing }]) => missing > (rule.find(consumer, asIs)?.missing ?? 0))
      .map(([rule, { anchor }, hazard]) => {
        const needed = Math.min(present, rule.needsWaitStates ? hazard.missing : 1);
        return { rule, hazard, consumer: anchor, needed };
      });
    return { present, needed: Math.max(0, ...hazards.map(({ needed }) => needed)), hazards, isUncertain };
  }

  /** The counter waits or SGPR waits that would be missing without this one. It assumes no other change. */
  waitsLostWith(wait: MachineInstr): LostWait[] {
    const { scope } = this;
    if (isWaitcnt(wait.opcode)) {
      const needs = groupBy(requiredWithout(scope, wait), ({ consumer }) => consumer);
      return Array.from(needs, ([consumer, own]) => ({ consumer, counts: countsOfNeeds(own) }));
    }
    const known = missingSgprWaits(scope);
    return Array.from(missingSgprWaits(scope, { without: wait }), ([consumer, { waits }]) => ({
      consumer,
      fields: [...waits.keys()].filter((field) => !known.get(consumer)?.waits.has(field)),
    })).filter(({ fields }) => fields.length > 0);
  }

  /** The quick answer for the usual S_NOP: an instruction just below needs all of it. */
  isPlainlyNeeded(nop: MachineInstr): boolean {
    const context = this.newContext();
    const step = this.timeline.stepOf(nop);
    step.waitStates--;
    let isNeeded = false;
    for (let next = step.next; next && !isNeeded && next.anchor.index <= nop.index + JUST_BELOW; next = next.next) {
      isNeeded = this.lacksWaitStates(next, context);
    }
    step.waitStates++;
    return isNeeded;
  }

  private lacksWaitStates(consumer: Step, context: HazardContext): boolean {
    const { likelyRule } = this;
    const rules = this.rules.rulesFor(consumer.opcode).ofWaitStates;
    if (likelyRule && rules.includes(likelyRule) && likelyRule.find(consumer, context)) return true;
    for (let index = 0; index < rules.length; index++) {
      const rule = rules[index]!;
      if (rule === likelyRule || !rule.find(consumer, context)) continue;
      this.likelyRule = rule;
      return true;
    }
    return false;
  }

  /** A rule may keep notes in a context, which hold only while the code stays the same. */
  private newContext(): HazardContext {
    return new HazardContext(this.scope, this.timeline, this.release);
  }

  private near(from: Step, side: Side, reach: number): Step[] {
    const steps = new Set<Step>();
    this.walk(from, side, (step, distance) => distance < reach && Boolean(steps.add(step)));
    return [...steps];
  }

  /** Visits the other steps on each path, with the wait states between them and `from`, until `goesOn` says no. */
  private walk(from: Step, side: Side, goesOn: (step: Step, distance: number) => boolean): void {
    const { timeline } = this;
    walkPaths([startAt(from.anchor, 0)], {
      direction: side === 'next' ? 'forward' : 'backward',
      visited: whenShorter((distance) => distance),
      through({ block, state, from: earlier }) {
        let distance = state;
        let step = !earlier ? from[side] : side === 'next' ? timeline.first(block) : timeline.last(block);
        for (; step; step = step[side]) {
          if (step === from || !goesOn(step, distance)) return undefined;
          distance += step.waitStates;
        }
        return distance;
      },
    });
  }
}

function isOpaque({ opcode, operation }: Step): boolean {
  return opcode.isInlineAsm || opcode.isCall || operation.isBroken || (opcode.isIndirectBranch && !opcode.isReturn);
}

// Goes through a function once, in the order of the layout, as GCNHazardRecognizer does.
import type { SegmentCache } from '../../analysis/check-cache.ts';
import type { MachineBasicBlock, MachineInstr } from '../../mir/machine-function.ts';
import { rulesOf } from '../../release/lifetime.ts';
import type { Target } from '../../target/target.ts';
import type { ModelContext } from '../context.ts';
import { nops } from './fixes.ts';
import { HazardContext, whyUnconfirmed, type Hazard, type HazardRule } from './hazard.ts';
import { missingForLlc } from './llc.ts';
import { PlannedFix } from './planned-fix.ts';
import { RulesByOpcode } from './rules-by-opcode.ts';
import { nopCapacity, Timeline, type Step } from './timeline.ts';

interface Match {
  readonly rule: HazardRule;
  readonly hazard: Hazard;
}

export interface FoundHazard extends Match {
  readonly consumer: Step;
  readonly fix: PlannedFix;
  /** How much of what is missing the file's own llc would insert. */
  readonly byLlc: number;
}

/** llc keeps to this inside a bundle on every GPU. */
const BUNDLED_NOP_CAPACITY = 8;

/** Each hazard is judged with the earlier ones fixed. The fixes serve all of `targets`. */
export function findHazards(
  scope: ModelContext,
  wanted: readonly HazardRule[],
  targets: readonly Target[],
): readonly FoundHazard[] {
  const rules = RulesByOpcode.of(wanted, scope);
  const cache = rules.cacheOf(scope);
  const recognizer = new Recognizer(scope, rules, Math.min(...targets.map(nopCapacity)));
  for (const block of scope.fn.blocks) recognizer.checkBlock(block, cache);
  return recognizer.found;
}

class Recognizer {
  readonly found: FoundHazard[] = [];
  private readonly context: HazardContext;
  private readonly rules: RulesByOpcode;
  private readonly capacity: number;
  private readonly fixOf = new Map<Step, PlannedFix>();
  /** How often an unconfirmed hazard was met, reported or not. */
  private unconfirmedCount = 0;

  constructor(scope: ModelContext, rules: RulesByOpcode, capacity: number) {
    this.context = new HazardContext(scope, new Timeline(scope.target), rulesOf(scope.settings));
    this.rules = rules;
    this.capacity = capacity;
  }

  checkBlock(block: MachineBasicBlock, cache: SegmentCache): void {
    const { fn, timeline } = this.context;
    const visit = (instruction: MachineInstr): boolean => {
      const known = this.found.length + this.unconfirmedCount;
      const step = timeline.stepOf(instruction);
      this.check(step, undefined);
      for (let next = step.plannedAfter; next; next = next.plannedAfter) this.check(next, this.fixOf.get(next));
      return this.found.length + this.unconfirmedCount > known;
    };
    cache.visit(fn, block, visit, timeline);
  }

  /**
   * As in llc, the wait states are measured first and inserted last. What a planned instruction needs in its
   * turn becomes part of the fix that planned it, its `owner`.
   */
  private check(consumer: Step, owner: PlannedFix | undefined): void {
    const { context } = this;
    const { ofWaitStates, others } = this.rules.rulesFor(consumer.opcode);
    let short: Match[] | undefined;
    let unconfirmed: Match[] | undefined;
    for (let index = 0; index < ofWaitStates.length; index++) {
      const rule = ofWaitStates[index]!;
      const hazard = rule.find(consumer, context);
      if (hazard && whyUnconfirmed(rule, context.target)) (unconfirmed ??= []).push({ rule, hazard });
      else if (hazard) (short ??= []).push({ rule, hazard });
    }
    const byLlc = short ? this.waitStatesByLlc(ofWaitStates, consumer) : 0;
    for (let index = 0; index < others.length; index++) {
      const rule = others[index]!;
      const hazard = rule.find(consumer, context);
      if (hazard && whyUnconfirmed(rule, context.target)) (unconfirmed ??= []).push({ rule, hazard });
      else if (hazard) this.applyFix({ rule, hazard }, consumer, owner);
    }
    if (short) this.addWaitStates(short, consumer, owner, byLlc);
    if (unconfirmed && !owner) for (const match of unconfirmed) this.offerFix(match, consumer);
  }

  private addWaitStates(short: readonly Match[], consumer: Step, owner: PlannedFix | undefined, byLlc: number): void {
    const { context } = this;
    const fix = owner ?? new PlannedFix(consumer.anchor, 'wait states');
    const missing = Math.max(...short.map(({ hazard }) => hazard.missing));
    const capacity = consumer.anchor.bundle ? Math.min(this.capacity, BUNDLED_NOP_CAPACITY) : this.capacity;
    const title = fix.addWaitStates(missing, capacity, consumer, context);
    for (const step of fix.inserted) this.fixOf.set(step, fix);
    if (owner) return;
    fix.title = title;
    for (const match of short) this.found.push({ ...match, consumer, fix, byLlc });
  }

  private waitStatesByLlc(rules: readonly HazardRule[], consumer: Step): number {
    return Math.max(...rules.map((rule) => missingForLlc(rule, consumer, this.context)));
  }

  /** The fix of an unconfirmed hazard is enough by itself. It is not assumed, so it hides no certain hazard. */
  private offerFix({ rule, hazard }: Match, consumer: Step): void {
    this.unconfirmedCount++;
    // The fix for a producer's first consumer serves those below it.
    const last = this.found.at(-1);
    const isServed = last?.rule === rule && hazard.hit && last.hazard.hit?.producer === hazard.hit.producer;
    if (isServed && last.consumer.anchor.block === consumer.anchor.block && hazard.hit!.path.length === 1) return;
    // With one key, the wait states of two fixes are not added up.
    const fix = new PlannedFix(consumer.anchor, rule.needsWaitStates ? 'wait states' : rule.name);
    const { target } = this.context;
    fix.offer(hazard.fix ?? (rule.needsWaitStates ? nops(target, hazard.missing) : {}), target);
    this.found.push({ rule, hazard, consumer, fix, byLlc: 0 });
  }

  private applyFix({ rule, hazard }: Match, consumer: Step, owner: PlannedFix | undefined): void {
    if (owner && hazard.isInferred) return;
    if (owner) owner.exceedsLlc = true;
    const fix = owner ?? new PlannedFix(consumer.anchor, rule.name);
    const byLlc = missingForLlc(rule, consumer, this.context);
    for (const step of hazard.fix?.replaces ?? []) fix.absorb(this.fixOf.get(step));
    const before = fix.apply(hazard.fix ?? {}, consumer, this.context);
    for (const step of fix.inserted) this.fixOf.set(step, fix);
    // The fix of an unconfirmed hazard must not hide a certain one behind it.
    if (hazard.isInferred) for (const step of fix.inserted) this.context.timeline.remove(step);
    else for (const step of before) this.check(step, fix);
    if (owner) return;
    fix.title = hazard.fix?.title;
    this.found.push({ rule, hazard, consumer, fix, byLlc });
  }
}

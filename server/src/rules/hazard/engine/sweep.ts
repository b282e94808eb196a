// Goes through a function once, in the order of the text, as llc does.
import type { SegmentCache } from '../../../analysis/check-cache.ts';
import type { MachineBasicBlock, MachineInstr } from '../../../mir/machine-function.ts';
import { noFixBecause } from '../../availability.ts';
import type { Finding, FunctionContext } from '../../rule.ts';
import { Dispatch } from './dispatch.ts';
import { Scene, type Hazard, type HazardRule } from './hazard.ts';
import { applyRemedy, Plan, planWaitStates } from './plan.ts';
import { nopCapacity, Timeline, type Step } from './timeline.ts';

interface Found {
  readonly rule: HazardRule;
  readonly hazard: Hazard;
}

interface Report extends Found {
  readonly consumer: Step;
  readonly plan: Plan;
  /** How much of the lack llc 22 would mend. */
  readonly byLlc: number;
}

/** llc keeps to this inside a bundle on every GPU. */
const BUNDLED_NOP_CAPACITY = 8;

export function sweep(rules: readonly HazardRule[], context: FunctionContext): void {
  const dispatch = Dispatch.of(rules, context, (rule) => context.isEnabled(rule));
  const sweeper = new Sweeper(dispatch, context);
  const cache = context.memo(dispatch.newCache);
  for (const block of context.fn.blocks) sweeper.sweepBlock(block, cache);
  for (const report of sweeper.reports) {
    const finding = findingOf(report, context);
    context.report(report.rule, finding);
  }
}

class Sweeper {
  readonly reports: Report[] = [];
  private readonly scene: Scene;
  private readonly llcScene: Scene;
  private readonly dispatch: Dispatch;
  private readonly capacity: number;
  private readonly planOf = new Map<Step, Plan>();

  constructor(dispatch: Dispatch, context: FunctionContext) {
    const timeline = new Timeline(context.fn, context.target);
    this.scene = new Scene(context, timeline, context.settings.rules);
    this.llcScene = new Scene(context, timeline, 'llc');
    this.dispatch = dispatch;
    // One fix serves all of the file's GPUs.
    this.capacity = Math.min(...context.subtargets.map(({ target }) => nopCapacity(target)));
  }

  sweepBlock(block: MachineBasicBlock, cache: SegmentCache): void {
    const { fn, timeline } = this.scene;
    const visit = (instruction: MachineInstr): boolean => {
      const known = this.reports.length;
      const step = timeline.stepOf(instruction, block);
      this.examine(step, undefined);
      for (let next = step.plannedAfter; next; next = next.plannedAfter) this.examine(next, this.planOf.get(next));
      return this.reports.length > known;
    };
    cache.visit(fn, block, visit, timeline);
  }

  /**
   * As in llc, the wait states are measured first and inserted last. What a planned instruction needs in its
   * turn becomes part of the fix that planned it, its `owner`.
   */
  private examine(consumer: Step, owner: Plan | undefined): void {
    const { ofWaitStates, others } = this.dispatch.rulesFor(consumer.opcode);
    let short: Found[] | undefined;
    for (const rule of ofWaitStates) {
      const hazard = rule.find(consumer, this.scene);
      if (hazard) (short ??= []).push({ rule, hazard });
    }
    const byLlc = short ? this.llcLack(ofWaitStates, consumer) : 0;
    for (const rule of others) {
      const hazard = rule.find(consumer, this.scene);
      if (hazard) this.mend({ rule, hazard }, consumer, owner);
    }
    if (!short) return;
    const plan = owner ?? new Plan(consumer.anchor, 'wait states');
    const lack = Math.max(...short.map(({ hazard }) => hazard.lack));
    const capacity = consumer.anchor.bundle ? Math.min(this.capacity, BUNDLED_NOP_CAPACITY) : this.capacity;
    const title = planWaitStates(lack, capacity, consumer, plan, this.scene);
    this.noteChange(plan);
    if (owner) return;
    plan.title = title;
    for (const found of short) this.reports.push({ ...found, consumer, plan, byLlc });
  }

  private mend({ rule, hazard }: Found, consumer: Step, owner: Plan | undefined): void {
    const isInferred = hazard.isInferred === true || rule.certainty === 'inferred';
    if (owner && isInferred) return;
    if (owner) owner.exceedsLlc = true;
    const remedy = hazard.remedy!;
    const plan = owner ?? new Plan(consumer.anchor, rule.code);
    const byLlc = this.llcLack([rule], consumer);
    for (const step of remedy.replaces ?? []) plan.absorb(this.planOf.get(step));
    const before = applyRemedy(remedy, consumer, plan, this.scene);
    this.noteChange(plan);
    // The fix of an unconfirmed hazard must not hide a certain one behind it.
    if (isInferred) for (const step of plan.inserted) this.scene.timeline.remove(step);
    else for (const step of before) this.examine(step, plan);
    if (owner) return;
    plan.title = remedy.title;
    this.reports.push({ rule, hazard, consumer, plan, byLlc });
  }

  private noteChange(plan: Plan): void {
    for (const step of plan.inserted) this.planOf.set(step, plan);
  }

  private llcLack(rules: readonly HazardRule[], consumer: Step): number {
    // In a bundle without a BUNDLE header llc checks only the first member.
    if (consumer.anchor.bundle && !consumer.anchor.bundle.opcode.isBundle) return 0;
    const lacks = rules.map((rule) => (rule.isAfterLlvm22 ? 0 : (rule.find(consumer, this.llcScene)?.lack ?? 0)));
    return Math.max(...lacks);
  }
}

function findingOf({ rule, hazard, consumer, plan, byLlc }: Report, context: FunctionContext): Finding {
  const { hit, lack, isInferred } = hazard;
  const fix = plan.toFix(context);
  let remark = byLlc === 0 ? '. llc 22 misses this hazard' : '';
  if (byLlc > 0 && (byLlc < lack || plan.exceedsLlc)) remark = '. llc 22 inserts too little here';
  if (isInferred) remark += ', which is inferred from its own rule and not confirmed';
  remark += noFixBecause(plan.whyUnavailable(context));
  const producer = hit?.producer;
  return {
    range: consumer.anchor.range(hazard.span),
    identity: `${consumer.anchor.index}`,
    message: (gpus) => hazard.message(gpus) + remark,
    severity: isInferred ? 'info' : rule.severity,
    weight: lack,
    fixes: fix ? [fix] : [],
    related: producer ? [{ range: producer.anchor.range(), message: describeProducer(producer) }] : [],
    path: hit?.path.map(({ number }) => number),
  };
}

function describeProducer({ isPlanned, opcode }: Step): string {
  return isPlanned ? `The producer is the ${opcode.name} that mends a hazard here` : 'The producer';
}

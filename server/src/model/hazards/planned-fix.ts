// Applies fixes to the timeline, and keeps what each changed.
import { immediateOperand } from '../../mir/build-mi.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import type { Target } from '../../target/target.ts';
import type { HazardContext, HazardFix, OperandChange } from './hazard.ts';
import { isNop, Step } from './timeline.ts';
import { scalarNop, scalarNops } from './fixes.ts';

/** One fix: what it inserts around one instruction of the function, and what it changes. */
export class PlannedFix {
  title: string | undefined;
  /** What it inserts needs a fix in its turn, which llc never looks for. */
  exceedsLlc = false;
  /** In the order of the timeline. */
  readonly inserted: Step[] = [];
  readonly changes: OperandChange[] = [];
  readonly deleted: MachineInstr[] = [];
  readonly anchor: MachineInstr;
  readonly key: string;
  private successor: PlannedFix | undefined;

  constructor(anchor: MachineInstr, name: string) {
    this.anchor = anchor;
    this.key = `${anchor.block.index} ${anchor.index} ${name}`;
  }

  /** A later fix may have taken this one's wait into its own, and then serves both. */
  get final(): PlannedFix {
    let fix: PlannedFix = this.successor ?? this;
    while (fix.successor) fix = fix.successor;
    return fix;
  }

  /** Takes over an earlier fix whose one wait this fix replaces. */
  absorb(earlier: PlannedFix | undefined): void {
    if (!earlier) return;
    earlier.successor = this;
    this.deleted.push(...earlier.deleted);
  }

  /** Gives the steps that now stand before the consumer. */
  apply(fix: HazardFix, consumer: Step, { fn, timeline }: HazardContext): Step[] {
    for (const each of fix.atEntry ?? []) this.add(timeline.insertAtEntry(fn.blocks[0]!, each, consumer.anchor));
    let last = consumer;
    for (const each of fix.after ?? []) last = this.add(timeline.insertAfter(last, each));
    for (const change of fix.changes ?? []) {
      const { step, index, operand } = change;
      const old = step.operation;
      // The other operands stay the same objects, so a later hazard can still point at them.
      step.operation = old.changed(old.operands.map((each) => (each === old.explicit[index] ? operand : each)));
      timeline.noteChange(step.anchor);
      if (!step.isPlanned) this.changes.push(change);
    }
    for (const step of fix.replaces ?? []) {
      timeline.remove(step);
      if (!step.isPlanned) this.deleted.push(step.anchor);
    }
    return (fix.before ?? []).map((each) => this.add(timeline.insertBefore(consumer, each)));
  }

  /** Keeps what goes before the anchor, and leaves the timeline as it is. */
  offer({ title, before = [] }: HazardFix, target: Target): void {
    this.title = title;
    this.inserted.push(...before.map((each) => new Step(each, this.anchor, 'before', target)));
  }

  get isEmpty(): boolean {
    return this.inserted.length + this.changes.length + this.deleted.length === 0;
  }

  /** Adds the fewest S_NOPs for `count` wait states, widening the one directly above where it has room. Gives a title. */
  addWaitStates(count: number, capacity: number, consumer: Step, { target, timeline }: HazardContext): string {
    const words: string[] = [];
    const above = consumer.previous;
    const isOpen = above && isNop(above.opcode) && !above.isPlanned && above.anchor.bundle === consumer.anchor.bundle;
    const present = isOpen && !consumer.isPlanned ? (above.operation.immediate(0) ?? capacity) + 1 : capacity;
    const widened = present > 0 ? Math.max(0, Math.min(count, capacity - present)) : 0;
    if (widened > 0) {
      this.changes.push({ step: above!, index: 0, operand: immediateOperand(present + widened - 1) });
      // The added wait states stay apart in the timeline, so that a message can tell them from those present.
      timeline.insertBefore(consumer, scalarNop(target, widened));
      words.push(`widen the S_NOP above to S_NOP ${present + widened - 1}`);
    }
    const nops = scalarNops(target, count - widened, capacity);
    for (const nop of nops) this.add(timeline.insertBefore(consumer, nop));
    if (nops.length > 0) words.push(`insert ${nops.map((nop) => `S_NOP ${nop.immediate(0)}`).join(' and ')}`);
    return words.join(' and ').replace(/^./, (first) => first.toUpperCase());
  }

  /** Notes `step`, which was just linked into the timeline. */
  private add(step: Step): Step {
    const behind = step.next ? this.inserted.indexOf(step.next) : -1;
    this.inserted.splice(behind < 0 ? this.inserted.length : behind, 0, step);
    return step;
  }
}

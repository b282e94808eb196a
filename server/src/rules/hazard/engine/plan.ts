// Turns remedies into changes of the timeline, and those into edits of the text.
import {
  deleteInstruction,
  indentOf,
  insertAfter,
  insertBefore,
  insertLinesBelow,
  replaceSpan,
} from '../../../frontend/mir/lines.ts';
import type { MachineInstr, MachineFunction } from '../../../mir/machine-function.ts';
import type { TextEdit } from '../../../text/source.ts';
import { whyUnavailable } from '../../availability.ts';
import type { Fix, FunctionContext } from '../../rule.ts';
import type { Remedy, Rewrite, Scene } from './hazard.ts';
import { isNop, type Side, type Step } from './timeline.ts';
import { asMir } from '../../../frontend/mir/mir-function.ts';

/** One fix: what it inserts around one instruction of the text, and what it changes. */
export class Plan {
  title = '';
  /** What it inserts needs a remedy in its turn, which llc never looks for. */
  exceedsLlc = false;
  /** A later fix took this one's wait into its own, and now serves both. */
  private successor: Plan | undefined;
  /** In the order of the timeline. */
  readonly inserted: Step[] = [];
  readonly rewrites: Rewrite[] = [];
  readonly deleted: MachineInstr[] = [];
  private readonly anchor: MachineInstr;
  private readonly key: string;

  constructor(anchor: MachineInstr, name: string) {
    this.anchor = anchor;
    this.key = `${anchor.block.index} ${anchor.index} ${name}`;
  }

  /** Notes `step`, which was just linked into the timeline. */
  add(step: Step): Step {
    const behind = step.next ? this.inserted.indexOf(step.next) : -1;
    this.inserted.splice(behind < 0 ? this.inserted.length : behind, 0, step);
    return step;
  }

  /** Takes over an earlier fix whose one wait this fix replaces. */
  absorb(earlier: Plan | undefined): void {
    if (!earlier) return;
    earlier.successor = this;
    this.deleted.push(...earlier.deleted);
  }

  private latest(): Plan {
    let plan: Plan = this.successor ?? this;
    while (plan.successor) plan = plan.successor;
    return plan;
  }

  /** Set where another of the function's GPUs lacks what it inserts. */
  whyUnavailable(context: FunctionContext): string | undefined {
    return whyUnavailable(
      context,
      this.latest().inserted.map(({ operation }) => operation),
    );
  }

  /** Undefined where it is unavailable, or would put an ordinary instruction after a terminator, which llc refuses. */
  toFix(context: FunctionContext): Fix | undefined {
    if (this.whyUnavailable(context)) return undefined;
    const { fn } = context;
    const plan: Plan = this.latest();
    const { anchor, title, key } = plan;
    const has = (side: Side): boolean => plan.inserted.some((step) => step.side === side);
    const followsTerminator = anchor.previous?.opcode.isTerminator === true && !anchor.bundle;
    if ((has('after') && anchor.opcode.isTerminator) || (has('before') && followsTerminator)) return undefined;
    return { title, key, isSafe: true, isIndependent: true, edits: () => plan.edits(fn) };
  }

  private edits(fn: MachineFunction): TextEdit[] {
    const texts = (side: Side): string[] =>
      this.inserted.filter((step) => step.side === side).map(({ operation }) => operation.text);
    const [entry, before, after] = [texts('entry'), texts('before'), texts('after')];
    return [
      ...(entry.length > 0 ? [insertAtEntry(fn, entry, this.anchor)] : []),
      ...(before.length > 0 ? [insertBefore(fn, this.anchor, before)] : []),
      ...this.rewrites.map(({ step: { anchor }, operand, text }) =>
        replaceSpan(anchor.line, anchor.operation.explicit[operand]!, text),
      ),
      ...(after.length > 0 ? [insertAfter(fn, this.anchor, after)] : []),
      ...this.deleted.map((instruction) => deleteInstruction(fn, instruction)),
    ];
  }
}

/** Makes a remedy's changes to the timeline, and gives the steps that now stand before the consumer. */
export function applyRemedy(remedy: Remedy, consumer: Step, plan: Plan, { fn, timeline }: Scene): Step[] {
  const { reader } = asMir(fn);
  for (const text of remedy.atEntry ?? [])
    plan.add(timeline.insertAtEntry(fn.blocks[0]!, reader.operation(text), consumer.anchor));
  let last = consumer;
  for (const text of remedy.after ?? []) last = plan.add(timeline.insertAfter(last, reader.operation(text)));
  for (const rewrite of remedy.rewrites ?? []) {
    const { text, explicit, start, end } = rewrite.step.operation;
    const old = explicit[rewrite.operand]!;
    rewrite.step.operation = reader.operation(text.slice(start, old.start) + rewrite.text + text.slice(old.end, end));
    timeline.noteChange(rewrite.step.anchor);
    if (!rewrite.step.isPlanned) plan.rewrites.push(rewrite);
  }
  for (const step of remedy.replaces ?? []) {
    timeline.remove(step);
    if (!step.isPlanned) plan.deleted.push(step.anchor);
  }
  return (remedy.before ?? []).map((text) => plan.add(timeline.insertBefore(consumer, reader.operation(text))));
}

/** Plans the fewest S_NOPs for `count` wait states, widening the one directly above where it has room. */
export function planWaitStates(
  count: number,
  capacity: number,
  consumer: Step,
  plan: Plan,
  { fn, timeline }: Scene,
): string {
  const words: string[] = [];
  const above = consumer.previous;
  const isOpen = above && isNop(above.opcode) && !above.isPlanned && above.anchor.bundle === consumer.anchor.bundle;
  const present = isOpen && !consumer.isPlanned ? (above.operation.immediate(0) ?? capacity) + 1 : capacity;
  const widened = present > 0 ? Math.max(0, Math.min(count, capacity - present)) : 0;
  if (widened > 0) {
    plan.rewrites.push({ step: above!, operand: 0, text: `${present + widened - 1}` });
    // The added wait states stay apart in the timeline, so that a message can tell them from those present.
    timeline.insertBefore(consumer, asMir(fn).reader.operation(`S_NOP ${widened - 1}`));
    words.push(`widen the S_NOP above to S_NOP ${present + widened - 1}`);
  }
  const nops: string[] = [];
  for (let left = count - widened; left > 0; left -= capacity) nops.push(`S_NOP ${Math.min(left, capacity) - 1}`);
  for (const text of nops) plan.add(timeline.insertBefore(consumer, asMir(fn).reader.operation(text)));
  if (nops.length > 0) words.push(`insert ${nops.join(' and ')}`);
  return words.join(' and ').replace(/^./, (first) => first.toUpperCase());
}

/** At the end of the line above the first instruction, so that it stays ahead of that instruction's own remedies. */
function insertAtEntry(fn: MachineFunction, texts: readonly string[], anchor: MachineInstr): TextEdit {
  const entry = fn.blocks[0]!;
  const [first] = entry.instructions;
  if (first?.line === entry.line) return insertBefore(fn, first, texts);
  const indent = indentOf(fn, (first ?? anchor).line);
  return insertLinesBelow(
    fn,
    first ? first.line - 1 : entry.lastLine,
    texts.map((text) => indent + text),
  );
}

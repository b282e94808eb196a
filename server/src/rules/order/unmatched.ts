// Reports the instructions that one version lacks or has in another block, and the lines that cannot be compared.
import { isCompared } from '../../analysis/matching/keys.ts';
import { asMir } from '../../frontend/mir/mir-function.ts';
import type { MachineFunction, MachineInstr } from '../../mir/machine-function.ts';
import { forEachInSteps, type Steps } from '../../support/in-steps.ts';
import { rangeOn, type Range } from '../../text/source.ts';
import type { Reporter } from '../rule.ts';
import { lineOf, nameOf, type Comparison } from './comparison.ts';
import { ORDER_RULES } from './rules.ts';

const LONGEST_QUOTE = 100;

export function* reportUnmatched(
  { before, after, matching, unmatched }: Comparison,
  report: Reporter['report'],
): Steps {
  const { lost, added, migrations } = unmatched;
  const oldLine = (line: number): string => `line ${before.start + line + 1} of the baseline`;
  const [oldErrors, newErrors] = [changedErrors(before.fn, after.fn), changedErrors(after.fn, before.fn)];
  for (const { line, item } of oldErrors.slice(0, 1)) {
    report(ORDER_RULES.notCompared, {
      range: after.nameRange,
      message: `Cannot compare ${oldLine(line)}: ${item.message}`,
    });
  }
  for (const { line, item } of newErrors) {
    report(ORDER_RULES.notCompared, {
      range: rangeOn(line, item),
      message: `Cannot compare this line: ${item.message}`,
    });
  }
  // A broken line may be any of the instructions that seem to be missing.
  if (oldErrors.length + newErrors.length > 0) return;

  yield* forEachInSteps(migrations, ({ first, last, count, original: { block, line } }) => {
    const subject =
      count === 1 ? `${nameOf(first)} was` : `The ${count} instructions from here to ${lineOf(after, last)} were`;
    report(ORDER_RULES.otherBlock, {
      range: first.range(),
      message: `${subject} in ${block.name}, ${count === 1 ? 'on' : 'from'} ${oldLine(line)}; moves between blocks are not checked`,
      related: count === 1 ? [] : [{ range: last.range(), message: 'The last of them' }],
    });
  });
  yield* forEachInSteps(added, (instruction) =>
    report(ORDER_RULES.added, {
      range: instruction.range(),
      message: `This ${nameOf(instruction)} is not in the baseline`,
    }),
  );
  // A loss is shown at the instruction above it.
  let range: Range;
  yield* forEachInSteps(lost, (instruction, at) => {
    let above = instruction.previous;
    while (above && above !== lost[at - 1] && !matching.successorOf(above)) above = above.previous;
    if (!above) range = after.fn.blockByNumber.get(instruction.block.number)?.range ?? after.nameRange;
    else range = matching.successorOf(above)?.range() ?? range;
    const message = `Lost after this: ${quote(instruction)} (${oldLine(instruction.line)})`;
    report(ORDER_RULES.lost, { range, message, identity: String(instruction.line) });
  });
}

/** A line that both versions have is compared as text, even if it cannot be read. */
function changedErrors(fn: MachineFunction, other: MachineFunction): MachineFunction['errors'] {
  const textOf = (text: string): string => text.replace(/;.*|\b(?:killed|dead|undef)\s|\s/g, '');
  const shared = new Set(other.errors.map(({ line }) => textOf(other.lines[line]!)));
  const isIgnored = (line: number): boolean =>
    asMir(fn).bodyLines[line - asMir(fn).body.start]?.statements.some(
      (each) => each.kind === 'operation' && !isCompared(each),
    ) ?? false;
  return fn.errors.filter(({ line }) => !shared.has(textOf(fn.lines[line]!)) && !isIgnored(line));
}

function quote({ operation }: MachineInstr): string {
  const text = operation.text.slice(operation.start, operation.operandsEnd);
  return text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}...` : text;
}

// The usual edit changes a few plain instructions of one block. It is made in the previous version's blocks.
import { firstFrom, type Located, type MachineBasicBlock, type MachineFunction } from '../../mir/machine-function.ts';
import { replaceItems, type CommonEnds } from '../../text/line-list.ts';
import type { FunctionText } from './function-text.ts';
import type { Line } from './line-reader.ts';
import { MirFunction } from './mir-function.ts';

/** Supersedes `old`. Undefined, with `old` untouched, for an edit that needs the whole body built again. */
export function patchFunction(old: MirFunction, text: FunctionText, ends: CommonEnds): MirFunction | undefined {
  const { body, reader } = old;
  const [first, end] = [ends.prefix, old.lines.length - ends.suffix];
  if (text.header !== old.header || old.tally.hasBlockComments || first < body.start || end > body.end)
    return undefined;
  const block = old.blocks[firstFrom(old.blocks, first) - 1];
  const removed = old.bodyLines.slice(first - body.start, end - body.start);
  const texts = text.lines.slice(first, text.lines.length - ends.suffix);
  const added = texts.map((line) => reader.read(line));
  if (!block || !isAmongInstructions(old, block, first) || !removed.every(isPlain) || !added.every(isPlain))
    return undefined;
  // Whether `#` starts a comment depends on the lines above it.
  if (texts.some((line) => /^\s*#/.test(line))) return undefined;

  const parsed = old.handOver();
  replaceItems(parsed.lines, first - body.start, end - body.start, added);
  for (const line of removed) parsed.tally.count(line, -1);
  for (const line of added) parsed.tally.count(line, 1);
  parsed.origin.lines = text.lines;
  const located = <T>(itemsOf: (line: Line) => T[]): Located<T>[] =>
    added.flatMap((line, offset) => itemsOf(line).map((item) => ({ line: first + offset, item })));
  const code = parsed.builder.patch({
    block,
    first,
    end,
    shift: added.length - removed.length,
    added: located(({ statements }) => statements.filter((each) => each.kind === 'operation')),
    errors: located(({ error }) => (error ? [error] : [])),
  });
  block.lastLine = lastLineOf(block, parsed.lines, body.start);
  return new MirFunction(text, reader, parsed, code);
}

function isPlain({ statements, openComment }: Line): boolean {
  return (
    openComment === undefined &&
    statements.every((each) => each.kind === 'operation' && !each.opensBundle && !each.isTerminatorOrRef)
  );
}

/** Below the block's label and lists, and in no bundle. */
function isAmongInstructions({ bundleEnds }: MachineFunction, block: MachineBasicBlock, line: number): boolean {
  const above = block.instructions[firstFrom(block.instructions, line) - 1];
  const opener = above?.bundle ?? (above?.operation.opensBundle ? above : undefined);
  const isInBundle = opener !== undefined && (bundleEnds.get(opener) ?? Infinity) >= line;
  const isBelowLists = [...block.successorLists, ...block.liveInLists].every((list) => list.line < line);
  return block.label !== undefined && !isInBundle && isBelowLists;
}

function lastLineOf({ line, next }: MachineBasicBlock, lines: readonly Line[], start: number): number {
  // The next label may follow a statement on its line.
  if (next && lines[next.line - start]!.statements[0]!.kind !== 'label') return next.line;
  let last = (next?.line ?? start + lines.length) - 1;
  while (last > line && lines[last - start]!.statements.length === 0) last--;
  return last;
}

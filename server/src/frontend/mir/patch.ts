// The usual edit changes a few plain instructions of one block. It is made in the previous version's blocks, which
// spares the rest of a large function any work. That version is then of no more use.
import { replaceItems, type CommonEnds } from '../../text/line-list.ts';
import type { LineError } from '../../mir/statements.ts';
import { assemble } from './build.ts';
import { byLine, endingOf, linkFunction } from '../../mir/edges.ts';
import type { Line } from './line-reader.ts';
import {
  firstFrom,
  MachineInstr,
  type MachineBasicBlock,
  type FunctionText,
  type Located,
  type MachineFunction,
} from '../../mir/machine-function.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { recutSegments } from '../../mir/segments.ts';

/** Undefined, with `old` untouched, for an edit that needs the whole body built again. */
export function patchFunction(old: MachineFunction, text: FunctionText, ends: CommonEnds): MachineFunction | undefined {
  const { body, reader, tally } = old;
  const [first, end] = [ends.prefix, old.lines.length - ends.suffix];
  if (text.header !== old.header || old.hasBlockComments || first < body.start || end > body.end) return undefined;
  const block = old.blocks[firstFrom(old.blocks, first) - 1];
  const removed = old.bodyLines.slice(first - body.start, end - body.start);
  const texts = text.lines.slice(first, text.lines.length - ends.suffix);
  const added = texts.map((line) => reader.read(line));
  if (!block || !isAmongInstructions(old, block, first) || !removed.every(isPlain) || !added.every(isPlain))
    return undefined;
  // Whether `#` starts a comment depends on the lines above it.
  if (texts.some((line) => /^\s*#/.test(line))) return undefined;

  const ending = endingOf(block);
  const isInTail = block.terminatorsAndRefs.some(({ opcode, line }) => opcode.isTerminator && line < first);
  const shift = added.length - removed.length;
  const fresh = added.flatMap(({ statements }, offset) =>
    statements.map((operation) => new MachineInstr(operation as ParsedInstr, block, first + offset, undefined)),
  );
  const [index, endIndex] = [firstFrom(block.instructions, first), firstFrom(block.instructions, end)];
  const place = firstFrom(old.instructions, first);
  const instructions = old.instructions as MachineInstr[];
  replaceItems(instructions, place, place + endIndex - index, fresh);
  replaceItems(block.instructions, index, endIndex, fresh);
  replaceItems(old.bodyLines as Line[], first - body.start, end - body.start, added);
  for (const line of removed) tally.count(line, -1);
  for (const line of added) tally.count(line, 1);

  if (shift !== 0) moveLines(old, place + fresh.length, block, end, shift);
  const renumbered = fresh.length === endIndex - index ? index + fresh.length : block.instructions.length;
  for (let at = index; at < renumbered; at++) block.instructions[at]!.index = at;
  recutSegments(block, index, endIndex, fresh.length);
  const errors = new Map<number, LineError>();
  for (const { line, item } of old.errors) {
    if (line < first || line >= end) errors.set(line < first ? line : line + shift, item);
  }
  added.forEach(({ error }, offset) => error && errors.set(first + offset, error));
  const fn = assemble(text, old, { shape: old.shape, errors: byLine(errors), hasUnknownEdges: old.hasUnknownEdges });
  refresh(block, fn);
  const { fallsThrough, mayBranch } = endingOf(block);
  const keepsShape = !isInTail && fallsThrough === ending.fallsThrough && mayBranch === ending.mayBranch;
  return keepsShape ? fn : assemble(text, old, linkFunction(fn.blocks, fn.blockByNumber, errors));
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
  return block.label !== undefined && !isInBundle && listsOf(block).every((list) => list.line < line);
}

function listsOf({ successorLists, liveInLists }: MachineBasicBlock): Located<{ readonly isBroken: boolean }>[] {
  return [...successorLists, ...liveInLists];
}

/** Of what lies below the edit: the instructions from `place` on, the later blocks, and the ends of bundles. */
function moveLines(fn: MachineFunction, place: number, edited: MachineBasicBlock, end: number, shift: number): void {
  const { instructions } = fn;
  for (let at = place; at < instructions.length; at++) instructions[at]!.line += shift;
  const move = (lists: readonly { line: number }[]): void => {
    for (let at = 0; at < lists.length; at++) lists[at]!.line += shift;
  };
  for (let block = edited.next; block; block = block.next) {
    block.line += shift;
    block.lastLine += shift;
    move(block.successorLists);
    move(block.liveInLists);
  }
  const bundleEnds = fn.bundleEnds as Map<MachineInstr, number>;
  bundleEnds.forEach((line, opener) => line >= end && bundleEnds.set(opener, line + shift));
}

function refresh(block: MachineBasicBlock, { body, bodyLines, errors }: MachineFunction): void {
  let last = (block.next?.line ?? body.start + bodyLines.length) - 1;
  while (last > block.line && bodyLines[last - body.start]!.statements.length === 0) last--;
  // The next label may follow a statement on its line.
  const sharesLine = block.next && bodyLines[block.next.line - body.start]!.statements[0]!.kind !== 'label';
  block.lastLine = sharesLine ? block.next!.line : last;
  const isBrokenAt = (line: number): boolean => {
    for (let at = firstFrom(block.instructions, line); block.instructions[at]?.line === line; at++)
      if (block.instructions[at]!.operation.isBroken) return true;
    return false;
  };
  block.isBroken = listsOf(block).some(({ item }) => item.isBroken) || errors.some(({ line }) => isBrokenAt(line));
  block.stamp = {};
}

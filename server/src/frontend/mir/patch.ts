// An edit is made in the previous version's blocks: only the lines that it touches are read again.
import { FunctionBuilder } from '../../mir/function-builder.ts';
import {
  firstFrom,
  type MachineBasicBlock,
  type MachineFunction,
  type MachineInstr,
} from '../../mir/machine-function.ts';
import { commonEnds, replaceItems, type CommonEnds } from '../../text/line-list.ts';
import { indentOfBody, readBodyLines } from './body-lines.ts';
import { StatementReader } from './build.ts';
import type { FunctionText } from './function-text.ts';
import type { Line } from './line-reader.ts';
import { MirFunction } from './mir-function.ts';

/** The body's lines from `first` up to `end`, counted from its start, make way for `added`. */
interface BodyEdit {
  readonly first: number;
  readonly end: number;
  readonly added: readonly Line[];
}

type Code = Pick<MachineFunction, 'blocks' | 'bundleEnds'>;

/** Supersedes `old`. Undefined, with `old` untouched, for an edit that changes how the other lines are read. */
export function patchFunction(old: MirFunction, text: FunctionText, ends: CommonEnds): MirFunction | undefined {
  if (indentOfBody(text) !== indentOfBody(old) || text.info.isExcerpt !== old.info.isExcerpt) return undefined;
  const { first, end, added } = editOfBody(old, text, ends);
  const { body, blocks, bundleEnds } = old;
  const parsed = old.handOver();
  const { builder, origin, lines, tally } = parsed;
  for (const line of lines.slice(first, end)) tally.count(line, -1);
  for (const line of added) tally.count(line, 1);
  replaceItems(lines, first, end, added);
  origin.lines = text.lines;
  const { start } = text.body;
  builder.moveLines(0, start - body.start);
  if (first === end && added.length === 0) return new MirFunction(text, old.reader, parsed, builder.code());

  const code = { blocks, bundleEnds };
  const shift = added.length - (end - first);
  let top = start + first;
  for (let opener = bundleAcross(code, top); opener; opener = bundleAcross(code, top)) top = opener.line;
  const piece = new FunctionBuilder(origin);
  const statements = new StatementReader(text, piece);
  const [head, host] = [piece.addBlock(undefined, top), blockAbove(code, top)];
  if (host) statements.resume(head, instructionAbove(host, top));
  let line = top;
  for (; line < text.body.end; line++) {
    if (line >= start + end + shift && statements.isAtTopLevel && isAtTopLevel(code, line - shift)) break;
    statements.addLine(lines[line - start]!, line);
  }
  statements.closeBundle();
  builder.patch({ first: top, end: line - shift, shift, piece });
  for (const block of [host, blockAbove(code, line)]) if (block) block.lastLine = lastLineOf(block, lines, start);
  return new MirFunction(text, old.reader, parsed, builder.code());
}

function editOfBody(old: MirFunction, text: FunctionText, ends: CommonEnds): BodyEdit {
  const { body, bodyLines, reader } = old;
  const { start, end } = text.body;
  // `ends` is of the whole section, before a dump's lines are respelt.
  const isDump = text.info.banner !== undefined || old.info.banner !== undefined;
  const shorter = isDump ? 0 : Math.min(bodyLines.length, end - start);
  const after = text.lines.length - end;
  const above = start === body.start ? clamp(ends.prefix - start, shorter) : 0;
  const below = after === old.lines.length - body.end ? clamp(ends.suffix - after, shorter - above) : 0;
  const texts = text.lines.slice(start + above, end - below);
  const { prefix, suffix } = commonEnds(old.lines.slice(body.start + above, body.end - below), texts);
  const added = texts.slice(prefix, texts.length - suffix).map((line) => reader.read(line));
  if (!old.tally.hasBlockComments && added.every(({ openComment }) => openComment === undefined))
    return { first: above + prefix, end: bodyLines.length - below - suffix, added };

  // The text around a line may turn it into a comment, or back.
  const lines = readBodyLines(text, reader);
  const same = commonEnds(bodyLines, lines);
  return {
    first: same.prefix,
    end: bodyLines.length - same.suffix,
    added: lines.slice(same.prefix, lines.length - same.suffix),
  };
}

function clamp(value: number, most: number): number {
  return Math.max(0, Math.min(value, most));
}

function blockAbove({ blocks }: Code, line: number): MachineBasicBlock | undefined {
  return blocks[firstFrom(blocks, line) - 1];
}

function instructionAbove({ instructions }: MachineBasicBlock, line: number): MachineInstr | undefined {
  return instructions[firstFrom(instructions, line) - 1];
}

/** The instruction that opens a bundle above the line, if that is not closed there too. */
function bundleAcross(code: Code, line: number): MachineInstr | undefined {
  const block = blockAbove(code, line);
  const above = block && instructionAbove(block, line);
  const opener = above?.bundle ?? (above?.operation.opensBundle ? above : undefined);
  return opener && (code.bundleEnds.get(opener) ?? Infinity) >= line ? opener : undefined;
}

/** In a block, below its lists and in no bundle. From there on, lines mean the same whatever is above them. */
function isAtTopLevel(code: Code, line: number): boolean {
  const block = blockAbove(code, line);
  const lists = block && [...block.successorLists, ...block.liveInLists];
  return lists !== undefined && lists.every((list) => list.line < line) && !bundleAcross(code, line);
}

function lastLineOf({ line, next }: MachineBasicBlock, lines: readonly Line[], start: number): number {
  // The next label may follow a statement on its line.
  if (next && (next.line === line || lines[next.line - start]!.statements[0]!.kind !== 'label')) return next.line;
  let last = (next?.line ?? start + lines.length) - 1;
  while (last > line && lines[last - start]!.statements.length === 0) last--;
  return last;
}

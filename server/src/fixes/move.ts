import type { MachineInstr, MachineFunction } from '../mir/machine-function.ts';
import type { TextEdit } from '../text/source.ts';
import { firstCommentAbove } from './comments.ts';
import {
  deleteInstruction,
  deleteLine,
  indentOf,
  insertBefore,
  insertLinesAbove,
  editedLine,
} from '../frontend/mir/lines.ts';
import { AsmFunction } from '../frontend/asm/build.ts';
import { asMir } from '../frontend/mir/mir-function.ts';

/** An instruction's text after `edits` of it, with the comments above and after it where it has the line to itself. */
export function textWithComment(
  fn: MachineFunction,
  instruction: MachineInstr,
  edits: readonly TextEdit[] = [],
): string {
  const { operation, line } = instruction;
  const text = editedLine(fn.lines[line]!, edits);
  if (!ownsLine(fn, instruction))
    return text.slice(operation.start, operation.end + text.length - fn.lines[line]!.length);
  return [...fn.lines.slice(firstCommentAbove(fn, line), line), text].join('\n').trimStart();
}

/** Takes `moved` out together with their comments, and `deleted` without them. None may be in a bundle. */
export function takeOut(
  fn: MachineFunction,
  moved: readonly MachineInstr[],
  deleted: readonly MachineInstr[] = [],
): TextEdit[] {
  const edits = [
    ...moved.flatMap((each) =>
      ownsLine(fn, each) ? linesOf(fn, each).map((line) => deleteLine(fn, line)) : deleteInstruction(fn, each),
    ),
    ...deleted.map((each) => deleteInstruction(fn, each)),
  ].sort((a, b) => a.range.end.line - b.range.end.line || a.range.start.character - b.range.start.character);
  // A last line goes with the line end before it, which the deletion of the line above would take too.
  while (edits.length > 1) {
    const [above, last] = [edits.at(-2)!.range, edits.at(-1)!.range];
    if (last.start.line === last.end.line || above.end.line !== last.start.line + 1) break;
    const line = above.start.line - 1;
    edits.splice(-2, 2, { range: { start: { line, character: fn.lines[line]!.length }, end: last.end }, newText: '' });
  }
  return edits;
}

/** Moves unbundled instructions, with their comments, to just before `anchor`. */
export function moveBefore(fn: MachineFunction, moved: readonly MachineInstr[], anchor: MachineInstr): TextEdit[] {
  return [copyBefore(fn, moved, anchor), ...takeOut(fn, moved)];
}

/** The anchor keeps the comments above it. */
export function copyBefore(fn: MachineFunction, copied: readonly MachineInstr[], anchor: MachineInstr): TextEdit {
  const texts = copied.map((each) => textWithComment(fn, each));
  if (!ownsLine(fn, anchor)) return insertBefore(fn, anchor, texts);
  const indent = indentOf(fn, anchor.line);
  return insertLinesAbove(
    firstCommentAbove(fn, anchor.line),
    texts.map((text) => indent + text),
  );
}

function linesOf(fn: MachineFunction, { line }: MachineInstr): number[] {
  const first = firstCommentAbove(fn, line);
  return Array.from({ length: line - first + 1 }, (_, at) => first + at);
}

function ownsLine(fn: MachineFunction, instruction: MachineInstr): boolean {
  if (fn instanceof AsmFunction) return fn.asmOrigin.requireOwnLine(instruction);
  const { line, operation } = instruction;
  const { statements, openComment } = asMir(fn).bodyLines[line - asMir(fn).body.start]!;
  return statements.length === 1 && openComment === undefined && fn.lines[line]!.search(/\S/) === operation.start;
}

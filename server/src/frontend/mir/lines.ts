// Small edits of a function's text. They write '\n'; the workspace turns that into the file's own line end.
import type { MachineInstr, MachineFunction } from '../../mir/machine-function.ts';
import { isCommentLine, silencerOn } from './directives.ts';
import { rangeOn, type Span, type TextEdit, SourceText } from '../../text/source.ts';

type Lines = Pick<MachineFunction, 'lines'>;

export function replaceSpan(line: number, span: Span, newText: string): TextEdit {
  return { range: rangeOn(line, span), newText };
}

export function insertAt(line: number, column: number, newText: string): TextEdit {
  return replaceSpan(line, { start: column, end: column }, newText);
}

/** One line's text after edits that all lie within it. */
export function editedLine(text: string, edits: readonly TextEdit[]): string {
  const own = edits.map(({ range: { start, end }, newText }) =>
    replaceSpan(0, { start: start.character, end: end.character }, newText),
  );
  return SourceText.of(text).applyEdits(own).toString();
}

export function indentOf(fn: Lines, line: number): string {
  return /^[ \t]*/.exec(fn.lines[line] ?? '')![0];
}

/** The first of the comments directly above a line, if one of them silences it. Otherwise the line itself. */
export function topLineOf({ lines }: Lines, line: number): number {
  let top = line;
  let isSilenced = false;
  while (isCommentLine(lines[top - 1])) isSilenced = silencesLine(lines[--top]!) || isSilenced;
  return isSilenced ? top : line;
}

function silencesLine(text: string): boolean {
  return silencerOn(text, 0)?.scope === 'line';
}

/** Lifts an edit that would put new lines between a silencing comment and the line that it is for. */
export function aboveSilencers(text: Lines, edit: TextEdit): TextEdit {
  const { range, newText } = edit;
  const { line, character } = range.start;
  if (line !== range.end.line || character !== range.end.character) return edit;
  if (character === 0 && newText.endsWith('\n')) return insertAt(topLineOf(text, line), 0, newText);
  if (character !== text.lines[line]?.length || !newText.startsWith('\n')) return edit;
  const above = topLineOf(text, line + 1) - 1;
  return above < 0 ? edit : insertAt(above, text.lines[above]!.length, newText);
}

/** `texts` carry their own indentation. */
export function insertLinesAbove(line: number, texts: readonly string[]): TextEdit {
  return insertAt(line, 0, texts.map((text) => `${text}\n`).join(''));
}

/** `texts` carry their own indentation. It also works on a last line that has no line end. */
export function insertLinesBelow(fn: Lines, line: number, texts: readonly string[]): TextEdit {
  return insertAt(line, fn.lines[line]!.length, texts.map((text) => `\n${text}`).join(''));
}

export function deleteLine(fn: Lines, line: number): TextEdit {
  const isLast = line === fn.lines.length - 1;
  const start = isLast ? { line: line - 1, character: fn.lines[line - 1]!.length } : { line, character: 0 };
  const end = isLast ? { line, character: fn.lines[line]!.length } : { line: line + 1, character: 0 };
  return { range: { start, end }, newText: '' };
}

/** New instructions directly before one, inside its bundle if it is in one. */
export function insertBefore(fn: Lines, { line, operation }: MachineInstr, texts: readonly string[]): TextEdit {
  const indent = indentOf(fn, line);
  if (operation.start === indent.length)
    return insertLinesAbove(
      topLineOf(fn, line),
      texts.map((text) => indent + text),
    );
  // It shares its line with a label or a brace.
  return insertAt(line, operation.start, texts.map((text) => `${text}\n${indent}`).join(''));
}

/** New instructions directly after one. After a bundle's last member they land outside the bundle. */
export function insertAfter(
  fn: Pick<MachineFunction, 'lines' | 'bundleEnds'>,
  instruction: MachineInstr,
  texts: readonly string[],
): TextEdit {
  const { next, bundle } = instruction;
  if (next?.bundle) return insertBefore(fn, next, texts);
  const indent = indentOf(fn, (bundle ?? instruction).line);
  const line = (bundle && fn.bundleEnds.get(bundle)) ?? instruction.line;
  if (next?.line === line) return insertBefore(fn, next, texts);
  return insertLinesBelow(
    fn,
    line,
    texts.map((text) => indent + text),
  );
}

/** Takes the line too, unless a comment or anything else stands on it. */
export function deleteStatement(fn: Lines, line: number, span: Span): TextEdit {
  const text = fn.lines[line]!;
  const rest = text.slice(span.end).trimStart();
  if (rest === '' && text.slice(0, span.start).trim() === '') return deleteLine(fn, line);
  return replaceSpan(line, { start: span.start, end: text.length - rest.length }, '');
}

/** Its silencing comments go with it, or they would silence the next instruction. */
export function deleteInstruction(fn: Lines, { line, operation }: Pick<MachineInstr, 'line' | 'operation'>): TextEdit {
  const text = fn.lines[line]!;
  const rest = text.slice(operation.end);
  const ownsLine = text.search(/\S/) === operation.start && (rest.trim() === '' || isCommentLine(rest));
  const edit = deleteStatement(fn, line, ownsLine && silencesLine(rest) ? { start: 0, end: text.length } : operation);
  const top = topLineOf(fn, line);
  if (!ownsLine || top === line || edit.range.start.line < line) return edit;
  const kept = fn.lines.slice(top, line).filter((comment) => !silencesLine(comment));
  const newText = [...kept, text.slice(0, edit.range.start.character)].join('\n');
  return { range: { start: { line: top, character: 0 }, end: edit.range.end }, newText };
}

// Small edits of a function's text. They write '\n'; the workspace turns that into the file's own line end.
import type { Instruction, MachineFunction } from '../ir/machine-function.ts';
import { rangeOn, type Span, type TextEdit } from '../syntax/source.ts';

type Lines = Pick<MachineFunction, 'lines'>;

export function replaceSpan(line: number, span: Span, newText: string): TextEdit {
  return { range: rangeOn(line, span), newText };
}

export function insertAt(line: number, column: number, newText: string): TextEdit {
  return replaceSpan(line, { start: column, end: column }, newText);
}

export function indentOf(fn: Lines, line: number): string {
  return /^[ \t]*/.exec(fn.lines[line] ?? '')![0];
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
export function insertBefore(fn: Lines, { line, operation }: Instruction, texts: readonly string[]): TextEdit {
  const indent = indentOf(fn, line);
  if (operation.start === indent.length)
    return insertLinesAbove(
      line,
      texts.map((text) => indent + text),
    );
  // It shares its line with a label or a brace.
  return insertAt(line, operation.start, texts.map((text) => `${text}\n${indent}`).join(''));
}

/** New instructions directly after one. After a bundle's last member they land outside the bundle. */
export function insertAfter(fn: MachineFunction, instruction: Instruction, texts: readonly string[]): TextEdit {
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

export function deleteInstruction(fn: Lines, { line, operation }: Instruction): TextEdit {
  return deleteStatement(fn, line, operation);
}

/** Removes the entries from `first` to `last` of a comma-separated list, with one comma. */
export function deleteListEntries(line: number, entries: readonly Span[], first: number, last = first): TextEdit {
  const [before, after] = [entries[first - 1], entries[last + 1]];
  const start = after || !before ? entries[first]!.start : before.end;
  return replaceSpan(line, { start, end: after ? after.start : entries[last]!.end }, '');
}

// The library's plain data and errors, to and from what the analysis has.
import type { Edit, InputError, Place, ReportedDiagnostic } from '@amdgpu-mir/shared';
import { comparePositions, type Position, type Range, type SourceText, type TextEdit } from '../text/source.ts';
import type { Diagnostic } from './diagnostic.ts';
import type { MirDocument } from './document.ts';
import { safeFixes } from './fix-all.ts';

export function placeOf({ start, end }: Range): Place {
  return { line: start.line + 1, column: start.character + 1, endLine: end.line + 1, endColumn: end.character + 1 };
}

export function reportOf(diagnostic: Diagnostic): ReportedDiagnostic {
  const { passes } = diagnostic;
  return {
    code: diagnostic.code,
    severity: diagnostic.severity,
    ...placeOf(diagnostic.range),
    function: diagnostic.function ?? null,
    message: diagnostic.message,
    gpus: [...diagnostic.gpus],
    ...(passes && { pass: passes.first, lastPass: passes.last, dumps: passes.dumps }),
    related: diagnostic.related.map(({ range, message }) => ({ ...placeOf(range), message })),
    fixes: diagnostic.fixes.map((fix, index) => ({
      title: fix.title,
      safe: index === 0 && safeFixes(diagnostic, fix),
    })),
  };
}

/** An editor would clamp a wrong place. In a program it is a bug, and clamping would change other code than was meant. */
export function textEditsOf(edits: readonly Edit[], { list }: SourceText): TextEdit[] {
  const positionOf = (line: number, column: number): Position => {
    const text = Number.isInteger(line) && line >= 1 && line <= list.length ? list.at(line - 1) : undefined;
    if (text === undefined || !Number.isInteger(column) || column < 1 || column > text.length + 1)
      refuse('ERR_BAD_EDIT', `line ${line}, column ${column} is not in the text; both count from 1`);
    return { line: line - 1, character: column - 1 };
  };
  if (!(Array.isArray(edits) as boolean)) refuse('ERR_BAD_EDIT', 'the edits are not a list');
  const converted = edits.map(({ line, column, endLine, endColumn, text }) => {
    const range = { start: positionOf(line, column), end: positionOf(endLine, endColumn) };
    if (typeof text !== 'string') refuse('ERR_BAD_EDIT', `the edit on line ${line} has no text`);
    if (comparePositions(range.start, range.end) > 0)
      refuse('ERR_BAD_EDIT', `the edit on line ${line} ends before it starts`);
    return { range, newText: text };
  });
  converted.sort(({ range: a }, { range: b }) => comparePositions(a.start, b.start) || comparePositions(a.end, b.end));
  const overlapping = converted.find(
    ({ range }, index) => index > 0 && comparePositions(converted[index - 1]!.range.end, range.start) > 0,
  );
  if (overlapping) refuse('ERR_BAD_EDIT', `two edits overlap on line ${overlapping.range.start.line + 1}`);
  return converted;
}

/** A text of which nothing was understood must not look like one that passed. Another target's MIR was understood. */
export function whyNotUnderstood({ outline, source }: MirDocument): string | undefined {
  const { functions, parts, hasForeignDumps } = outline;
  if (functions.length > 0 || hasForeignDumps || parts.some(({ foreignness }) => foreignness?.isMir)) return undefined;
  if (outline.surroundings.assembly?.problems.length) return undefined;
  const foreignness = parts.find((part) => part.foreignness)?.foreignness;
  if (foreignness) return `it is ${foreignness.what}`;
  return `it ${source.lines.every((line) => line.trim() === '') ? 'is empty, and ' : ''}holds no machine function`;
}

export function refuse(code: InputError['code'], message: string, options?: ErrorOptions): never {
  throw Object.assign(new Error(message, options), { code });
}

import type { CommonEnds } from '../../text/line-list.ts';
import { isMarker } from './markers.ts';

/** Where a function's body stands among its section's lines. Without a body all three are the line count. */
export interface BodyExtent {
  /** The line of the `body:` key. */
  readonly key: number;
  readonly start: number;
  readonly end: number;
}

/** A folded body is an error, and is read like a literal one. */
const BODY_KEY = /^( *)body[ \t]*:[ \t]*[|>][-+\d]*[ \t]*(?:#|$)/;
const HEADER_KEY = /^(?!successors:|liveins:\s*[$%])[A-Za-z_]+[ \t]*:(?:\s|$)/;

/** A body runs to the next header key, so that one line with too little indentation does not end it. */
export function findBody(lines: readonly string[]): BodyExtent {
  const key = lines.findIndex((line) => BODY_KEY.test(line));
  if (key < 0) return { key: lines.length, start: lines.length, end: lines.length };
  return { key, start: key + 1, end: endOfBody(lines, key, key + 1, lines.length) };
}

/** Where `body` stands after an edit above its key; undefined after any other. It stood among `lineCount` lines. */
export function movedBody(
  lines: readonly string[],
  { key, start, end }: BodyExtent,
  lineCount: number,
  { prefix, suffix }: CommonEnds,
): BodyExtent | undefined {
  const shift = lines.length - lineCount;
  if (lineCount - suffix > key || lines.slice(prefix, lines.length - suffix).some((line) => BODY_KEY.test(line)))
    return undefined;
  return { key: key + shift, start: start + shift, end: end + shift };
}

/** The first line from `first` on that ends the body of the key on line `key`; `limit` if none before it does. */
export function endOfBody(lines: readonly string[], key: number, first: number, limit: number): number {
  const indent = BODY_KEY.exec(lines[key]!)![1]!.length;
  for (let end = first; end < limit; end++) {
    const line = lines[end]!;
    if (line.length <= indent || line.charCodeAt(indent) === 32) continue;
    if (isMarker(line, '...') || HEADER_KEY.test(line.slice(indent))) return end;
  }
  return limit;
}

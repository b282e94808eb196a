// Cuts a file into its YAML documents by lines, since llc takes framing that YAML parsers refuse: no
// `---` after `...`, or a stray `...`. A log is cut into its dumps.
import { delimiterOn } from './log.ts';

const PART_MARKER = /^(?:#|;|\/\/)--- +([\w./+-]*\w)\s*$/;
const MODULE_START = /^\uFEFF?---\s+\|/;
const KEY = /^[A-Za-z_]+[ \t]*:(?:\s|$)/;
/** A block of the IR may be called `name`. */
const NAME_KEY = /^name:[ \t]+[^\s;]/;

/**
 * Where the section that begins at `start` ends: before the next `---`, dump or part for `split-file`, or after a `...`
 * or a dump's end. IR also ends at a function's key.
 */
export function endOfSection(lines: readonly string[], start: number): number {
  const opensWithBanner = delimiterOn(lines[start])?.kind === 'banner';
  const endOfIr = opensWithBanner ? NAME_KEY : MODULE_START.test(lines[start] ?? '') ? KEY : undefined;
  for (let index = start; index < lines.length; index++) {
    const line = lines[index]!;
    if (line.length < 3) continue;
    const first = line.charCodeAt(0);
    if (first === 46 && isMarker(line, '...')) return index + 1;
    const delimiter = delimiterOn(line)?.kind;
    if (delimiter === 'end') return index + 1;
    if (index === start) continue;
    if (delimiter && !(delimiter === 'title' && opensWithBanner && index === start + 1)) return index;
    if (first !== 32 && (isMarker(line, '---') || PART_MARKER.test(line) || endOfIr?.test(line))) return index;
  }
  return lines.length;
}

export function isTrailerTitle(line: string): boolean {
  return /^=+ SCHEDULING DAG/.test(line);
}

/** The file that `split-file` writes from this line on. */
export function partNamedBy(line: string): string | undefined {
  return PART_MARKER.exec(line)?.[1];
}

/** Whether a line is one that every function has, and other text has not. */
export function isFunctionKey(line: string): boolean {
  return /^(?:---)?[\s{]*["']?(?:name|body)["']?\s*:/.test(line);
}

/** The line with a marker of a document or a part, or a byte-order mark, blanked, so that columns stay. */
export function withoutMarker(line: string): string {
  if (PART_MARKER.test(line)) return '';
  return line.replace(/^\uFEFF?(?:---(?=\s|$)|\.\.\.(?=\s|$))|^\uFEFF(?=#|\s*$)/, (marker) =>
    ' '.repeat(marker.length),
  );
}

export function isBlankOrComment(line: string): boolean {
  return /^\s*(?:#|$)/.test(line);
}

function isMarker(line: string, marker: string): boolean {
  return line.startsWith(marker) && (line.length === 3 || line[3] === ' ' || line[3] === '\t');
}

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

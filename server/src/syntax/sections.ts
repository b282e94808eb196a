// Cuts a file into its YAML documents by lines, since llc takes framing that YAML parsers refuse: no
// `---` after `...`, or a stray `...`. A log is cut into its dumps.
import { isBanner, isDumpEnd, isDumpTitle } from './dump.ts';

/** `dump`: a machine function in a log. `trailer`: the text that Triton appends to its MIR. */
export type SectionKind = 'module' | 'function' | 'comments' | 'dump' | 'ir-dump' | 'trailer';

/** Where the section that begins at `start` ends: before the next `---` or dump, or after a `...` or a dump's end. */
export function endOfSection(lines: readonly string[], start: number): number {
  for (let index = start; index < lines.length; index++) {
    const line = lines[index]!;
    if (line.length < 3) continue;
    const first = line.charCodeAt(0);
    if (first === 45 && index > start && isMarker(line, '---')) return index;
    if (first === 46 && isMarker(line, '...')) return index + 1;
    if (first !== 35 && first !== 42 && first !== 59) continue;
    if (isDumpEnd(line)) return index + 1;
    const followsBanner = index === start + 1 && isBanner(lines[start]!);
    if (index > start && (isBanner(line) || (isDumpTitle(line) && !followsBanner))) return index;
  }
  return lines.length;
}

export function kindOfSection(lines: readonly string[]): SectionKind {
  const first = lines.find((line) => !isBlankOrComment(withoutMarker(line)));
  if (first === undefined) return 'comments';
  if (lines.slice(0, 2).some(isDumpTitle)) return 'dump';
  if (isBanner(lines[0]!)) return 'ir-dump';
  if (/^=+ SCHEDULING DAG/.test(first)) return 'trailer';
  return /^\s*\|/.test(withoutMarker(first)) ? 'module' : 'function';
}

/** The line with a document marker or a byte-order mark blanked, so that columns stay. */
export function withoutMarker(line: string): string {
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

const BODY_KEY = /^( *)body[ \t]*:[ \t]*\|[-+\d]*[ \t]*(?:#|$)/;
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

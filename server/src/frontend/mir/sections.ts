// Cuts a file into its YAML documents by lines, since llc takes framing that YAML parsers refuse: no
// `---` after `...`, or a stray `...`. A log is cut into its dumps.
import { delimiterOn } from './log.ts';
import { isMarker, PART_MARKER } from './markers.ts';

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

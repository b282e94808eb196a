// FileCheck's patterns: text with `{{regex}}`, `[[NAME:regex]]` and `[[NAME]]`.
import type { RE2JS } from 're2js';
import { getOrCreate } from '../../support/get-or-create.ts';
import type { Span } from '../../text/source.ts';
import { loadRe2 } from './load-re2.cjs';

type Piece =
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'use'; readonly name: string }
  | { readonly kind: 'regex'; readonly source: string; readonly name?: string };

/** `unknown`: the pattern is malformed, has a numeric expression or an undefined variable, or the budget is spent. */
export type Search = Span | 'absent' | 'unknown';

const LONGEST_PATTERN = 4000;
const MOST_CACHED = 20_000;
/** In steps of a regex's program. Compiling one costs about as much as running it over this many characters. */
const COST_OF_COMPILING = 200;
/** `indexOf` covers about this many characters in the time of one step. */
const CHARACTERS_PER_STEP = 16;

/** FileCheck reads a run of blanks as one, in its input and in patterns. */
export function canonical(text: string): string {
  return text.replace(/[ \t]{2,}|\t/g, ' ');
}

/** A pattern that matches exactly this text. */
export function escapePattern(text: string): string {
  return text.replace(/\{\{|\[\[/g, ([bracket]) => `{{\\${bracket}\\${bracket}}}`);
}

/** Each search is linear in the input. The budget bounds their sum, since a file may have any number of patterns. */
export class PatternMatcher {
  private readonly parsed = new Map<string, readonly Piece[] | undefined>();
  private readonly compiled = new Map<string, RE2JS | undefined>();
  budget = 0;

  /** The first match at or after `from`. It sets the variables that the pattern defines. */
  search(pattern: string, isLiteral: boolean, input: string, from: number, variables: Map<string, string>): Search {
    if (this.budget <= 0 || pattern.length > LONGEST_PATTERN) return 'unknown';
    if (this.parsed.size + this.compiled.size > MOST_CACHED)
      for (const cache of [this.parsed, this.compiled]) cache.clear();
    const pieces = isLiteral
      ? [{ kind: 'text', text: canonical(pattern.trim()) } as const]
      : getOrCreate(this.parsed, pattern, () => parsePattern(canonical(pattern.trim())));
    const texts = pieces?.map((piece) =>
      piece.kind === 'use' ? variables.get(piece.name) : piece.kind === 'text' ? piece.text : '',
    );
    if (!pieces?.length || !texts || texts.includes(undefined)) return 'unknown';
    if (texts.reduce((length, text) => length + text!.length, 0) > LONGEST_PATTERN) return 'unknown';

    if (pieces.every(({ kind }) => kind !== 'regex')) {
      const text = texts.join('');
      const start = input.indexOf(text, from);
      this.budget -= 1 + ((start < 0 ? input.length : start) - from) / CHARACTERS_PER_STEP;
      return start < 0 ? 'absent' : { start, end: start + text.length };
    }
    const sources = pieces.map((piece, index) =>
      piece.kind === 'regex'
        ? `(${piece.name ? '' : '?:'}${piece.source})`
        : texts[index]!.replace(/[^\w\s\x80-\uffff]/g, '\\$&'),
    );
    const regex = getOrCreate(this.compiled, sources.join(''), () => this.compile(sources.join('')));
    if (!regex) return 'unknown';
    // The search stops where the budget would.
    const reach = from + Math.max(0, Math.floor(this.budget / regex.programSize()));
    const matcher = regex.matcher(input.slice(from, reach));
    const isFound = matcher.find();
    this.budget -= regex.programSize() * (1 + (isFound ? matcher.end() : Math.min(reach, input.length) - from));
    if (this.budget <= 0) return 'unknown';
    if (!isFound) return 'absent';
    const names = pieces.flatMap((piece) => (piece.kind === 'regex' && piece.name) || []);
    names.forEach((name, index) => variables.set(name, matcher.group(index + 1)!));
    return { start: from + matcher.start(), end: from + matcher.end() };
  }

  private compile(source: string): RE2JS | undefined {
    const re2 = loadRe2();
    // A count multiplies the size of the program, which is known only once it is built.
    const counts = Array.from(source.matchAll(/(?<!\\)\{(?:\d*,)?(\d+),?\}/g), ([, count]) => Number(count));
    this.budget -= COST_OF_COMPILING * source.length;
    if (counts.reduce((size, count) => size * Math.max(count, 1), source.length) > 10 * LONGEST_PATTERN)
      return undefined;
    try {
      const regex = re2.compile(source, re2.MULTILINE | re2.LONGEST_MATCH);
      this.budget -= COST_OF_COMPILING * regex.programSize();
      return regex;
    } catch {
      return undefined;
    }
  }
}

function parsePattern(pattern: string): Piece[] | undefined {
  const pieces: Piece[] = [];
  for (let rest = pattern; rest !== '';) {
    // Of `[[[X]]`, the first bracket is text.
    const opening = rest.search(/\{\{|\[\[(?!\[)/);
    if (opening !== 0) {
      pieces.push({ kind: 'text', text: opening < 0 ? rest : rest.slice(0, opening) });
      rest = opening < 0 ? '' : rest.slice(opening);
      continue;
    }
    const end = rest.startsWith('{{') ? rest.indexOf('}}') : endOfVariable(rest);
    const piece = end < 0 ? undefined : pieceOf(rest.startsWith('{{'), rest.slice(2, end));
    // A use of what the same line defines is a back-reference, which has no linear-time match.
    const isBackReference =
      piece?.kind === 'use' && pieces.some((each) => each.kind === 'regex' && each.name === piece.name);
    if (!piece || isBackReference) return undefined;
    pieces.push(piece);
    rest = rest.slice(end + 2);
  }
  return pieces;
}

function pieceOf(isRegex: boolean, inner: string): Piece | undefined {
  if (isRegex) return { kind: 'regex', source: fromPosix(inner) };
  const [, name, regex] = /^(\$?[A-Za-z_]\w*)(?::(.*))?$/.exec(inner) ?? [];
  if (name === undefined) return undefined;
  return regex === undefined ? { kind: 'use', name } : { kind: 'regex', source: fromPosix(regex), name };
}

function endOfVariable(text: string): number {
  for (let [index, depth] = [2, 0]; index < text.length; index++) {
    if (depth === 0 && text.startsWith(']]', index)) return index;
    if (text[index] === '\\') index++;
    else if (text[index] === '[') depth++;
    else if (text[index] === ']') depth--;
  }
  return -1;
}

/**
 * POSIX has no escapes such as `\d`, takes a backslash within brackets as text, and lets no negated set match a line
 * end. A back-reference stays, for RE2 to refuse.
 */
function fromPosix(source: string): string {
  return source.replace(
    /\\([^1-9])|\[(\^?)(\]?(?:\[:\w+:\]|[^\]])*?)\]|\(/g,
    (_, escaped?: string, negated?: string, set?: string) => {
      if (escaped !== undefined) return /\w/.test(escaped) ? escaped : `\\${escaped}`;
      if (set === undefined) return '(?:';
      return `[${negated ? '^\\n' : ''}${set.replace(/\\|^[\]-]/g, '\\$&')}]`;
    },
  );
}

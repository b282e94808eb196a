// Comments that speak to a tool: lit's `RUN:` lines, and our own that silence diagnostics.
import { runCommentOn, type RunComment } from './lit.ts';
import type { Word } from '../../text/source.ts';

export interface Silencer {
  readonly kind: 'silence';
  readonly line: number;
  /** Undefined when the keyword is misspelt; it then silences nothing. */
  readonly scope: Scope | undefined;
  readonly keyword: Word;
  /** Groups and codes. */
  readonly names: readonly Word[];
  /** One that follows code covers only that line. */
  readonly ownsLine: boolean;
}

export type Scope = 'line' | 'function' | 'file';

export const SILENCING_KEYWORDS: ReadonlyMap<string, Scope> = new Map([
  ['ignore', 'line'],
  ['ignore-function', 'function'],
  ['ignore-file', 'file'],
]);

export type Directive = RunComment | Silencer;

const COMMENT_LINE = /^\s*(?:[#;]|\/\/)/;
const SILENCER = /(?:[#;]|\/[/*])\s*amdgpu-mir:\s*(ig[\w-]*)(?:\s+([\w/-]+(?:\s*,\s*[\w/-]+)*))?/d;

export function findDirectives(lines: readonly string[]): Directive[] {
  const directives: Directive[] = [];
  for (let line = 0; line < lines.length; line++) {
    const text = lines[line]!;
    const directive = runCommentOn(text, line) ?? silencerOn(text, line);
    if (directive) directives.push(directive);
  }
  return directives;
}

/** Anywhere on the line. */
export function silencerOn(text: string, line: number): Silencer | undefined {
  const found = text.includes('amdgpu-mir:') ? SILENCER.exec(text) : null;
  if (!found) return undefined;
  const word = (start: number, name: string): Word => ({ start, end: start + name.length, text: name });
  const [, keyword, list = ''] = found;
  return {
    kind: 'silence',
    line,
    scope: SILENCING_KEYWORDS.get(keyword!),
    keyword: word(found.indices![1]![0], keyword!),
    names: Array.from(list.matchAll(/[\w/-]+/g), (name) => word(found.indices![2]![0] + name.index, name[0])),
    ownsLine: isCommentLine(text),
  };
}

export function silencingComment(scope: Scope, code: string): string {
  return `amdgpu-mir: ignore${scope === 'line' ? '' : `-${scope}`} ${code}`;
}

export function isCommentLine(text: string | undefined): boolean {
  return text !== undefined && COMMENT_LINE.test(text);
}

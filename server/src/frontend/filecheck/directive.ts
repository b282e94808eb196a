// Finds FileCheck's directives in comments.
import type { Span } from '../../text/source.ts';

export const SUFFIXES = ['NEXT', 'SAME', 'NOT', 'DAG', 'LABEL', 'EMPTY', 'COUNT'] as const;

/** It spans the prefix and the suffix. Equal lines share one. */
export interface CheckDirective extends Span {
  readonly prefix: string;
  readonly suffix: (typeof SUFFIXES)[number] | undefined;
  /** The N of `-COUNT-N`; otherwise 1. */
  readonly count: number;
  /** With `{LITERAL}`, braces and brackets are text. */
  readonly isLiteral: boolean;
  /** The column at which `pattern` starts. */
  readonly column: number;
  /** All after the colon, with its blanks. */
  readonly pattern: string;
  /** FileCheck ignores it without one. */
  readonly hasColon: boolean;
}

const WORD_AND_COLON = /(?<![\w-])([A-Za-z0-9][\w-]*)(\{LITERAL\})?:/g;
const FIRST_WORD = /[#;]\s*([A-Za-z][\w-]*)(\{LITERAL\})?(:?)/y;
const SUFFIX = /-(NEXT|SAME|NOT|DAG|LABEL|EMPTY|COUNT(?=-\d+$))(?:(?<=COUNT)-(\d+))?$/;
const NOT_A_PREFIX = /[a-z]|^(?:RUN|COM|NOTE|TODO|FIXME|XXX|REQUIRES|UNSUPPORTED|XFAIL|DEFINE|REDEFINE)$/;

/** Reads lines for one set of RUN lines, once for each distinct text. */
export class DirectiveReader {
  private readonly prefixes: ReadonlySet<string>;
  private readonly commentPrefixes: ReadonlySet<string>;
  private readonly cache = new Map<string, CheckDirective | null>();

  constructor(prefixes: ReadonlySet<string>, commentPrefixes: ReadonlySet<string>) {
    this.prefixes = prefixes;
    this.commentPrefixes = commentPrefixes;
  }

  /** The directive that FileCheck finds on the line, or else a comment's first word if it looks meant as one. */
  read(text: string): CheckDirective | undefined {
    if (!text.includes(';') && !text.includes('#')) return undefined;
    let found = this.cache.get(text);
    if (found === undefined) this.cache.set(text, (found = this.parse(text) ?? null));
    return found ?? undefined;
  }

  /** Typing leaves every half-typed line behind. */
  forgetBeyond(size: number): void {
    if (this.cache.size > size) this.cache.clear();
  }

  private parse(text: string): CheckDirective | undefined {
    for (const { 0: whole, 1: word, 2: literal, index } of text.matchAll(WORD_AND_COLON)) {
      if (this.commentPrefixes.has(word!)) return undefined;
      const directive = this.directiveOf(text, word!, index, index + whole.length, literal !== undefined);
      if (this.prefixes.has(directive.prefix)) return directive;
    }
    FIRST_WORD.lastIndex = text.search(/[#;](?![#;])/);
    const [, word, literal = '', colon] = FIRST_WORD.exec(text) ?? [];
    if (word === undefined) return undefined;
    const column = FIRST_WORD.lastIndex;
    const start = column - colon!.length - literal.length - word.length;
    const directive = this.directiveOf(text, word, start, column, literal !== '');
    const { prefix, suffix, pattern } = directive;
    if (!colon) {
      const isMeant = suffix !== undefined || /^\s*[:;]|^\s+(?:\$|[A-Z]+_[A-Z])/.test(pattern);
      return isMeant && this.prefixes.has(prefix) ? directive : undefined;
    }
    const startsWithPrefix = this.prefixes.has(prefix.replace(/[-_][A-Za-z]+$/, ''));
    return suffix !== undefined || startsWithPrefix || !NOT_A_PREFIX.test(prefix) ? directive : undefined;
  }

  private directiveOf(text: string, word: string, start: number, column: number, isLiteral: boolean): CheckDirective {
    const found = this.prefixes.has(word) ? null : SUFFIX.exec(word);
    return {
      start,
      end: start + word.length,
      prefix: word.slice(0, found?.index),
      suffix: found?.[1] as CheckDirective['suffix'],
      count: Number(found?.[2] ?? 1),
      isLiteral,
      column,
      pattern: text.slice(column),
      hasColon: text[column - 1] === ':',
    };
  }
}

/** The pattern without the blanks around it, within its line. */
export function spanOfPattern({ column, pattern }: CheckDirective): Span {
  const end = column + pattern.trimEnd().length;
  return { start: end - pattern.trim().length, end };
}

import type { Span } from '../../text/source.ts';

/**
 * `invalid`: the assembler refuses it. `unavailable`: it does so because this GPU lacks something.
 * `unevaluated`: it may be right, but holds a name whose value we do not know.
 */
export type AsmErrorKind = 'invalid' | 'unavailable' | 'unevaluated';

export class AsmError extends Error {
  readonly kind: AsmErrorKind;
  readonly span: Span;

  constructor(message: string, { start, end }: Span, kind: AsmErrorKind = 'invalid') {
    super(message);
    this.kind = kind;
    this.span = { start, end };
  }
}

/** Runs a parser, and gives what it refuses as a value. */
export function attempt<T>(parse: () => T): T | AsmError {
  try {
    return parse();
  } catch (error) {
    if (error instanceof AsmError) return error;
    throw error;
  }
}

/** `${0:n}` is an operand of inline assembly. */
const IDENTIFIER = /\$\{[\w:]*\}|[A-Za-z_.$][\w.$]*/y;
const MAX_NESTING = 100;

/** Reads one statement whose comments are blanked. Between tokens it stands on the next one. */
export class Scanner {
  readonly text: string;
  position: number;
  /** The end of the last token. */
  tokenEnd: number;
  private nesting = 0;

  constructor(text: string, start = 0) {
    this.text = text;
    this.position = this.tokenEnd = start;
    this.advance(0);
  }

  get isAtEnd(): boolean {
    return this.position >= this.text.length;
  }

  /** Empty at the end. */
  get next(): string {
    return this.text.charAt(this.position);
  }

  advance(length: number): void {
    let at = (this.tokenEnd = this.position + length);
    while (at < this.text.length && this.text.charCodeAt(at) <= 32) at++;
    this.position = at;
  }

  rewind(position: number): void {
    this.position = position;
  }

  sees(token: string): boolean {
    return this.text.startsWith(token, this.position);
  }

  take(token: string): boolean {
    const isThere = this.sees(token);
    if (isThere) this.advance(token.length);
    return isThere;
  }

  expect(token: string): void {
    if (!this.take(token)) throw this.expected(`'${token}'`);
  }

  /** The pattern is sticky. */
  peek(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.position;
    return pattern.test(this.text) ? this.text.slice(this.position, pattern.lastIndex) : undefined;
  }

  match(pattern: RegExp): string | undefined {
    const token = this.peek(pattern);
    if (token !== undefined) this.advance(token.length);
    return token;
  }

  identifier(): string | undefined {
    return this.match(IDENTIFIER);
  }

  spanFrom(start: number): Span {
    return { start, end: Math.max(start, this.tokenEnd) };
  }

  /** Brackets a recursive call, so that no input overflows the stack. */
  enter(): void {
    if (++this.nesting > MAX_NESTING)
      throw new AsmError(`This is nested more than ${MAX_NESTING} deep`, this.spanFrom(0), 'unevaluated');
  }

  leave(): void {
    this.nesting--;
  }

  expected(what: string): AsmError {
    const found = this.peek(/[\w.$]+|./y);
    if (found === undefined) return new AsmError(`Expected ${what}`, { start: this.tokenEnd - 1, end: this.tokenEnd });
    const span = { start: this.position, end: this.position + found.length };
    return new AsmError(`Expected ${what}, not '${found}'`, span);
  }
}

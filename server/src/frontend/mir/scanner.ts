import { unescape } from '../../ir/names.ts';
import type { Span, Word } from '../../text/source.ts';
import type { Integer } from '../../mir/operand.ts';
import type { LineError, SyntaxCode } from '../../mir/statements.ts';

export const IDENTIFIER = /[A-Za-z_][\w.$-]*/y;
export const DIGITS = /\d+/y;
const HEXADECIMAL = /0[xX][\da-fA-F]+/y;
const INTEGER = /-?\d+/y;
const NAME = /[\w.$-]+/y;
const NEXT_TOKEN = /[$%@&!]?[\w.$-]{1,60}|[^]/uy;

/** What `peek` gives at the end of the line's code. */
export const END = '';

/** Thrown inside the parser and caught once a line. Not an Error: a stack trace would cost more than the parse. */
export class Fault {
  readonly error: LineError;

  constructor(error: LineError) {
    this.error = error;
  }
}

/** A cursor over one line. It makes no token objects, since most tokens are thrown away. */
export class Scanner {
  readonly text: string;
  position = 0;
  /** The end of the last token taken. */
  lastEnd = 0;
  openComment: number | undefined = undefined;

  constructor(text: string) {
    this.text = text;
  }

  /** Moves past blanks and comments, and gives the next character. */
  peek(): string {
    const { text } = this;
    for (; this.position < text.length; this.position++) {
      const code = text.charCodeAt(this.position);
      if (code === 32 || code === 9) continue;
      if (code === 59) return END;
      if (code !== 47 || text.charCodeAt(this.position + 1) !== 42) return text.charAt(this.position);
      const close = text.indexOf('*/', this.position + 2);
      if (close < 0) {
        this.openComment = this.position;
        return END;
      }
      this.position = close + 1;
    }
    return END;
  }

  /** Where the next token starts. */
  start(): number {
    this.peek();
    return this.position;
  }

  moveTo(position: number): void {
    this.position = this.lastEnd = position;
  }

  eat(token: string): boolean {
    if (!this.sees(token)) return false;
    this.moveTo(this.position + token.length);
    return true;
  }

  sees(token: string): boolean {
    const next = this.peek();
    return token.length === 1 ? next === token : this.text.startsWith(token, this.position);
  }

  expect(token: string): void {
    if (this.eat(token)) return;
    this.fail(
      `Expected '${token}' ${this.whatFollows()}`,
      { start: this.lastEnd, end: this.lastEnd },
      token === '=' ? ' =' : token,
    );
  }

  /** Takes what the sticky `pattern` matches right here, with no blank before it. */
  adjacent(pattern: RegExp): string | undefined {
    const start = this.position;
    pattern.lastIndex = start;
    if (!pattern.test(this.text)) return undefined;
    this.moveTo(pattern.lastIndex);
    return this.text.slice(start, this.position);
  }

  match(pattern: RegExp): string | undefined {
    this.peek();
    return this.adjacent(pattern);
  }

  word(pattern: RegExp): Word | undefined {
    const text = this.match(pattern);
    return text === undefined ? undefined : { text, start: this.position - text.length, end: this.position };
  }

  expectWord(pattern: RegExp, what: string): Word {
    return this.word(pattern) ?? this.expected(what);
  }

  integer(what: string): Integer {
    const hexadecimal = this.word(HEXADECIMAL);
    if (hexadecimal) this.fail('MIR takes this number in decimal only', hexadecimal, `${BigInt(hexadecimal.text)}`);
    const digits = this.adjacent(INTEGER) ?? this.expected(what);
    const value = Number(digits);
    if (Number.isSafeInteger(value)) return value;
    const exact = digits.length < 40 ? BigInt(digits) : undefined;
    if (exact !== undefined && exact >= -(2n ** 63n) && exact < 2n ** 64n) return exact;
    return this.fail('This number does not fit in 64 bits', this.since(this.position - digits.length));
  }

  /** A name right here, plain or in quotes. */
  name(what: string): Word {
    const start = this.position;
    const text = this.text[start] === '"' ? this.string() : (this.adjacent(NAME) ?? this.expected(what));
    return { text, start, end: this.position };
  }

  string(): string {
    if (this.peek() !== '"') this.expected('a string');
    return unescape(this.through('"').text.slice(1, -1));
  }

  /** Takes the opening character that is next, and everything up to and with `closer`. */
  through(closer: string): Word {
    const start = this.position;
    const end = this.text.indexOf(closer, start + 1) + 1;
    if (end === 0) this.fail(`This '${this.text[start]}' is never closed`, { start, end: this.text.length });
    this.moveTo(end);
    return { text: this.text.slice(start, end), start, end };
  }

  /** Takes a bracketed group, however deep, and gives what is inside. */
  group(opener: string, closer: string): Word {
    this.expect(opener);
    const start = this.position;
    for (let depth = 1; depth > 0;) {
      const next = this.peek();
      if (next === END) this.expect(closer);
      if (next === '"') this.through('"');
      else this.moveTo(this.position + 1);
      depth += next === opener ? 1 : next === closer ? -1 : 0;
    }
    return { text: this.text.slice(start, this.position - 1), start, end: this.position - 1 };
  }

  since(start: number): Span {
    return { start, end: this.lastEnd };
  }

  expected(what: string): never {
    return this.fail(`Expected ${what} ${this.whatFollows()}`, this.nextToken());
  }

  fail(message: string, span: Span, replacement?: string, code: SyntaxCode = 'syntax-error'): never {
    throw new Fault({ code, message, start: span.start, end: span.end, replacement });
  }

  nextToken(): Span {
    if (this.peek() === END) return { start: Math.max(0, this.lastEnd - 1), end: this.lastEnd };
    NEXT_TOKEN.lastIndex = this.position;
    NEXT_TOKEN.test(this.text);
    return { start: this.position, end: NEXT_TOKEN.lastIndex };
  }

  private whatFollows(): string {
    const next = this.peek();
    if (next === END) return 'before the end of the line';
    if (next === '#' || this.sees('//')) return "here; comments in a function body start with ';'";
    const { start, end } = this.nextToken();
    const token = this.text.slice(start, end);
    // A pasted no-break space or typographic dash looks like the right character.
    const codePoint = token.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0');
    return /^[ -~]/.test(token) ? `before '${token}'` : `before the character U+${codePoint}`;
  }
}

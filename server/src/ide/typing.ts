// Reads a line that is being typed by its text alone, since its parse stops at the first gap.
import type { Span } from '../text/source.ts';

export interface Typing {
  /** The name under the cursor, with its sigil. */
  readonly word: Span;
  /** Its part before the cursor. */
  readonly prefix: string;
  /** The line before the word, with strings and comments blanked. */
  readonly before: string;
  readonly after: string;
  /** The word in the opcode's place, unless it is the one under the cursor. */
  readonly opcode: (Span & { readonly text: string }) | undefined;
  /** Which of the comma-separated operands on its side of the opcode the cursor is in. */
  readonly place: number;
}

const QUOTED_OR_COMMENT = /"[^"]*"|\/\*.*?\*\//g;
const OPCODE = /(?<![\w$%@&.:-])[A-Z]\w*/g;
const LONGEST_LINE = 10_000;

/** Undefined within a comment or a string. */
export function typingAt(text: string, column: number): Typing | undefined {
  if (text.length > LONGEST_LINE) return undefined;
  const code = text.replace(QUOTED_OR_COMMENT, (hidden: string, at: number) =>
    at < column && column < at + hidden.length ? hidden : ' '.repeat(hidden.length),
  );
  const left = code.slice(0, column);
  if (/[;"]|\/\*/.test(left)) return undefined;
  let start = left.length;
  while (/[\w.-]/.test(left.charAt(start - 1))) start--;
  if (/[$%@]/.test(left.charAt(start - 1))) start--;
  const end = left.length + /^\w*/.exec(code.slice(column))![0].length;
  const found = [...code.split(';', 1)[0]!.matchAll(OPCODE)][0];
  const opcode =
    found && found.index !== start
      ? { text: found[0], start: found.index, end: found.index + found[0].length }
      : undefined;
  const side = left.slice(opcode && opcode.end <= start ? opcode.end : 0, start);
  return {
    word: { start, end },
    prefix: left.slice(start),
    before: left.slice(0, start),
    after: code.slice(end).split(';', 1)[0]!,
    opcode,
    place: side.replace(/\([^()]*(?:\)|$)/g, '').split(',').length - 1,
  };
}

/** The position, in the opcode's description, of the operand under the cursor. */
export function positionOf({ opcode, word, place }: Typing, defCount: number): number {
  return opcode && opcode.end <= word.start ? defCount + place : place;
}

import { eastAsianWidth } from 'get-east-asian-width';
import type { Span } from '../../text/source.ts';
import { printable } from '../terminal.ts';

const WINDOW = 160;
/** How much stays before the span when the line's start is cut. */
const LEAD = 40;
const TAB_STOP = 8;
const CUT = '...';

export interface Excerpt {
  readonly text: string;
  /** The terminal columns before the span. */
  readonly indent: number;
  /** The terminal columns of the span. */
  readonly width: number;
}

/** A source line, or the part of a long one around the span, as a terminal can show it. */
export function excerptOf(line: string, { start, end }: Span): Excerpt {
  const from = end <= WINDOW ? 0 : Math.max(0, Math.min(start - LEAD, line.length - WINDOW));
  const to = from + WINDOW;
  let text = from > 0 ? CUT : '';
  let column = text.length;
  const append = (part: string): number => {
    for (const character of part) {
      const shown = character === '\t' ? ' '.repeat(TAB_STOP - (column % TAB_STOP)) : printable(character);
      text += shown;
      column += shown === character ? widthOf(character) : shown.length;
    }
    return column;
  };
  const indent = append(line.slice(from, start));
  const width = append(line.slice(start, Math.min(end, to))) - indent;
  append(line.slice(end, to));
  return { text: to < line.length ? text + CUT : text, indent, width };
}

function widthOf(character: string): number {
  const code = character.codePointAt(0)!;
  if (code < 0x80) return 1;
  return /[\p{Mn}\p{Me}\p{Cf}]/u.test(character) ? 0 : eastAsianWidth(code);
}

import type { Line, LineReader } from './line-reader.ts';
import type { FunctionText } from './function-text.ts';
import { mayPause } from '../../support/resumable.ts';

const BLANK: Line = { statements: [], error: undefined, openComment: undefined, indent: Infinity };

/** Counts what a body's lines hold, so that an edit need only add and take away its own. */
export class LineTally {
  /** How many lines have each indentation. */
  private readonly indents = new Map<number, { count: number }>();
  private inWords = 0;
  private comments = 0;

  count({ statements, indent, openComment }: Line, change: 1 | -1): void {
    const known = this.indents.get(indent);
    if (known) known.count += change;
    else this.indents.set(indent, { count: change });
    if (openComment !== undefined) this.comments += change;
    for (let index = 0; index < statements.length; index++) {
      const statement = statements[index]!;
      if (statement.kind === 'operation' && statement.hasWords) this.inWords += change;
    }
  }

  get hasOperandsInWords(): boolean {
    return this.inWords > 0;
  }

  /** A comment goes on past the end of its line. */
  get hasBlockComments(): boolean {
    return this.comments > 0;
  }

  /** The fewest spaces that a line starts with. */
  get leastIndent(): number {
    return [...this.indents].reduce(
      (least, [indent, { count }]) => (count > 0 ? Math.min(least, indent) : least),
      Infinity,
    );
  }
}

export function readBodyLines(text: FunctionText, reader: LineReader): Line[] {
  const texts = text.lines.slice(text.body.start, text.body.end);
  const lines = texts.map((line) => reader.read(line, mayPause));
  blankBlockComments(texts, lines, reader);
  return lines;
}

/** That of its first line that is not blank. */
export function indentOfBody({ lines, body }: Pick<FunctionText, 'lines' | 'body'>): number {
  for (let line = body.start; line < body.end; line++) if (lines[line]!.trim() !== '') return lines[line]!.search(/\S/);
  return -1;
}

function blankBlockComments(texts: readonly string[], lines: Line[], reader: LineReader): void {
  let canClose = true;
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index]!;
    const start = line.openComment;
    if (start === undefined) continue;
    let close: number = canClose ? index + 1 : texts.length;
    while (close < texts.length && !texts[close]!.includes('*/')) close++;
    canClose = close < texts.length;
    if (canClose) {
      const end = texts[close]!.indexOf('*/') + 2;
      lines.fill(BLANK, index + 1, close);
      lines[close] = reader.read(' '.repeat(end) + texts[close]!.slice(end));
      index = close - 1;
    } else {
      const error = { code: 'syntax-error', message: 'This comment is never closed', start, end: start + 2 } as const;
      lines[index] = { ...line, error: line.error ?? error };
    }
  }
}

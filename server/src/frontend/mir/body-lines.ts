import { commonEnds } from '../../text/line-list.ts';
import type { Line, LineReader } from './line-reader.ts';
import type { FunctionText, MachineFunction } from '../../mir/machine-function.ts';

const BLANK: Line = { statements: [], error: undefined, openComment: undefined, indent: Infinity };

/** Parses a body's lines. Those that an edit left alone keep their parse without a look-up. */
export function readBodyLines(text: FunctionText, reader: LineReader, previous?: MachineFunction): Line[] {
  const texts = text.lines.slice(text.body.start, text.body.end);
  const old = previous?.reader === reader ? previous : undefined;
  const { prefix, suffix } = commonEnds(old?.lines.slice(old.body.start, old.body.end) ?? [], texts);
  const shift = (old?.bodyLines.length ?? 0) - texts.length;
  // A line that the text around it turned into a comment must be read again.
  const isReusable = old !== undefined && !old.hasBlockComments;
  const lines = texts.map((line, index) => {
    const kept = index < prefix ? index : index >= texts.length - suffix ? index + shift : -1;
    return isReusable && kept >= 0 ? old.bodyLines[kept]! : reader.read(line);
  });
  blankBlockComments(texts, lines, reader);
  return lines;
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

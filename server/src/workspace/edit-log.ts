import { comparePositions, type SourceText, type TextEdit } from '../text/source.ts';

const CHANGED = -1;

/** Follows rounds of edits, and turns them into one round of small edits of the first text. */
export class EditLog {
  private readonly original: SourceText;
  /** For each line of the current text, its number in the original. */
  private origins: number[];

  constructor(original: SourceText) {
    this.original = original;
    this.origins = original.lines.map((_, line) => line);
  }

  /** Takes what `SourceText.applyEdits` was given. */
  record(edits: readonly TextEdit[]): void {
    const origins: number[] = [];
    let next = 0;
    const keepUpTo = (end: number): void => {
      while (next < end) origins.push(this.origins[next++]!);
    };
    const sorted = edits.toSorted(
      (a, b) => comparePositions(a.range.start, b.range.start) || comparePositions(a.range.end, b.range.end),
    );
    for (const { range, newText } of sorted) {
      const pieces = newText.split(/\r\n?|\n/);
      const isOnFreshLine = range.start.line >= next;
      const isWholeLines = isOnFreshLine && range.start.character + range.end.character === 0 && pieces.at(-1) === '';
      keepUpTo(range.start.line);
      const added = pieces.length - (isOnFreshLine && !isWholeLines ? 0 : 1);
      for (let count = 0; count < added; count++) origins.push(CHANGED);
      next = range.end.line + (isWholeLines ? 0 : 1);
    }
    keepUpTo(this.origins.length);
    this.origins = origins;
  }

  /** `current` is the text after the last round. */
  editsTo(current: SourceText): TextEdit[] {
    const { lines } = this.original;
    const edits: TextEdit[] = [];
    let [oldStart, newStart] = [0, 0];
    for (const [newEnd, oldEnd] of [...this.origins, lines.length].entries()) {
      if (oldEnd === CHANGED) continue;
      if (oldEnd > oldStart || newEnd > newStart) {
        const end =
          oldEnd < lines.length
            ? { line: oldEnd, character: 0 }
            : { line: oldEnd - 1, character: lines.at(-1)!.length };
        const newText = current.textOfLines(newStart, newEnd);
        edits.push({ range: { start: { line: oldStart, character: 0 }, end }, newText });
      }
      [oldStart, newStart] = [oldEnd + 1, newEnd + 1];
    }
    return edits;
  }
}

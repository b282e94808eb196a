import { LineList } from './line-list.ts';

/** Columns within one line, in UTF-16 units; `end` is exclusive. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Word extends Span {
  readonly text: string;
}

/** Both numbers count from 0. */
export interface Position {
  readonly line: number;
  readonly character: number;
}

export interface Range {
  readonly start: Position;
  readonly end: Position;
}

/** Whole lines; `end` is exclusive. */
export interface LineRange {
  readonly start: number;
  readonly end: number;
}

export interface TextEdit {
  readonly range: Range;
  readonly newText: string;
}

export function rangeOn(line: number, span: Span): Range {
  return { start: { line, character: span.start }, end: { line, character: span.end } };
}

export function shiftRange({ start, end }: Range, lines: number): Range {
  return {
    start: { line: start.line + lines, character: start.character },
    end: { line: end.line + lines, character: end.character },
  };
}

/** A selection of whole lines ends at the start of the next. */
export function lastLineOf({ start, end }: Range): number {
  return end.character === 0 ? Math.max(start.line, end.line - 1) : end.line;
}

export function comparePositions(a: Position, b: Position): number {
  return a.line - b.line || a.character - b.character;
}

/** An immutable text, held as lines, so that an edit copies a few pointers instead of megabytes. */
export class SourceText {
  /** Without their line ends. There is always at least one. */
  readonly list: LineList;
  /** The line end after each line but the last. One string stands for all, which spares an edit a second copy. */
  private readonly ends: string | LineList;

  private constructor(list: LineList, ends: string | LineList) {
    this.list = list;
    this.ends = ends;
  }

  static of(text: string): SourceText {
    if (!text.includes('\r')) return new SourceText(LineList.of(text.split('\n')), '\n');
    const ends = text.match(/\r\n?|\n/g)!;
    const isUniform = ends.every((end) => end === ends[0]);
    return new SourceText(LineList.of(text.split(/\r\n?|\n/)), isUniform ? ends[0] : LineList.of([...ends, '']));
  }

  /** What runs on every key stroke asks `list` for the few that it needs. */
  get lines(): readonly string[] {
    return this.list.all;
  }

  /** The line end that new text near `line` should use. */
  lineEndAt(line: number): string {
    return this.endOf(line) || this.endOf(line - 1) || '\n';
  }

  /** Moves edits of the section at line `start` into this text, with its own line ends. */
  placeEdits(edits: readonly TextEdit[], start: number): TextEdit[] {
    return edits.map(({ range, newText }) => ({
      range: shiftRange(range, start),
      newText: newText.replaceAll('\n', this.lineEndAt(start + range.start.line)),
    }));
  }

  /** The lines from `first` up to, but without, `end`, with their line ends. */
  textOfLines(first: number, end: number): string {
    return this.list
      .slice(first, end)
      .map((line, index) => line + this.endOf(first + index))
      .join('');
  }

  /** Puts `text` in the place of `textOfLines(first, end)`. It must end a line unless it ends the file. */
  replaceLines(first: number, end: number, text: string): SourceText {
    const middle = SourceText.of(text);
    const count = end < this.list.length ? middle.lines.length - 1 : middle.lines.length;
    const lines = this.list.replace(first, end, middle.list.slice(0, count));
    const isUniform = typeof this.ends === 'string' && (middle.ends === this.ends || middle.lines.length === 1);
    if (isUniform) return new SourceText(lines, this.ends);
    return new SourceText(lines, this.allEnds().replace(first, end, middle.allEnds().slice(0, count)));
  }

  /** The edits must not overlap. Insertions at one position keep their order. */
  applyEdits(edits: readonly TextEdit[]): SourceText {
    const sorted = edits.toSorted(
      (a, b) => comparePositions(a.range.start, b.range.start) || comparePositions(a.range.end, b.range.end),
    );
    const [head] = sorted;
    if (!head) return this;
    let position: Position = { line: head.range.start.line, character: 0 };
    const parts: string[] = [];
    for (const { range, newText } of sorted) {
      parts.push(this.textBetween(position, range.start), newText);
      position = range.end;
    }
    parts.push(this.textOfLines(position.line, position.line + 1).slice(position.character));
    return this.replaceLines(head.range.start.line, position.line + 1, parts.join(''));
  }

  toString(): string {
    return this.textOfLines(0, this.list.length);
  }

  private endOf(line: number): string {
    if (line < 0 || line >= this.list.length - 1) return '';
    return typeof this.ends === 'string' ? this.ends : this.ends.at(line)!;
  }

  private allEnds(): LineList {
    return typeof this.ends === 'string' ? LineList.of(this.lines.map((_, line) => this.endOf(line))) : this.ends;
  }

  private textBetween(start: Position, end: Position): string {
    const text = this.textOfLines(start.line, end.line) + (this.list.at(end.line) ?? '').slice(0, end.character);
    return text.slice(start.character);
  }
}

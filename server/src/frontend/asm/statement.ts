// What is left of a file once its macros, repeats, conditions and includes are evaluated.
import { rangeOn, type Range, type Span } from '../../text/source.ts';
import type { AsmErrorKind } from './scanner.ts';

export interface SourceLine {
  /** With its comments blanked. */
  readonly text: string;
  readonly line: number;
  /** The path of an included file; undefined in the file itself. */
  readonly file: string | undefined;
  /** In a listing. */
  readonly address: number | undefined;
  /** How often it was evaluated. An edit of a line that counts more than once changes several places. */
  uses: number;
}

/** A statement's place: its line, with macro arguments put in. */
export interface Place extends Span {
  readonly text: string;
  readonly source: SourceLine;
  readonly expansion: Expansion | undefined;
}

/** One call of a macro, one round of a repeat, or one include. */
export interface Expansion {
  readonly kind: 'macro' | 'repeat' | 'include';
  readonly name: string;
  readonly site: Place;
  readonly depth: number;
  /** The indices of its statements; `end` is exclusive. */
  readonly first: number;
  end: number;
}

/** `opaque` stands for code that could not be evaluated. A label spans its name. */
export interface Statement extends Place {
  readonly kind: 'instruction' | 'label' | 'data' | 'opaque';
  readonly index: number;
  /** A label's name, or a mnemonic. */
  readonly name: string;
  readonly section: string;
}

export interface AsmProblem {
  readonly kind: AsmErrorKind;
  readonly message: string;
  readonly place: Place;
  readonly span: Span;
}

/** The line of the file itself at which it takes effect. */
export function lineOf(place: Place): number {
  return place.expansion ? lineOf(place.expansion.site) : place.source.line;
}

/** Where a finding is shown: the outermost call or include that it comes from, or else the place itself. */
export function shownPlaceOf(place: Place): Place {
  let shown = place;
  for (let { expansion } = place; expansion; expansion = expansion.site.expansion)
    if (expansion.kind !== 'repeat') shown = expansion.site;
  return shown;
}

/** The span, or else all of the call or include that hides it. */
export function shownRangeOf(place: Place, span: Span): Range {
  const shown = shownPlaceOf(place);
  return rangeAt(shown, shown === place ? span : shown);
}

/** On its own line. Where arguments were put in, columns mean nothing, and it is all of the line's code. */
export function rangeAt({ text, source }: Place, span: Span): Range {
  return rangeOn(
    source.line,
    text === source.text ? span : { start: source.text.search(/\S|$/), end: source.text.length },
  );
}

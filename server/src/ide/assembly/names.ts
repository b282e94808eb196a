// The labels, symbols and macros of an assembly file. All lines count within the file.
import { CommentBlanker } from '../../frontend/asm/comments.ts';
import type { ExpandedFile } from '../../frontend/asm/expander.ts';
import { labelOf } from '../../frontend/asm/functions.ts';
import { lineOf, rangeAt, shownPlaceOf, type Place, type Statement } from '../../frontend/asm/statement.ts';
import { partitionPoint } from '../../support/partition-point.ts';
import { rangeOn, type Position, type Range, type Word } from '../../text/source.ts';
import type { MirDocument } from '../../workspace/document.ts';
import { assemblyOf, spanAt } from '../cursor.ts';
import type { Reference } from '../reference.ts';

export interface AsmName {
  readonly kind: 'label' | 'symbol' | 'macro';
  readonly word: Word;
  /** The one that holds at the word. */
  readonly definition: Place;
  /** The index of the statement that the word is in, or stands above. */
  readonly index: number;
}

/** After a backslash it is a macro's parameter. */
const NAME = /(?<![\\\w.$])[\w.$]+/g;

function wordsOn(text: string): Word[] {
  return Array.from(text.matchAll(NAME), ({ 0: name, index }) => ({
    text: name,
    start: index,
    end: index + name.length,
  }));
}

export function nameAt(document: MirDocument, { line, character }: Position): AsmName | undefined {
  const file = assemblyOf(document)!;
  const word = spanAt(wordsOn(new CommentBlanker().blank(document.source.list.at(line) ?? '')), character);
  if (!word) return undefined;
  const user = statementAt(file, line);
  const index = user?.index ?? file.statements.length;
  const macro = file.macros.get(word.text);
  if (macro) return { kind: 'macro', word, definition: macro.place, index };
  const assignments = file.symbols.assignments.get(word.text) ?? [];
  const assignment =
    assignments.find(({ place }) => place && isOn(place, line)) ??
    assignments.findLast(({ from }) => from <= index) ??
    assignments[0];
  if (assignment?.place)
    return { kind: 'symbol', word, definition: assignment.place, index: Math.max(index, assignment.from) };
  const own = file.labels.get(word.text)?.find((each) => isOn(each, line) && each.start === word.start);
  const last = user ?? file.statements.at(-1);
  // A bare number is not a label.
  const label = own ?? (last && !/^\d+$/.test(word.text) ? labelOf(file, word.text, last) : undefined);
  return label && { kind: 'label', word, definition: label, index };
}

/** The name within its definition; for one of an included file, the `.include`. */
export function rangeOfDefinition(place: Place, name: string): Range {
  const shown = place.source.file === undefined ? place : shownPlaceOf(place);
  const word = wordsOn(shown.source.text).find(({ text }) => text === name);
  return word ? rangeOn(shown.source.line, word) : rangeAt(shown, shown);
}

/** Undefined unless the position is on a name of an assembly file. */
export function definitionsInAssembly(document: MirDocument, position: Position): Range[] | undefined {
  const name = assemblyOf(document) && nameAt(document, position);
  return name && [rangeOfDefinition(name.definition, name.word.text.replace(/^(\d+)[bf]$/, '$1'))];
}

export function referencesInAssembly(document: MirDocument, position: Position): Reference[] | undefined {
  const name = assemblyOf(document) && nameAt(document, position);
  return name && referencesOfName(document, name);
}

function referencesOfName(document: MirDocument, { word, definition }: AsmName): Reference[] {
  const blanker = new CommentBlanker();
  const number = /^(\d+)[bf]?$/.exec(word.text)?.[1];
  const defined = rangeOfDefinition(definition, number ?? word.text).start;
  return document.source.lines.flatMap((raw, line) => {
    const text = blanker.blank(raw);
    const isSame = (other: Word): boolean =>
      number === undefined
        ? other.text === word.text
        : other.text.replace(/[bf]$/, '') === number &&
          nameAt(document, { line, character: other.start })?.definition === definition;
    const isCandidate = number === undefined ? text.includes(word.text) : /\d[bf:]/.test(text) && text.includes(number);
    return (isCandidate ? wordsOn(text).filter(isSame) : []).map((each): Reference => {
      const isDefinition = line === defined.line && each.start === defined.character;
      return { range: rangeOn(line, each), access: isDefinition ? 'write' : 'read', isDefinition };
    });
  });
}

function isOn({ source }: Place, line: number): boolean {
  return source.line === line && source.file === undefined;
}

/** The first instruction that the line gives, also in a macro's first use; or else the next statement. */
function statementAt({ statements }: ExpandedFile, line: number): Statement | undefined {
  const next = statements[partitionPoint(statements, (each) => lineOf(each) < line)];
  if (next?.kind === 'instruction' && isOn(next, line)) return next;
  return statements.find((each) => each.kind === 'instruction' && isOn(each, line)) ?? next;
}

// Definition, references and highlights. All lines count within the file.
import { comparePositions, rangeOn, shiftRange, type LineRange, type Position, type Range } from '../text/source.ts';
import type { MirDocument } from '../workspace/document.ts';
import { definitionsInAssembly, referencesInAssembly } from './assembly/names.ts';
import { cursorAt } from './cursor.ts';
import { mentionsOf, moduleOf, namesAt, type Mention, type Named, type Search } from './mentions.ts';
import { definitionsOf, entryLiveIns, physicalAt, rangeOfAccess, valueOf } from './physical-register.ts';
import type { Reference } from './reference.ts';

/** An editor shows only those near the cursor, and `$exec` can have 100,000. */
const MOST_HIGHLIGHTS = 200;

export function findDefinitions(document: MirDocument, position: Position): Range[] {
  const ofName = definitionsInAssembly(document, position);
  if (ofName) return ofName;
  const cursor = cursorAt(document, position);
  const use = cursor && physicalAt(cursor);
  if (use) {
    const reach = definitionsOf(cursor, use);
    const ranges = [...entryLiveIns(use.register, reach), ...reach.accesses.map(rangeOfAccess)];
    return ranges.map((range) => shiftRange(range, cursor.placed.start));
  }
  const [named] = namesAt(document, position);
  return named ? definitionsOfName(document, named).map((mention) => rangeOn(mention.line, mention)) : [];
}

export function findReferences(document: MirDocument, position: Position): Reference[] {
  return referencesAt(document, position, {});
}

/** Keeps to the function or the IR that holds the cursor. */
export function findHighlights(document: MirDocument, position: Position): Reference[] {
  const within = document.functionAt(position.line) ?? moduleOf(document, position.line);
  return referencesAt(document, position, { within, most: MOST_HIGHLIGHTS });
}

export function definitionsOfName(document: MirDocument, named: Named, within?: LineRange): Mention[] {
  const { kind, text, line } = named.mention;
  const all = mentionsOf(document, named, { within }).filter(({ isDefinition }) => isDefinition);
  const preferred = (wanted: (mention: Mention) => boolean): Mention[] => (all.some(wanted) ? all.filter(wanted) : all);
  if (kind === 'virtual') return preferred(({ place }) => place === 'body');
  // A function's machine code and its IR each lead to the other.
  if (kind === 'global') return preferred((mention) => mention.line !== line);
  if (kind !== 'ir' || all.length > 0 || !named.ir || !/^\d+$/.test(text)) return all;
  // An entry block has a number but no label.
  const [signature] = namesAt(document, {
    line: named.ir.start,
    character: document.source.lines[named.ir.start]!.indexOf('@'),
  });
  const isBlock = document.source.lines[line]!.startsWith('%ir-block.', named.mention.start);
  return signature && isBlock ? [signature.mention] : [];
}

function referencesAt(document: MirDocument, position: Position, search: Search): Reference[] {
  const ofName = referencesInAssembly(document, position);
  if (ofName) return ofName;
  const cursor = cursorAt(document, position);
  const use = cursor && physicalAt(cursor);
  if (!use) {
    const [named] = namesAt(document, position);
    return named ? mentionsOf(document, named, search).map(referenceOf) : [];
  }
  const { writes, reads, liveIns } = valueOf(cursor, use, search.most);
  const as = (ranges: readonly Range[], access: Reference['access']): Reference[] =>
    ranges.map((range) => ({
      range: shiftRange(range, cursor.placed.start),
      access,
      isDefinition: access === 'write',
    }));
  const all = as(reads, 'read').concat(as(writes, 'write'), as(liveIns, 'other'));
  return all.sort((a, b) => comparePositions(a.range.start, b.range.start));
}

function referenceOf(mention: Mention): Reference {
  const { line, place, kind, isDefinition } = mention;
  const isDeclaration = kind === 'virtual' && place !== 'body';
  return {
    range: rangeOn(line, mention),
    access: isDeclaration ? 'other' : isDefinition ? 'write' : 'read',
    isDefinition,
  };
}

// The outline and the folds of an assembly file. All lines count within the file.
import { rangeAt, type Place } from '../../frontend/asm/statement.ts';
import { shiftRange } from '../../text/source.ts';
import type { MirDocument, PlacedFunction } from '../../workspace/document.ts';
import { assemblyOf } from '../cursor.ts';
import { commentFolds, type Fold } from '../folding.ts';
import { rangeOfLines, type OutlineSymbol } from '../symbols.ts';
import { rangeOfDefinition } from './names.ts';

const OPENS = /^\s*\.(?:macro|rept?|irpc?|if\w*|amdhsa_kernel|amdgpu_(?:pal_)?metadata|amd_kernel_code_t)\b/i;
const CLOSES = /^\s*\.end(?:m|macro|r|if|_\w+)\b/i;

/** The macros and symbols that the file itself defines outside its functions. */
export function definitionSymbols(document: MirDocument): OutlineSymbol[] {
  const { macros, symbols } = assemblyOf(document)!;
  const symbolOf = (
    kind: OutlineSymbol['kind'],
    name: string,
    place: Place | undefined,
    detail: string,
    last?: number,
  ): OutlineSymbol[] => {
    if (!place || place.expansion || name.trim() === '' || document.functionAt(place.source.line)) return [];
    const { line } = rangeAt(place, place).start;
    const range = rangeOfLines(document, line, last ?? line);
    return [{ kind, name, detail, range, nameRange: rangeOfDefinition(place, name), children: [] }];
  };
  return [
    ...[...macros.values()].flatMap(({ name, place, body }) =>
      symbolOf('function', name, place, 'macro', body.at(-1)?.source.line),
    ),
    ...[...symbols.assignments].flatMap(([name, [first]]) =>
      symbolOf('variable', name, first!.place, String(first!.value ?? '')),
    ),
  ];
}

/** The function, and each block that has a label. */
export function foldsOfAssemblyFunction(document: MirDocument, placed: PlacedFunction): Fold[] {
  const labelled = document.contextOf(placed).fn.blocks.filter(({ label, index }) => index > 0 && label!.end > 0);
  const starts = labelled.map(({ range }) => shiftRange(range, placed.start).start.line);
  const blocks = starts.map((first, at) => ({ first, last: (starts[at + 1] ?? placed.end) - 1 }));
  return [{ first: placed.start, last: placed.end - 1 }, ...blocks].filter(({ first, last }) => first < last);
}

/** Macros, repeats, conditions, metadata and runs of comments. */
export function foldsOfDirectives({ source: { lines } }: MirDocument): Fold[] {
  const folds = commentFolds(lines, 0, lines.length);
  const open: number[] = [];
  lines.forEach((text, line) => {
    if (OPENS.test(text)) open.push(line);
    else if (open.length > 0 && CLOSES.test(text)) folds.push({ first: open.pop()!, last: line - 1 });
  });
  return folds.filter(({ first, last }) => first < last);
}

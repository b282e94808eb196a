// All lines count within the file.
import { perFunction, type MachineFunction } from '../mir/machine-function.ts';
import type { MirDocument, PlacedFunction } from '../workspace/document.ts';
import { moduleOf } from './mentions.ts';
import { asMir } from '../frontend/mir/mir-function.ts';

export interface Fold {
  readonly first: number;
  /** Included. */
  readonly last: number;
  readonly isComment?: boolean;
}

// These see every line after each edit, and a pattern within a function is a new object at each call.
const KEY = /^\w/;
const BELOW_KEY = /^(?:\s+\S|- )/;
const COMMENT = /^\s*[#;]/;

/** The function from its name on, its header's lists, its body, its blocks and bundles, and runs of comments. */
export function foldsOfFunction(document: MirDocument, placed: PlacedFunction): Fold[] {
  const { fn } = document.contextOf(placed);
  const whole = { first: placed.unit.nameRange.start.line, last: Math.min(lastOfBody(fn), fn.lines.length - 1) };
  const folds = [whole, ...ownFolds(fn)].filter(({ first, last }) => first < last);
  return folds.map((fold) => ({ ...fold, first: fold.first + placed.start, last: fold.last + placed.start }));
}

const ownFolds = perFunction((fn): Fold[] => {
  const { lines, body } = asMir(fn);
  return [
    ...foldsByIndent(lines, 0, body.key),
    { first: body.key, last: lastOfBody(fn) },
    ...fn.blocks.map(({ line, lastLine }) => ({ first: line, last: lastLine })),
    ...Array.from(fn.bundleEnds, ([header, end]) => ({ first: header.line, last: end - 1 })),
    ...foldsByIndent(lines, body.end, lines.length),
    ...commentFolds(lines, 0, lines.length),
  ];
});

function lastOfBody(fn: MachineFunction): number {
  return fn.blocks.at(-1)?.lastLine ?? asMir(fn).body.key;
}

/** The IR with its functions, and the comments between sections. */
export function foldsOutsideFunctions(document: MirDocument): Fold[] {
  const { lines } = document.source;
  const module = moduleOf(document);
  const folds: Fold[] = module ? [{ first: module.start, last: module.end - 1 }] : [];
  const { functions, surroundings } = document.outline;
  for (const [name, ir] of surroundings.module?.functions ?? []) {
    const first = module!.start + surroundings.module!.globals.get(name)!;
    folds.push({ first, last: Math.min(first + ir.lines.length - 2, module!.end - 1) });
  }
  const gaps = [{ start: 0, end: 0 }, ...functions].flatMap(({ end }, index) =>
    commentFolds(lines, end, functions[index]?.start ?? lines.length),
  );
  return folds.concat(gaps).filter(({ first, last }) => first < last);
}

/** Each top-level key with the lines under it. */
function foldsByIndent(lines: readonly string[], start: number, end: number): Fold[] {
  const folds: Fold[] = [];
  for (let first = start; first < end; first++) {
    if (!KEY.test(lines[first]!)) continue;
    let last = first;
    while (last + 1 < end && BELOW_KEY.test(lines[last + 1]!)) last++;
    folds.push({ first, last });
  }
  return folds;
}

export function commentFolds(lines: readonly string[], start: number, end: number): Fold[] {
  const folds: Fold[] = [];
  const isComment = (line: number): boolean => line < end && COMMENT.test(lines[line]!);
  for (let line = start; line < end; line++) {
    if (!isComment(line)) continue;
    const first = line;
    while (isComment(line + 1)) line++;
    folds.push({ first, last: line, isComment: true });
  }
  return folds;
}

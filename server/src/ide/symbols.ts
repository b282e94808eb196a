// The symbols of a file. All lines count within the file.
import { loopsOf } from '../analysis/loops.ts';
import type { MachineBasicBlock, MachineFunction } from '../mir/machine-function.ts';
import type { Steps } from '../support/in-steps.ts';
import { partitionPoint } from '../support/partition-point.ts';
import { counted } from '../support/wording.ts';
import { rangeOn, shiftRange, type Range } from '../text/source.ts';
import type { MirDocument, PlacedFunction } from '../workspace/document.ts';
import { describeChanges } from '../workspace/log/changes.ts';
import type { PassDump } from '../workspace/log/history.ts';
import { irOf, moduleOf } from './mentions.ts';
import { namesInIr } from '../frontend/mir/names.ts';

export interface OutlineSymbol {
  readonly kind: 'module' | 'function' | 'block' | 'ir-function' | 'variable';
  /** Never empty. */
  readonly name: string;
  readonly detail: string;
  readonly range: Range;
  readonly nameRange: Range;
  readonly children: readonly OutlineSymbol[];
}

/** It needs only the function's header. */
function functionSymbol(document: MirDocument, { start, end, unit }: PlacedFunction): OutlineSymbol {
  const { name } = unit.text;
  const { banner } = unit.text.info;
  return {
    kind: 'function',
    name:
      (name.trim() || '(no name)') + (banner?.pass ? ` ${banner.isBefore ? 'before' : 'after'} ${banner.pass}` : ''),
    detail: '',
    range: rangeOfLines(document, start, end - 1),
    nameRange: shiftRange(unit.nameRange, start),
    children: [],
  };
}

export function functionWithBlocks(document: MirDocument, placed: PlacedFunction): OutlineSymbol {
  const { fn, hasGpu, subtargets } = document.contextOf(placed);
  const children = fn.blocks.flatMap((block): OutlineSymbol[] => {
    // In assembly a block may have no label, or the function's.
    if (!block.label?.end || block.number < 0 || (fn.info.isAssembly && block.line === 0)) return [];
    const [first, last] = [placed.start + block.line, placed.start + block.lastLine];
    const name = fn.lines[block.line]!.slice(block.label.start, block.label.end);
    const [range, nameRange] = [rangeOfLines(document, first, last), rangeOn(first, block.label)];
    return [{ kind: 'block', name, detail: detailOf(fn, block), range, nameRange, children: [] }];
  });
  const gpus = hasGpu ? [...new Set(subtargets.map(({ target }) => target.name))].join(', ') : '';
  const { passDumps } = document;
  const dump = passDumps[partitionPoint(passDumps, ({ start }) => start < placed.start)];
  const detail = [dump?.placed === placed && markOf(dump), gpus].filter(Boolean).join('; ');
  return { ...functionSymbol(document, placed), detail, children };
}

/** A log's dumps of IR, one for each function that a pass printed. */
export function* irPassSymbols(document: MirDocument): Steps<OutlineSymbol[]> {
  const symbols: OutlineSymbol[] = [];
  for (const dump of document.passDumps.filter(({ placed }) => !placed)) {
    yield;
    symbols.push({
      kind: 'ir-function',
      name: `@${dump.name} ${dump.title}`,
      detail: dump.isPartial ? 'a loop or region' : markOf(dump),
      range: rangeOfLines(document, dump.start, dump.end - 1),
      nameRange: rangeOfLines(document, dump.start, dump.start),
      children: [],
    });
  }
  return symbols;
}

function markOf({ outcome }: PassDump): string {
  return outcome?.isChanged ? `● ${describeChanges(outcome)}` : '';
}

/** The IR, with what it defines. Declared functions are left out: most are intrinsics. */
export function moduleSymbol(document: MirDocument): OutlineSymbol | undefined {
  const lines = moduleOf(document);
  if (!lines) return undefined;
  const children = [...lines.module.globals].flatMap(([name, offset]): OutlineSymbol[] => {
    const line = lines.start + offset;
    const text = lines.lines[offset]!;
    const span = namesInIr(text).find(({ kind }) => kind === 'global');
    if (!span || name.trim() === '' || /^\s*declare\b/.test(text)) return [];
    const ir = irOf(lines, name);
    const range = rangeOfLines(document, line, Math.max(line, (ir?.end ?? 0) - 1));
    return [
      {
        kind: ir ? 'ir-function' : 'variable',
        name: `@${name}`,
        detail: '',
        range,
        nameRange: rangeOn(line, span),
        children: [],
      },
    ];
  });
  const [range, nameRange] = [
    rangeOfLines(document, lines.start, lines.end - 1),
    rangeOfLines(document, lines.start, lines.start),
  ];
  return { kind: 'module', name: 'LLVM IR', detail: '', range, nameRange, children };
}

/** The functions and variables whose names hold the query's letters in order, as editors expect. */
export function matchingSymbols(document: MirDocument, query: string): OutlineSymbol[] {
  const functions = document.outline.functions.map((placed) => functionSymbol(document, placed));
  const names = new Set(functions.map(({ name }) => `@${name}`));
  const onlyInIr = moduleSymbol(document)?.children.filter(({ name }) => !names.has(name)) ?? [];
  const letters = query.toLowerCase().replaceAll(/\s/g, '').split('');
  return [...functions, ...onlyInIr].filter(({ name }) => {
    const lower = name.toLowerCase();
    let at = 0;
    return letters.every((letter) => (at = lower.indexOf(letter, at) + 1) > 0);
  });
}

/** `last` is included. */
export function rangeOfLines({ source }: MirDocument, first: number, last: number): Range {
  return { start: { line: first, character: 0 }, end: { line: last, character: source.list.at(last)!.length } };
}

function detailOf(fn: MachineFunction, block: MachineBasicBlock): string {
  const loop = loopsOf(fn).get(block);
  const role = !loop ? '' : loop.header === block ? ', loop header' : `, in the loop of ${loop.header.name}`;
  return counted(block.instructions.length, 'instruction') + role;
}

import type { DependenceGraph } from '../analysis/dependence/graph.ts';
import type { MachineInstr, MachineFunction } from '../mir/machine-function.ts';
import type { TextEdit } from '../text/source.ts';
import { firstCommentAbove } from './comments.ts';
import { hasOwnLine, moveLines } from './reorder.ts';
import { isBundled } from '../mir/bundles.ts';

/** A GPU has fewer than 50 targets. The limit keeps generated files with thousands of exports fast. */
const MOST_EXPORTS = 128;

/** The exports of each of the block's scheduling regions, where they can be moved as lines. */
export function exportsByRegion(fn: MachineFunction, graph: DependenceGraph): MachineInstr[][] {
  const { instructions } = graph.block;
  const all = instructions.filter(({ opcode }) => opcode.isEXP);
  if (all.length < 2) return [];
  const regions: MachineInstr[][] = [[]];
  for (const instruction of instructions.slice(all[0]!.index, all.at(-1)!.index + 1)) {
    if (instruction.opcode.isEXP) regions.at(-1)!.push(instruction);
    else if (graph.endsRegion(instruction)) regions.push([]);
  }
  const canMove = (each: MachineInstr): boolean => !isBundled(each) && hasOwnLine(fn, each);
  return regions.filter((exports) => exports.length > 1 && exports.length <= MOST_EXPORTS && exports.every(canMove));
}

/** Puts `movers`, in their given order, where the line of `anchor`, or of its bundle, ends. */
export function gatherAfter(fn: MachineFunction, movers: readonly MachineInstr[], anchor: MachineInstr): TextEdit[] {
  const indices = [anchor, ...movers].map(({ index }) => index);
  const order = anchor.block.instructions
    .slice(Math.min(...indices), Math.max(...indices) + 1)
    .flatMap((each) => [...(movers.includes(each) ? [] : [each]), ...(each === anchor ? movers : [])]);
  const lastLine = (anchor.bundle && fn.bundleEnds.get(anchor.bundle)) ?? anchor.line;
  const ranges = movers.map(({ line }) => ({ first: firstCommentAbove(fn, line), last: line }));
  return moveLines(fn, ranges, lastLine + 1, order);
}

// Changes a block's successors together with the PHIs at the far ends.
import type { MachineBasicBlock, MachineFunction } from '../mir/machine-function.ts';
import type { TextEdit } from '../text/source.ts';
import { editsOf } from './fix.ts';
import { addUndefPhiInputs, dropPhiInputs } from './phis.ts';

/** Gives the block exactly these successors, each once. An inferred list stays unwritten. */
export function setSuccessors(
  fn: MachineFunction,
  block: MachineBasicBlock,
  wanted: readonly MachineBasicBlock[],
): TextEdit[] {
  const added = [...new Set(wanted)].filter((other) => !block.successors.includes(other));
  const dropped = block.successors.filter((other) => !wanted.includes(other));
  const unlisted = new Set(wanted.map(({ number }) => number));
  return [
    ...editsOf((fix) => fix.inBlock(fn, block).editSuccessors(added, (number) => unlisted.delete(number))),
    ...dropped.flatMap((other) => dropPhiInputs(other, block)),
    ...added.flatMap((other) => addUndefPhiInputs(fn, other, block)),
  ];
}

/** The same, and it writes an inferred list out. */
export function writeSuccessors(
  fn: MachineFunction,
  block: MachineBasicBlock,
  wanted: readonly MachineBasicBlock[],
): TextEdit[] {
  const list = block.successorLists.length > 0 ? [] : editsOf((fix) => fix.inBlock(fn, block).writeSuccessors(wanted));
  return [...list, ...setSuccessors(fn, block, wanted)];
}

// Changes a block's successors together with the PHIs at the far ends.
import type { MachineBasicBlock, MachineFunction } from '../mir/machine-function.ts';
import type { TextEdit } from '../text/source.ts';
import { editsOf } from './fix.ts';
import { appendUndefInputs, deletePhiInputs } from './phis.ts';
import { phisOf } from '../analysis/phis.ts';

/** Gives the block exactly these successors, each once. An inferred list stays unwritten. */
export function setSuccessors(
  fn: MachineFunction,
  block: MachineBasicBlock,
  wanted: readonly MachineBasicBlock[],
): TextEdit[] {
  const added = [...new Set(wanted)].filter((other) => !block.successors.includes(other));
  const dropped = block.successors.filter((other) => !wanted.includes(other));
  const unlisted = new Set(wanted.map(({ number }) => number));
  const isOwn = ({ number }: { readonly number: number }): boolean => number === block.number;
  const lacking = added.flatMap(phisOf).filter((phi) => !phi.operation.blocks.some(isOwn));
  return [
    ...editsOf((fix) => fix.inBlock(fn, block).editSuccessors(added, (number) => unlisted.delete(number))),
    ...dropped.flatMap(phisOf).flatMap((phi) => deletePhiInputs(phi, (input) => isOwn(input.block))),
    ...lacking.flatMap((phi) => appendUndefInputs(fn, phi, [block]) ?? []),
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

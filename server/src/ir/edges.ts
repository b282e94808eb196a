import type { BlockReference } from '../syntax/tree.ts';
import type { Block, Instruction } from './machine-function.ts';

/** Sets successors as llc's parser does: the written lists, or else the blocks named and the fall-through. */
export function linkBlocks(
  blocks: readonly Block[],
  blockByNumber: ReadonlyMap<number, Block>,
  onUndefined: (line: number, reference: BlockReference) => void,
): void {
  for (const block of blocks) {
    const link = (successor: Block | undefined): void => {
      if (!successor) block.hasUnknownEdges = true;
      else if (successor.predecessors.at(-1) !== block) {
        block.successors.push(successor);
        successor.predecessors.push(block);
      }
    };
    const resolve = (line: number, reference: BlockReference): Block | undefined => {
      const found = blockByNumber.get(reference.number);
      if (!found) onUndefined(line, reference);
      return found;
    };

    for (const { line, item } of block.successorLists) {
      for (const entry of item.entries) link(resolve(line, entry.block));
      if (item.isBroken) block.hasUnknownEdges = true;
    }
    const isInferred = block.successorLists.length === 0;
    for (const { operation, opcode, line } of block.instructions) {
      for (const reference of operation.blocks) {
        const target = resolve(line, reference);
        if (isInferred && !opcode.isPhi) link(target);
      }
    }
    const last = lastInstruction(block);
    const ending = last?.operation.remains ? last.operation.remains.opcode : last?.opcode;
    block.fallsThrough = !last || (ending !== undefined && !ending.isBarrier && !hasBarrierInBundle(last));
    if (isInferred && block.fallsThrough && block.next) link(block.next);
    if (isInferred && block.isBroken && (ending === undefined || block.instructions.some(isBrokenBranch))) {
      block.hasUnknownEdges = true;
    }
  }
}

/** Debug instructions aside. */
export function lastInstruction(block: Block): Instruction | undefined {
  return block.instructions.findLast(({ opcode }) => !opcode.isDebug);
}

function hasBarrierInBundle({ block, bundle }: Instruction): boolean {
  return bundle !== undefined && block.instructions.slice(bundle.index).some(({ opcode }) => opcode.isBarrier);
}

function isBrokenBranch({ operation }: Instruction): boolean {
  return operation.isBroken && (operation.text.includes('%b') || operation.remains?.opcode?.isBranch === true);
}

import type { BlockReference } from './operand.ts';
import type { LineError } from './statements.ts';
import type { MachineBasicBlock, MachineInstr, MachineFunction } from './machine-function.ts';

export type Links = Pick<MachineFunction, 'hasUnknownEdges' | 'shape'>;

/** Links the blocks, anew if they were linked before. `errors` gains the blocks that are named and do not exist. */
export function linkFunction(
  blocks: readonly MachineBasicBlock[],
  blockByNumber: ReadonlyMap<number, MachineBasicBlock>,
  errors: Map<number, LineError>,
): Links {
  const hasBrokenLabel = blocks.some((block) => block.number < 0);
  for (const block of blocks) {
    block.stamp = {};
    block.successors = [];
    block.predecessors = [];
    block.hasUnknownEdges = block.number >= 0 && blockByNumber.get(block.number) !== block;
  }
  linkBlocks(blocks, blockByNumber, (line, { number, start, end }) => {
    if (hasBrokenLabel || errors.has(line)) return;
    errors.set(line, { code: 'undefined-block', message: `There is no block bb.${number}`, start, end });
  });
  return {
    shape: new Map(),
    hasUnknownEdges: hasBrokenLabel || blocks.some((block) => block.hasUnknownEdges),
  };
}

/** Sets successors as llc's parser does: the written lists, or else the blocks named and the fall-through. */
function linkBlocks(
  blocks: readonly MachineBasicBlock[],
  blockByNumber: ReadonlyMap<number, MachineBasicBlock>,
  onUndefined: (line: number, reference: BlockReference) => void,
): void {
  for (const block of blocks) {
    const link = (successor: MachineBasicBlock | undefined): void => {
      if (!successor) block.hasUnknownEdges = true;
      else if (successor.predecessors.at(-1) !== block) {
        block.successors.push(successor);
        successor.predecessors.push(block);
      }
    };
    const resolve = (line: number, reference: BlockReference): MachineBasicBlock | undefined => {
      const found = blockByNumber.get(reference.number);
      if (!found) onUndefined(line, reference);
      return found;
    };

    for (const { line, item } of block.successorLists) {
      for (const entry of item.entries) link(resolve(line, entry.block));
      if (item.isBroken) block.hasUnknownEdges = true;
    }
    const isInferred = block.successorLists.length === 0;
    for (const { operation, opcode, line } of block.terminatorsAndRefs) {
      for (const reference of operation.blocks) {
        const target = resolve(line, reference);
        if (isInferred && !opcode.isPhi) link(target);
      }
    }
    const { fallsThrough, mayBranch } = endingOf(block);
    block.fallsThrough = fallsThrough;
    if (isInferred && fallsThrough && block.next) link(block.next);
    if (isInferred && mayBranch) block.hasUnknownEdges = true;
  }
}

/** What the instructions that name no block say of its edges. `mayBranch`: a broken line may hide an edge. */
export function endingOf(block: MachineBasicBlock): { fallsThrough: boolean; mayBranch: boolean } {
  const last = lastInstruction(block);
  const ending = last?.operation.partial ? last.operation.partial.opcode : last?.opcode;
  return {
    fallsThrough: !last || (ending !== undefined && !ending.isBarrier && !hasBarrierInBundle(last)),
    mayBranch: block.isBroken && (ending === undefined || block.instructions.some(isBrokenBranch)),
  };
}

/** Debug instructions aside. */
function lastInstruction(block: MachineBasicBlock): MachineInstr | undefined {
  return block.instructions.findLast(({ opcode }) => !opcode.isDebug);
}

function hasBarrierInBundle({ block, bundle }: MachineInstr): boolean {
  return bundle !== undefined && block.instructions.slice(bundle.index).some(({ opcode }) => opcode.isBarrier);
}

function isBrokenBranch({ operation }: MachineInstr): boolean {
  return operation.partial?.mayBranch ?? false;
}

import { perShape, type MachineBasicBlock, type MachineFunction } from '../mir/machine-function.ts';
import { dominatorsOf } from './dominators.ts';
import { depthFirstOrder } from './traversal.ts';

/** Reverse postorder, and what it tells about paths without walking them. It keeps searches short. */
export class BlockOrder {
  private readonly rpoNumbers: Int32Array;
  /** The following go by RPO number. */
  private readonly blocks: readonly MachineBasicBlock[];
  private readonly retreatTargets: Int32Array;
  private readonly floors: Int32Array;
  private readonly parents: Int32Array;
  /** Skew-binary jumps up the dominator tree. */
  private readonly jumps: Int32Array;

  constructor(fn: MachineFunction) {
    const blocks = (this.blocks = depthFirstOrder(fn).postorder.toReversed());
    const rpoNumbers = (this.rpoNumbers = new Int32Array(fn.blocks.length).fill(-1));
    blocks.forEach(({ index }, rpoNumber) => (rpoNumbers[index] = rpoNumber));
    const column = (): Int32Array => new Int32Array(blocks.length);
    [this.retreatTargets, this.floors, this.parents, this.jumps] = [column(), column(), column(), column()];

    const depths = column();
    const open: { target: number; source: number }[] = [];
    blocks.forEach((block, rpoNumber) => {
      while (open.length > 0 && open.at(-1)!.source < rpoNumber) open.pop();
      this.floors[rpoNumber] = open.length > 0 ? this.floors[rpoNumber - 1]! : rpoNumber;
      const source = block.predecessors.reduce((last, { index }) => Math.max(last, rpoNumbers[index]!), -1);
      if (source >= rpoNumber) open.push({ target: rpoNumber, source });
      this.retreatTargets[rpoNumber] = open.at(-1)?.target ?? -1;

      if (rpoNumber === 0) return;
      const parent = (this.parents[rpoNumber] = this.rpoNumber(dominatorsOf(fn).immediateDominator(block)!));
      const [once, twice] = [this.jumps[parent]!, this.jumps[this.jumps[parent]!]!];
      depths[rpoNumber] = depths[parent]! + 1;
      this.jumps[rpoNumber] = depths[parent]! - depths[once]! === depths[once]! - depths[twice]! ? twice : parent;
    });
  }

  /** -1 for a block that the entry does not reach. */
  rpoNumber(block: MachineBasicBlock): number {
    return this.rpoNumbers[block.index]!;
  }

  /** No path from this reachable block gets to a lower RPO number. */
  floor(block: MachineBasicBlock): number {
    return this.floors[this.rpoNumber(block)]!;
  }

  /** The RPO number of the target of the innermost retreating edge that spans this reachable block; or -1. */
  innermostRetreatTarget(block: MachineBasicBlock): number {
    return this.retreatTargets[this.rpoNumber(block)]!;
  }

  /** The block's topmost dominator whose RPO number is above `rpoNumber`; the block itself if there is none. */
  topDominatorAfter(block: MachineBasicBlock, rpoNumber: number): MachineBasicBlock {
    let at = this.rpoNumber(block);
    while (at > 0 && this.parents[at]! > rpoNumber)
      at = this.jumps[at]! > rpoNumber ? this.jumps[at]! : this.parents[at]!;
    return this.blocks[at] ?? block;
  }
}

export const blockOrderOf = perShape((fn) => new BlockOrder(fn));

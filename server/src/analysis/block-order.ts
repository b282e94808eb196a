import { perShape, type MachineBasicBlock, type MachineFunction } from '../mir/machine-function.ts';
import { dominatorsOf } from './dominators.ts';
import { depthFirstOrder } from './traversal.ts';

/** Reverse postorder, and what it tells about paths without walking them. It keeps searches short. */
export class BlockOrder {
  private readonly ranks: Int32Array;
  /** The following go by rank. */
  private readonly blocks: readonly MachineBasicBlock[];
  private readonly nearestReturns: Int32Array;
  private readonly floors: Int32Array;
  private readonly parents: Int32Array;
  /** Skew-binary jumps up the dominator tree. */
  private readonly jumps: Int32Array;

  constructor(fn: MachineFunction) {
    const blocks = (this.blocks = depthFirstOrder(fn).postorder.toReversed());
    const ranks = (this.ranks = new Int32Array(fn.blocks.length).fill(-1));
    blocks.forEach(({ index }, rank) => (ranks[index] = rank));
    const column = (): Int32Array => new Int32Array(blocks.length);
    [this.nearestReturns, this.floors, this.parents, this.jumps] = [column(), column(), column(), column()];

    const depths = column();
    const open: { target: number; source: number }[] = [];
    blocks.forEach((block, rank) => {
      while (open.length > 0 && open.at(-1)!.source < rank) open.pop();
      this.floors[rank] = open.length > 0 ? this.floors[rank - 1]! : rank;
      const source = block.predecessors.reduce((last, { index }) => Math.max(last, ranks[index]!), -1);
      if (source >= rank) open.push({ target: rank, source });
      this.nearestReturns[rank] = open.at(-1)?.target ?? -1;

      if (rank === 0) return;
      const parent = (this.parents[rank] = this.rank(dominatorsOf(fn).immediateDominator(block)!));
      const [once, twice] = [this.jumps[parent]!, this.jumps[this.jumps[parent]!]!];
      depths[rank] = depths[parent]! + 1;
      this.jumps[rank] = depths[parent]! - depths[once]! === depths[once]! - depths[twice]! ? twice : parent;
    });
  }

  /** -1 for a block that the entry does not reach. */
  rank(block: MachineBasicBlock): number {
    return this.ranks[block.index]!;
  }

  /** No path from this reachable block gets to a lower rank. */
  floor(block: MachineBasicBlock): number {
    return this.floors[this.rank(block)]!;
  }

  /** The highest rank, up to this reachable block's, that an edge from its rank or a later one enters; or -1. */
  nearestReturn(block: MachineBasicBlock): number {
    return this.nearestReturns[this.rank(block)]!;
  }

  /** The block's topmost dominator whose rank is above `rank`; the block itself if there is none. */
  topDominatorAfter(block: MachineBasicBlock, rank: number): MachineBasicBlock {
    let at = this.rank(block);
    while (at > 0 && this.parents[at]! > rank) at = this.jumps[at]! > rank ? this.jumps[at]! : this.parents[at]!;
    return this.blocks[at] ?? block;
  }
}

export const blockOrderOf = perShape((fn) => new BlockOrder(fn));

import { perShape, type MachineBasicBlock, type MachineFunction, type MachineInstr } from '../mir/machine-function.ts';
import { depthFirstOrder } from './traversal.ts';

/** Answers each question in constant time. Blocks that the entry does not reach are outside the tree. */
export class DominatorTree {
  private readonly immediate: readonly (MachineBasicBlock | undefined)[];
  /** A block's subtree takes the numbers from `first` up to `first + size`; size 0 means unreachable. */
  private readonly first: Int32Array;
  private readonly size: Int32Array;

  constructor(fn: MachineFunction) {
    const { preorder } = depthFirstOrder(fn);
    this.immediate = immediateDominators(fn);
    this.first = new Int32Array(fn.blocks.length);
    this.size = new Int32Array(fn.blocks.length);
    for (const block of preorder.toReversed()) {
      const parent = this.immediate[block.index];
      this.size[block.index]!++;
      if (parent) this.size[parent.index]! += this.size[block.index]!;
    }
    const nextFree = new Int32Array(fn.blocks.length).fill(1);
    for (const block of preorder.slice(1)) {
      const parent = this.immediate[block.index]!.index;
      this.first[block.index] = this.first[parent]! + nextFree[parent]!;
      nextFree[parent]! += this.size[block.index]!;
    }
  }

  isReachable(block: MachineBasicBlock): boolean {
    return this.size[block.index]! > 0;
  }

  immediateDominator(block: MachineBasicBlock): MachineBasicBlock | undefined {
    return this.immediate[block.index];
  }

  /** Every path to `below` passes `above` first. */
  precedes(above: MachineInstr, below: MachineInstr): boolean {
    return above.block === below.block ? above.index < below.index : this.dominates(above.block, below.block);
  }

  /** A reachable block dominates itself. False when either is unreachable. */
  dominates(above: MachineBasicBlock, below: MachineBasicBlock): boolean {
    const offset = this.first[below.index]! - this.first[above.index]!;
    return this.isReachable(below) && offset >= 0 && offset < this.size[above.index]!;
  }
}

export const dominatorsOf = perShape((fn) => new DominatorTree(fn));

/** Lengauer and Tarjan's algorithm with path compression. All numbers are places in the preorder. */
function immediateDominators(fn: MachineFunction): (MachineBasicBlock | undefined)[] {
  const { preorder, parents } = depthFirstOrder(fn);
  const placeOf = new Int32Array(fn.blocks.length).fill(-1);
  preorder.forEach((block, place) => (placeOf[block.index] = place));
  const semi = Int32Array.from(preorder.keys());
  const best = semi.slice();
  const ancestor = new Int32Array(preorder.length).fill(-1);
  const dominator = new Int32Array(preorder.length);
  const waiting = preorder.map((): number[] => []);

  const lowestOnPath = (node: number): number => {
    const path: number[] = [];
    for (let at = node; ancestor[at]! >= 0 && ancestor[ancestor[at]!]! >= 0; at = ancestor[at]!) path.push(at);
    for (const at of path.reverse()) {
      const above = ancestor[at]!;
      if (semi[best[above]!]! < semi[best[at]!]!) best[at] = best[above]!;
      ancestor[at] = ancestor[above]!;
    }
    return best[node]!;
  };

  for (let node = preorder.length - 1; node > 0; node--) {
    const block = preorder[node]!;
    for (const { index } of block.predecessors) {
      if (placeOf[index]! >= 0) semi[node] = Math.min(semi[node]!, semi[lowestOnPath(placeOf[index]!)]!);
    }
    waiting[semi[node]!]!.push(node);
    const parent = (ancestor[node] = placeOf[parents[block.index]!.index]!);
    for (const other of waiting[parent]!.splice(0)) {
      const lowest = lowestOnPath(other);
      dominator[other] = semi[lowest]! < semi[other]! ? lowest : parent;
    }
  }

  const result: (MachineBasicBlock | undefined)[] = fn.blocks.map(() => undefined);
  for (let node = 1; node < preorder.length; node++) {
    if (dominator[node] !== semi[node]) dominator[node] = dominator[dominator[node]!]!;
    result[preorder[node]!.index] = preorder[dominator[node]!];
  }
  return result;
}

import { perShape, type MachineBasicBlock } from '../mir/machine-function.ts';

export type Direction = 'forward' | 'backward';

export function edgesOf(block: MachineBasicBlock, direction: Direction): readonly MachineBasicBlock[] {
  return direction === 'forward' ? block.successors : block.predecessors;
}

export interface DepthFirstOrder {
  /** The blocks that the entry reaches. */
  readonly preorder: readonly MachineBasicBlock[];
  readonly postorder: readonly MachineBasicBlock[];
  /** By block index: the block from which each was first reached. */
  readonly parents: readonly (MachineBasicBlock | undefined)[];
}

export const depthFirstOrder = perShape((fn): DepthFirstOrder => {
  const parents: (MachineBasicBlock | undefined)[] = fn.blocks.map(() => undefined);
  const preorder = fn.blocks.slice(0, 1);
  const postorder: MachineBasicBlock[] = [];
  const nextEdge = new Int32Array(fn.blocks.length);
  for (const stack = [...preorder]; stack.length > 0;) {
    const block = stack.at(-1)!;
    const successor = block.successors[nextEdge[block.index]!++];
    if (!successor) postorder.push(stack.pop()!);
    else if (successor.index > 0 && !parents[successor.index]) {
      parents[successor.index] = block;
      preorder.push(successor);
      stack.push(successor);
    }
  }
  return { preorder, postorder, parents };
});

/** `starts`, and every block that `neighbours` leads to from them, nearest first. */
export function closure(
  starts: Iterable<MachineBasicBlock>,
  neighbours: (block: MachineBasicBlock) => Iterable<MachineBasicBlock>,
): Set<MachineBasicBlock> {
  const found = new Set(starts);
  for (const block of found) for (const next of neighbours(block)) found.add(next);
  return found;
}

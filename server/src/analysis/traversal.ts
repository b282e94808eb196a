import { perShape, type Block } from '../ir/machine-function.ts';

export interface DepthFirstOrder {
  /** The blocks that the entry reaches. */
  readonly preorder: readonly Block[];
  readonly postorder: readonly Block[];
  /** By block index: the block from which each was first reached. */
  readonly parents: readonly (Block | undefined)[];
}

export const depthFirstOrder = perShape((fn): DepthFirstOrder => {
  const parents: (Block | undefined)[] = fn.blocks.map(() => undefined);
  const preorder = fn.blocks.slice(0, 1);
  const postorder: Block[] = [];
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
export function closure(starts: Iterable<Block>, neighbours: (block: Block) => Iterable<Block>): Set<Block> {
  const found = new Set(starts);
  for (const block of found) for (const next of neighbours(block)) found.add(next);
  return found;
}

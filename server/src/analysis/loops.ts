import { perShape, type MachineBasicBlock, type MachineFunction } from '../mir/machine-function.ts';
import { dominatorsOf } from './dominators.ts';
import { depthFirstOrder } from './traversal.ts';

/** A natural loop. A cycle with two entries has no header, so it is not one. */
export interface Loop {
  readonly header: MachineBasicBlock;
  /** The blocks with a back edge to the header. */
  readonly latches: readonly MachineBasicBlock[];
  parent: Loop | undefined;
  /** 1 for an outermost loop. */
  depth: number;
}

/** Dominance decides, never the order of the text: an edge to an earlier block may be a plain join. */
export function isBackEdge(fn: MachineFunction, from: MachineBasicBlock, to: MachineBasicBlock): boolean {
  return dominatorsOf(fn).dominates(to, from);
}

/** The innermost loop of each block that is in one. */
export const loopsOf = perShape((fn): ReadonlyMap<MachineBasicBlock, Loop> => {
  const innermost = new Map<MachineBasicBlock, Loop>();
  const loops: Loop[] = [];
  const shortcut = new Map<Loop, Loop>();
  const outermostSoFar = (loop: Loop): Loop => {
    const path = [loop];
    for (let above = shortcut.get(loop); above; above = shortcut.get(above)) path.push(above);
    const top = path.pop()!;
    for (const passed of path) shortcut.set(passed, top);
    return top;
  };

  // Inner headers come first in postorder, so an outer loop steps over each inner one at once.
  for (const header of depthFirstOrder(fn).postorder) {
    const latches = header.predecessors.filter((block) => isBackEdge(fn, block, header));
    if (latches.length === 0) continue;
    const loop: Loop = { header, latches, parent: undefined, depth: 1 };
    loops.push(loop);
    innermost.set(header, loop);
    for (const pending = [...latches]; pending.length > 0;) {
      const block = pending.pop()!;
      const known = innermost.get(block);
      const inner = known && outermostSoFar(known);
      if (inner === loop || !dominatorsOf(fn).isReachable(block)) continue;
      if (inner) shortcut.set(inner, (inner.parent = loop));
      else innermost.set(block, loop);
      for (const predecessor of (inner?.header ?? block).predecessors) pending.push(predecessor);
    }
  }
  for (const loop of loops.reverse()) loop.depth = (loop.parent?.depth ?? 0) + 1;
  return innermost;
});

/** The header, then the others in the order of the text, with those of inner loops. */
export function blocksOfLoop(fn: MachineFunction, loop: Loop): readonly MachineBasicBlock[] {
  return blocksByLoop(fn).get(loop)!;
}

const blocksByLoop = perShape((fn) => {
  const blocks = new Map<Loop, MachineBasicBlock[]>();
  for (const block of fn.blocks) {
    for (let loop = loopsOf(fn).get(block); loop; loop = loop.parent) {
      if (!blocks.has(loop)) blocks.set(loop, [loop.header]);
      if (block !== loop.header) blocks.get(loop)!.push(block);
    }
  }
  return blocks;
});

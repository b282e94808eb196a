// The fixpoint solver. A problem keeps its own states; the solver decides which block is visited when.
import type { MachineBasicBlock } from '../mir/machine-function.ts';
import { edgesOf, type Direction } from './traversal.ts';

export interface DataFlow<State> {
  readonly direction: Direction;
  /** It holds the blocks to start with. Where a transfer is not monotonic, its order is part of the result. */
  readonly worklist: Worklist;
  /** The state at the block's far end; undefined when there is nothing to pass on. */
  transfer(block: MachineBasicBlock): State | undefined;
  /** Merges a state into the one that `block` starts with, and tells whether that changed. */
  join(block: MachineBasicBlock, state: State, from: MachineBasicBlock): boolean;
}

export function solveDataFlow<State>(flow: DataFlow<State>): void {
  const { worklist, direction } = flow;
  for (let block = worklist.pop(); block; block = worklist.pop()) {
    const state = flow.transfer(block);
    if (state === undefined) continue;
    for (const next of edgesOf(block, direction)) if (flow.join(next, state, block)) worklist.push(next);
  }
}

/** A block that is already waiting keeps its place. */
export interface Worklist {
  push(block: MachineBasicBlock): void;
  pop(): MachineBasicBlock | undefined;
}

/** Goes through `order` again and again, as SIInsertWaitcnts does. It must hold every block that the flow reaches. */
export function inSweeps(order: readonly MachineBasicBlock[], starts = order): Worklist {
  const places = new Int32Array(1 + order.reduce((most, { index }) => Math.max(most, index), 0));
  order.forEach(({ index }, place) => (places[index] = place));
  const waiting = new Uint8Array(order.length);
  const push = ({ index }: MachineBasicBlock): void => void (waiting[places[index]!] = 1);
  starts.forEach(push);
  let place = -1;
  return {
    push,
    pop() {
      place = waiting.indexOf(1, place + 1);
      if (place < 0) place = waiting.indexOf(1);
      if (place < 0) return undefined;
      waiting[place] = 0;
      return order[place];
    },
  };
}

/** The newest first, as AMDGPUWaitSGPRHazards does; `starts` in their order. */
export function lastInFirstOut(starts: readonly MachineBasicBlock[]): Worklist {
  const stack = starts.toReversed();
  const waiting = new Set(starts);
  return {
    push: (block) => waiting.size < waiting.add(block).size && stack.push(block),
    pop() {
      const block = stack.pop();
      if (block) waiting.delete(block);
      return block;
    },
  };
}

/** The oldest first. It costs nothing for the blocks that a local change does not reach. */
export function firstInFirstOut(starts: readonly MachineBasicBlock[]): Worklist {
  const waiting = new Set(starts);
  const queue = waiting.values();
  return {
    push: (block) => waiting.add(block),
    pop() {
      const block = queue.next().value;
      if (block) waiting.delete(block);
      return block;
    },
  };
}

// The walk along the paths from a point. Unlike a data flow, it keeps the paths apart and can tell which one it is on.
import type { MachineBasicBlock, MachineInstr } from '../mir/machine-function.ts';
import { getOrCreate } from '../support/get-or-create.ts';
import type { LaneBitmask } from '../target/lane-bitmask.ts';
import { edgesOf, type Direction } from './traversal.ts';

/** Between two instructions: before the one at `index`. */
export interface Point {
  readonly block: MachineBasicBlock;
  readonly index: number;
}

/** A path as it starts, or as it enters a block: at the top going forward, at the end going backward. */
export interface Path<State> extends Point {
  readonly state: State;
  /** The same path a block earlier; undefined at its start. */
  readonly from: Path<State> | undefined;
}

/** What of a state no earlier path has brought to the block; undefined for nothing. It makes the walk end. */
export type Visited<State> = (block: MachineBasicBlock, state: State) => State | undefined;

export interface PathWalk<State> {
  readonly direction: Direction;
  /** Otherwise the paths with the fewest edges come first. */
  readonly isDepthFirst?: boolean;
  /** The walk reads no instructions, so going backward it enters a block at index Infinity. */
  readonly isOfEdges?: boolean;
  /** Not asked at a start, so a loop leads to the rest of that block. */
  readonly visited: Visited<State>;
  /** Follows the path through its block. Gives the state at the far end, or undefined where the path ends. */
  through(path: Path<State>): State | undefined;
}

export function startAt<State>({ block, index }: Point, state: State): Path<State> {
  return { block, index, state, from: undefined };
}

export function pointAfter({ block, index }: Point): Point {
  return { block, index: index + 1 };
}

export function walkPaths<State>(starts: readonly Path<State>[], walk: PathWalk<State>): void {
  const { direction, isDepthFirst, isOfEdges } = walk;
  const edges: { block: MachineBasicBlock; state: State; from: Path<State> }[] = [];
  const follow = (from: Path<State>): void => {
    const state = walk.through(from);
    if (state === undefined) return;
    const blocks = edgesOf(from.block, direction);
    for (const block of isDepthFirst ? blocks.toReversed() : blocks) edges.push({ block, state, from });
  };
  for (const start of starts) follow(start);
  for (let next = 0; next < edges.length;) {
    const { block, state: brought, from } = isDepthFirst ? edges.pop()! : edges[next++]!;
    const state = walk.visited(block, brought);
    if (state === undefined) continue;
    const index = direction === 'forward' ? 0 : isOfEdges ? Infinity : (block.last?.index ?? -1) + 1;
    follow({ block, index, state, from });
  }
}

/** Visits what follows the points on each path, until `goesOn` says no. */
export function walkInstructions(starts: readonly Point[], goesOn: (instruction: MachineInstr) => boolean): void {
  walkPaths(
    starts.map((point) => startAt(point, true)),
    {
      direction: 'forward',
      visited: oncePerBlock(),
      through({ block: { instructions }, index }) {
        for (let at = index; at < instructions.length; at++) if (!goesOn(instructions[at]!)) return undefined;
        return true;
      },
    },
  );
}

/** From the block that the path is in back to the one that it started in. */
export function blocksOfPath(path: Path<unknown>): MachineBasicBlock[] {
  const blocks: MachineBasicBlock[] = [];
  for (let at: Path<unknown> | undefined = path; at; at = at.from) blocks.push(at.block);
  return blocks;
}

/** Enters a block once, or once for each key. */
export function oncePerBlock<State>(keyOf?: (state: State) => unknown): Visited<State> {
  return whenShorter(() => 0, keyOf);
}

/** Enters a block again by a shorter way with the same key, so that no long path hides a short one. */
export function whenShorter<State>(
  distanceOf: (state: State) => number,
  keyOf?: (state: State) => unknown,
): Visited<State> {
  const byKey = new Map<unknown, Map<MachineBasicBlock, number>>();
  return (block, state) => {
    const shortest = getOrCreate(byKey, keyOf?.(state), newMap<MachineBasicBlock, number>);
    const distance = distanceOf(state);
    if ((shortest.get(block) ?? Infinity) <= distance) return undefined;
    shortest.set(block, distance);
    return state;
  };
}

/** Enters a block again with the lanes that are new to it. `entered` collects them. */
export function withNewLanes(entered = new Map<MachineBasicBlock, LaneBitmask>()): Visited<LaneBitmask> {
  return (block, lanes) => {
    const known = entered.get(block) ?? 0n;
    entered.set(block, known | lanes);
    return lanes & ~known || undefined;
  };
}

function newMap<Key, Value>(): Map<Key, Value> {
  return new Map();
}

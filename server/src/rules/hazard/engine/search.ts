// The one backward search that every hazard rule uses.
import type { MachineBasicBlock } from '../../../mir/machine-function.ts';
import type { Step, Timeline } from './timeline.ts';

/** What `Probe.advance` gives to end a path. */
export const ENDED = -1;

/** A question about the paths that lead to a consumer. The state is any number that the probe keeps along a path. */
export interface Probe {
  readonly start: number;
  /** The most that `needs` ever gives. */
  readonly limit: number;
  /** The distance that must lie between this step and the consumer; 0 when it is no producer. */
  needs(step: Step, state: number): number;
  /** What the step adds to the distance. */
  length(step: Step): number;
  /** The state behind the step, or `ENDED`. A step is tested as a producer first. */
  advance(step: Step, state: number): number;
}

export interface Hit {
  readonly producer: Step;
  readonly needed: number;
  readonly distance: number;
  /** The part of the distance that comes from planned instructions. */
  readonly planned: number;
  /** From the producer's block to the consumer's; one block when the path crosses no edge. */
  readonly path: readonly MachineBasicBlock[];
}

/** A path, as it arrives at the end of a block. */
export interface Arrival {
  readonly block: MachineBasicBlock;
  readonly distance: number;
  readonly planned: number;
  readonly state: number;
  readonly from: Arrival | undefined;
}

export function pathOf(arrival: Arrival): MachineBasicBlock[] {
  const path: MachineBasicBlock[] = [];
  for (let at: Arrival | undefined = arrival; at; at = at.from) path.push(at.block);
  return path;
}

export class Search {
  private readonly timeline: Timeline;
  private probe!: Probe;
  private consumer!: Step;
  private worst: Hit | undefined;
  private lack = 0;

  constructor(timeline: Timeline) {
    this.timeline = timeline;
  }

  /**
   * The producer that lacks the most distance, over every path to the consumer. A block is entered again
   * whenever a path reaches it in the same state by a shorter way, so no long path hides a short one.
   * Distances are below the limit, which bounds how often that can happen.
   */
  worstBefore(consumer: Step, probe: Probe): Hit | undefined {
    this.probe = probe;
    this.worst = undefined;
    this.lack = 0;
    this.consumer = consumer;
    const top = this.walk(consumer.previous, undefined);
    if (top) this.walkPredecessors(top);
    return this.worst;
  }

  private walkPredecessors(first: Arrival): void {
    const shortest = new Map<number, Map<MachineBasicBlock, number>>();
    const pending = [first];
    for (const top of pending) {
      const { distance, planned, state } = top;
      if (!shortest.has(state)) shortest.set(state, new Map());
      const seen = shortest.get(state)!;
      for (const block of top.block.predecessors) {
        if (this.probe.limit - distance <= this.lack || (seen.get(block) ?? Infinity) <= distance) continue;
        seen.set(block, distance);
        const next = this.walk(this.timeline.last(block), { block, distance, planned, state, from: top });
        if (next) pending.push(next);
      }
    }
  }

  /** Goes up from `last`, and gives the path as it leaves the top of the block, if it gets that far. */
  private walk(last: Step | undefined, arrival: Arrival | undefined): Arrival | undefined {
    const { probe } = this;
    let distance = arrival?.distance ?? 0;
    let planned = arrival?.planned ?? 0;
    let state = arrival?.state ?? probe.start;
    for (let step = last; step; step = step.previous) {
      if (step.opcode.isBundle) continue;
      const needed = probe.needs(step, state);
      if (needed - distance > this.lack) {
        this.lack = needed - distance;
        this.worst = {
          producer: step,
          needed,
          distance,
          planned,
          path: arrival ? pathOf(arrival) : [this.consumer.anchor.block],
        };
      }
      // A broken instruction may be the very wait that is needed.
      state = step.operation.partial ? ENDED : probe.advance(step, state);
      const length = probe.length(step);
      distance += length;
      if (step.side !== 'self') planned += length;
      if (state === ENDED || probe.limit - distance <= this.lack) return undefined;
    }
    return { block: arrival?.block ?? this.consumer.anchor.block, distance, planned, state, from: arrival?.from };
  }
}

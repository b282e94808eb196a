// A model of llc 22's search. It finds no hazard; it tells the user when llc would insert too little.
import type { MachineBasicBlock } from '../../../mir/machine-function.ts';
import { ENDED, pathOf, type Arrival, type Hit, type Probe } from './search.ts';
import { isNop, type Step, type Timeline } from './timeline.ts';

export interface LlcProbe extends Probe {
  /** llc stops at the first such step of a path, even one that needs nothing. */
  isProducer(step: Step, state: number): boolean;
  /** Sees each step; gives the distance needed when that step is the last to set llc's one shared number. */
  remembered(step: Step, state: number): number | undefined;
}

/** Depth first, entering each block once. The shortest distance found is paired with the need seen last. */
export function searchLikeLlc(timeline: Timeline, consumer: Step, probe: LlcProbe): Hit | undefined {
  const entered = new Set<MachineBasicBlock>();
  let nearest: Omit<Hit, 'needed'> | undefined;
  let needed = 0;
  const pending: Arrival[] = [
    { block: consumer.anchor.block, distance: 0, planned: 0, state: probe.start, from: undefined },
  ];
  for (let arrival = pending.pop(); arrival; arrival = pending.pop()) {
    const { block } = arrival;
    if (arrival.from && entered.size === entered.add(block).size) continue;
    let { distance, state } = arrival;
    let step = arrival.from ? timeline.last(block) : consumer.previous;
    for (; step; step = step.previous) {
      if (step.opcode.isBundle) continue;
      needed = probe.remembered(step, state) ?? needed;
      if (probe.isProducer(step, state)) {
        if (distance < (nearest?.distance ?? Infinity))
          nearest = { producer: step, distance, planned: 0, path: pathOf(arrival) };
        break;
      }
      const length = probe.length(step);
      // llc believes any immediate of an S_NOP.
      distance += length > 0 && isNop(step.opcode) ? (step.operation.immediate(0) ?? 0) + 1 : length;
      state = probe.advance(step, state);
      if (state === ENDED || distance >= probe.limit) break;
    }
    if (step) continue;
    for (const next of block.predecessors.toReversed())
      pending.push({ block: next, distance, planned: 0, state, from: arrival });
  }
  return nearest && needed > nearest.distance ? { ...nearest, needed } : undefined;
}

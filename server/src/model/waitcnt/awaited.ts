// Tells what a counter wait is there for.
import { pointAfter, walkInstructions } from '../../analysis/path-walk.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import type { Register } from '../../target/register.ts';
import { COUNTERS, type Counter } from '../../target/waitcnt.ts';
import type { ModelContext } from '../context.ts';
import { analyzeWaitcnt } from './analysis.ts';
import type { PendingEvent } from '../../analysis/counters/pending-event.ts';
import type { WaitcntModel } from './model.ts';
import { WaitcntBrackets } from './brackets.ts';
import { ProducerFinder } from './producers.ts';

/** An operation that a wait sees finished. */
export interface Awaited {
  readonly counter: Counter;
  readonly producer: MachineInstr | undefined;
  /** Undefined when the event is in memory, as for an LDS write or a DMA load. */
  readonly register: Register | undefined;
  /** The operation writes the register, as opposed to reading it. */
  readonly isResult: boolean;
  /** The loosest count that would still cover it. */
  readonly count: number;
  /** On each path from the wait, the first instruction that depends on it. */
  readonly consumers: readonly MachineInstr[];
}

/** The search for one operation's consumers ends after this many instructions. */
const FURTHEST_CONSUMER = 5000;

/** Oldest first. Empty for another instruction, and for an unreachable wait. */
export function awaitedBy(context: ModelContext, wait: MachineInstr): Awaited[] {
  const { model, entries } = analyzeWaitcnt(context);
  const above = entries[wait.block.index]?.copy();
  if (!above || model.info.roles.of(wait.opcode) !== 'wait') return [];
  for (const instruction of wait.block.instructions.slice(0, wait.index)) model.step(above, instruction);
  const below = above.copy();
  model.step(below, wait);

  const producers = new ProducerFinder(context.fn, model);
  return above.pending
    .map((event, at) => ({ event, counter: event.counter, score: above.scores[at]! }))
    .filter(({ event }) => !below.pending.includes(event) && event.reason !== 'access')
    .sort((a, b) => a.counter - b.counter || b.score - a.score)
    .map(({ event, counter, score }) => ({
      counter: COUNTERS[counter]!,
      producer: producers.find({ event, counter, score }, wait)?.producer,
      register: event.register,
      isResult: event.reason === 'result',
      count: model.isInOrder(above, counter) ? Math.min(score, model.info.limits[counter]! - 1) : 0,
      consumers: consumersOf(model, event, wait),
    }));
}

function consumersOf(model: WaitcntModel, event: PendingEvent, wait: MachineInstr): MachineInstr[] {
  const alone = new WaitcntBrackets();
  alone.add(event, 0);
  const consumers = new Set<MachineInstr>();
  let steps = FURTHEST_CONSUMER;
  walkInstructions([pointAfter(wait)], (next) => {
    if (model.dependsOn(alone, next)) consumers.add(next);
    return !consumers.has(next) && --steps > 0;
  });
  return [...consumers];
}

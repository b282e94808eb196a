// Tells what a counter wait is there for.
import type { MachineBasicBlock, MachineInstr } from '../../mir/machine-function.ts';
import type { Register } from '../../target/register.ts';
import { COUNTERS, type Counter } from '../../target/waitcnt.ts';
import type { FunctionContext } from '../rule.ts';
import { analyseCounters } from './analysis.ts';
import type { Hold } from '../../analysis/counters/holds.ts';
import type { CounterModel } from './model.ts';
import { Outstanding } from './outstanding.ts';
import { ProducerFinder } from './producers.ts';

/** An operation that a wait sees finished. */
export interface Awaited {
  readonly counter: Counter;
  readonly producer: MachineInstr | undefined;
  /** Undefined when the operation holds memory, as an LDS write or a DMA load does. */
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

/** Oldest first. Empty for another instruction, for an unreachable wait, and before registers are allocated. */
export function awaitedBy(context: FunctionContext, wait: MachineInstr): Awaited[] {
  if (!context.hasGpu || context.stage.waits.waitcnt === 'early') return [];
  const { model, entries } = analyseCounters(context);
  const above = entries[wait.block.index]?.copy();
  if (!above || model.effects.roles.of(wait.opcode) !== 'wait') return [];
  for (const instruction of wait.block.instructions.slice(0, wait.index)) model.step(above, instruction);
  const below = above.copy();
  model.step(below, wait);

  const producers = new ProducerFinder(context.fn, model);
  return above.holds
    .map((hold, at) => ({ hold, counter: hold.counter, age: above.ages[at]! }))
    .filter(({ hold }) => !below.holds.includes(hold))
    .sort((a, b) => a.counter - b.counter || b.age - a.age)
    .map(({ hold, counter, age }) => ({
      counter: COUNTERS[counter]!,
      producer: producers.find({ hold, counter, age }, wait)?.producer,
      register: hold.register,
      isResult: hold.reason === 'result',
      count: model.isInOrder(above, counter) ? Math.min(age, model.effects.limits[counter]! - 1) : 0,
      consumers: consumersOf(model, hold, wait),
    }));
}

function consumersOf(model: CounterModel, hold: Hold, wait: MachineInstr): MachineInstr[] {
  const alone = new Outstanding();
  alone.add(hold, 0);
  const consumers = new Set<MachineInstr>();
  const entered = new Set<MachineBasicBlock>();
  const starts = [{ block: wait.block, index: wait.index + 1 }];
  let steps = FURTHEST_CONSUMER;
  for (const { block, index } of starts) {
    let consumer: MachineInstr | undefined;
    for (let next = block.instructions[index]; next && !consumer && steps-- > 0; next = next.next) {
      if (model.dependsOn(alone, next)) consumer = next;
    }
    if (consumer) consumers.add(consumer);
    for (const successor of consumer || steps <= 0 ? [] : block.successors) {
      if (!entered.has(successor)) starts.push({ block: successor, index: 0 });
      entered.add(successor);
    }
  }
  return [...consumers];
}

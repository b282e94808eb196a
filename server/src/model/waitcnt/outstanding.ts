// Follows one operation until a wait covers it. It serves the waits that no register explains, whose rules ask about
// the path and not only about what is pending.
import type { Counting, Step } from '../../analysis/dependence/counting.ts';
import { effectsOf, sharesLanes } from '../../analysis/dependence/effects.ts';
import { isBackEdge } from '../../analysis/loops.ts';
import { oncePerBlock, pointAfter, startAt, walkPaths, whenShorter } from '../../analysis/path-walk.ts';
import type { MachineFunction, MachineInstr } from '../../mir/machine-function.ts';
import type { MachineOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { groupBy } from '../../support/group-by.ts';
import type { Target } from '../../target/target.ts';
import type { Between } from '../../analysis/counters/lds-access.ts';

/** An instruction that may run before an operation that it depends on is done. */
export interface Overtaking {
  readonly producer: MachineInstr;
  /** The wait belongs above it. */
  readonly consumer: MachineInstr;
  readonly counter: number;
  readonly count: number;
  /** A wait between the two that is too loose. */
  readonly wait: MachineInstr | undefined;
  /** The dependence is proven. */
  readonly isCertain: boolean;
}

/** One for each consumer and counter: a proven dependence first, then the lowest count. */
export function strictest(all: readonly Overtaking[]): Overtaking[] {
  const groups = groupBy(all, ({ consumer, counter }) => `${consumer.block.index} ${consumer.index} ${counter}`);
  return Array.from(
    groups.values(),
    (group) => group.sort((a, b) => Number(b.isCertain) - Number(a.isCertain) || a.count - b.count)[0]!,
  );
}

export interface Progress extends Between {
  /** Operations of its kind since: the count that a wait for it needs. */
  readonly score: number;
  /** The last wait on its counter, which does not cover it. */
  readonly wait: MachineInstr | undefined;
}

export interface Outstanding {
  readonly producer: MachineInstr;
  readonly step: Step;
  /** The register whose writes end `isBaseStable`. */
  readonly base?: MachineOperand | undefined;
  /** Sees each instruction that issues before it is done. False ends the path. */
  visit(instruction: MachineInstr, progress: Progress): boolean;
}

export function walkWhileOutstanding(fn: MachineFunction, counting: Counting, outstanding: Outstanding): void {
  const { producer, step, base } = outstanding;
  const { target, limits } = counting.effects;
  const start: Progress = { score: 0, wait: undefined, isBaseStable: base !== undefined, isOneIteration: true };
  walkPaths([startAt(pointAfter(producer), start)], {
    direction: 'forward',
    visited: whenShorter(
      ({ score }) => score,
      ({ wait, isBaseStable }) => `${wait === undefined} ${isBaseStable}`,
    ),
    through({ block, index, state, from }) {
      let { score, wait, isBaseStable } = state;
      const isOneIteration = state.isOneIteration && !(from && isBackEdge(fn, from.block, block));
      for (let at = index; at < block.instructions.length; at++) {
        const instruction = block.instructions[at]!;
        const { operation, opcode } = instruction;
        // Code that we cannot see may wait.
        if (operation.isBroken || opcode.isCall) return undefined;
        const count = countFor(counting, operation, step);
        if (count !== undefined && count <= score) return undefined;
        if (count !== undefined) wait = instruction;
        if (!outstanding.visit(instruction, { score, wait, isBaseStable, isOneIteration })) return undefined;
        isBaseStable &&= !redefines(operation, base!, producer.operation, target);
        if (isOfKind(counting, operation, step)) score++;
        // A full counter stalls the next operation until the oldest is done.
        if (score > limits[step.counter]!) return undefined;
      }
      return { score, wait, isBaseStable, isOneIteration };
    },
  });
}

/** The operations of a kind that may be outstanding when the consumer issues, the newest first. */
export function outstandingAbove(
  consumer: MachineInstr,
  counting: Counting,
  step: Step,
): Pick<Overtaking, 'producer' | 'count' | 'wait'>[] {
  const found: Pick<Overtaking, 'producer' | 'count' | 'wait'>[] = [];
  const limit = counting.effects.limits[step.counter]!;
  // `room` is how many of the operations further up may be outstanding.
  walkPaths([startAt(consumer, { room: limit, count: 0, wait: undefined as MachineInstr | undefined })], {
    direction: 'backward',
    visited: whenShorter(({ room }) => limit - room),
    through({ block, index, state }) {
      let { room, count, wait } = state;
      for (let producer = block.above(index); producer && room > 0; producer = producer.previous) {
        const { operation, opcode } = producer;
        if (operation.isBroken || opcode.isCall) return undefined;
        const allowed = countFor(counting, operation, step);
        if (allowed !== undefined && allowed < room) [room, wait] = [allowed, producer];
        if (room === 0 || !isOfKind(counting, operation, step)) continue;
        found.push({ producer, count: count++, wait });
        room--;
      }
      return room > 0 ? { room, count, wait } : undefined;
    },
  });
  return found.sort((a, b) => a.count - b.count);
}

function countFor(counting: Counting, operation: ParsedInstr, { counter, alsoOn }: Step): number | undefined {
  const { roles, target } = counting.effects;
  const role = roles.of(operation.opcode);
  if (role === 'plain') return undefined;
  if (role === 'barrier' && target.has('auto-waitcnt-before-barrier')) return 0;
  return alsoOn !== undefined && counting.countOf(operation, alsoOn) === 0 ? 0 : counting.countOf(operation, counter);
}

/** It counts as `step` does, and finishes in order with it. */
function isOfKind(counting: Counting, operation: ParsedInstr, { counter, kind }: Step): boolean {
  const isPlain = counting.effects.roles.of(operation.opcode) === 'plain';
  return !isPlain && counting.stepsOf(operation).some((other) => other.counter === counter && other.kind === kind);
}

/** Whether `operation` writes the register that `user` reads as `base`. */
function redefines(operation: ParsedInstr, base: MachineOperand, user: ParsedInstr, target: Target): boolean {
  const read = effectsOf(user, target).reads.find(({ operand }) => operand === base);
  return (
    !read || (!operation.opcode.isBundle && effectsOf(operation, target).writes.some((each) => sharesLanes(each, read)))
  );
}

/** Of the instructions that follow a producer, those that some path reaches before it has waited for any producer. */
export function beforeFirstWait(
  fn: MachineFunction,
  counting: Counting,
  counter: number,
  isProducer: (instruction: MachineInstr) => boolean,
): Set<MachineInstr> {
  const reached = new Set<MachineInstr>();
  walkPaths([startAt({ block: fn.blocks[0]!, index: 0 }, { hasProducer: false })], {
    direction: 'forward',
    visited: oncePerBlock(({ hasProducer }) => hasProducer),
    through({ block, state: { hasProducer } }) {
      for (const instruction of block.instructions) {
        if (hasProducer && counting.countOf(instruction.operation, counter) !== undefined) return undefined;
        if (hasProducer) reached.add(instruction);
        hasProducer ||= isProducer(instruction);
      }
      return { hasProducer };
    },
  });
  return reached;
}

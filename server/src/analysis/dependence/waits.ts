// The edges that waits put between the instructions of one function.
import { instructionsWith, perFunction, type MachineInstr } from '../../mir/machine-function.ts';
import { pointAfter, startAt, walkPaths, whenShorter } from '../path-walk.ts';
import type { GraphContext } from './context.ts';
import { gpusOfWaits, UNORDERED, type Step } from './counting.ts';
import { Coverage, type Counterparts } from './coverage.ts';
import { OldOrder } from './old-order.ts';
import { effectsOf, sharesLanes } from './effects.ts';
import { isWaitcnt } from '../../target/waitcnt.ts';
import type { WaitTimeline } from './timeline.ts';

const UNCHANGED: Counterparts = { newIndexOf: (_, index) => index, newBlockOf: (each) => each };
const assemblyOf = perFunction((fn) => instructionsWith(fn, ({ isInlineAsm }) => isInlineAsm));

export class WaitEdges {
  private readonly context: GraphContext;
  private readonly orders: readonly OldOrder[];

  constructor(context: GraphContext) {
    this.context = context;
    const hasWaits = context.fn.opcodes.some((opcode) => isWaitcnt(opcode) || opcode.isInlineAsm);
    this.orders = hasWaits ? gpusOfWaits(context).map((gpu) => new OldOrder(context, gpu)) : [];
  }

  /** The wait that would cover less if the two swapped places. It may be one of them. */
  between(earlier: MachineInstr, later: MachineInstr): MachineInstr | undefined {
    for (const order of this.orders) {
      const { timeline } = order;
      const { counting } = timeline;
      const steps = counting.stepsOf(earlier.operation).filter(({ kind }) => kind !== UNORDERED);
      // Even an invariant load, on which nothing else depends, is part of the count.
      if (steps.some(({ counter }) => counting.countOf(later.operation, counter))) return later;
      if (this.guardsAssemblyResult(timeline, earlier, later)) return earlier;
      const others = steps.length > 0 ? counting.stepsOf(later.operation) : [];
      const shared = steps.filter((own) =>
        others.some(({ counter, kind }) => counter === own.counter && kind === own.kind),
      );
      if (shared.length === 0) continue;
      const [loss] = new Coverage(order, timeline, UNCHANGED).lossesOf(earlier, later, shared);
      if (loss) return loss.wait;
    }
    return undefined;
  }

  /** A wait whose number allows for the access, and which would cover less without it. */
  thatCounts(access: MachineInstr): MachineInstr | undefined {
    for (const { timeline } of this.orders) {
      for (const step of timeline.counting.stepsOf(access.operation)) {
        const wait = step.kind === UNORDERED ? undefined : firstWaitPassed(timeline, step, access);
        if (wait) return wait;
      }
    }
    return undefined;
  }

  /** llc does not know that a result of inline assembly arrives late. */
  private guardsAssemblyResult({ counting }: WaitTimeline, wait: MachineInstr, user: MachineInstr): boolean {
    if (!isWaitcnt(wait.opcode) && !wait.opcode.isInlineAsm) return false;
    const { target } = counting.effects;
    const { reads, writes } = effectsOf(user.operation, target);
    return assemblyOf(this.context.fn).some(
      ({ operation }) =>
        counting.stepsOf(operation).some(({ counter }) => counting.countOf(wait.operation, counter) !== undefined) &&
        effectsOf(operation, target).writes.some((result) =>
          [...reads, ...writes].some((each) => sharesLanes(each, result)),
        ),
    );
  }
}

function firstWaitPassed(timeline: WaitTimeline, step: Step, access: MachineInstr): MachineInstr | undefined {
  let passed: MachineInstr | undefined;
  walkPaths([startAt(pointAfter(access), 0)], {
    direction: 'forward',
    visited: whenShorter((score) => score),
    through({ block, index, state: score }) {
      if (passed) return undefined;
      const position = { block, index: index - 1, score };
      const wait = timeline.nextWait(step, position);
      if (wait && wait !== timeline.coveringWait(step, position)) passed = wait;
      return wait ? undefined : timeline.scoreAtEnd(step, position);
    },
  });
  return passed;
}

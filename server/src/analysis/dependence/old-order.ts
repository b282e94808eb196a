// What the waits of a function cover on one GPU. It is worked out once, and any number of new orders are held to it.
import type { MachineBasicBlock, MachineInstr } from '../../mir/machine-function.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import { forEachInSteps, type Steps } from '../../support/in-steps.ts';
import { countUpTo } from '../../support/partition-point.ts';
import type { Target } from '../../target/target.ts';
import type { GraphContext } from './context.ts';
import { countingOf, type Step } from './counting.ts';
import { effectsOf } from './effects.ts';
import { observes, pendingOf, type Pending } from './observers.ts';
import { keyOfStep, WaitTimeline } from './timeline.ts';

/** The accesses of a block that step one counter alike and have the same observers. Each list is by access. */
export interface Accesses {
  readonly block: MachineBasicBlock;
  readonly step: Step;
  readonly pending: Pending;
  readonly indices: number[];
  /** They rise along the function. */
  readonly serials: number[];
  /** The index of the block's wait that covers it, or `NOWHERE`. */
  readonly waits: number[];
  /** How many of the block's observers lie above that wait. */
  readonly nextObservers: number[];
  /** At the block's end. */
  readonly scores: number[];
}

export class OldOrder {
  readonly context: GraphContext;
  readonly timeline: WaitTimeline;
  /** Without a GPU no `waitcnt` rule runs, so every wait is then taken for the author's. */
  readonly hasLlcWaits: boolean;
  private readonly observers = new Map<string, number[]>();
  private all: readonly Accesses[] | undefined;

  constructor(context: GraphContext, gpu: Target) {
    this.context = context;
    this.timeline = new WaitTimeline(countingOf(gpu, context.ir));
    this.hasLlcWaits = context.hasGpu && context.stage.waits.waitcnt === 'due';
  }

  pendingOf({ operation }: MachineInstr, step: Step): Pending | undefined {
    return pendingOf(operation, step, this.timeline.counting, this.hasLlcWaits);
  }

  /** Their indices. */
  observersOf(block: MachineBasicBlock, pending: Pending): readonly number[] {
    return getOrCreate(this.observers, `${block.index} ${pending.key}`, () =>
      block.instructions
        .filter(({ operation }) => observes(operation, pending, this.timeline.counting))
        .map(({ index }) => index),
    );
  }

  *accesses(): Steps<readonly Accesses[]> {
    if (this.all) return this.all;
    const { counting } = this.timeline;
    const groups = new Map<string, Accesses>();
    let serial = 0;
    yield* forEachInSteps(this.context.fn.instructions, (access) => {
      const { operation, opcode, block, index } = access;
      // The search for observers, which is one step, then finds them known.
      effectsOf(operation, counting.effects.target);
      if (counting.effects.roles.of(opcode) === 'plain' && !operation.isBroken) return;
      for (const step of counting.stepsOf(operation)) {
        const pending = this.pendingOf(access, step);
        if (!pending) continue;
        const { indices, serials } = getOrCreate(groups, `${block.index} ${keyOfStep(step)} ${pending.key}`, () => {
          return { block, step, pending, indices: [], serials: [], waits: [], nextObservers: [], scores: [] };
        });
        indices.push(index);
        serials.push(serial++);
      }
    });
    for (const { block, step, pending, indices, waits, nextObservers, scores } of groups.values()) {
      yield;
      const track = this.timeline.trackOf(block, step);
      yield;
      const observers = this.observersOf(block, pending);
      for (const index of indices) {
        waits.push(track.coveringWait(index, 0));
        nextObservers.push(countUpTo(observers, waits.at(-1)!));
        scores.push(track.scoreAtEnd(index, 0));
      }
    }
    return (this.all = [...groups.values()]);
  }
}

// Finds the operations that one order of a function waits for before something that relies on it, and another does not.
import { isEntryFunction } from '../../mir/calling-convention.ts';
import type { MachineBasicBlock, MachineInstr } from '../../mir/machine-function.ts';
import { startAt, walkPaths } from '../path-walk.ts';
import type { GraphContext } from './context.ts';
import type { Step } from './counting.ts';
import { LEFT_BY_CALLER, observes, pendingOf, type Pending } from './observers.ts';
import { keyOfStep, type Position, type Timeline } from './timeline.ts';

/** All of the old order. */
export interface Loss {
  /** Undefined for what the caller left outstanding. */
  readonly access: MachineInstr | undefined;
  readonly counter: number;
  /** It covered the access. */
  readonly wait: MachineInstr;
  /** It now runs too early. Undefined when the function ends first. */
  readonly observer: MachineInstr | undefined;
}

/** From the old order to the new. */
export interface Counterparts {
  instruction(old: MachineInstr): MachineInstr | undefined;
  block(old: MachineBasicBlock): MachineBasicBlock | undefined;
}

/** One operation on one path, in both orders. Once the old one has covered it, `old` stays and `wait` is set. */
interface State {
  readonly old: Position;
  readonly now: Position;
  readonly wait: MachineInstr | undefined;
}

/** Without a GPU no `waitcnt` rule runs, so every wait is then taken for the author's. */
function hasLlcWaits({ hasGpu, stage }: GraphContext): boolean {
  return hasGpu && stage.waits.waitcnt === 'due';
}

/**
 * Walks each path in both orders at once. Merging the paths would hide a loss: in a pipelined loop one load is always
 * outstanding from this iteration, and must be finished from the last.
 */
export class Coverage {
  private readonly context: GraphContext;
  private readonly old: Timeline;
  private readonly now: Timeline;
  private readonly counterparts: Counterparts;
  /** Operations that enter a block alike fare alike, so each block is walked a bounded number of times. */
  private readonly entered = new Set<string>();
  private readonly observers = new Map<string, (MachineInstr | undefined)[]>();

  constructor(context: GraphContext, old: Timeline, now: Timeline, counterparts: Counterparts) {
    this.context = context;
    this.old = old;
    this.now = now;
    this.counterparts = counterparts;
  }

  *losses(): Generator<Loss> {
    const { fn, ir } = this.context;
    const [entry] = fn.blocks;
    const newEntry = entry && this.counterparts.block(entry);
    if (newEntry && ir && !isEntryFunction(ir) && !hasLlcWaits(this.context)) {
      const start = { old: topOf(entry, 0), now: topOf(newEntry, 0), wait: undefined };
      for (const step of this.old.counting.acrossCalls) yield* this.walk(undefined, step, LEFT_BY_CALLER, start);
    }
    for (const access of fn.instructions) {
      const { roles } = this.old.counting.effects;
      const place =
        (roles.of(access.opcode) !== 'plain' || access.operation.isBroken) && this.counterparts.instruction(access);
      if (place) yield* this.lossesOf(access, place);
    }
  }

  /** With `access` standing where `place` does in the new order. */
  *lossesOf(
    access: MachineInstr,
    place: MachineInstr,
    steps = this.old.counting.stepsOf(access.operation),
  ): Generator<Loss> {
    const below = ({ block, index }: MachineInstr): Position => ({ block, index, score: 0 });
    for (const step of steps) {
      const pending = pendingOf(access.operation, step, this.old.counting, hasLlcWaits(this.context));
      if (pending) yield* this.walk(access, step, pending, { old: below(access), now: below(place), wait: undefined });
    }
  }

  private walk(access: MachineInstr | undefined, step: Step, pending: Pending, start: State): Loss[] {
    const losses: Loss[] = [];
    walkPaths([startAt(start.old, start)], {
      direction: 'forward',
      visited: (block, { old, now, wait }) => {
        const counterpart = this.counterparts.block(block);
        const key = `${block.index} ${old.score} ${now.score} ${keyOfStep(step)} ${pending.key}`;
        if (!counterpart || this.entered.has(key)) return undefined;
        this.entered.add(key);
        return { old: topOf(block, old.score), now: topOf(counterpart, now.score), wait };
      },
      through: ({ block, state: { old, now, wait: earlier } }) => {
        const wait = earlier ?? this.old.coveringWait(step, old);
        const newWait = this.now.coveringWait(step, now);
        if (wait) {
          const observer = this.firstObservers(block, pending)[earlier ? 0 : wait.index + 1];
          const isEarly = observer && this.counterparts.instruction(observer)!.index < (newWait?.index ?? Infinity);
          if (isEarly || (!newWait && block.successors.length === 0 && pending.isAuthors)) {
            losses.push({ access, counter: step.counter, wait, observer: isEarly ? observer : undefined });
            return undefined;
          }
        }
        if (newWait) return undefined;
        const [oldScore, newScore] = [wait ? -1 : this.old.scoreAt(step, old), this.now.scoreAt(step, now)];
        return { old: { ...old, score: oldScore }, now: { ...now, score: newScore }, wait };
      },
    });
    return losses;
  }

  /** For each index of the old block: of the observers from there on, the one that comes first in the new order. */
  private firstObservers(block: MachineBasicBlock, pending: Pending): (MachineInstr | undefined)[] {
    const key = `${block.index} ${pending.key}`;
    let firsts = this.observers.get(key);
    if (firsts) return firsts;
    let first: MachineInstr | undefined;
    let least = Infinity;
    firsts = block.instructions.toReversed().map((instruction) => {
      const place =
        observes(instruction.operation, pending, this.old.counting) && this.counterparts.instruction(instruction);
      if (place && place.index < least) [first, least] = [instruction, place.index];
      return first;
    });
    this.observers.set(key, firsts.reverse());
    return firsts;
  }
}

function topOf(block: MachineBasicBlock, score: number): Position {
  return { block, index: -1, score };
}

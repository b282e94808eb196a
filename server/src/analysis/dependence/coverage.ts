// Finds the operations that one order of a function waits for before something that relies on it, and another does not.
import { isEntryFunction } from '../../mir/calling-convention.ts';
import type { MachineBasicBlock, MachineInstr } from '../../mir/machine-function.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import { forEachInSteps, type Steps } from '../../support/in-steps.ts';
import { countUpTo } from '../../support/partition-point.ts';
import { startAt, walkPaths } from '../path-walk.ts';
import type { Step } from './counting.ts';
import { LEFT_BY_CALLER, type Pending } from './observers.ts';
import type { Accesses, OldOrder } from './old-order.ts';
import { keyOfStep, NOWHERE, type Position, type WaitTimeline } from './timeline.ts';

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
  /** Negative for an instruction that the block no longer has. */
  newIndexOf(old: MachineBasicBlock, index: number): number;
  newBlockOf(old: MachineBasicBlock): MachineBasicBlock | undefined;
}

/** One operation on one path, in both orders. Once the old one has covered it, `old` stays and `wait` is set. */
interface State {
  readonly old: Position;
  readonly now: Position;
  readonly wait: MachineInstr | undefined;
}

/**
 * Walks each path in both orders at once. Merging the paths would hide a loss: in a pipelined loop one load is always
 * outstanding from this iteration, and must be finished from the last.
 */
export class Coverage {
  private readonly old: OldOrder;
  private readonly now: WaitTimeline;
  private readonly counterparts: Counterparts;
  /** Operations that enter a block alike fare alike, so each block is walked a bounded number of times. */
  private readonly entered = new Set<string>();
  private readonly firsts = new Map<readonly number[], Int32Array>();

  constructor(old: OldOrder, now: WaitTimeline, counterparts: Counterparts) {
    this.old = old;
    this.now = now;
    this.counterparts = counterparts;
  }

  *losses(): Steps<Loss[]> {
    const { fn, ir } = this.old.context;
    const losses: Loss[] = [];
    const [entry] = fn.blocks;
    const newEntry = entry && this.counterparts.newBlockOf(entry);
    if (newEntry && ir && !isEntryFunction(ir) && !this.old.hasLlcWaits) {
      const start = { old: topOf(entry, 0), now: topOf(newEntry, 0), wait: undefined };
      for (const step of this.old.timeline.counting.acrossCalls)
        losses.push(...this.walk(undefined, step, LEFT_BY_CALLER, start));
    }
    const open = (yield* this.old.accesses()).flatMap((accesses) =>
      this.unsettled(accesses).map((at) => ({ accesses, at, serial: accesses.serials[at]! })),
    );
    open.sort((a, b) => a.serial - b.serial);
    yield* forEachInSteps(open, ({ accesses: { block, indices, step, pending }, at }) => {
      const index = indices[at]!;
      const place = { block: this.counterparts.newBlockOf(block)!, index: this.counterparts.newIndexOf(block, index) };
      const start = { old: { block, index, score: 0 }, now: { ...place, score: 0 }, wait: undefined };
      losses.push(...this.walk(block.instructions[index], step, pending, start));
    });
    return losses;
  }

  /** With `access` standing where `place` does in the new order. */
  *lossesOf(access: MachineInstr, place: MachineInstr, steps: readonly Step[]): Generator<Loss> {
    const below = ({ block, index }: MachineInstr): Position => ({ block, index, score: 0 });
    for (const step of steps) {
      const pending = this.old.pendingOf(access, step);
      if (pending) yield* this.walk(access, step, pending, { old: below(access), now: below(place), wait: undefined });
    }
  }

  /** The few that need a walk. The others are covered in time within their block, or leave it just as an earlier one. */
  private unsettled({ block, step, pending, indices, waits, scores, nextObservers }: Accesses): number[] {
    const { counterparts } = this;
    const counterpart = counterparts.newBlockOf(block);
    if (!counterpart) return [];
    const track = this.now.trackOf(counterpart, step);
    const firsts = this.firstObservers(block, pending);
    const open: number[] = [];
    let [lastOldScore, lastScore] = [-1, -1];
    for (let at = 0; at < indices.length; at++) {
      const index = counterparts.newIndexOf(block, indices[at]!);
      if (index < 0) continue;
      const newWait = track.coveringWait(index, 0);
      if (newWait !== NOWHERE) {
        const observer = firsts[nextObservers[at]!]!;
        if (observer !== NOWHERE && counterparts.newIndexOf(block, observer) < newWait) open.push(at);
      } else if (waits[at] !== NOWHERE) open.push(at);
      else {
        const score = track.scoreAtEnd(index, 0);
        if (scores[at] !== lastOldScore || score !== lastScore) open.push(at);
        lastOldScore = scores[at]!;
        lastScore = score;
      }
    }
    return open;
  }

  private walk(access: MachineInstr | undefined, step: Step, pending: Pending, start: State): Loss[] {
    const losses: Loss[] = [];
    walkPaths([startAt(start.old, start)], {
      direction: 'forward',
      visited: (block, { old, now, wait }) => {
        const counterpart = this.counterparts.newBlockOf(block);
        const key = `${block.index} ${old.score} ${now.score} ${keyOfStep(step)} ${pending.key}`;
        if (!counterpart || this.entered.has(key)) return undefined;
        this.entered.add(key);
        return { old: topOf(block, old.score), now: topOf(counterpart, now.score), wait };
      },
      through: ({ block, state: { old, now, wait: earlier } }) => {
        const wait = earlier ?? this.old.timeline.coveringWait(step, old);
        const newWait = this.now.coveringWait(step, now);
        if (wait) {
          const passed = earlier ? 0 : countUpTo(this.old.observersOf(block, pending), wait.index);
          const observer = block.instructions[this.firstObservers(block, pending)[passed]!];
          const isEarly = observer && this.counterparts.newIndexOf(block, observer.index) < (newWait?.index ?? NOWHERE);
          if (isEarly || (!newWait && block.successors.length === 0 && pending.isAuthors)) {
            losses.push({ access, counter: step.counter, wait, observer: isEarly ? observer : undefined });
            return undefined;
          }
        }
        if (newWait) return undefined;
        const [oldScore, newScore] = [
          wait ? -1 : this.old.timeline.scoreAtEnd(step, old),
          this.now.scoreAtEnd(step, now),
        ];
        return { old: { ...old, score: oldScore }, now: { ...now, score: newScore }, wait };
      },
    });
    return losses;
  }

  /** For each of the block's observers: of those from there on, the old index of the one that now comes first. */
  private firstObservers(block: MachineBasicBlock, pending: Pending): Int32Array {
    const observers = this.old.observersOf(block, pending);
    return getOrCreate(this.firsts, observers, () => firstsOf(observers, block, this.counterparts));
  }
}

function firstsOf(observers: readonly number[], block: MachineBasicBlock, counterparts: Counterparts): Int32Array {
  const firsts = new Int32Array(observers.length + 1).fill(NOWHERE);
  for (let at = observers.length - 1, least = NOWHERE; at >= 0; at--) {
    const index = counterparts.newIndexOf(block, observers[at]!);
    const isFirst = index >= 0 && index < least;
    firsts[at] = isFirst ? observers[at]! : firsts[at + 1]!;
    if (isFirst) least = index;
  }
  return firsts;
}

function topOf(block: MachineBasicBlock, score: number): Position {
  return { block, index: -1, score };
}

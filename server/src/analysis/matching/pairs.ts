// Pairs equal keys of two sequences. It reads only integers, so a large function takes a fraction of a millisecond.
// `was` is a position in the old function, and `now` one in the new.
import { countUpTo } from '../../support/partition-point.ts';
import { NOT_COMPARED } from './keys.ts';

export const NONE = -1;

/** Positions in a row, all of one block and all from one other. */
interface Run {
  readonly first: number;
  last: number;
  count: number;
  /** Where `first` was. */
  readonly was: number;
}

/** Positions; the end is exclusive. */
export interface Stretch {
  readonly start: number;
  readonly end: number;
}

export class Pairs {
  /** By position: the partner's index in its block. */
  readonly originals: Int32Array;
  readonly successors: Int32Array;
  private readonly old: Int32Array;
  private readonly current: Int32Array;
  private readonly keyCount: number;
  /** Most edits need none. */
  private lists: Copies | undefined;

  constructor(old: Int32Array, current: Int32Array, keyCount: number) {
    this.old = old;
    this.current = current;
    this.keyCount = keyCount;
    this.originals = new Int32Array(current.length).fill(NONE);
    this.successors = new Int32Array(old.length).fill(NONE);
  }

  /** Gives what lies between the ends that the two blocks have in common. */
  pairBlock({ start: oldStart, end: oldEnd }: Stretch, { start, end }: Stretch): [old: Stretch, current: Stretch] {
    const { old, current, originals, successors } = this;
    const pair = (was: number, now: number): void => {
      originals[now] = was - oldStart;
      successors[was] = now - start;
    };
    const [oldTop, top] = this.pairEnd(oldStart, start, oldEnd, end, 1, oldStart, start);
    const [oldBottom, bottom] = this.pairEnd(oldEnd - 1, end - 1, oldTop - 1, top - 1, -1, oldStart, start);
    const middles: [Stretch, Stretch] = [
      { start: oldTop, end: oldBottom + 1 },
      { start: top, end: bottom + 1 },
    ];
    if (oldBottom < oldTop || bottom < top) return middles;

    const { first, next, nextNew, surplus, expected } = (this.lists ??= new Copies(old, current, this.keyCount));
    this.lists.list(oldTop, oldBottom, top, bottom);
    // Equal instructions keep their order among themselves.
    let place = oldTop - 1;
    while (place >= oldStart && old[place] === NOT_COMPARED) place--;
    for (let now = top; now <= bottom; now++) {
      const key = current[now]!;
      if (key === NOT_COMPARED) continue;
      if (surplus[key] !== 0) expected[now] = ++place;
      else {
        pair((place = first[key]!), now);
        first[key] = next[place]!;
      }
    }
    // Where one of several equal instructions was added or removed, their neighbours tell which.
    const distance = (was: number, now: number): number => Math.abs(was - expected[now]!);
    for (let now = top; now <= bottom; now++) {
      const key = current[now]!;
      let was = key === NOT_COMPARED ? NONE : first[key]!;
      if (was === NONE) continue;
      for (; surplus[key]! > 0 && distance(next[was]!, now) < distance(was, now); was = next[was]!) surplus[key]!--;
      if (surplus[key]! < 0 && distance(was, nextNew[now]!) < distance(was, now)) surplus[key]!++;
      else {
        pair(was, now);
        first[key] = next[was]!;
      }
    }
    this.lists.clear(oldTop, oldBottom, top, bottom);
    return middles;
  }

  /** Of what is left over in the middles, equal keys pair up in order. `starts` has the first position of each block. */
  pairAcrossBlocks(
    oldMiddles: readonly Stretch[],
    middles: readonly Stretch[],
    oldStarts: Int32Array,
    starts: Int32Array,
  ): { lost: number[]; added: number[]; runs: Run[] } {
    const { old, current } = this;
    const [left, over] = [unpaired(oldMiddles, old, this.successors), unpaired(middles, current, this.originals)];
    if (left.length === 0 || over.length === 0) return { lost: [...left], added: [...over], runs: [] };
    const { first, next } = (this.lists ??= new Copies(old, current, this.keyCount));
    this.lists.listOld(left);
    const added: number[] = [];
    const runs: Run[] = [];
    let run: Run | undefined;
    let [oldStart, oldEnd, end] = [0, 0, 0];
    for (let at = 0; at < over.length; at++) {
      const now = over[at]!;
      const was = first[current[now]!]!;
      if (was === NONE) {
        added.push(now);
        continue;
      }
      first[current[now]!] = next[was]!;
      let above = now - 1;
      while (current[above] === NOT_COMPARED) above--;
      if (run?.last !== above || now >= end || was < oldStart || was >= oldEnd) {
        runs.push((run = { first: now, last: now, count: 0, was }));
        const block = countUpTo(oldStarts, was) - 1;
        [oldStart, oldEnd, end] = [oldStarts[block]!, oldStarts[block + 1]!, starts[countUpTo(starts, now)]!];
      }
      run.last = now;
      run.count++;
    }
    return { lost: this.lists.stillListed(left), added, runs };
  }

  /** The old indices in their new order, for each shortest stretch of a block that holds all that passed each other. */
  reorderings(oldStart: number, oldMiddle: Stretch, { start, end }: Stretch): number[][] {
    const { originals, successors } = this;
    const all: number[][] = [];
    let order: number[] | undefined;
    let furthest = NONE;
    for (let now = start, inOldOrder = oldMiddle.start - oldStart - 1; now < end; now++) {
      const original = originals[now]!;
      if (original === NONE) continue;
      do inOldOrder++;
      while (successors[oldStart + inOldOrder] === NONE);
      if (!order && original === inOldOrder) continue;
      if (!order) all.push((order = []));
      order.push(original);
      furthest = Math.max(furthest, original);
      if (furthest === inOldOrder) order = undefined;
    }
    return all;
  }

  /** Pairs from one end of a block for as long as the keys agree, and gives the first positions where they do not. */
  private pairEnd(
    was: number,
    now: number,
    oldStop: number,
    stop: number,
    step: number,
    oldStart: number,
    start: number,
  ): [was: number, now: number] {
    const { old, current, originals, successors } = this;
    for (; ; was += step, now += step) {
      while (was !== oldStop && old[was] === NOT_COMPARED) was += step;
      while (now !== stop && current[now] === NOT_COMPARED) now += step;
      if (was === oldStop || now === stop || old[was] !== current[now]) return [was, now];
      originals[now] = was - oldStart;
      successors[was] = now - start;
    }
  }
}

function unpaired(stretches: readonly Stretch[], keys: Int32Array, partners: Int32Array): Int32Array {
  const positions = new Int32Array(stretches.reduce((sum, { start, end }) => sum + end - start, 0));
  let count = 0;
  for (const { start, end } of stretches) {
    for (let at = start; at < end; at++)
      if (partners[at] === NONE && keys[at] !== NOT_COMPARED) positions[count++] = at;
  }
  return positions.subarray(0, count);
}

/** For each key, a linked list of the positions that have it. */
class Copies {
  /** By key: the first old copy that is still to be paired, and how many more old copies there are than new ones. */
  readonly first: Int32Array;
  readonly surplus: Int32Array;
  /** By position: the next copy. */
  readonly next: Int32Array;
  readonly nextNew: Int32Array;
  /** By new position: where its neighbours above suggest that it was. */
  readonly expected: Int32Array;
  private readonly firstNew: Int32Array;
  private readonly old: Int32Array;
  private readonly current: Int32Array;

  constructor(old: Int32Array, current: Int32Array, keyCount: number) {
    this.old = old;
    this.current = current;
    this.first = new Int32Array(keyCount).fill(NONE);
    this.firstNew = new Int32Array(keyCount);
    this.surplus = new Int32Array(keyCount);
    this.next = new Int32Array(old.length);
    this.nextNew = new Int32Array(current.length);
    this.expected = new Int32Array(current.length);
  }

  /** The ends are inclusive. */
  list(oldTop: number, oldBottom: number, top: number, bottom: number): void {
    this.link(this.old, oldTop, oldBottom, this.first, this.next, 1);
    this.link(this.current, top, bottom, this.firstNew, this.nextNew, -1);
  }

  clear(oldTop: number, oldBottom: number, top: number, bottom: number): void {
    this.unlink(this.old, oldTop, oldBottom);
    this.unlink(this.current, top, bottom);
  }

  listOld(positions: Int32Array): void {
    const { old, first, next } = this;
    for (let at = positions.length - 1; at >= 0; at--) {
      const was = positions[at]!;
      next[was] = first[old[was]!]!;
      first[old[was]!] = was;
    }
  }

  stillListed(positions: Int32Array): number[] {
    const { old, first } = this;
    const listed: number[] = [];
    for (let at = 0; at < positions.length; at++) {
      const head = first[old[positions[at]!]!]!;
      if (head !== NONE && head <= positions[at]!) listed.push(positions[at]!);
    }
    return listed;
  }

  private link(keys: Int32Array, top: number, bottom: number, first: Int32Array, next: Int32Array, sign: number): void {
    for (let at = bottom; at >= top; at--) {
      const key = keys[at]!;
      if (key === NOT_COMPARED) continue;
      next[at] = first[key]!;
      first[key] = at;
      this.surplus[key]! += sign;
    }
  }

  private unlink(keys: Int32Array, top: number, bottom: number): void {
    for (let at = top; at <= bottom; at++) {
      const key = keys[at]!;
      if (key === NOT_COMPARED) continue;
      this.first[key] = NONE;
      this.surplus[key] = 0;
    }
  }
}

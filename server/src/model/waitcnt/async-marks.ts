// WAIT_ASYNCMARK N asks for the asynchronous copies above all but the last N ASYNCMARKs. Neither emits any code.
import type { PendingEvent, PendingEventPool } from '../../analysis/counters/pending-event.ts';
import { hasFault } from '../../release/llc-faults.ts';
import type { WaitcntBrackets } from './brackets.ts';
import { AWAITS_MARK } from './required-waits.ts';

/** Counting stops here, so that a loop settles. Every WAIT_ASYNCMARK asks for a copy that is this old. */
const MOST_MARKS = 64;

export function recordAsyncMark(state: WaitcntBrackets, pool: PendingEventPool): void {
  replaceCopies(state, ({ counter, kind }) => pool.onAsync(counter, Math.min(kind + 1, MOST_MARKS)));
}

export function awaitAsyncMark(state: WaitcntBrackets, pool: PendingEventPool, left: number, major: number): void {
  const newest = Math.min(left + 1, MOST_MARKS);
  const skipsOlder = hasFault(major, 'waitcnt-skips-older-async-marks');
  replaceCopies(state, (copy) => {
    if (copy.kind < newest) return copy;
    if (copy.kind > newest && skipsOlder) return undefined;
    state.forcedWaits |= AWAITS_MARK;
    return pool.onMemory(copy.counter, 'awaited');
  });
}

function replaceCopies(state: WaitcntBrackets, replace: (copy: PendingEvent) => PendingEvent | undefined): void {
  const { pending, scores } = state;
  state.drop(({ reason }) => reason === 'async');
  for (const [at, event] of pending.entries()) {
    const heir = event.reason === 'async' ? replace(event) : undefined;
    if (heir) state.add(heir, scores[at]!);
  }
}

// Long work whose parts are cached need not be a generator. It is abandoned between two parts once its time is up, and
// called again later, when it passes quickly over those that are done.
import type { Steps } from './in-steps.ts';

/** The time for new work in one attempt. */
const ATTEMPT_MS = 10;

/** Made once, since a stack trace takes time. */
const PAUSE = new Error('Paused');

let clock: (() => number) | undefined;
let running: Attempts | undefined;

class Attempts {
  private readonly now: () => number;
  private readonly firstParts = new Set<unknown>();
  private allowance = ATTEMPT_MS;
  private start = 0;
  private end: number | undefined;

  constructor(now: () => number) {
    this.now = now;
  }

  begin(): void {
    this.start = this.now();
    this.end = undefined;
  }

  reach(part: unknown): void {
    const now = this.now();
    if (this.end !== undefined && now >= this.end) throw PAUSE;
    if (this.end !== undefined) return;
    // A cache did not keep what an earlier attempt did, so only more time will end the work.
    if (this.firstParts.size === this.firstParts.add(part).size) this.allowance *= 2;
    // At most half of the time goes into getting back here.
    this.end = now + Math.max(this.allowance, now - this.start);
  }
}

/** Only work that runs within this pauses. `now` gives milliseconds; without it nothing pauses. */
export function pausingBy<T>(now: (() => number) | undefined, run: () => T): T {
  const outerClock = clock;
  const outer = running;
  clock = now;
  running = undefined;
  try {
    return run();
  } finally {
    clock = outerClock;
    running = outer;
  }
}

/** Calls `work` until it ends without a pause. What outlasts a call must be valid at each `mayPause` that it reaches. */
export function* resumable<T>(work: () => T): Steps<T> {
  let attempts: Attempts | undefined;
  for (;;) {
    if (!clock) return work();
    const outer = running;
    running = attempts ??= new Attempts(clock);
    attempts.begin();
    try {
      return work();
    } catch (error) {
      if (error !== PAUSE) throw error;
    } finally {
      running = outer;
    }
    yield;
  }
}

/** A cache calls it just before or after it works out a part that it keeps. */
export function mayPause(part: unknown): void {
  running?.reach(part);
}

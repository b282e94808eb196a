import type { StateOperations } from '../../analysis/check-cache.ts';
import type { PendingEvent } from '../../analysis/counters/pending-event.ts';

/**
 * What may be in flight at one point, over all the paths to it. LLVM numbers a counter's events upwards; a score here
 * counts back from the newest, as ScoreUB - Score does there. A state thus holds no position, and an edit above it
 * leaves it equal.
 */
export class WaitcntBrackets {
  /** By `order`. */
  pending: PendingEvent[] = [];
  /** For each event, the fewest increments of its counter since: the count that a wait for it needs. */
  scores: number[] = [];
  /** `WaitEventType` bits. A counter's are cleared only by a wait for zero. */
  eventTypes = 0;
  /** A bit for each counter that must reach zero before the next instruction or the block's end. */
  forcedWaits = 0;
  /** VCCZ may not match VCC. */
  isVcczStale = false;
  /** An S_SETREG may have turned expert scheduling mode on. */
  isExpertMode = false;
  /** In that mode, the lowest count of the waits directly above, which llc takes for one on vm_vsrc too. */
  countAbove = Infinity;

  copy(): WaitcntBrackets {
    const copy = new WaitcntBrackets();
    copy.pending = this.pending.slice();
    copy.scores = this.scores.slice();
    copy.eventTypes = this.eventTypes;
    copy.forcedWaits = this.forcedWaits;
    copy.isVcczStale = this.isVcczStale;
    copy.isExpertMode = this.isExpertMode;
    copy.countAbove = this.countAbove;
    return copy;
  }

  equals(other: WaitcntBrackets): boolean {
    const { pending, scores } = this;
    if (
      this.eventTypes !== other.eventTypes ||
      this.forcedWaits !== other.forcedWaits ||
      this.isExpertMode !== other.isExpertMode ||
      this.countAbove !== other.countAbove ||
      this.isVcczStale !== other.isVcczStale
    )
      return false;
    if (pending.length !== other.pending.length) return false;
    for (let at = 0; at < pending.length; at++) {
      if (pending[at] !== other.pending[at] || scores[at] !== other.scores[at]) return false;
    }
    return true;
  }

  /** Whether merging the other path would change nothing. */
  covers(other: WaitcntBrackets): boolean {
    if ((other.eventTypes & ~this.eventTypes) !== 0 || (other.isVcczStale && !this.isVcczStale)) return false;
    if (other.isExpertMode && !this.isExpertMode) return false;
    for (let at = 0, own = 0; at < other.pending.length; at++, own++) {
      own = this.pending.indexOf(other.pending[at]!, own);
      if (own < 0 || this.scores[own]! > other.scores[at]!) return false;
    }
    return true;
  }

  mergedWith(other: WaitcntBrackets): WaitcntBrackets {
    const merged = this.copy();
    merged.merge(other);
    return merged;
  }

  /** True when the other path changed anything. */
  merge(other: WaitcntBrackets): boolean {
    let hasGrown = (other.eventTypes & ~this.eventTypes) !== 0;
    hasGrown ||= other.isVcczStale && !this.isVcczStale;
    hasGrown ||= other.isExpertMode && !this.isExpertMode;
    this.isExpertMode ||= other.isExpertMode;
    this.eventTypes |= other.eventTypes;
    this.isVcczStale ||= other.isVcczStale;
    for (let at = 0; at < other.pending.length; at++)
      hasGrown = this.add(other.pending[at]!, other.scores[at]!) || hasGrown;
    return hasGrown;
  }

  /** True when the event is new, or its score is lower than it was. */
  add(event: PendingEvent, score: number): boolean {
    const { pending, scores } = this;
    let at = pending.length;
    while (at > 0 && pending[at - 1]!.order > event.order) at--;
    if (at > 0 && pending[at - 1] === event) {
      if (scores[at - 1]! <= score) return false;
      scores[at - 1] = score;
      return true;
    }
    for (let last = pending.length; last > at; last--) {
      pending[last] = pending[last - 1]!;
      scores[last] = scores[last - 1]!;
    }
    pending[at] = event;
    scores[at] = score;
    return true;
  }

  /** One more increment of the counter. Scores stop at `oldest`, so that equal situations give equal states. */
  advance(counter: number, oldest: number): void {
    const { pending, scores } = this;
    for (let at = 0; at < pending.length; at++)
      if (pending[at]!.counter === counter && scores[at]! < oldest) scores[at]!++;
  }

  /** Drops the counter's events of at least this score; with a `kind`, only those of it. */
  retire(counter: number, score: number, kind?: number): void {
    const { pending, scores } = this;
    let kept = 0;
    for (let at = 0; at < pending.length; at++) {
      const event = pending[at]!;
      if (event.counter === counter && scores[at]! >= score && (kind === undefined || event.kind === kind)) continue;
      pending[kept] = event;
      scores[kept++] = scores[at]!;
    }
    this.truncate(kept);
  }

  drop(isDropped: (event: PendingEvent, score: number) => boolean): void {
    const { pending, scores } = this;
    this.pending = pending.filter((event, at) => !isDropped(event, scores[at]!));
    this.scores = scores.filter((score, at) => !isDropped(pending[at]!, score));
  }

  clear(): void {
    this.truncate(0);
    this.eventTypes = this.forcedWaits = 0;
    this.isVcczStale = false;
  }

  /** Setting `length` would give the storage back each time. */
  private truncate(length: number): void {
    while (this.pending.length > length) {
      this.pending.pop();
      this.scores.pop();
    }
  }
}

export const BRACKETS: StateOperations<WaitcntBrackets> = {
  copy: (state) => state.copy(),
  equals: (a, b) => a.equals(b),
};

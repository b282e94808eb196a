import type { StateOperations } from '../../analysis/check-cache.ts';
import type { Hold } from '../../analysis/counters/holds.ts';

/** What may be in flight at one point, over all the paths to it. It holds no position. */
export class Outstanding {
  /** By `order`. */
  holds: Hold[] = [];
  /** For each hold, the fewest operations that its counter has counted since. */
  ages: number[] = [];
  /** `Event` bits. A counter's are cleared only by a wait for zero. */
  events = 0;
  /** A bit for each counter that must reach zero before the next instruction or the block's end. */
  owed = 0;
  /** VCCZ may not match VCC. */
  isVcczStale = false;

  copy(): Outstanding {
    const copy = new Outstanding();
    copy.holds = this.holds.slice();
    copy.ages = this.ages.slice();
    copy.events = this.events;
    copy.owed = this.owed;
    copy.isVcczStale = this.isVcczStale;
    return copy;
  }

  equals(other: Outstanding): boolean {
    const { holds, ages } = this;
    if (this.events !== other.events || this.owed !== other.owed || this.isVcczStale !== other.isVcczStale)
      return false;
    if (holds.length !== other.holds.length) return false;
    for (let at = 0; at < holds.length; at++) {
      if (holds[at] !== other.holds[at] || ages[at] !== other.ages[at]) return false;
    }
    return true;
  }

  /** Whether taking in the other path would change nothing. */
  covers(other: Outstanding): boolean {
    if ((other.events & ~this.events) !== 0 || (other.isVcczStale && !this.isVcczStale)) return false;
    for (let at = 0, own = 0; at < other.holds.length; at++, own++) {
      own = this.holds.indexOf(other.holds[at]!, own);
      if (own < 0 || this.ages[own]! > other.ages[at]!) return false;
    }
    return true;
  }

  joinedWith(other: Outstanding): Outstanding {
    const joined = this.copy();
    joined.join(other);
    return joined;
  }

  /** Takes in another path. True when that changed anything. */
  join(other: Outstanding): boolean {
    let hasGrown = (other.events & ~this.events) !== 0;
    hasGrown ||= other.isVcczStale && !this.isVcczStale;
    this.events |= other.events;

    this.isVcczStale ||= other.isVcczStale;
    for (let at = 0; at < other.holds.length; at++) hasGrown = this.add(other.holds[at]!, other.ages[at]!) || hasGrown;
    return hasGrown;
  }

  /** True when the hold is new, or younger than it was. */
  add(hold: Hold, age: number): boolean {
    const { holds, ages } = this;
    let at = holds.length;
    while (at > 0 && holds[at - 1]!.order > hold.order) at--;
    if (at > 0 && holds[at - 1] === hold) {
      if (ages[at - 1]! <= age) return false;
      ages[at - 1] = age;
      return true;
    }
    for (let last = holds.length; last > at; last--) {
      holds[last] = holds[last - 1]!;
      ages[last] = ages[last - 1]!;
    }
    holds[at] = hold;
    ages[at] = age;
    return true;
  }

  /** One more operation on the counter. Ages stop at `oldest`, so that equal situations give equal states. */
  age(counter: number, oldest: number): void {
    const { holds, ages } = this;
    for (let at = 0; at < holds.length; at++) if (holds[at]!.counter === counter && ages[at]! < oldest) ages[at]!++;
  }

  /** Drops the counter's holds of at least this age; with a `kind`, only those of it. */
  retire(counter: number, age: number, kind?: number): void {
    const { holds, ages } = this;
    let kept = 0;
    for (let at = 0; at < holds.length; at++) {
      const hold = holds[at]!;
      if (hold.counter === counter && ages[at]! >= age && (kind === undefined || hold.kind === kind)) continue;
      holds[kept] = hold;
      ages[kept++] = ages[at]!;
    }
    this.truncate(kept);
  }

  drop(isDropped: (hold: Hold, age: number) => boolean): void {
    const { holds, ages } = this;
    this.holds = holds.filter((hold, at) => !isDropped(hold, ages[at]!));
    this.ages = ages.filter((age, at) => !isDropped(holds[at]!, age));
  }

  clear(): void {
    this.truncate(0);
    this.events = this.owed = 0;
    this.isVcczStale = false;
  }

  /** Setting `length` would give the storage back each time. */
  private truncate(length: number): void {
    while (this.holds.length > length) {
      this.holds.pop();
      this.ages.pop();
    }
  }
}

export const OUTSTANDING: StateOperations<Outstanding> = {
  copy: (state) => state.copy(),
  equals: (a, b) => a.equals(b),
};

// One wave that issues in order, with what it has in flight.
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { IssueCost, IssueCosts } from './issue-cost.ts';

export type StallCause = 'wait' | 'counter-full' | 'dependence' | 'pipe' | 'nop';

export interface Stall {
  readonly cycles: number;
  readonly cause: StallCause;
  /** Of a wait or a full counter: its position in `COUNTERS`. */
  readonly counter: number | undefined;
  /** How many instructions earlier the one that it waits for was issued. */
  readonly distance: number | undefined;
}

/** A busy resource, an ALU result in units `first` to `end`, or an access on the counter `first`. */
interface InFlight {
  readonly resource: string | undefined;
  readonly first: number;
  readonly end: number;
  readonly until: number;
  readonly position: number;
}

export class Wave {
  /** The cycle at which it can issue next. */
  now = 0;
  /** Counts the instructions of the text. */
  position = 0;
  private alu: InFlight[] = [];
  /** The earliest to finish first. */
  private accesses: InFlight[] = [];
  /** What holds the instruction in hand the longest. */
  private holder: InFlight | undefined;
  private cause: StallCause = 'nop';

  /** The copy counts cycles and positions from here, so that equal situations give equal waves. */
  rebased(): Wave {
    const { now, position } = this;
    const rebase = (items: readonly InFlight[]): InFlight[] =>
      items
        .filter(({ until }) => until > now)
        .map((each) => ({ ...each, until: each.until - now, position: each.position - position }));
    const copy = new Wave();
    copy.alu = rebase(this.alu);
    copy.accesses = rebase(this.accesses);
    return copy;
  }

  /** Of two rebased waves. */
  equals(other: Wave): boolean {
    return areSame(this.alu, other.alu) && areSame(this.accesses, other.accesses);
  }

  /** Afterwards `now` is `cost.issue` cycles past the one at which it issued. */
  issue(operation: ParsedInstr, cost: IssueCost, costs: IssueCosts): Stall | undefined {
    const { now: reached, position } = this;
    this.holder = undefined;
    if (this.alu.length > 0) this.awaitAlu(operation, cost);
    while (this.accesses.length > 0 && this.accesses[0]!.until <= this.now) this.accesses.shift();
    cost.bounds?.forEach((count, counter) => this.awaitCount(counter, count, 'wait'));
    for (const { counter } of cost.accesses) this.awaitCount(counter, costs.info.limits[counter]! - 1, 'counter-full');
    const holder = this.holder as InFlight | undefined;
    const start = Math.ceil((this.now + cost.idle) / costs.slot) * costs.slot;
    this.now = start + cost.issue;

    const { resource, latency } = cost;
    if (resource) this.alu.push({ resource, first: 0, end: 0, until: start + cost.busy, position });
    for (const [at, { register }] of (latency > cost.issue ? operation.writes : []).entries()) {
      const until = start + (at > 0 ? (cost.carryLatency ?? latency) : latency);
      this.alu.push({ resource: undefined, first: register.firstUnit, end: register.endUnit, until, position });
    }
    for (const access of cost.accesses) {
      const until = start + access.latency;
      const item = { resource: undefined, first: access.counter, end: 0, until, position };
      this.accesses.splice(this.accesses.findLastIndex((each) => each.until <= until) + 1, 0, item);
    }
    if (start === reached) return undefined;
    const cause = holder ? this.cause : 'nop';
    const counter = cause === 'wait' || cause === 'counter-full' ? holder!.first : undefined;
    return { cycles: start - reached, cause, counter, distance: holder && position - holder.position };
  }

  private awaitAlu({ reads }: ParsedInstr, cost: IssueCost): void {
    if (this.alu.some(({ until }) => until <= this.now)) this.alu = this.alu.filter(({ until }) => until > this.now);
    if (cost.issue === 0) return;
    for (const item of this.alu) {
      const { resource, first, end } = item;
      if (resource) {
        if (resource === cost.resource || (resource === 'HWVALU' && cost.pipe === 'VALU')) this.stallFor(item, 'pipe');
      } else if (
        cost.waitsForAlu ||
        reads.some(({ register, isUndef }) => register.firstUnit < end && first < register.endUnit && !isUndef)
      )
        this.stallFor(item, 'dependence');
    }
  }

  private awaitCount(counter: number, count: number, cause: StallCause): void {
    for (let at = this.accesses.length - 1, left = count; at >= left; at--) {
      if (this.accesses[at]!.first === counter && left-- === 0) return this.stallFor(this.accesses[at]!, cause);
    }
  }

  private stallFor(item: InFlight, cause: StallCause): void {
    if (item.until <= this.now) return;
    this.now = item.until;
    this.holder = item;
    this.cause = cause;
  }
}

function areSame(a: readonly InFlight[], b: readonly InFlight[]): boolean {
  return (
    a.length === b.length &&
    a.every((each, at) => {
      const { resource, first, end, until, position } = b[at]!;
      return (
        each.until === until &&
        each.position === position &&
        each.first === first &&
        each.end === end &&
        each.resource === resource
      );
    })
  );
}

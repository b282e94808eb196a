// gfx12 can hand a reader the old value of an SGPR once a VALU has read that register's pair. The pair is
// then "watched", and each later write of it must be waited for before the next read.
import type { StateOperations } from '../../analysis/check-cache.ts';

/** A set of numbers below 128. */
export class Bits {
  private readonly words = [0, 0, 0, 0];

  has(index: number): boolean {
    return (this.words[index >> 5]! & (1 << index)) !== 0;
  }

  add(index: number): void {
    if (index < 128) this.words[index >> 5]! |= 1 << index;
  }

  fill(isSet: boolean): void {
    this.words.fill(isSet ? -1 : 0);
  }

  addAll(other: Bits): void {
    other.words.forEach((word, index) => (this.words[index]! |= word));
  }

  equals(other: Bits): boolean {
    return this.words.every((word, index) => word === other.words[index]);
  }

  get isEmpty(): boolean {
    return this.words.every((word) => word === 0);
  }

  countBelow(limit: number): number {
    let count = 0;
    for (let index = 0; index < limit; index++) count += Number(this.has(index));
    return count;
  }
}

export const PAIR_COUNT = 64;

export class SgprState {
  /** By pair; VCC is one. */
  readonly watched = new Bits();
  /** By SGPR: a write that has not been waited for. */
  readonly bySalu = new Bits();
  readonly byValu = new Bits();
  vccBySalu = false;
  vccByValu = false;
  /** A flat or scratch access may be in flight, so the next wait for loads is likely short. */
  hasFlatAccess = false;
  /** The length of the run of DS_NOPs that ends here. It does not cross an edge. */
  dsNops = 0;

  /** Joins take the union. */
  add(other: SgprState): this {
    this.watched.addAll(other.watched);
    this.bySalu.addAll(other.bySalu);
    this.byValu.addAll(other.byValu);
    this.vccBySalu ||= other.vccBySalu;
    this.vccByValu ||= other.vccByValu;
    this.hasFlatAccess ||= other.hasFlatAccess;
    return this;
  }
}

export const SGPR_STATES: StateOperations<SgprState> = {
  copy: (state) => Object.assign(new SgprState().add(state), { dsNops: state.dsNops }),
  equals: (a, b) =>
    a.watched.equals(b.watched) &&
    a.bySalu.equals(b.bySalu) &&
    a.byValu.equals(b.byValu) &&
    a.vccBySalu === b.vccBySalu &&
    a.vccByValu === b.vccByValu &&
    a.hasFlatAccess === b.hasFlatAccess &&
    a.dsNops === b.dsNops,
};

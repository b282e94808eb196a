// gfx12 can hand a reader the old value of an SGPR once a VALU has read that register's pair. The pair is
// then "tracked", and each later write of it must be waited for before the next read.
import type { StateOperations } from '../../analysis/check-cache.ts';
import { RegUnitSet } from '../../target/reg-units.ts';

/** SGPRs by their encoding, and their pairs. */
const [SGPR_COUNT, PAIR_COUNT] = [128, 64];

/** As in AMDGPUWaitSGPRHazards. */
export class HazardState {
  /** By pair; VCC is one. */
  readonly tracked = RegUnitSet.empty(PAIR_COUNT);
  /** By SGPR: a write that has not been waited for. */
  readonly saluHazards = RegUnitSet.empty(SGPR_COUNT);
  readonly valuHazards = RegUnitSet.empty(SGPR_COUNT);
  vccSaluHazard = false;
  vccValuHazard = false;
  /** A flat or scratch access may be in flight, so the next wait for loads is likely short. */
  activeFlat = false;
  /** The length of the run of DS_NOPs that ends here. It does not cross an edge. */
  dsNops = 0;

  get trackedCount(): number {
    let count = 0;
    for (let pair = 0; pair < PAIR_COUNT; pair++) count += Number(this.tracked.has(pair));
    return count;
  }

  merge(other: HazardState): this {
    this.tracked.addAll(other.tracked);
    this.saluHazards.addAll(other.saluHazards);
    this.valuHazards.addAll(other.valuHazards);
    this.vccSaluHazard ||= other.vccSaluHazard;
    this.vccValuHazard ||= other.vccValuHazard;
    this.activeFlat ||= other.activeFlat;
    return this;
  }
}

export const HAZARD_STATES: StateOperations<HazardState> = {
  copy: (state) => Object.assign(new HazardState().merge(state), { dsNops: state.dsNops }),
  equals: (a, b) =>
    a.tracked.equals(b.tracked) &&
    a.saluHazards.equals(b.saluHazards) &&
    a.valuHazards.equals(b.valuHazards) &&
    a.vccSaluHazard === b.vccSaluHazard &&
    a.vccValuHazard === b.vccValuHazard &&
    a.activeFlat === b.activeFlat &&
    a.dsNops === b.dsNops,
};

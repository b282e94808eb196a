// Sets of physical register units, one bit each.
import { bitsOfRange } from '../../../analysis/lanes.ts';
import type { StateOperations } from '../../../analysis/run-memo.ts';
import type { Isa } from '../../../isa/isa.ts';
import type { Register } from '../../../isa/register.ts';

export type UnitSet = Int32Array;

export const UNIT_SET: StateOperations<UnitSet> = {
  copy: (set) => set.slice(),
  equals(a, b) {
    for (let key = 0; key < a.length; key++) if (a[key] !== b[key]) return false;
    return true;
  },
};

export function emptyUnitSet(isa: Isa): UnitSet {
  return new Int32Array(Math.ceil(isa.unitCount / 32));
}

export function addUnits(set: UnitSet, { firstUnit, endUnit }: Register): void {
  for (let key = firstUnit >>> 5; key << 5 < endUnit; key++) set[key]! |= bitsOfRange(key, firstUnit, endUnit);
}

export function removeUnits(set: UnitSet, { firstUnit, endUnit }: Register): void {
  for (let key = firstUnit >>> 5; key << 5 < endUnit; key++) set[key]! &= ~bitsOfRange(key, firstUnit, endUnit);
}

export function hasAnyUnit(set: UnitSet, { firstUnit, endUnit }: Register): boolean {
  for (let key = firstUnit >>> 5; key << 5 < endUnit; key++) {
    if (set[key]! & bitsOfRange(key, firstUnit, endUnit)) return true;
  }
  return false;
}

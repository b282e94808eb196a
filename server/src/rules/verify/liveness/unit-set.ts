// Sets of physical register units, one bit each.
import { bitsOfRange } from '../../../analysis/lanes.ts';
import type { StateOperations } from '../../../analysis/check-cache.ts';
import type { Isa } from '../../../target/isa.ts';
import type { Register } from '../../../target/register.ts';

/** A plain array: a typed one of this size costs far more to copy. */
export type UnitSet = number[];

export const UNIT_SET: StateOperations<UnitSet> = {
  copy: (set) => set.slice(),
  equals(a, b) {
    for (let key = 0; key < a.length; key++) if (a[key] !== b[key]) return false;
    return true;
  },
};

export function emptyUnitSet(isa: Isa): UnitSet {
  return Array<number>(Math.ceil(isa.unitCount / 32)).fill(0);
}

export function addUnits(set: UnitSet, { firstUnit, endUnit }: Register): void {
  for (let key = firstUnit >>> 5; key << 5 < endUnit; key++) set[key]! |= bitsOfRange(key, firstUnit, endUnit);
}

export function removeUnits(set: UnitSet, { firstUnit, endUnit }: Register): void {
  for (let key = firstUnit >>> 5; key << 5 < endUnit; key++) set[key]! &= ~bitsOfRange(key, firstUnit, endUnit);
}

export function removeAll(set: UnitSet, words: Int32Array): void {
  for (let key = 0; key < set.length; key++) set[key]! &= ~words[key]!;
}

export function hasAnyUnit(set: UnitSet, { firstUnit, endUnit }: Register): boolean {
  for (let key = firstUnit >>> 5; key << 5 < endUnit; key++) {
    if (set[key]! & bitsOfRange(key, firstUnit, endUnit)) return true;
  }
  return false;
}

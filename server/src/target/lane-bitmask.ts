import type { RegUnitRange } from './reg-units.ts';

/** LaneRange of one register, 16 bits each. Bit 0 is the lowest. */
export type LaneBitmask = bigint;

export const ALL_LANES: LaneBitmask = -1n;

export function laneRange(first: number, end: number): LaneBitmask {
  return (1n << BigInt(end)) - (1n << BigInt(first));
}

/** Those of a subregister index, or of a whole register of that many bits. */
export function laneMaskOf({ offset = 0, bits }: { offset?: number; bits: number }): LaneBitmask {
  return laneRange(offset / 16, Math.ceil((offset + bits) / 16));
}

/** The lanes of `whole` that `part` covers. */
export function coveredLanes(whole: RegUnitRange, part: RegUnitRange): LaneBitmask {
  const first = Math.max(whole.firstUnit, part.firstUnit);
  const end = Math.min(whole.endUnit, part.endUnit);
  return end > first ? laneRange(first - whole.firstUnit, end - whole.firstUnit) : 0n;
}

/** The same with a bit for each 32-bit register, which fits a number: for searches that must not allocate. */
export function coveredDwords(whole: RegUnitRange, part: RegUnitRange): number {
  const base = whole.firstUnit & ~1;
  const first = (Math.max(whole.firstUnit, part.firstUnit) - base) >> 1;
  const end = (Math.min(whole.endUnit, part.endUnit) - base + 1) >> 1;
  return end > first ? 2 ** end - 2 ** first : 0;
}

import type { Target } from '../target.ts';

/** A number, its name, and the GPUs that have it: a span of generations or a test. With neither, all have it. */
export type NamedNumber = readonly [
  id: number,
  name: string,
  gpus?: readonly [first: number, last: number] | ((target: Target) => boolean),
];

export function availableOn(target: Target, table: readonly NamedNumber[]): NamedNumber[] {
  return table.filter(([, , gpus]) => {
    if (typeof gpus === 'function') return gpus(target);
    return !gpus || (gpus[0] <= target.generation && target.generation <= gpus[1]);
  });
}

export function nameOf(target: Target, table: readonly NamedNumber[], id: number): string | undefined {
  return availableOn(target, table).find((entry) => entry[0] === id)?.[1];
}

export const isGfx940 = (target: Target): boolean => target.has('gfx940-insts');
export const isGfx1250 = (target: Target): boolean => target.has('gfx1250-insts');

/** The names of the bits that are set, given the name of each bit from the lowest. */
export function namesOfBits(value: number, names: readonly (string | false)[]): string[] {
  return names.filter((name, bit): name is string => name !== false && ((value >> bit) & 1) === 1);
}

export function hex(value: number | bigint): string {
  return `0x${value.toString(16)}`;
}

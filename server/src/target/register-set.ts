import type { Row } from './table-file.ts';

/** Registers of one width, in units, at equal steps. */
interface Run {
  width: number;
  first: number;
  step: number;
  last: number;
}

/** A set of registers, each known by its range of units. */
export class RegisterSet {
  private readonly runsByWidth: (Run[] | undefined)[] = [];

  constructor(row: Row) {
    for (const field of row.rest()) {
      const [width = 0, first = 0, step = 0, count = 0] = field.split(':').map(Number);
      (this.runsByWidth[width] ??= []).push({ width, first, step, last: first + step * (count - 1) });
    }
  }

  has(firstUnit: number, endUnit: number): boolean {
    const runs = this.runsByWidth[endUnit - firstUnit];
    if (!runs) return false;
    for (let at = 0; at < runs.length; at++) {
      const { first, step, last } = runs[at]!;
      if (firstUnit <= last) return firstUnit >= first && (firstUnit - first) % step === 0;
    }
    return false;
  }

  ranges(): [firstUnit: number, endUnit: number][] {
    const ranges: [number, number][] = [];
    for (const { width, first, step, last } of this.runsByWidth.flatMap((runs) => runs ?? []))
      for (let unit = first; unit <= last; unit += step) ranges.push([unit, unit + width]);
    return ranges;
  }
}

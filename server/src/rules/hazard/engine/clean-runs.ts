import type { Block } from '../../../ir/machine-function.ts';

/** Rules look this many instructions up and down without a search. */
const NEIGHBOURS = 4;

/** The runs that a verdict rests on, in order. `undefined` stands for the end of the block. */
interface Basis {
  /** How many of them lie above the run itself. */
  readonly above: number;
  readonly identities: readonly (object | undefined)[];
}

/** Remembers, across edits, the runs of instructions that have no hazard, and which runs around them that depends on. */
export class CleanRuns {
  private readonly bases = new WeakMap<object, Basis>();

  /** `lastChange` is the index of the block's last instruction that has a planned fix around it, or -1. */
  isClean({ runs }: Block, position: number, lastChange: number): boolean {
    const basis = this.bases.get(runs[position]!.identity);
    const first = position - (basis?.above ?? 0);
    if (!basis || first < 0 || (lastChange >= 0 && lastChange + 1 >= runs[first]!.start)) return false;
    return basis.identities.every((identity, offset) => runs[first + offset]?.identity === identity);
  }

  /** `reach` is the lowest instruction index that a search looked at, or -1 if one left the block. */
  remember({ runs }: Block, position: number, reach: number, lastChange: number): void {
    if (reach < 0) return;
    const { start, end, identity } = runs[position]!;
    let [first, last] = [position, position];
    while (first > 0 && runs[first]!.start > Math.min(reach, start - NEIGHBOURS)) first--;
    while (last < runs.length && runs[last]!.end < end + NEIGHBOURS) last++;
    if (lastChange >= 0 && lastChange + 1 >= runs[first]!.start) return;
    const identities = Array.from({ length: last - first + 1 }, (_, offset) => runs[first + offset]?.identity);
    this.bases.set(identity, { above: position - first, identities });
  }
}

import type { MachineBasicBlock, MachineFunction } from '../../../mir/machine-function.ts';
import type { Footprint } from './search.ts';
import type { Timeline } from './timeline.ts';

/** Rules look this many instructions up and down without a search. */
const NEIGHBOURS = 4;

/** What a verdict rests on. */
interface Basis {
  /** The runs of its own block, in order. `undefined` stands for the end of the block. */
  readonly identities: readonly (object | undefined)[];
  /** How many of them lie above the run itself. */
  readonly above: number;
  /** The whole blocks that a search went through. */
  readonly blocks: readonly Pick<MachineBasicBlock, 'index' | 'stamp'>[];
}

/** Remembers, across edits, the runs of instructions that have no hazard, and what around them that depends on. */
export class CleanRuns {
  private readonly bases = new WeakMap<object, Basis>();

  /** `lastChange` is the index of the block's last instruction that has a planned fix around it, or -1. */
  isClean(
    { segments: runs }: MachineBasicBlock,
    position: number,
    lastChange: number,
    fn: MachineFunction,
    timeline: Timeline,
  ): boolean {
    const basis = this.bases.get(runs[position]!.identity);
    if (!basis) return false;
    const { identities, above, blocks } = basis;
    const first = position - above;
    if (first < 0 || (lastChange >= 0 && lastChange + 1 >= runs[first]!.start)) return false;
    for (let offset = 0; offset < identities.length; offset++) {
      if (runs[first + offset]?.identity !== identities[offset]) return false;
    }
    for (const { index, stamp } of blocks)
      if (fn.blocks[index]?.stamp !== stamp || timeline.isChanged(index)) return false;
    return true;
  }

  remember(
    { segments: runs }: MachineBasicBlock,
    position: number,
    lastChange: number,
    { reach, blocks }: Footprint,
    timeline: Timeline,
  ): void {
    if (reach < 0 || blocks.some(({ index }) => timeline.isChanged(index))) return;
    const { start, end, identity } = runs[position]!;
    let [first, last] = [position, position];
    while (first > 0 && runs[first]!.start > Math.min(reach, start - NEIGHBOURS)) first--;
    while (last < runs.length && runs[last]!.end < end + NEIGHBOURS) last++;
    if (lastChange >= 0 && lastChange + 1 >= runs[first]!.start) return;
    const identities: (object | undefined)[] = [];
    for (let at = first; at <= last; at++) identities.push(runs[at]?.identity);
    this.bases.set(identity, {
      identities,
      above: position - first,
      blocks: blocks.map(({ index, stamp }) => ({ index, stamp })),
    });
  }
}

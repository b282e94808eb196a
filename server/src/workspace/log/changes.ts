// What a pass changed in a function, and which pass introduced or removed an instruction.
import { groupBy } from '../../support/group-by.ts';
import { partitionPoint } from '../../support/partition-point.ts';
import { counted } from '../../support/wording.ts';
import { contextOfDump, instructionOn } from './first-appearance.ts';
import type { PassDump } from './history.ts';
import { lineageOf } from './lineage.ts';

/** Counts of instructions; for IR, of lines. */
export interface Changes {
  readonly added: number;
  readonly removed: number;
  /** Those whose operands or flags differ. */
  readonly rewritten: number;
  /** The fewest that must have moved to give the new order, and those in another block. */
  readonly moved: number;
}

/** Undefined where there is no dump to compare it with. */
export function changesOf(dump: PassDump): Changes | undefined {
  const { previous } = dump;
  if (!previous) return undefined;
  const none = { added: 0, removed: 0, rewritten: 0, moved: 0 };
  if (!dump.isChanged) return none;
  if (!dump.placed) return { ...none, added: surplus(dump, previous), removed: surplus(previous, dump) };
  const [before, after] = [contextOfDump(previous).fn, contextOfDump(dump).fn];
  const { originals } = lineageOf(before, after);
  const kept = after.blocks.map(({ instructions }) => instructions.flatMap((each) => originals.get(each) ?? []));
  const inPlace = kept.map((block) => {
    const byOldBlock = groupBy(block, (each) => each.block);
    return Math.max(0, ...Array.from(byOldBlock.values(), (same) => longestRise(same.map(({ index }) => index))));
  });
  return {
    added: after.instructions.length - originals.size,
    removed: before.instructions.length - originals.size,
    rewritten: [...originals].filter(([now, old]) => dump.lines[now.line]!.trim() !== previous.lines[old.line]!.trim())
      .length,
    moved: originals.size - inPlace.reduce((sum, count) => sum + count, 0),
  };
}

/** "3 added, 1 moved"; empty for a dump that is like the one before. */
export function describeChanges(dump: PassDump): string {
  if (!dump.isChanged) return '';
  const counts = Object.entries(changesOf(dump)!).filter(([, count]) => count > 0);
  const text = counts.map(([kind, count]) => `${dump.placed ? count : counted(count, 'line')} ${kind}`).join(', ');
  const partial = new Set(dump.history.slice(dump.previous!.index + 1, dump.index).map(({ banner }) => banner.pass));
  const cause = text || (dump.placed ? 'blocks, live-ins or frame changed' : 'lines moved');
  return partial.size > 0 ? `${cause} (with ${[...partial].join(', ')})` : cause;
}

/** The lines that only `dump` has. One new value renumbers all the unnamed ones below it. */
function surplus(dump: PassDump, other: PassDump): number {
  const keyOf = (line: string): string => line.replace(/%\d+\b|^\d+:/g, '%');
  const theirs = groupBy(other.code, keyOf);
  return dump.code.filter((line) => theirs.get(keyOf(line))?.pop() === undefined).length;
}

/** The length of the longest rising subsequence. */
function longestRise(values: readonly number[]): number {
  const ends: number[] = [];
  for (const value of values) ends[partitionPoint(ends, (end) => end < value)] = value;
  return ends.length;
}

export interface Trace {
  /** The farthest dump that has the instruction, and its line in the file. */
  readonly dump: PassDump;
  readonly line: number;
  /** The dump beyond, which lacks it; undefined at the end of the log. */
  readonly beyond: PassDump | undefined;
}

/** Follows the instruction on a line of the file back or forth. Undefined where there is no machine instruction. */
export function traceInstruction(from: PassDump, line: number, direction: 'previous' | 'next'): Trace | undefined {
  let [dump, instruction] = [from, from.placed && instructionOn(from, line)];
  while (instruction) {
    const beyond = dump[direction];
    const [here, there] = [contextOfDump(dump).fn, beyond && contextOfDump(beyond).fn];
    const same = there && (direction === 'next' ? lineageOf(here, there).successors : lineageOf(there, here).originals);
    if (!same?.has(instruction)) return { dump, line: dump.start + instruction.line, beyond };
    [dump, instruction] = [beyond!, same.get(instruction)];
  }
  return undefined;
}

/** The line of `next` at which an instruction of the dump before it would be: that of the nearest one that is left. */
export function placeOfRemoved({ dump, line }: Trace, next: PassDump): number {
  const { successors } = lineageOf(contextOfDump(dump).fn, contextOfDump(next).fn);
  const { block, index } = instructionOn(dump, line)!;
  const near = [...block.instructions.slice(index), ...block.instructions.slice(0, index).reverse()];
  const neighbour = near.find((each) => successors.has(each));
  return next.start + (neighbour ? successors.get(neighbour)!.line : 0);
}

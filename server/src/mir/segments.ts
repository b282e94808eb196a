import { commonEnds } from '../text/line-list.ts';
import type { MachineBasicBlock, MachineInstr, MachineFunction, Segment } from './machine-function.ts';

/** Long enough that the bookkeeping is cheap, short enough that analysing one again is. */
const RUN_LENGTH = 128;
const NONE_KEPT: ReadonlyMap<MachineInstr, Segment> = new Map();

/** Fills in `block.runs`. A run that the edit left alone keeps the identity that it had in `previous`. */
export function cutSegments(
  blocks: readonly MachineBasicBlock[],
  instructions: readonly MachineInstr[],
  previous: MachineFunction | undefined,
): void {
  const kept = previous ? keptRuns(instructions, previous) : NONE_KEPT;
  for (const block of blocks) block.segments = cut(block, 0, block.instructions.length, kept);
}

/** After the block's instructions from `index` to `end` have made way for `count` others. */
export function recutSegments(block: MachineBasicBlock, index: number, end: number, count: number): void {
  const shift = count - (end - index);
  const above = block.segments.filter((run) => run.end < index);
  const below = block.segments
    .filter((run) => run.start > end)
    .map((run) => ({ identity: run.identity, start: run.start + shift, end: run.end + shift }));
  const middle = cut(block, above.at(-1)?.end ?? 0, below[0]?.start ?? block.instructions.length, NONE_KEPT);
  block.segments = above.concat(middle, below);
}

function cut(
  { instructions }: MachineBasicBlock,
  first: number,
  last: number,
  kept: ReadonlyMap<MachineInstr, Segment>,
): Segment[] {
  const runs: Segment[] = [];
  for (let start = first; start < last;) {
    const old = kept.get(instructions[start]!);
    let end = old ? start + old.end - old.start : start + 1;
    for (; !old && end < last; end++) {
      const next = instructions[end]!;
      // A wait is judged by the instruction after it, and a verdict that looks past its run is not remembered.
      const hasRoom = end - start < (instructions[end - 1]!.opcode.isSOPP ? 2 * RUN_LENGTH : RUN_LENGTH);
      if (!next.bundle && (!hasRoom || (kept.size > 0 && kept.has(next)))) break;
    }
    runs.push({ identity: old?.identity ?? {}, start, end });
    start = end;
  }
  return runs;
}

/** By their first instruction in the new version. */
function keptRuns(instructions: readonly MachineInstr[], previous: MachineFunction): Map<MachineInstr, Segment> {
  const { prefix, suffix } = commonEnds(previous.instructions, instructions, isSameInstruction);
  const shift = instructions.length - previous.instructions.length;
  const kept = new Map<MachineInstr, Segment>();
  let position = 0;
  for (const block of previous.blocks) {
    for (const run of block.segments) {
      const end = position + run.end - run.start;
      if (end <= prefix && instructions[end]?.bundle === undefined) kept.set(instructions[position]!, run);
      else if (position >= previous.instructions.length - suffix) kept.set(instructions[position + shift]!, run);
      position = end;
    }
  }
  return kept;
}

function isSameInstruction(a: MachineInstr, b: MachineInstr): boolean {
  return a.operation === b.operation && (a.index === 0) === (b.index === 0) && !a.bundle === !b.bundle;
}

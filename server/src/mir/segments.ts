import { commonEnds } from '../text/line-list.ts';
import type { MachineBasicBlock, MachineInstr, MachineFunction, Segment } from './machine-function.ts';

/** Long enough that the bookkeeping is cheap, short enough that analysing one again is. */
export const SEGMENT_LENGTH = 128;
const NONE_KEPT: ReadonlyMap<MachineInstr, Segment> = new Map();

/** Fills in `block.segments`. A segment that the edit left alone takes its identity over from `previous`. */
export function cutSegments(
  blocks: readonly MachineBasicBlock[],
  instructions: readonly MachineInstr[],
  previous: MachineFunction | undefined,
): void {
  const kept = previous ? keptSegments(instructions, previous) : NONE_KEPT;
  for (const block of blocks) block.segments = cut(block, 0, block.instructions.length, kept);
  for (const block of previous?.blocks ?? []) block.retire();
}

/** Cuts what an edit left between segments that it did not touch. Those `below` ended a block of `oldLength`. */
export function recutSegments(
  block: MachineBasicBlock,
  above: readonly Segment[],
  below: readonly Segment[],
  oldLength: number,
): void {
  const { length } = block.instructions;
  const shift = length - oldLength;
  const moved = below.map(({ identity, start, end }) => ({ identity, start: start + shift, end: end + shift }));
  block.segments = above.concat(cut(block, above.at(-1)?.end ?? 0, moved[0]?.start ?? length, NONE_KEPT), moved);
}

function cut(
  { instructions }: MachineBasicBlock,
  first: number,
  last: number,
  kept: ReadonlyMap<MachineInstr, Segment>,
): Segment[] {
  const segments: Segment[] = [];
  for (let start = first; start < last;) {
    const old = kept.get(instructions[start]!);
    let end = old ? start + old.end - old.start : start + 1;
    for (; !old && end < last; end++) {
      const next = instructions[end]!;
      // Whether a wait is needed depends on the instruction after it, so the two stay in one segment.
      const hasRoom = end - start < (instructions[end - 1]!.opcode.isSOPP ? 2 * SEGMENT_LENGTH : SEGMENT_LENGTH);
      if (!next.bundle && (!hasRoom || (kept.size > 0 && kept.has(next)))) break;
    }
    segments.push({ identity: old?.identity ?? {}, start, end });
    start = end;
  }
  return segments;
}

/** By their first instruction in the new version. */
function keptSegments(instructions: readonly MachineInstr[], previous: MachineFunction): Map<MachineInstr, Segment> {
  const { prefix, suffix } = commonEnds(previous.instructions, instructions, isSameInstruction);
  const shift = instructions.length - previous.instructions.length;
  const kept = new Map<MachineInstr, Segment>();
  let position = 0;
  for (const block of previous.blocks) {
    for (const segment of block.segments) {
      const end = position + segment.end - segment.start;
      if (end <= prefix && instructions[end]?.bundle === undefined) kept.set(instructions[position]!, segment);
      else if (position >= previous.instructions.length - suffix) kept.set(instructions[position + shift]!, segment);
      position = end;
    }
  }
  return kept;
}

function isSameInstruction(a: MachineInstr, b: MachineInstr): boolean {
  return a.operation === b.operation && (a.index === 0) === (b.index === 0) && !a.bundle === !b.bundle;
}

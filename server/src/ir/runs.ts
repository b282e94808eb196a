import { commonEnds } from '../syntax/sections.ts';
import type { Instruction, MachineFunction, Run } from './machine-function.ts';

/** Long enough that the bookkeeping is cheap, short enough that analysing one again is. */
const RUN_LENGTH = 128;

/** Fills in `block.runs`. A run that the edit left alone keeps the identity that it had in `previous`. */
export function cutRuns(instructions: readonly Instruction[], previous: MachineFunction | undefined): void {
  const kept = previous ? keptRuns(instructions, previous) : new Map<number, Run>();
  for (let position = 0; position < instructions.length;) {
    const { block, index: start } = instructions[position]!;
    const old = kept.get(position);
    let length = old ? old.end - old.start : 1;
    const goesOn = (next: Instruction | undefined): boolean =>
      next?.block === block && (next.bundle !== undefined || (length < RUN_LENGTH && !kept.has(position + length)));
    if (!old) while (goesOn(instructions[position + length])) length++;
    block.runs.push({ identity: old?.identity ?? {}, start, end: start + length });
    position += length;
  }
}

/** By the position of their first instruction in the new version. */
function keptRuns(instructions: readonly Instruction[], previous: MachineFunction): Map<number, Run> {
  const { prefix, suffix } = commonEnds(previous.instructions, instructions, isSameInstruction);
  const shift = instructions.length - previous.instructions.length;
  const kept = new Map<number, Run>();
  let position = 0;
  for (const block of previous.blocks) {
    for (const run of block.runs) {
      const end = position + run.end - run.start;
      if (end <= prefix && instructions[end]?.bundle === undefined) kept.set(position, run);
      else if (position >= previous.instructions.length - suffix) kept.set(position + shift, run);
      position = end;
    }
  }
  return kept;
}

function isSameInstruction(a: Instruction, b: Instruction): boolean {
  return a.operation === b.operation && (a.index === 0) === (b.index === 0) && !a.bundle === !b.bundle;
}

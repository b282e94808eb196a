import { phiInputsOf, phisOf, type PhiInput } from '../analysis/phis.ts';
import { virtualRegistersOf } from '../analysis/virtual-registers.ts';
import type { MachineBasicBlock, MachineInstr, MachineFunction } from '../mir/machine-function.ts';
import type { TextEdit } from '../text/source.ts';
import { insertAt, replaceSpan } from '../frontend/mir/lines.ts';

/** Removes some inputs of one PHI, each with the comma before it or, at the start, after it. */
export function deletePhiInputs(phi: MachineInstr, isUnwanted: (input: PhiInput) => boolean): TextEdit[] {
  const inputs = phiInputsOf(phi);
  const firstKept = inputs.findIndex((input) => !isUnwanted(input));
  return inputs.flatMap((input, index) => {
    if (!isUnwanted(input)) return [];
    const span =
      index < firstKept
        ? { start: input.start, end: inputs[index + 1]!.start }
        : { start: (inputs[index - 1] ?? phi.operation.opcodeWord).end, end: input.end };
    return [replaceSpan(phi.line, span, '')];
  });
}

/** Removes the input from `predecessor` from every PHI of the block. */
export function dropPhiInputs(block: MachineBasicBlock, predecessor: MachineBasicBlock): TextEdit[] {
  return phisOf(block).flatMap((phi) => deletePhiInputs(phi, (input) => input.block.number === predecessor.number));
}

/** Gives every PHI of the block that lacks an input from `predecessor` an undefined one, where it can have one. */
export function addUndefPhiInputs(
  fn: MachineFunction,
  block: MachineBasicBlock,
  predecessor: MachineBasicBlock,
): TextEdit[] {
  return phisOf(block)
    .filter((phi) => !phi.operation.blocks.some(({ number }) => number === predecessor.number))
    .flatMap((phi) => appendUndefInputs(fn, phi, [predecessor]) ?? []);
}

/** Undefined for a PHI of generic registers, which cannot be `undef`. */
export function appendUndefInputs(
  fn: MachineFunction,
  { operation, line }: MachineInstr,
  predecessors: readonly MachineBasicBlock[],
): TextEdit | undefined {
  const [result] = operation.operands;
  if (result?.kind !== 'virtual' || virtualRegistersOf(fn).get(result.name)!.type) return undefined;
  const inputs = predecessors.map(({ number }) => `undef %${result.name}, %bb.${number}`).join(', ');
  return insertAt(line, operation.operandsEnd, `${operation.operands.length > 1 ? ',' : ''} ${inputs}`);
}

/** Hands out virtual registers that the function does not use, each with the class and type of a given one. */
export function registerMaker(fn: MachineFunction): (like: string) => { name: string; definition: string } {
  let next = unusedRegisterNumber(fn);
  return (like) => {
    const { className, type } = virtualRegistersOf(fn).get(like)!;
    const name = `%${next++}`;
    return { name, definition: `${name}:${className ?? '_'}${type ? `(${type})` : ''}` };
  };
}

/** All higher numbers are unused too. */
export function unusedRegisterNumber(fn: MachineFunction): number {
  let last = -1;
  for (const name of virtualRegistersOf(fn).keys()) if (/^\d+$/.test(name)) last = Math.max(last, Number(name));
  return last + 1;
}

import { phiInputsOf, type PhiInput } from '../analysis/phis.ts';
import { virtualRegistersOf } from '../analysis/virtual-registers.ts';
import type { MachineBasicBlock, MachineInstr, MachineFunction } from '../mir/machine-function.ts';
import type { TextEdit } from '../text/source.ts';
import { editsOf } from './fix.ts';
import { blockOperand, virtualOperand } from '../mir/build-mi.ts';
import { RegisterFlag } from '../mir/operand.ts';

export function deletePhiInputs(phi: MachineInstr, isUnwanted: (input: PhiInput) => boolean): TextEdit[] {
  const unwanted = phiInputsOf(phi).flatMap((input) => (isUnwanted(input) ? [input.value, input.block] : []));
  return editsOf((fix) => fix.at(phi).mir.removeOperands(unwanted));
}

/** Undefined for a PHI of generic registers, which cannot be `undef`. */
export function appendUndefInputs(
  fn: MachineFunction,
  phi: MachineInstr,
  predecessors: readonly MachineBasicBlock[],
): TextEdit | undefined {
  const [result] = phi.operation.operands;
  if (result?.kind !== 'virtual' || virtualRegistersOf(fn).get(result.name)!.type) return undefined;
  const inputs = predecessors.flatMap((each) => [virtualOperand(result.name, RegisterFlag.undef), blockOperand(each)]);
  return editsOf((fix) => fix.at(phi).mir.addOperands(inputs))[0];
}

/** All higher numbers are unused too. */
export function unusedRegisterNumber(fn: MachineFunction): number {
  let last = -1;
  for (const name of virtualRegistersOf(fn).keys()) if (/^\d+$/.test(name)) last = Math.max(last, Number(name));
  return last + 1;
}

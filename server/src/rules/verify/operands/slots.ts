// What the operand rules share about descriptions and operands.
import type { MachineOperand } from '../../../mir/operand.ts';
import { perObject } from '../../../support/memoize.ts';
import type { Opcode } from '../../../target/opcode.ts';
import type { OperandFile, InstrVerifier } from '../../operation/verifier.ts';

/** False for the opcodes that every target has, such as COPY and G_ADD; llc's AMDGPU checks skip those. */
export function isAmdgpuOpcode(opcode: Opcode): boolean {
  return (
    opcode.maybeAtomic ||
    opcode.isSALU ||
    opcode.isVALU ||
    opcode.isSMEM ||
    opcode.isDS ||
    opcode.isVMEM ||
    opcode.isEXP
  );
}

/** llc's parser makes a number of each of these. */
export function isNumeric({ kind }: MachineOperand): boolean {
  return kind === 'immediate' || kind === 'subreg' || kind === 'mnemonic';
}

export function isFrameIndex({ kind }: MachineOperand): boolean {
  return kind === 'stack' || kind === 'fixed-stack';
}

/** Works a fact out once for each opcode. */
export const perOpcode: <T>(compute: (opcode: Opcode) => T) => (opcode: Opcode) => T = perObject;

export function positionsOf(opcode: Opcode, ...names: readonly string[]): number[] {
  return names.map((name) => opcode.operandIndex(name)).filter((position) => position >= 0);
}

export function hasOperand(name: string): (opcode: Opcode) => boolean {
  return (opcode) => opcode.operandIndex(name) >= 0;
}

const FILE_NAMES: Record<OperandFile, string> = {
  vgpr: 'VGPR',
  agpr: 'AGPR',
  vector: 'VGPR or AGPR',
  scalar: 'scalar register',
  other: 'special register',
};

/** "a 64-bit VGPR" */
export function describeRegister(verifier: InstrVerifier, operand: MachineOperand): string {
  return `a ${verifier.bitsOf(operand)}-bit ${FILE_NAMES[verifier.fileOf(operand) ?? 'other']}`;
}

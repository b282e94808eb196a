// Fixes that several checks of one instruction offer.
import type { Fix } from '../../fixes/fix.ts';
import type { FlagName } from '../../frontend/mir/instr-editor.ts';
import type { InstrPart, RegisterOperand, MachineOperand } from '../../mir/operand.ts';
import type { InstrVerifier } from './verifier.ts';
import { printMemOperand, printOperand } from '../../frontend/mir/print.ts';
import type { MemoryOperand } from '../../mir/memory-operand.ts';

export function droppingFlag(verifier: InstrVerifier, operand: RegisterOperand, flag: FlagName): Fix {
  return verifier.fix(`Remove '${flag}'`, ({ mir }) => mir.clearFlag(operand, flag));
}

export function untying(verifier: InstrVerifier, operand: RegisterOperand): Fix {
  return verifier.fix('Remove the tie', ({ mir }) => mir.untie(operand));
}

export function addingMemOperand(verifier: InstrVerifier, access: MemoryOperand): Fix {
  return verifier.fix(`Add ':: ${printMemOperand(access)}'`, ({ mir }) => mir.addMemOperand(access));
}

export function addingOperands(verifier: InstrVerifier, added: readonly MachineOperand[]): Fix[] {
  const text = added.map((operand) => printOperand(operand)).join(', ');
  return verifier.fixIfValid(`Add '${text}'`, ({ mir }) => mir.addOperands(added));
}

export function writingOperand(verifier: InstrVerifier, old: MachineOperand, operand: MachineOperand): Fix {
  return verifier.fix(`Write '${printOperand(operand)}'`, (fix) => fix.setOperand(old, operand));
}

/** For a word that llc's parser does not take. */
export function respelling(verifier: InstrVerifier, word: InstrPart, names: readonly string[]): Fix[] {
  return names.map((name) => verifier.fix(`Write '${name}'`, ({ mir }) => mir.write(word, name)));
}

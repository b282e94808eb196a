// Fixes of MIR's syntax within one instruction.
import type { FixBuilder, Fix } from '../../fixes/fix.ts';
import { appendedOperands } from '../../frontend/mir/origin.ts';
import { isRegisterOperand, type InstrPart, type MachineOperand, type RegisterOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { Span } from '../../text/source.ts';
import type { InstrVerifier } from './verifier.ts';

/** The operands right of the opcode. */
function argumentsOf(operation: ParsedInstr): MachineOperand[] {
  return operation.operands.filter((operand) => !operation.isBeforeOpcode(operand));
}

/** New explicit operands go before the implicit ones. */
export function appendExplicit(fix: FixBuilder, operation: ParsedInstr, texts: readonly string[]): void {
  const all = argumentsOf(operation);
  const last = all.findLast((operand) => !isRegisterOperand(operand) || !operand.isImplicit);
  if (last) fix.write(operation.spanOf(last).end, `, ${texts.join(', ')}`);
  else if (all[0]) fix.write(operation.spanOf(all[0]).start, `${texts.join(', ')}, `);
  else fix.write(operation.operandsEnd, appendedOperands(operation, texts));
}

/** The neighbouring operands from `first` to `last`, right of the opcode, with one comma. */
export function operandsSpan(operation: ParsedInstr, first: MachineOperand, last: MachineOperand): Span {
  const all = argumentsOf(operation);
  const [before, after] = [all[all.indexOf(first) - 1], all[all.indexOf(last) + 1]];
  if (!before && after) return { start: operation.spanOf(first).start, end: operation.spanOf(after).start };
  return { start: operation.spanOf(before ?? operation.opcodeWord).end, end: operation.spanOf(last).end };
}

/** A written flag with the blanks after it. */
export function flagSpan(operation: ParsedInstr, operand: RegisterOperand, flag: string): Span {
  const { start, end } = operation.spanOf(operand.flagsSpan);
  const found = new RegExp(`${flag}\\s*`).exec(operation.text.slice(start, end))!;
  return { start: start + found.index, end: start + found.index + found[0].length };
}

export function droppingFlag(verifier: InstrVerifier, operand: RegisterOperand, flag: string): Fix {
  return verifier.fix(`Remove '${flag}'`, (fix) => fix.write(flagSpan(verifier.operation, operand, flag), ''));
}

export function respelling(verifier: InstrVerifier, word: InstrPart, names: readonly string[]): Fix[] {
  return names.map((name) => verifier.fix(`Write '${name}'`, (fix) => fix.write(word, name)));
}

/** The `(tied-def N)` of an operand that has one. */
export function tieSpan(operation: ParsedInstr, operand: RegisterOperand): Span {
  const { end } = operation.spanOf(operand);
  return { start: operation.text.lastIndexOf('(', end - 1), end };
}

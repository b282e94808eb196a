// Edits within one instruction.
import { replaceSpan } from '../../frontend/mir/lines.ts';
import { isRegisterOperand, type MachineOperand, type RegisterOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { Span } from '../../text/source.ts';
import type { Mend } from './rule.ts';

export type Replacement = readonly [Span, string];

export function rewrite(title: string, ...replacements: readonly Replacement[]): Mend {
  return {
    title,
    isLocal: true,
    edits: ({ line }) => replacements.map(([span, text]) => replaceSpan(line, span, text)),
  };
}

export function insertion(column: number, text: string): Replacement {
  return [{ start: column, end: column }, text];
}

/** The operands that stand right of the opcode. */
export function argumentsOf({ operands, opcodeWord }: ParsedInstr): MachineOperand[] {
  return operands.filter(({ start }) => start >= opcodeWord.end);
}

export function appending(operation: ParsedInstr, texts: readonly string[]): Replacement {
  const { operandsEnd, opcodeWord, text } = operation;
  if (operandsEnd > opcodeWord.end) return insertion(operandsEnd, `, ${texts.join(', ')}`);
  const hasAnnotation = /^\s*[a-z]/.test(text.slice(operandsEnd));
  return insertion(operandsEnd, ` ${texts.join(', ')}${hasAnnotation ? ',' : ''}`);
}

/** New explicit operands go before the implicit ones. */
export function appendingExplicit(operation: ParsedInstr, texts: readonly string[]): Replacement {
  const all = argumentsOf(operation);
  const last = all.findLast((operand) => !isRegisterOperand(operand) || !operand.isImplicit);
  if (last) return insertion(last.end, `, ${texts.join(', ')}`);
  return all[0] ? insertion(all[0].start, `${texts.join(', ')}, `) : appending(operation, texts);
}

/** Takes out the neighbouring operands from `first` to `last`, right of the opcode, with one comma. */
export function dropping(operation: ParsedInstr, first: MachineOperand, last = first): Replacement {
  const all = argumentsOf(operation);
  const [before, after] = [all[all.indexOf(first) - 1], all[all.indexOf(last) + 1]];
  if (!before && after) return [{ start: first.start, end: after.start }, ''];
  return [{ start: (before ?? operation.opcodeWord).end, end: last.end }, ''];
}

/** A written flag with the blanks after it. */
export function flagSpan(operation: ParsedInstr, operand: RegisterOperand, flag: string): Span {
  const found = new RegExp(`${flag}\\s*`).exec(operation.text.slice(operand.start, operand.nameStart))!;
  return { start: operand.start + found.index, end: operand.start + found.index + found[0].length };
}

export function droppingFlag(operation: ParsedInstr, operand: RegisterOperand, flag: string): Mend {
  return rewrite(`Remove '${flag}'`, [flagSpan(operation, operand, flag), '']);
}

/** The `(tied-def N)` of an operand that has one. */
export function tieSpan(operation: ParsedInstr, operand: RegisterOperand): Span {
  return { start: operation.text.lastIndexOf('(', operand.end - 1), end: operand.end };
}

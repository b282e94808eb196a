import type { MachineInstr } from '../mir/machine-function.ts';
import type { RegisterOperand } from '../mir/operand.ts';
import type { TextEdit } from '../text/source.ts';
import { insertAt, replaceSpan } from '../frontend/mir/lines.ts';

export interface OperandPlace {
  readonly instruction: MachineInstr;
  readonly operand: RegisterOperand;
}

/** `flag` is spelled as in the text, such as `undef`. */
export function addFlag({ instruction, operand }: OperandPlace, flag: string): TextEdit {
  return insertAt(instruction.line, instruction.operation.spanOf(operand.nameSpan).start, `${flag} `);
}

/** The operand must have the flag. */
export function dropFlag({ instruction, operand }: OperandPlace, flag: string): TextEdit {
  const flags = instruction.operation.textOf(operand.flagsSpan);
  const found = new RegExp(`(?<![\\w-])${flag}(?![\\w-])\\s*`).exec(flags)!;
  const start = instruction.operation.spanOf(operand).start + found.index;
  return replaceSpan(instruction.line, { start, end: start + found[0].length }, '');
}

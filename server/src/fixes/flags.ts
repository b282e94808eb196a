import type { MachineInstr } from '../mir/machine-function.ts';
import type { RegisterOperand } from '../mir/operand.ts';
import type { TextEdit } from '../text/source.ts';
import { editsOf } from './fix.ts';
import type { FlagName } from '../frontend/mir/instr-editor.ts';

export interface OperandPlace {
  readonly instruction: MachineInstr;
  readonly operand: RegisterOperand;
}

export function addFlag({ instruction, operand }: OperandPlace, flag: FlagName): TextEdit {
  return editsOf((fix) => fix.at(instruction).mir.setFlag(operand, flag))[0]!;
}

/** The operand must have the flag. */
export function dropFlag({ instruction, operand }: OperandPlace, flag: FlagName): TextEdit {
  return editsOf((fix) => fix.at(instruction).mir.clearFlag(operand, flag))[0]!;
}

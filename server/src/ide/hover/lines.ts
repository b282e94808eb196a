import { ExpandedFunction } from '../../mir/expanded-function.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import { operandsOf, type Cursor } from '../cursor.ts';
import { code } from '../markdown.ts';

/** "line 12: `v[0:1] = DS_READ_B64 v2, 0, 0`", with the block where it is not the cursor's. */
export function describeInstruction(cursor: Cursor, instruction: MachineInstr): string {
  const { fn } = cursor.context;
  const { operation } = instruction;
  const isOfAssembly = fn instanceof ExpandedFunction ? fn.isInString(instruction) : fn.info.isAssembly;
  const block = instruction.block === cursor.block ? '' : ` in ${instruction.block.name}`;
  return `${lineOf(cursor, instruction.line)}${block}: ${code(isOfAssembly ? operation.textOf(operation) : shortened(instruction))}`;
}

/** As the editor numbers it. */
export function lineOf({ placed }: Cursor, line: number): string {
  return `line ${placed.start + line + 1}`;
}

/** Without flags, implicit and memory operands, and with the assembler's names for registers. */
function shortened({ operation }: MachineInstr): string {
  const [results, sources]: [string[], string[]] = [[], []];
  for (const operand of operandsOf(operation)) {
    const isRegister = operand.kind === 'physical' || operand.kind === 'virtual';
    if (isRegister && operand.isImplicit) continue;
    const span = isRegister ? operand.bareSpan : operand;
    const text = operand.kind === 'physical' ? operand.written.shortName : operation.textOf(span);
    (operation.isBeforeOpcode(operand) ? results : sources).push(text);
  }
  return `${results.length > 0 ? `${results.join(', ')} = ` : ''}${operation.opcodeWord.text} ${sources.join(', ')}`;
}

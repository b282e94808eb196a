import type { MachineOperand } from './operand.ts';
import type { ParsedInstr } from './parsed-instr.ts';

/** The lines of an INLINEASM's text that are more than a comment. */
export function inlineAsmStatements({ explicit: [text] }: ParsedInstr): string[] {
  if (text?.kind !== 'symbol') return [];
  const lines = text.name.text.split('\n').map((line) => line.split(/;|\/\//, 1)[0]!.trim());
  return lines.filter((line) => line !== '');
}

/** The operands that `$0`, `$1`, ... stand for. Each group starts with a flag word that counts its operands. */
export function inlineAsmOperands({ operands }: ParsedInstr): (MachineOperand | undefined)[] {
  const groups: (MachineOperand | undefined)[] = [];
  for (let index = 2; index < operands.length;) {
    const flag = operands[index]!;
    const count = flag.kind === 'immediate' ? (Number(flag.value) >> 3) & 0x1fff : 1;
    groups.push(operands[index + 1]);
    index += count + 1;
  }
  return groups;
}

import { decodeAsmFlag } from '../target/inline-asm.ts';
import type { Target } from '../target/target.ts';
import type { MachineOperand } from './operand.ts';
import type { InlineAsmBody, ParsedInstr } from './parsed-instr.ts';

/** For an operation whose opcode `isInlineAsm`. Each string is read once for each GPU. */
export function inlineAsmBodyOf(operation: ParsedInstr, target: Target): InlineAsmBody {
  return operation.readInlineAsm!(operation, target);
}

/** The lines of an INLINEASM's text that are more than a comment. */
export function inlineAsmStatements({ explicit: [text] }: ParsedInstr): string[] {
  if (text?.kind !== 'symbol') return [];
  const lines = text.name.text.split('\n').map((line) => line.split(/;|\/\//, 1)[0]!.trim());
  return lines.filter((line) => line !== '');
}

/** Whether it is inline assembly with one of these bits of `ASM_EFFECTS`, or with no number for them. */
export function mayHaveAsmEffect(operation: ParsedInstr, effects: number): boolean {
  return operation.opcode.isInlineAsm && ((operation.immediate(1) ?? effects) & effects) !== 0;
}

export interface AsmGroup {
  readonly flag: MachineOperand;
  readonly word: number;
  /** The positions of the operands that the flag word announces, which may be more than there are. */
  readonly start: number;
  readonly end: number;
}

/** The operands after the text and the effects, by flag word. */
export function inlineAsmGroups(operands: readonly MachineOperand[]): AsmGroup[] {
  const groups: AsmGroup[] = [];
  for (let end = 2, flag = operands[end]; flag?.kind === 'immediate'; flag = operands[end]) {
    const [word, start] = [Number(flag.value), end + 1];
    end = start + decodeAsmFlag(word).operandCount;
    groups.push({ flag, word, start, end });
  }
  return groups;
}

/** The operands that `$0`, `$1`, ... stand for. */
export function inlineAsmOperands({ operands }: ParsedInstr): (MachineOperand | undefined)[] {
  return inlineAsmGroups(operands).map(({ start }) => operands[start]);
}

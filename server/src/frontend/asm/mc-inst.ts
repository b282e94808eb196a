import type { Integer } from '../../mir/operand.ts';
import type { AsmForm } from '../../target/asm-table.ts';
import type { Register } from '../../target/register.ts';
import type { Span, Word } from '../../text/source.ts';

/** A string is text that stands as it is: a label, a relocation, or a virtual register. Undefined is `off`. */
export type MCValue = Register | Integer | string | undefined;

/** What is left to its default spans the mnemonic. */
export interface MCOperand extends Span {
  readonly value: MCValue;
}

/** An instruction under its real opcode. op_sel, neg_lo and the like are in the sources' modifiers alone, as in MIR. */
export interface MCInst extends Span {
  readonly form: AsmForm;
  /** One for each operand of the real opcode. */
  readonly operands: readonly MCOperand[];
  /** What the spans index. */
  readonly text: string;
  readonly mnemonic: Word;
}

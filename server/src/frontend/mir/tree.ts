// The syntax of one line of a function body. Columns are within the line, so a tree is valid wherever
// its text stands.
import type { PlainOperand, RegisterParts } from '../../mir/operand.ts';
import type { InstrParts } from '../../mir/parsed-instr.ts';
import type { Span, Word } from '../../text/source.ts';
import type { Label, SuccessorList, LineError } from '../../mir/statements.ts';

export interface RegisterSyntax extends RegisterParts {
  readonly kind: 'register';
  /** Without its sigil; `noreg` for `_`. */
  readonly name: string;
  readonly sigil: '$' | '%';
}

export type OperandSyntax = RegisterSyntax | PlainOperand;

export interface InstructionSyntax extends InstrParts {
  readonly kind: 'instruction';
  readonly operands: readonly OperandSyntax[];
  /** The parts stop at the line's error. */
  readonly isBroken: boolean;
}

export interface LiveInSyntax extends Span {
  /** Spans the sigil too; the text is without it. */
  readonly name: Word;
  readonly sigil: '$' | '%';
  readonly laneMask: bigint | undefined;
}

export interface LiveInListSyntax extends Span {
  readonly kind: 'liveins';
  readonly entries: readonly LiveInSyntax[];
  readonly isBroken: boolean;
}

export interface BundleEnd extends Span {
  readonly kind: 'bundle-end';
}

export type StatementSyntax = InstructionSyntax | Label | SuccessorList | LiveInListSyntax | BundleEnd;

export interface LineSyntax {
  /** Nearly always one or none; llc also takes an instruction after a label or a brace. */
  readonly statements: readonly StatementSyntax[];
  readonly error: LineError | undefined;
  /** Where a block comment starts that the line does not close. */
  readonly openComment: number | undefined;
}

// The syntax of one line of a function body. Columns are within the line, so a tree is valid wherever
// its text stands.
import type { MemoryOperand } from '../../mir/memory-operand.ts';
import type { BlockReference, PlainOperand, RegisterParts } from '../../mir/operand.ts';
import type { InstrParts } from '../../mir/parsed-instr.ts';
import type { Span, Word } from '../../text/source.ts';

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

/** `bb.1.name (align 4):`, spanning `bb.1.name`. */
export interface Label extends Span {
  readonly kind: 'label';
  /** Missing on a broken label. */
  readonly number: number | undefined;
  readonly irName: Word | undefined;
  /** The text within the parentheses. */
  readonly attributes: Word | undefined;
}

export interface Successor extends Span {
  readonly block: BlockReference;
  readonly weight: Word | undefined;
}

export interface SuccessorList extends Span {
  readonly kind: 'successors';
  readonly entries: readonly Successor[];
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

export type SyntaxCode =
  | 'syntax-error'
  | 'invalid-register-flag'
  | 'unknown-opcode'
  | 'unknown-register'
  | 'subregister-on-physical'
  | 'undefined-block'
  | 'duplicate-block'
  | 'bundle-syntax';

export interface LineError extends Span {
  readonly code: SyntaxCode;
  readonly message: string;
  /** Text for the span that mends the line, where that is plain. */
  readonly replacement?: string | undefined;
}

export interface LineSyntax {
  /** Nearly always one or none; llc also takes an instruction after a label or a brace. */
  readonly statements: readonly StatementSyntax[];
  readonly error: LineError | undefined;
  /** Where a block comment starts that the line does not close. */
  readonly openComment: number | undefined;
}

export { RegisterFlag } from '../../mir/operand.ts';
export type {
  RegisterSuffixes,
  Integer,
  Immediate,
  Constant,
  BlockReference,
  ObjectReference,
  NamedReference,
  Form,
  Text,
  PlainOperand,
} from '../../mir/operand.ts';
export type { MemoryOperand };

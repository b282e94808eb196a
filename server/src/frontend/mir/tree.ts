// The syntax of one line of a function body. Columns are within the line, so a tree is valid wherever
// its text stands.
import type { Span, Word } from '../../text/source.ts';

export const RegisterFlag = {
  implicit: 1,
  def: 2,
  dead: 4,
  killed: 8,
  undef: 16,
  internal: 32,
  earlyClobber: 64,
  debugUse: 128,
  renamable: 256,
} as const;

/** Spans the flags, the register and its suffixes. */
export interface RegisterSyntax extends Span {
  readonly kind: 'register';
  /** `RegisterFlag` bits; `def` is set for anything left of `=`. */
  readonly flags: number;
  /** Without its sigil; `noreg` for `_`. */
  readonly name: string;
  readonly sigil: '$' | '%';
  /** Where the sigil stands. */
  readonly nameStart: number;
  readonly nameEnd: number;
  readonly suffixes: RegisterSuffixes | undefined;
}

export interface RegisterSuffixes {
  readonly subregister: Word | undefined;
  /** A class, a bank or `_`. */
  readonly registerClass: Word | undefined;
  readonly type: Word | undefined;
  readonly tiedDef: number | undefined;
}

/** A bigint only where a number would lose bits. */
export type Integer = number | bigint;

interface Flagged extends Span {
  /** The names within a leading `target-flags(...)`. */
  readonly targetFlags?: readonly Word[];
}

export interface Immediate extends Flagged {
  readonly kind: 'immediate';
  readonly value: Integer;
  /** An operand of INLINEASM such as `regdef:VGPR_32`. */
  readonly isInWords?: boolean;
}

/** `i32 5`, `i1 true`, `float 1.0` */
export interface Constant extends Flagged {
  readonly kind: 'integer-constant' | 'float-constant';
  readonly type: string;
  readonly literal: string;
}

/** `%bb.1.name` */
export interface BlockReference extends Flagged {
  readonly kind: 'block';
  readonly number: number;
  readonly irName: Word | undefined;
}

/** `%stack.0.name`, `%fixed-stack.0`, `%const.0 + 4`, `%jump-table.0` */
export interface ObjectReference extends Flagged {
  readonly kind: 'stack' | 'fixed-stack' | 'const' | 'jump-table';
  readonly number: number;
  readonly irName: Word | undefined;
  readonly offset: Integer;
}

/** `@global + 4`, `&symbol`, `%ir.value`, `%ir-block.name`, `%subreg.sub0` */
export interface NamedReference extends Flagged {
  readonly kind: 'global' | 'symbol' | 'ir' | 'ir-block' | 'subreg';
  /** Spans the name with its quotes; the text is unquoted. */
  readonly name: Word;
  readonly offset: Integer;
}

/** `intrinsic(@llvm.x)`, `intpred(eq)`, `blockaddress(...)`, `<mcsymbol x>`, a CFI directive, ... */
export interface Form extends Flagged {
  readonly kind: 'form';
  readonly name: string;
  readonly argument: Word;
}

/** `word`: a bare name, such as a call's register mask. `mnemonic`: an immediate spelt `.id0_...`. */
export interface Text extends Flagged {
  readonly kind: 'word' | 'mnemonic' | 'metadata';
  readonly text: string;
}

export type PlainOperand = Immediate | Constant | BlockReference | ObjectReference | NamedReference | Form | Text;
export type OperandSyntax = RegisterSyntax | PlainOperand;

/** One parenthesised part after `::`. */
export interface MemoryOperand extends Span {
  readonly loads: boolean;
  readonly stores: boolean;
  /** `volatile`, `invariant`, ... and the target's flags, unquoted. */
  readonly flags: readonly Word[];
  readonly syncScope: string | undefined;
  /** Set for atomic accesses. */
  readonly ordering: string | undefined;
  /** A type such as `s32`, a count of bytes in the 2020 spelling, or `unknown-size`. */
  readonly size: Word;
  readonly bits: number | undefined;
  /** A `word` for a pseudo source such as `constant-pool`, or for a quoted IR constant. */
  readonly pointer: PlainOperand | undefined;
  readonly offset: Integer;
  readonly align: number | undefined;
  readonly addressSpace: number;
  /** By name without the `!`, such as `alias.scope`. */
  readonly metadata: readonly { readonly name: string; readonly node: Word }[];
}

/** Spans the instruction without a bundle's `{`. */
export interface InstructionSyntax extends Span {
  readonly kind: 'instruction';
  /** Empty when a broken line has none. */
  readonly opcode: Word;
  /** `nsw`, `frame-setup`, ... */
  readonly flags: readonly Word[];
  readonly operands: readonly OperandSyntax[];
  /** Where another operand would be appended. */
  readonly operandsEnd: number;
  readonly memory: readonly MemoryOperand[];
  readonly opensBundle: boolean;
  /** The parts above stop at the line's error. */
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

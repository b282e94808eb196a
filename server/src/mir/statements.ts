// What a front end may have read of a block besides its instructions, and what it could not read.
import type { Register } from '../target/register.ts';
import type { Span, Word } from '../text/source.ts';
import type { BlockReference } from './operand.ts';

/** `bb.1.name (align 4):`, spanning `bb.1.name`. */
export interface Label extends Span {
  readonly kind: 'label';
  /** For a syntax whose labels are not `bb.N`. */
  readonly name?: string;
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

export interface LiveIn extends Span {
  readonly register: Register;
  readonly laneMask: bigint | undefined;
}

export interface LiveInList extends Span {
  readonly kind: 'liveins';
  readonly entries: readonly LiveIn[];
  readonly isBroken: boolean;
}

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
  /** Text for the span that fixes the line, where that is plain. */
  readonly replacement?: string | undefined;
}

import type { Integer, OperandSpan, OperandWord, PlainOperand } from './operand.ts';

/** LLVM's MachineMemOperand: what an instruction accesses. */
export interface MemoryOperand extends OperandSpan {
  readonly loads: boolean;
  readonly stores: boolean;
  /** `volatile`, `invariant`, ... and the target's flags, unquoted. */
  readonly flags: readonly OperandWord[];
  readonly syncScope: string | undefined;
  /** Set for atomic accesses. */
  readonly ordering: string | undefined;
  /** A type such as `s32`, a count of bytes in the 2020 spelling, or `unknown-size`. */
  readonly size: OperandWord;
  readonly bits: number | undefined;
  /** A `word` for a pseudo source such as `constant-pool`, or for a quoted IR constant. */
  readonly pointer: PlainOperand | undefined;
  readonly offset: Integer;
  readonly align: number | undefined;
  readonly addressSpace: number;
  /** By name without the `!`, such as `alias.scope`. */
  readonly metadata: readonly { readonly name: string; readonly node: OperandWord }[];
  /** Set for a copy from another instruction, which is printed as it was written there. */
  readonly spelling?: string;
}

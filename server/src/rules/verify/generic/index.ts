import type { InstrCheck } from '../../operation/verifier.ts';
import { genericMemoryOperand, genericPointer } from './memory.ts';
import { genericIntrinsic, genericOperand, genericTypeMismatch } from './operands.ts';
import {
  copyTypeMismatch,
  genericAfterSelect,
  genericPhysicalRegister,
  genericRegisterUse,
  missingRegisterBank,
} from './registers.ts';
import { genericSize } from './sizes.ts';

/** Each may count on the ones before it having passed. */
export const GENERIC_RULES: readonly InstrCheck[] = [
  genericAfterSelect,
  missingRegisterBank,
  genericRegisterUse,
  genericPhysicalRegister,
  genericIntrinsic,
  genericOperand,
  genericTypeMismatch,
  genericPointer,
  genericSize,
  genericMemoryOperand,
  copyTypeMismatch,
];

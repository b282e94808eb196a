import type { InstrCheck } from '../operation/verifier.ts';
import { CONSTANT_RULES } from './amdgpu/constants.ts';
import { IMAGE_RULES } from './amdgpu/image.ts';
import { MODIFIER_RULES } from './amdgpu/modifiers.ts';
import { AGPR_RULES, REGISTER_RULES } from './amdgpu/registers.ts';
import { SDWA_RULES } from './amdgpu/sdwa.ts';
import { AVAILABILITY_RULES } from './encoding/availability.ts';
import { IMMEDIATE_RULES } from './encoding/immediates.ts';
import { READ_ONLY_RULES } from './encoding/read-only.ts';
import { GENERIC_RULES } from './generic/index.ts';
import { invalidSubregister, registerClass, vgprAlignment } from './operands/classes.ts';
import { COPY_ERRORS, COPY_WARNINGS } from './operands/copies.ts';
import { FLAG_ERRORS, FLAG_WARNINGS } from './operands/flags.ts';
import { inlineAsm } from './operands/inline-asm.ts';
import { memoryDirection, memoryMismatch } from './operands/memory.ts';
import { SHAPE_RULES } from './operands/shape.ts';

/** Every rule about a single instruction. The first to report an operand wins, so errors come before warnings. */
export const VERIFY_INSTR_CHECKS: readonly InstrCheck[] = [
  ...SHAPE_RULES,
  ...GENERIC_RULES,
  invalidSubregister,
  ...AGPR_RULES,
  vgprAlignment,
  registerClass,
  ...FLAG_ERRORS,
  memoryDirection,
  inlineAsm,
  ...COPY_ERRORS,
  ...SDWA_RULES,
  ...CONSTANT_RULES,
  ...MODIFIER_RULES,
  ...IMAGE_RULES,
  ...REGISTER_RULES,

  ...AVAILABILITY_RULES,
  ...IMMEDIATE_RULES,
  ...READ_ONLY_RULES,
  ...COPY_WARNINGS,
  ...FLAG_WARNINGS,
  memoryMismatch,
];

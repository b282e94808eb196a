import type { InstrCheck } from '../operation/verifier.ts';
import type { FileCheck, FunctionCheck } from '../rule.ts';
import { assemblyErrors, expansionErrors } from './assembly.ts';
import { blockNames } from './block-names.ts';
import { bodyBlock } from './body-block.ts';
import { duplicateFunction, emptyFeature, functionNotInIr } from './functions.ts';
import { headerErrors } from './header.ts';
import { opaqueInlineAsm } from './inline-asm.ts';
import { lineErrors } from './line-errors.ts';
import { OPERAND_SYNTAX_RULES } from './operands.ts';
import { versionOfFile, versionOfFunction } from './other-version.ts';
import { REFERENCE_RULES } from './references.ts';
import { VIRTUAL_REGISTER_RULES } from './virtual-registers.ts';

export const syntaxChecks: readonly FunctionCheck[] = [
  versionOfFunction,
  lineErrors,
  assemblyErrors,
  opaqueInlineAsm,
  bodyBlock,
  headerErrors,
  blockNames,
];

export const syntaxFileChecks: readonly FileCheck[] = [
  functionNotInIr,
  duplicateFunction,
  emptyFeature,
  versionOfFile,
  expansionErrors,
];

export const SYNTAX_INSTR_CHECKS: readonly InstrCheck[] = [
  ...VIRTUAL_REGISTER_RULES,
  ...REFERENCE_RULES,
  ...OPERAND_SYNTAX_RULES,
];

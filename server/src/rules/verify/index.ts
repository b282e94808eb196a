import type { FileCheck, FunctionCheck } from '../rule.ts';
import { instructionRules } from './instructions.ts';
import { noGpu, unknownGpu } from './target.ts';

export const verifyChecks: readonly FunctionCheck[] = [instructionRules];

export const verifyFileChecks: readonly FileCheck[] = [noGpu, unknownGpu];

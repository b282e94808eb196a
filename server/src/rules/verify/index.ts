import type { FileCheck, FunctionCheck } from '../rule.ts';
import { noGpu, unknownGpu } from './target.ts';

export const verifyChecks: readonly FunctionCheck[] = [];

export const verifyFileChecks: readonly FileCheck[] = [noGpu, unknownGpu];

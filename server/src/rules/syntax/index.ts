import type { FunctionCheck } from '../rule.ts';
import { lineErrors } from './line-errors.ts';

export const syntaxChecks: readonly FunctionCheck[] = [lineErrors];

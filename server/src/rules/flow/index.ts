import type { FunctionCheck } from '../rule.ts';
import { deadCode } from './dead-code.ts';
import { dominance } from './dominance.ts';
import { loopTarget } from './loop-target.ts';
import { temporalDivergence } from './temporal-divergence.ts';

export const flowChecks: readonly FunctionCheck[] = [deadCode, dominance, loopTarget, temporalDivergence];

import type { FunctionCheck } from '../../rule.ts';
import { copyAboveExecRestore } from './exec-restore.ts';
import { liveInWithPhis } from './live-ins-with-phis.ts';
import { physicalLiveness } from './physical.ts';
import { discardedLanes, unconnectedValues } from './values.ts';
import { undefinedLanes, virtualLiveness } from './virtual.ts';

export const livenessChecks: readonly FunctionCheck[] = [
  physicalLiveness,
  liveInWithPhis,
  virtualLiveness,
  undefinedLanes,
  discardedLanes,
  unconnectedValues,
  copyAboveExecRestore,
];

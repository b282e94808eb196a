import type { FunctionCheck } from '../../rule.ts';
import { bundleHeader } from './bundle-header.ts';
import { callFrameSequence } from './call-frames.ts';
import { convergenceControl } from './convergence.ts';
import { phis } from './phis.ts';
import { propertyConflict } from './properties.ts';
import { successorLists } from './successors.ts';
import { fallsOffFunction, nonTerminatorAfterTerminator } from './terminators.ts';

export const controlFlowChecks: readonly FunctionCheck[] = [
  propertyConflict,
  nonTerminatorAfterTerminator,
  successorLists,
  fallsOffFunction,
  phis,
  callFrameSequence,
  convergenceControl,
  bundleHeader,
];

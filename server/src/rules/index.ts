// The one list of what is checked. The command line's help, the docs and the tests follow it.
import { flowChecks } from './flow/index.ts';
import { exportChecks } from './export/index.ts';
import { hazardCheck } from './hazard/index.ts';
import { internalError } from './internal-error.ts';
import { mergeChecks } from './merge/index.ts';
import { ORDER_RULES } from './order/rules.ts';
import type { FileCheck, FunctionCheck, Rule } from './rule.ts';
import { sgprWaitCheck } from './sgpr-wait/index.ts';
import { syntaxChecks, syntaxFileChecks } from './syntax/index.ts';
import { assumedStage } from './verify/assumed-stage.ts';
import { misspeltSilencer } from './syntax/silencers.ts';
import { controlFlowChecks } from './verify/control-flow/index.ts';
import { spareCheck } from './spare/index.ts';
import { verifyChecks, verifyFileChecks } from './verify/index.ts';
import { livenessChecks } from './verify/liveness/index.ts';
import { waitcntChecks } from './waitcnt/index.ts';

export interface RuleSet {
  readonly functionChecks: readonly FunctionCheck[];
  readonly fileChecks: readonly FileCheck[];
}

export const ALL_CHECKS: RuleSet = {
  // prettier-ignore
  functionChecks: [
    ...syntaxChecks,
    ...verifyChecks,
    ...controlFlowChecks,
    ...livenessChecks,
    ...flowChecks,
    ...waitcntChecks,
    ...exportChecks,
    ...mergeChecks,
    hazardCheck,
    sgprWaitCheck,
    spareCheck,
  ],
  fileChecks: [...syntaxFileChecks, ...verifyFileChecks],
};

export const ALL_RULES: readonly Rule[] = [
  ...new Set([...ALL_CHECKS.functionChecks, ...ALL_CHECKS.fileChecks].flatMap(({ rules }) => rules)),
  ...Object.values(ORDER_RULES),
  assumedStage,
  misspeltSilencer,
  internalError,
];

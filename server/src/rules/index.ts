// The one list of what is checked. The command line's help, the docs and the tests follow it.
import { flowChecks } from './flow/index.ts';
import { exportChecks } from './export/index.ts';
import { expandedHazardCheck } from './hazard/inline-asm.ts';
import { withInlineAsm } from './inline-asm.ts';
import { internalError } from './internal-error.ts';
import { LIT_RULES } from './lit/index.ts';
import { mergeableAccess } from './merge/index.ts';
import type { InstrCheck } from './operation/verifier.ts';
import { instrCheck } from './operation/walk.ts';
import { ORDER_RULES } from './order/rules.ts';
import type { FileCheck, FunctionCheck, Rule } from './rule.ts';
import { sgprWaitCheck } from './sgpr-wait/index.ts';
import { syntaxChecks, syntaxFileChecks, SYNTAX_INSTR_CHECKS } from './syntax/index.ts';
import { registerBeyondDescriptor } from './verify/allocation.ts';
import { assumedStage } from './verify/assumed-stage.ts';
import { misspeltSilencer } from './syntax/silencers.ts';
import { controlFlowChecks } from './verify/control-flow/index.ts';
import { spareCheck } from './spare/index.ts';
import { VERIFY_INSTR_CHECKS } from './verify/instructions.ts';
import { livenessChecks } from './verify/liveness/index.ts';
import { noGpu, unknownGpu } from './verify/target.ts';
import { waitcntChecks } from './waitcnt/index.ts';

export interface RuleSet {
  readonly functionChecks: readonly FunctionCheck[];
  readonly fileChecks: readonly FileCheck[];
}

export const INSTR_CHECKS: readonly InstrCheck[] = [...SYNTAX_INSTR_CHECKS, ...VERIFY_INSTR_CHECKS];

export const ALL_CHECKS: RuleSet = {
  // prettier-ignore
  functionChecks: [
    ...syntaxChecks,
    instrCheck(INSTR_CHECKS),
    registerBeyondDescriptor,
    ...controlFlowChecks,
    ...livenessChecks,
    ...flowChecks,
    ...waitcntChecks.map(withInlineAsm),
    ...exportChecks,
    mergeableAccess,
    expandedHazardCheck,
    withInlineAsm(sgprWaitCheck),
    spareCheck,
  ],
  fileChecks: [...syntaxFileChecks, noGpu, unknownGpu],
};

/** Those that no check above reports: the workspace does. */
const WORKSPACE_RULES: readonly Rule[] = [
  ...Object.values(ORDER_RULES),
  ...Object.values(LIT_RULES),
  assumedStage,
  misspeltSilencer,
  internalError,
];

export const ALL_RULES: readonly Rule[] = [
  ...new Set([...ALL_CHECKS.functionChecks, ...ALL_CHECKS.fileChecks].flatMap(({ rules }) => rules)),
  ...WORKSPACE_RULES,
];

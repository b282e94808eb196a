// The one way to declare a rule.
import type { MachineBasicBlock } from '../mir/machine-function.ts';
import { anyKnownGpu } from './availability.ts';
import { eachBlock } from './block-check.ts';
import type { InstrCheck } from './operation/verifier.ts';
import {
  groupOf,
  type FileCheck,
  type FileContext,
  type Finding,
  type FunctionCheck,
  type FunctionContext,
  type Group,
  type Rule,
} from './rule.ts';

const DEFAULTS = {
  severity: 'warning',
  source: 'amdgpu-mir',
  certainty: 'llc',
} as const;

/** What a rule of each group is, unless its declaration says otherwise. */
const DEFAULTS_OF_GROUP: Readonly<Record<Group, Partial<Rule>>> = {
  syntax: { severity: 'error', source: 'MIParser.cpp', needs: ['parser'] },
  verify: { severity: 'error', source: 'MachineVerifier.cpp' },
  flow: { needs: ['whole-function'] },
  export: { appliesToAssembly: true },
  merge: { severity: 'hint' },
  waitcnt: { stage: 'waitcnt', source: 'SIInsertWaitcnts.cpp', appliesTo: anyKnownGpu, appliesToAssembly: true },
  hazard: { stage: 'hazard', appliesToAssembly: true },
  'sgpr-wait': { stage: 'sgpr-wait', source: 'AMDGPUWaitSGPRHazards.cpp', appliesToAssembly: true },
  spare: { severity: 'hint', needs: ['whole-function'], appliesTo: anyKnownGpu, appliesToAssembly: true },
  order: { appliesToAssembly: true },
  lit: { source: 'FileCheck' },
};

export type RuleDeclaration = Pick<Rule, 'code' | 'explanation'> & Partial<Rule>;

type ReportFinding = (finding: Finding) => void;

interface OwnCheck extends Pick<FunctionCheck, 'isPerGpu'> {
  checkFile(context: FileContext, report: ReportFinding): void;
  checkFunction(context: FunctionContext, report: ReportFinding): void;
  checkBlock(context: FunctionContext, block: MachineBasicBlock, report: ReportFinding): void;
}

const defined: Rule[] = [];

/** Every rule of the modules that are loaded. */
export const DEFINED_RULES: readonly Rule[] = defined;

/** A rule that has a `check...` method is its own check. Any other is reported by a check that names it in `rules`. */
export function defineRule(rule: RuleDeclaration & Pick<OwnCheck, 'checkFunction' | 'isPerGpu'>): Rule & FunctionCheck;
export function defineRule(rule: RuleDeclaration & Pick<OwnCheck, 'checkBlock' | 'isPerGpu'>): Rule & FunctionCheck;
export function defineRule(rule: RuleDeclaration & Pick<OwnCheck, 'checkFile'>): Rule & FileCheck;
export function defineRule(rule: RuleDeclaration & Omit<InstrCheck, 'rules'>): Rule & InstrCheck;
export function defineRule(rule: RuleDeclaration): Rule;
export function defineRule(declaration: RuleDeclaration & Partial<OwnCheck>): Rule {
  const { code, checkFile, checkFunction, checkBlock } = declaration;
  const check = (checkFile ?? checkFunction) as OwnCheck['checkFunction'] | undefined;
  const run: FunctionCheck['run'] = checkBlock
    ? eachBlock((context, block) => checkBlock(context, block, (finding) => context.report(rule, finding)))
    : (context) => check?.(context, (finding) => context.report(rule, finding));
  const rule = { ...DEFAULTS, ...DEFAULTS_OF_GROUP[groupOf(code)], ...declaration, run };
  defined.push(rule);
  // Not enumerable, so that a diagnostic can be printed as JSON.
  return Object.defineProperty(rule, 'rules', { value: [rule] });
}

// Whether a rule's findings hold in a function, and how severe they are at its stage.
import { isPassTest } from '../mir/pass-test.ts';
import { isVerified, tracksLiveness } from '../mir/properties.ts';
import type { FunctionContext, Need, Rule } from './rule.ts';

const IS_MET: Readonly<Record<Need, (context: FunctionContext) => boolean>> = {
  parser: ({ fn }) => !fn.info.banner,
  verifier: ({ fn }) => isVerified(fn),
  liveness: ({ fn }) => tracksLiveness(fn),
  'virtual-registers': ({ fn }) => fn.hasVirtualRegisters,
  'whole-function': ({ fn }) => !fn.info.isExcerpt,
  'whole-program': (context) => !isPassTest(context),
};

export function holdsIn({ needs = [], stage, appliesToAssembly }: Rule, context: FunctionContext): boolean {
  if (context.fn.info.isAssembly && !appliesToAssembly) return false;
  return !(stage && context.stage.waits[stage] === 'early') && needs.every((need) => IS_MET[need](context));
}

/** llc will still insert what the rule finds missing. */
export function isPending({ stage }: Rule, context: FunctionContext): boolean {
  return stage !== undefined && context.stage.waits[stage] === 'pending';
}

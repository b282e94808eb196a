// RUN and CHECK lines that do not fit the code. They need the whole test, so workspace/lit reports them.
import { defineRule } from '../define.ts';
import type { Rule } from '../rule.ts';

export const LIT_RULES = {
  checkFails: defineRule({
    code: 'lit/check-fails',
    explanation:
      'A CHECK line does not match what llc will print after a pass that inserts waits. The fix writes what llc prints.',
  }),
  unknownLabel: defineRule({
    code: 'lit/unknown-label',
    explanation: 'A `-LABEL: name:` line names no function of the file, so FileCheck fails there.',
  }),
  prefixWithoutChecks: defineRule({
    code: 'lit/prefix-without-checks',
    explanation: 'A RUN line gives FileCheck a prefix that no directive has. FileCheck refuses that.',
  }),
  unusedPrefix: defineRule({
    code: 'lit/unused-prefix',
    severity: 'info',
    certainty: 'heuristic',
    explanation: 'No RUN line gives FileCheck this prefix, so its lines check nothing.',
  }),
  misspeltDirective: defineRule({
    code: 'lit/misspelt-directive',
    certainty: 'heuristic',
    explanation: 'A directive has a misspelt suffix or lacks its colon, so FileCheck silently skips the line.',
  }),
};

/** Code that could not be emitted or would not run right, in ways that a pass does not look at. */
export const NORMAL_IN_REDUCED_TEST: ReadonlySet<Rule['code']> = new Set([
  'verify/unsupported-opcode',
  'verify/unsupported-operand',
  'verify/immediate-too-wide',
  'verify/copy-operands',
  'verify/reg-sequence',
  'verify/subregister-size',
  'verify/discarded-lanes',
  'verify/missing-successor',
  'verify/undefined-virtual-register',
  'flow/def-does-not-dominate',
  'flow/after-unconditional-branch',
] as const);

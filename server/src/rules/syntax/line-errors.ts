// Reports what reading the function already found.
import { rangeOn } from '../../text/source.ts';
import type { SyntaxCode } from '../../mir/statements.ts';
import { defineRule } from '../define.ts';
import type { FunctionCheck, Rule } from '../rule.ts';
import { adviceOn } from './line-fixes.ts';
import { asMir } from '../../frontend/mir/mir-function.ts';

export const LINE_RULES: Record<SyntaxCode, Rule> = {
  'syntax-error': defineRule({
    code: 'syntax/syntax-error',
    explanation:
      'The line does not follow the grammar of MIR or YAML. Nothing is concluded from it; the rest is still checked.',
    needs: [],
  }),
  'invalid-register-flag': defineRule({
    code: 'syntax/invalid-register-flag',
    explanation: 'A register flag is repeated, or does not suit a definition or a use.',
  }),
  'unknown-opcode': defineRule({
    code: 'syntax/unknown-opcode',
    explanation: 'No GPU has an opcode of this name.',
    needs: [],
    restsOn: 'tables',
    leavesLineUnchecked: true,
  }),
  'unknown-register': defineRule({
    code: 'syntax/unknown-register',
    explanation:
      'There is no such physical register. An SGPR pair starts on an even register, a longer tuple on a multiple of 4.',
    needs: [],
    restsOn: 'tables',
    leavesLineUnchecked: true,
  }),
  'subregister-on-physical': defineRule({
    code: 'syntax/subregister-on-physical',
    explanation: 'Only a virtual register takes a subregister index. The fix names the subregister itself.',
  }),
  'undefined-block': defineRule({
    code: 'syntax/undefined-block',
    explanation: 'No block has this number.',
  }),
  'duplicate-block': defineRule({
    code: 'syntax/duplicate-block',
    explanation: 'Two blocks have the same number.',
  }),
  'bundle-syntax': defineRule({
    code: 'syntax/bundle-syntax',
    explanation: "A bundle's brace is nested, stray or never closed.",
  }),
};

/** Looking for the nearest opcode takes milliseconds, and a function with more errors than this has no typos. */
const MOST_ADVISED = 50;

export const lineErrors: FunctionCheck = {
  rules: Object.values(LINE_RULES),
  run(context) {
    const { fn, target } = context;
    for (const error of asMir(fn).header.errors) context.report(LINE_RULES['syntax-error'], error);
    let unknownOpcodes = 0;
    for (const error of fn.errors) {
      const { line, item } = error;
      const isAdvised = item.code !== 'unknown-opcode' || unknownOpcodes++ < MOST_ADVISED;
      const { addition = '', ...advice } = isAdvised ? adviceOn(error, fn, target) : {};
      context.report(LINE_RULES[item.code], {
        range: rangeOn(line, item),
        message: item.message + addition,
        ...advice,
      });
    }
  },
};

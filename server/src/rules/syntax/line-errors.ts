// Reports what reading the function already found.
import { replaceSpan } from '../../edits/lines.ts';
import { rangeOn } from '../../syntax/source.ts';
import type { LineError, SyntaxCode } from '../../syntax/tree.ts';
import type { Fix, FunctionCheck, Rule } from '../rule.ts';

function parseRule(name: SyntaxCode, explanation: string, body: string): Rule {
  const example = { mcpu: 'gfx900', body };
  return { code: `syntax/${name}`, severity: 'error', explanation, source: 'MIParser.cpp', certainty: 'llc', example };
}

const RULES: Record<SyntaxCode, Rule> = {
  'syntax-error': parseRule(
    'syntax-error',
    'The line does not follow the grammar of MIR or YAML. Nothing is concluded from it; the rest is still checked.',
    '$sgpr0 = S_ADD_U32 $sgpr1 $sgpr2, implicit-def $scc',
  ),
  'invalid-register-flag': parseRule(
    'invalid-register-flag',
    'A register flag is repeated, or does not suit a definition or a use.',
    '$sgpr0 = S_MOV_B32 killed killed $sgpr1',
  ),
  'unknown-opcode': parseRule(
    'unknown-opcode',
    'No GPU has an opcode of this name.',
    '$vgpr0 = V_MOV_B32 0, implicit $exec',
  ),
  'unknown-register': parseRule(
    'unknown-register',
    'There is no such physical register. An SGPR pair starts on an even register, a longer tuple on a multiple of 4.',
    '$sgpr1_sgpr2 = S_MOV_B64 0',
  ),
  'subregister-on-physical': parseRule(
    'subregister-on-physical',
    'Only a virtual register takes a subregister index. The fix names the part.',
    '$vgpr2 = COPY $vgpr0_vgpr1.sub1',
  ),
  'undefined-block': parseRule('undefined-block', 'No block has this number.', 'S_BRANCH %bb.1'),
  'duplicate-block': parseRule(
    'duplicate-block',
    'Two blocks have the same number.',
    'bb.0:\nS_NOP 0\nbb.0:\nS_ENDPGM 0',
  ),
  'bundle-syntax': parseRule(
    'bundle-syntax',
    "A bundle's brace is nested, stray or never closed.",
    'BUNDLE {\nS_NOP 0',
  ),
};

export const lineErrors: FunctionCheck = {
  rules: Object.values(RULES),
  run(context) {
    for (const error of context.fn.header.errors) context.report(RULES['syntax-error'], error);
    for (const { line, item } of context.fn.errors) {
      context.report(RULES[item.code], {
        range: rangeOn(line, item),
        message: item.message,
        fixes: fixesOf(line, item),
      });
    }
  },
};

function fixesOf(line: number, error: LineError): Fix[] {
  const { replacement } = error;
  if (replacement === undefined) return [];
  const title = replacement === '' ? 'Remove it' : `${error.start === error.end ? 'Insert' : 'Write'} '${replacement}'`;
  return [{ title, isIndependent: true, edits: () => [replaceSpan(line, error, replacement)] }];
}

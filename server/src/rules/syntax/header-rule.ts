import type { Range } from '../../text/source.ts';
import type { Fix, Rule } from '../rule.ts';

export function headerRule(name: string, explanation: string, header: string): Rule {
  const example = { mcpu: 'gfx900', header, body: 'S_ENDPGM 0' };
  return { code: `syntax/${name}`, severity: 'error', explanation, source: 'MIRParser.cpp', certainty: 'llc', example };
}

export function writing(range: Range, newText: string): Fix {
  return { title: `Write '${newText}'`, isIndependent: true, edits: () => [{ range, newText }] };
}

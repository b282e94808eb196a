import type { Range } from '../../text/source.ts';
import type { Fix, Rule } from '../rule.ts';

export function headerRule(name: string, explanation: string): Rule {
  return { code: `syntax/${name}`, severity: 'error', explanation, source: 'MIRParser.cpp', certainty: 'llc' };
}

export function writing(range: Range, newText: string): Fix {
  return { title: `Write '${newText}'`, isIndependent: true, edits: () => [{ range, newText }] };
}

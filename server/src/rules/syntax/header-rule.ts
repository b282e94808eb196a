import type { Range } from '../../text/source.ts';
import type { Fix } from '../rule.ts';

export function writing(range: Range, newText: string): Fix {
  return { title: `Write '${newText}'`, isIndependent: true, edits: () => [{ range, newText }] };
}

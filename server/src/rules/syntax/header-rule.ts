import type { Fix } from '../../fixes/fix.ts';
import type { Range } from '../../text/source.ts';

export function writing(range: Range, newText: string): Fix {
  return { title: `Write '${newText}'`, isIndependent: true, edits: () => [{ range, newText }] };
}

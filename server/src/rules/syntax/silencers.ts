import { replaceSpan } from '../../frontend/mir/lines.ts';
import { SILENCING_KEYWORDS, type Silencer } from '../../frontend/mir/directives.ts';
import { rangeOn, type Word } from '../../text/source.ts';
import { defineRule } from '../define.ts';
import { didYouMean, nearestNames } from '../nearest.ts';
import type { Finding } from '../rule.ts';

export const misspeltSilencer = defineRule({
  code: 'syntax/silencing-comment',
  severity: 'info',
  explanation:
    'A comment that is meant to silence a diagnostic has a misspelt keyword, names nothing, or names a code or group ' +
    'that does not exist. The fix writes the most similar name.',
  source: 'amdgpu-mir',
  certainty: 'heuristic',
  appliesToAssembly: true,
});

/** `known` has every code, group and rule name. */
export function findingsOfSilencer({ line, scope, keyword, names }: Silencer, known: ReadonlySet<string>): Finding[] {
  const finding = (word: Word, message: string, choices: Iterable<string>): Finding => {
    const nearest = nearestNames(word.text, choices);
    return {
      range: rangeOn(line, word),
      message: `${message}, so it silences nothing${didYouMean(nearest)}`,
      fixes: nearest.map((name) => ({ title: `Write '${name}'`, edits: () => [replaceSpan(line, word, name)] })),
    };
  };
  if (!scope) return [finding(keyword, `'${keyword.text}' is not a keyword`, SILENCING_KEYWORDS.keys())];
  if (names.length === 0) return [finding(keyword, 'This comment names no code or group', [])];
  return names
    .filter(({ text }) => !known.has(text))
    .map((name) => finding(name, `'${name.text}' is not a code or group`, known));
}

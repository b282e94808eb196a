// What the user said of diagnostics: in comments that silence them, and in the setting of their severity.
import type { Settings } from '@amdgpu-mir/shared';
import { groupOf, isSelected } from '../rules/rule.ts';
import { isCommentLine, silencerOn, type Silencer } from '../syntax/directives.ts';
import type { LineList } from '../syntax/line-list.ts';
import type { Diagnostic } from './diagnostic.ts';

/** A comment that has a line to itself, and the start of the function that it stands in or directly above. */
export interface PlacedSilencer extends Silencer {
  readonly sectionStart: number;
}

export function applyPreferences(
  diagnostics: readonly Diagnostic[],
  { severity: levels }: Settings,
  silencers: readonly PlacedSilencer[],
  lines: LineList,
): Diagnostic[] {
  const wide = silencers.filter(({ scope }) => scope !== 'line');
  const ownLines = new Map(silencers.map((silencer) => [silencer.line, silencer]));
  const isSilenced = ({ code, range, sectionStart, function: name }: Diagnostic): boolean => {
    const { line } = range.start;
    const covering = wide.filter((each) => each.scope === 'file' || (name && each.sectionStart === sectionStart));
    const near = [silencerOn(lines.at(line) ?? '', line)];
    for (let above = line - 1; ownLines.size > 0 && above >= 0 && isCommentLine(lines.at(above)); above--)
      near.push(ownLines.get(above));
    return [...covering, ...near].some((silencer) => silencer && isSelected(code, silencer.names));
  };
  return diagnostics.flatMap((diagnostic) => {
    const { code } = diagnostic;
    const severity = levels[code] ?? levels[code.split('/')[1]!] ?? levels[groupOf(code)] ?? diagnostic.severity;
    if (severity === 'off' || isSilenced(diagnostic)) return [];
    return [severity === diagnostic.severity ? diagnostic : { ...diagnostic, severity }];
  });
}

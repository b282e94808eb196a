// What the user said of diagnostics: in comments that silence them, in the setting of their severity, and in a lit
// test's RUN lines.
import type { Settings } from '@amdgpu-mir/shared';
import type { Fix } from '../fixes/fix.ts';
import { groupBy } from '../support/group-by.ts';
import { ALL_RULES } from '../rules/index.ts';
import { groupOf, isSelected } from '../rules/rule.ts';
import { findingsOfSilencer, misspeltSilencer } from '../rules/syntax/silencers.ts';
import { isCommentLine, type Silencer } from '../frontend/mir/directives.ts';
import type { LineList } from '../text/line-list.ts';
import type { SourceText } from '../text/source.ts';
import { placeDiagnostic, withFixes, type Diagnostic } from './diagnostic.ts';
import { Findings } from './findings.ts';

/** With the start of the function that it is in or directly above. */
export interface PlacedSilencer extends Silencer {
  readonly sectionStart: number;
}

interface Comments {
  readonly silencers: readonly PlacedSilencer[];
}

export function applyPreferences(
  diagnostics: readonly Diagnostic[],
  { severity: levels }: Settings,
  { silencers }: Comments,
  lines: LineList,
  isTest: boolean,
): Diagnostic[] {
  const hasPreferences = silencers.length > 0 || isTest || Object.keys(levels).length > 0;
  if (diagnostics.length === 0 || !hasPreferences) return [...diagnostics];
  const isSilenced = silenceOf(silencers, lines);
  return diagnostics.flatMap((diagnostic) => {
    const { code } = diagnostic;
    const severity = levels[code] ?? levels[code.split('/')[1]!] ?? levels[groupOf(code)] ?? diagnostic.severity;
    if (severity === 'off' || isSilenced(diagnostic)) return [];
    if (severity === diagnostic.severity && !isTest) return [diagnostic];
    // A test has its faults on purpose, so no fix of it is safe.
    const fixes = (): readonly Fix[] =>
      isTest ? diagnostic.fixes.map((fix) => ({ ...fix, isSafe: false })) : diagnostic.fixes;
    return [withFixes(diagnostic, fixes, { severity })];
  });
}

function silenceOf(all: readonly PlacedSilencer[], lines: LineList): (diagnostic: Diagnostic) => boolean {
  const silencers = all.filter(({ scope }) => scope !== undefined);
  if (silencers.length === 0) return () => false;
  const byLine = new Map(silencers.map((silencer) => [silencer.line, silencer]));
  const wide = groupBy(
    silencers.filter(({ scope, ownsLine }) => ownsLine && scope !== 'line'),
    ({ scope, sectionStart }) => (scope === 'file' ? scope : sectionStart),
  );
  return ({ code, range: { start }, sectionStart, function: name }) => {
    const covering = [byLine.get(start.line), ...(wide.get('file') ?? []), ...((name && wide.get(sectionStart)) || [])];
    for (let above = start.line - 1; above >= 0 && isCommentLine(lines.at(above)); above--)
      covering.push(byLine.get(above));
    return covering.some((silencer) => silencer?.names.some(({ text }) => isSelected(code, [text])));
  };
}

let knownNames: ReadonlySet<string> | undefined;

/** The notes on comments that silence less than they seem to. */
export function checkSilencers({ silencers }: Comments, { only }: Settings, source: SourceText): Diagnostic[] {
  if (silencers.length === 0 || !isSelected(misspeltSilencer.code, only)) return [];
  const known = (knownNames ??= new Set(ALL_RULES.flatMap(({ code }) => [code, ...code.split('/')])));
  const findings = new Findings();
  for (const silencer of silencers)
    for (const finding of findingsOfSilencer(silencer, known)) findings.add(misspeltSilencer, finding);
  return findings.toDiagnostics(undefined).map((diagnostic) => placeDiagnostic(diagnostic, 0, source));
}

import type { Fix } from '../fixes/fix.ts';
import { GROUPS, groupOf } from '../rules/rule.ts';
import { comparePositions, type TextEdit } from '../text/source.ts';
import type { Diagnostic } from './diagnostic.ts';

/** The edits of fixes that can be made together: in each function, those of its earliest group and GPU. */
export function chooseBatch(fixable: readonly Diagnostic[]): (readonly TextEdit[])[] {
  const byFunction = new Map<number, Diagnostic[]>();
  for (const diagnostic of fixable) {
    // A fix of the whole file may touch any function.
    if (diagnostic.function === undefined) return [diagnostic.fixes[0]!.edits()];
    const { sectionStart } = diagnostic;
    if (!byFunction.has(sectionStart)) byFunction.set(sectionStart, []);
    byFunction.get(sectionStart)!.push(diagnostic);
  }
  const rank = ({ code }: Diagnostic): number => GROUPS.indexOf(groupOf(code));
  const byTurn = (a: Diagnostic, b: Diagnostic): number => rank(a) - rank(b) || a.round - b.round;
  for (const own of byFunction.values()) own.sort((a, b) => byTurn(a, b) || a.sequence - b.sequence);
  const fileWide = [...byFunction.values()].map(([first]) => first!.fixes[0]!).find(({ isFileWide }) => isFileWide);
  if (fileWide) return [fileWide.edits()];
  return [...byFunction.values()].flatMap((own) => {
    const [first] = own;
    if (!first!.fixes[0]!.isIndependent) return [first!.fixes[0]!.edits()];
    const together = own.filter((other) => byTurn(first!, other) === 0).map(({ fixes }) => fixes[0]!);
    return withoutConflicts(together.filter(({ isIndependent }) => isIndependent));
  });
}

function withoutConflicts(fixes: readonly Fix[]): (readonly TextEdit[])[] {
  const keys = new Set<string>();
  const taken = new Map<number, TextEdit[]>();
  const batch: (readonly TextEdit[])[] = [];
  for (const fix of fixes) {
    if (fix.key !== undefined && keys.size === keys.add(fix.key).size) continue;
    const edits = fix.edits();
    const clashes = (edit: TextEdit): boolean =>
      linesOf(edit).some((line) => taken.get(line)?.some((other) => overlap(edit, other)));
    if (edits.some(clashes)) continue;
    for (const edit of edits) for (const line of linesOf(edit)) taken.set(line, [...(taken.get(line) ?? []), edit]);
    batch.push(edits);
  }
  return batch;
}

function linesOf({ range: { start, end } }: TextEdit): number[] {
  return Array.from({ length: end.line - start.line + 1 }, (_, offset) => start.line + offset);
}

function overlap({ range: a }: TextEdit, { range: b }: TextEdit): boolean {
  return comparePositions(a.start, b.end) < 0 && comparePositions(b.start, a.end) < 0;
}

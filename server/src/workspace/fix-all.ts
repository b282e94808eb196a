import type { Fix } from '../fixes/fix.ts';
import { GROUPS, groupOf } from '../rules/rule.ts';
import { expectationOf } from '../frontend/mir/lit.ts';
import { comparePositions, type TextEdit } from '../text/source.ts';
import type { Diagnostic } from './diagnostic.ts';
import { MirDocument, type Progress } from './document.ts';
import { EditLog } from './edit-log.ts';

export type FixFilter = (diagnostic: Diagnostic, fix: Fix) => boolean;

/** What a plain `fix` applies. A hint is left alone: it is an improvement, or a wait that llc will still insert. */
export const safeFixes: FixFilter = ({ severity }, { isSafe }) => isSafe === true && severity !== 'hint';

/** Why a plain `fix`, fix-all and fix-on-save leave the whole file alone, if they do. */
export function whyLeftAlone({ outline }: MirDocument): string | undefined {
  const expectation = expectationOf(outline.runComments);
  if (!expectation) return undefined;
  const sign = expectation === 'FileCheck' ? 'use FileCheck' : 'expect a failure';
  return `its RUN lines ${sign}, so its faults may be there on purpose`;
}

/** Fixes that lead to further fixes settle in a few rounds; this ends a pair that would undo each other. */
const SPARE_ROUNDS = 50;

/** Applies each wanted diagnostic's first fix to the document until none is left. Gives the number applied. */
export function* applyFixes(document: MirDocument, isWanted: FixFilter, log?: EditLog): Generator<Progress, number> {
  let applied = 0;
  for (let round = 0, limit = 1; round < limit; round++) {
    const diagnostics = yield* document.analyse();
    const fixable = diagnostics.filter(
      (diagnostic) => diagnostic.fixes[0] && isWanted(diagnostic, diagnostic.fixes[0]),
    );
    if (round === 0) limit = SPARE_ROUNDS + 2 * fixable.length;
    const batch = chooseBatch(fixable);
    if (batch.length === 0) break;
    document.source = document.source.applyEdits(batch.flat());
    log?.record(batch.flat());
    applied += batch.length;
  }
  return applied;
}

/** What `applyFixes` would do, as small edits. The document stays as it is. */
export function* editsOfFixes(
  { source, releases, settings, include }: MirDocument,
  isWanted: FixFilter,
): Generator<Progress, TextEdit[]> {
  const copy = new MirDocument('', releases, settings);
  copy.source = source;
  copy.include = include;
  const log = new EditLog(source);
  yield* applyFixes(copy, isWanted, log);
  return log.editsTo(copy.source);
}

/** The edits of fixes that can be made together: in each function, those of its earliest group and GPU. */
function chooseBatch(fixable: readonly Diagnostic[]): (readonly TextEdit[])[] {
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

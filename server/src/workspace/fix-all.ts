import type { Fix } from '../fixes/fix.ts';
import { expectationOf } from '../frontend/mir/lit.ts';
import type { TextEdit } from '../text/source.ts';
import type { Diagnostic } from './diagnostic.ts';
import { MirDocument, type Progress } from './document.ts';
import { EditLog } from './edit-log.ts';
import { chooseBatch } from './fix-batch.ts';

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

const BETWEEN_CHECKS: Progress = { done: 0, total: 1 };

/** Applies each wanted diagnostic's first fix to the document until none is left. Gives the number applied. */
export function* applyFixes(document: MirDocument, isWanted: FixFilter, log?: EditLog): Generator<Progress, number> {
  const { source } = document;
  try {
    let applied = 0;
    for (let round = 0, limit = 1; round < limit; round++) {
      const diagnostics = yield* document.analyse();
      const fixable = diagnostics.filter(
        (diagnostic) => diagnostic.fixes[0] && isWanted(diagnostic, diagnostic.fixes[0]),
      );
      if (round === 0) limit = SPARE_ROUNDS + 2 * fixable.length;
      yield BETWEEN_CHECKS;
      const batch = chooseBatch(fixable);
      if (batch.length === 0) break;
      yield BETWEEN_CHECKS;
      document.source = document.source.applyEdits(batch.flat());
      log?.record(batch.flat());
      applied += batch.length;
      yield BETWEEN_CHECKS;
    }
    return applied;
  } catch (error) {
    // All or nothing: a fix may have counted on the one that failed.
    document.source = source;
    throw error;
  }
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

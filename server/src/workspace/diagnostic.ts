import type { Fix } from '../fixes/fix.ts';
import { aboveSilencers } from '../frontend/mir/lines.ts';
import type { Finding, Related, Rule, Severity } from '../rules/rule.ts';
import { comparePositions, shiftRange, type Range, type SourceText, type TextEdit } from '../text/source.ts';
import { guardedFixes } from '../fixes/refusal.ts';

export type Diagnostic = DiagnosticData & LazyFixes;

interface DiagnosticData extends Required<Pick<Finding, 'isMissedByLlc' | 'isLikelyTypo' | 'isWeakSign'>> {
  readonly rule: Rule;
  readonly code: Rule['code'];
  readonly severity: Severity;
  readonly range: Range;
  readonly message: string;
  /** Undefined for a finding about the whole file. */
  readonly function: string | undefined;
  /** The line at which that function's section starts; names can repeat. */
  readonly sectionStart: number;
  /** The GPUs that it holds for; empty when it does not depend on one. */
  readonly gpus: readonly string[];
  readonly related: readonly Related[];
  readonly isUnnecessary: boolean;
  /** The blocks, by their numbers, that lead from the cause to the finding. */
  readonly path: readonly number[] | undefined;
  /** Rises in the order in which a function's fixes build on each other. */
  readonly sequence: number;
  /** The place, among the function's GPUs, of the first one that has it. */
  readonly round: number;
  /** In a log: the passes in the banners of the first and the last dump that have it, and the number of dumps. */
  readonly passes?: { readonly first: string; readonly last: string; readonly dumps: number };
}

/** The getter is on the prototype, so copying a diagnostic does not build its fixes. */
class LazyFixes {
  declare readonly code: Rule['code'];
  #fixes: readonly Fix[] | (() => readonly Fix[]);

  constructor(build: () => readonly Fix[]) {
    this.#fixes = build;
  }

  /** The best first. They must be asked for before the function's next edit. */
  get fixes(): readonly Fix[] {
    return typeof this.#fixes === 'function' ? (this.#fixes = guardedFixes(this.code, this.#fixes)) : this.#fixes;
  }
}

export function withFixes(
  data: DiagnosticData,
  build: () => readonly Fix[],
  changes?: Partial<DiagnosticData>,
): Diagnostic {
  return Object.assign(new LazyFixes(build), data, changes);
}

/** A copy that keeps no code alive: of each fix it has the title and the options. The edits come from `findAgain`. */
export function detached(diagnostic: Diagnostic, findAgain: () => Diagnostic): Diagnostic {
  const fixes = diagnostic.fixes.map((fix, index) => ({ ...fix, edits: () => findAgain().fixes[index]!.edits() }));
  return withFixes(diagnostic, () => fixes);
}

/** Moves a diagnostic from its function's lines to the file's, and gives its fixes the file's line ends. */
export function placeDiagnostic(diagnostic: Diagnostic, start: number, source: SourceText): Diagnostic {
  const placed = {
    sectionStart: start,
    range: shiftRange(diagnostic.range, start),
    related: diagnostic.related.map(({ range, message }) => ({ range: shiftRange(range, start), message })),
  };
  return withFixes(
    diagnostic,
    () => diagnostic.fixes.map((fix) => ({ ...fix, edits: () => placeFix(fix, start, source) })),
    placed,
  );
}

function placeFix(fix: Fix, start: number, source: SourceText): TextEdit[] {
  const edits = fix.edits().map(({ range, newText }) => ({ range: shiftRange(range, start), newText }));
  return source.placeEdits(
    edits.map((edit) => aboveSilencers(source, edit)),
    0,
  );
}

export function byPosition(a: Diagnostic, b: Diagnostic): number {
  return comparePositions(a.range.start, b.range.start) || a.sequence - b.sequence;
}

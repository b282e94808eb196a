// All that a document does because it is a lit test. One without FileCheck or an expected failure stops at `isTest`.
import type { Dialect, LineReader } from '../../frontend/mir/line-reader.ts';
import { expectationOf } from '../../frontend/mir/lit.ts';
import type { Release } from '../../release/release.ts';
import { findingOfFailure, internalError } from '../../rules/internal-error.ts';
import { LIT_RULES } from '../../rules/lit/index.ts';
import type { Finding, Reporter, Rule } from '../../rules/rule.ts';
import { otherVersion } from '../../rules/syntax/other-version.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import { rangeOn, type SourceText } from '../../text/source.ts';
import { placeDiagnostic, type Diagnostic } from '../diagnostic.ts';
import { Findings, ruleFilter } from '../findings.ts';
import type { Outline } from '../outline.ts';
import type { Section } from '../sections.ts';
import { finish } from '../steps.ts';
import { reportDirectives } from './directive-findings.ts';
import { applyExpectations, type Outcome } from './expectations.ts';
import { findingsOfFailures } from './failure-findings.ts';
import { Predictor } from './predictor.ts';
import { LitTest, type CheckLine } from './test.ts';
import type { TestVersion } from './write-checks.ts';

/** What the versions of one document share. */
export class LitCaches {
  private readonly readerFor: (release: Release, dialect: Dialect) => LineReader;
  private readonly tests = new WeakMap<Outline['commands'], LitTest>();
  private readonly expectations = new WeakMap<Outline['commands'], boolean>();
  private readonly predictors = new Map<Release, Predictor>();

  constructor(readerFor: (release: Release, dialect: Dialect) => LineReader) {
    this.readerFor = readerFor;
  }

  isTest({ commands, runComments }: Outline): boolean {
    if (runComments.length === 0) return false;
    return getOrCreate(this.expectations, commands, () => expectationOf(runComments) !== undefined);
  }

  testOf(outline: Outline): LitTest {
    return getOrCreate(this.tests, outline.commands, () => new LitTest(outline));
  }

  predictorOf(release: Release): Predictor {
    return getOrCreate(
      this.predictors,
      release,
      () => new Predictor(release, (dialect) => this.readerFor(release, dialect)),
    );
  }
}

/** For one version of a document. */
export class LitChecker implements TestVersion {
  readonly test: LitTest;
  readonly outline: Outline;
  readonly source: SourceText;
  readonly checks: readonly CheckLine[];
  /** For each release that the file may be from, if we can predict its llc. */
  readonly predictors: readonly Predictor[];
  private readonly sections: readonly Section[];
  private readonly isEnabled: (rule: Rule) => boolean;
  private best: { readonly outcome: Outcome | undefined; readonly failure?: Finding } | undefined;

  constructor(
    outline: Outline,
    source: SourceText,
    sections: readonly Section[],
    releases: readonly Release[],
    caches: LitCaches,
  ) {
    this.outline = outline;
    this.source = source;
    this.sections = sections;
    this.isEnabled = ruleFilter(outline.surroundings.settings, undefined);
    this.test = caches.testOf(outline);
    this.checks = this.test.checkLinesIn(sections);
    const { parts, misplaced, surroundings } = outline;
    const isOneFile =
      parts.length === 1 && !parts[0]!.invocation && parts[0]!.name === undefined && misplaced.length === 0;
    const canPredict = isOneFile && this.test.waitRuns.length > 0 && surroundings.settings.llvm !== 'other';
    this.predictors = canPredict
      ? releases.filter(({ isKnown }) => isKnown).map((each) => caches.predictorOf(each))
      : [];
  }

  /** Under the release that the CHECK lines fit best. */
  get outcome(): Outcome | undefined {
    return finish(this.findOutcome());
  }

  /** Does the slow part of `diagnostics` in small steps. */
  *prepare(): Generator<void, void> {
    if (this.isEnabled(LIT_RULES.checkFails)) yield* this.findOutcome();
  }

  private *findOutcome(): Generator<void, Outcome | undefined> {
    try {
      this.best ??= { outcome: yield* this.compareReleases() };
    } catch (error) {
      this.best = { outcome: undefined, failure: failureOf(error) };
    }
    return this.best.outcome;
  }

  /** A test that passes under the first release costs nothing more. */
  private *compareReleases(): Generator<void, Outcome | undefined> {
    const { outline, test, checks } = this;
    const ir = this.sections.find(({ kind }) => kind === 'module')?.lines;
    let [outcome, least]: [Outcome | undefined, number] = [undefined, Infinity];
    for (const predictor of this.predictors) {
      for (const placed of outline.functions) {
        for (const run of test.waitRuns) predictor.predictionOf(placed, run);
        yield;
      }
      const results = predictor.resultsOf(test.waitRuns, outline, checks, ir);
      // Of two that fail in as many blocks, the one that gets further.
      const misfit = [...(results?.values() ?? [])]
        .flatMap(({ failures }) => failures)
        .reduce((sum, { line }) => sum + 1 + 1 / (line + 2), 0);
      if (results && misfit < least) [outcome, least] = [{ predictor, results }, misfit];
      if (least === 0) break;
    }
    return outcome;
  }

  /** Those of the group `lit`. */
  diagnostics(): Diagnostic[] {
    const { test, checks, outline, source, isEnabled } = this;
    if (test.fileChecks.length === 0 || outline.parts.some(({ foreignness }) => foreignness)) return [];
    // The CHECK lines of an assembly file are not read.
    if (outline.surroundings.assembly) return [];
    const findings = new Findings();

    const report: Reporter['report'] = (rule, finding) => {
      if (isEnabled(rule)) findings.add(rule, finding);
    };
    try {
      reportDirectives(test, checks, outline, report);
      const outcome = isEnabled(LIT_RULES.checkFails) ? this.outcome : undefined;
      for (const finding of outcome ? findingsOfFailures(outcome.results, this, outcome.predictor) : [])
        report(LIT_RULES.checkFails, finding);
      if (isEnabled(LIT_RULES.checkFails) && this.best?.failure) findings.add(internalError, this.best.failure);
    } catch (error) {
      findings.add(internalError, failureOf(error));
    }
    return findings.toDiagnostics(undefined).map((diagnostic) => placeDiagnostic(diagnostic, 0, source));
  }

  withExpectations(found: readonly Diagnostic[]): Diagnostic[] {
    // We cannot tell what another LLVM prints, and an llc that refuses the file prints nothing.
    const isOutOfReach = found.some(({ rule, severity }) => rule === otherVersion || severity === 'error');
    const kept = isOutOfReach ? found.filter(({ rule }) => rule !== LIT_RULES.checkFails) : found;
    return applyExpectations(kept, this, () => this.outcome);
  }
}

function failureOf(error: unknown): Finding {
  return findingOfFailure(Object.values(LIT_RULES), error, rangeOn(0, { start: 0, end: 0 }));
}

// How FileCheck will fare on each RUN line that we can predict, under one release. It lasts across edits.
import { canonical, PatternMatcher } from '../../frontend/filecheck/pattern.ts';
import type { Dialect, LineReader } from '../../frontend/mir/line-reader.ts';
import type { Release } from '../../release/release.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import type { FunctionUnit, Surroundings } from '../function-unit.ts';
import type { Outline, PlacedFunction } from '../outline.ts';
import { predict, type Prediction } from './predict.ts';
import { runChecks, type BlockResults, type RunResult } from './run-checks.ts';
import { checksWith, type CheckLine, type WaitRun } from './test.ts';

/** In steps of a regex's program, for all the patterns of a file. What is left when it is spent is not judged. */
const MATCHING_BUDGET = 20_000_000;

export class Predictor {
  readonly release: Release;
  private readonly readerFor: (dialect: Dialect) => LineReader;
  private readonly matcher = new PatternMatcher();
  private readonly predictions = new WeakMap<Surroundings, WeakMap<FunctionUnit, Map<WaitRun, Prediction>>>();
  private readonly blocks = new WeakMap<WaitRun, BlockResults>();

  constructor(release: Release, readerFor: (dialect: Dialect) => LineReader) {
    this.release = release;
    this.readerFor = readerFor;
  }

  predictionOf({ unit, part: { surroundings } }: PlacedFunction, run: WaitRun): Prediction {
    const { release, readerFor } = this;
    const byUnit = getOrCreate(this.predictions, surroundings, () => new WeakMap());
    const byRun = getOrCreate(byUnit, unit, () => new Map());
    return getOrCreate(byRun, run, () => predict(unit.text.lines, run, { ...surroundings, release, readerFor }));
  }

  /** Undefined if this release does not read the file. `irLines` are those of its IR, if it has any. */
  resultsOf(
    runs: readonly WaitRun[],
    { functions }: Outline,
    checks: readonly CheckLine[],
    irLines: readonly string[] | undefined,
  ): Map<WaitRun, RunResult> | undefined {
    // A label that is a bare name is found in the IR first, also in the one that llc makes up.
    const ir = (irLines ?? functions.map(({ unit }) => ` define void @${unit.text.name}() {`))
      .map((line) => canonical(line.split(';', 1)[0]!))
      .join('\n');
    const results = new Map<WaitRun, RunResult>();
    this.matcher.budget = MATCHING_BUDGET;
    for (const run of runs) {
      const predicted = functions.map((placed) => ({ placed, prediction: this.predictionOf(placed, run) }));
      if (predicted.some(({ prediction }) => prediction.isRefused)) return undefined;
      const cache = getOrCreate(this.blocks, run, () => new Map());
      results.set(run, runChecks(checksWith(run.prefixes, checks), ir, predicted, this.matcher, cache));
    }
    return results;
  }
}

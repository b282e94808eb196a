import { Comparer } from '../rules/order/compare.ts';
import type { Version } from '../rules/order/comparison.ts';
import { ORDER_RULES } from '../rules/order/rules.ts';
import { isSelected, type Finding, type Reporter } from '../rules/rule.ts';
import { getOrCreate } from '../support/get-or-create.ts';
import { groupBy } from '../support/group-by.ts';
import { forEachInSteps, type Steps } from '../support/in-steps.ts';
import { rangeOn, type SourceText } from '../text/source.ts';
import { byPosition, placeDiagnostic, type Diagnostic } from './diagnostic.ts';
import type { MirDocument, PlacedFunction } from './document.ts';
import { Findings } from './findings.ts';
import type { FunctionUnit } from './function-unit.ts';
import { needsOwnWaits, newlyMissingWaits } from './missing-waits.ts';
import { applyPreferences } from './preferences.ts';
import { finish } from './steps.ts';

/** In lines. A shorter function is read when it first differs, which is not felt. */
const WORTH_PREPARING = 2000;

/** An earlier version of a file, against which reorderings are checked. An edit between two steps voids the rest. */
export class Baseline {
  readonly source: SourceText;
  private document: MirDocument | undefined;
  /** By function of `document`, which has new ones when the settings change. */
  private readonly comparers = new WeakMap<PlacedFunction, Comparer>();
  /** From a function of the other version to the one here that has the same text. */
  private readonly unchanged = new WeakMap<FunctionUnit, FunctionUnit>();

  constructor(source: SourceText) {
    this.source = source;
  }

  /** The `order` diagnostics of `current`, for an editor that shows its other diagnostics anyway. */
  compare(current: MirDocument): Diagnostic[] {
    return finish(this.compareInSteps(current));
  }

  compareInSteps(current: MirDocument): Steps<Diagnostic[]> {
    return this.changes(current, false);
  }

  /** Those, and the waits and NOPs that `current` lacks and the baseline did not. */
  diff(current: MirDocument): Diagnostic[] {
    return finish(this.diffInSteps(current));
  }

  diffInSteps(current: MirDocument): Steps<Diagnostic[]> {
    return this.changes(current, true);
  }

  /** Reads the long functions of both versions, so that the first edit is compared as quickly as any other. */
  *prepare(current: MirDocument): Steps {
    const earlier = this.readLike(current);
    yield* earlier.outlineInSteps();
    for (const [old, placed] of pairsOf(earlier, current)) {
      if (!old || !placed || old.end - old.start < WORTH_PREPARING) continue;
      yield;
      const comparer = yield* this.comparerOf(earlier, old);
      yield;
      yield* comparer.prepare();
      yield* comparer.report(yield* comparer.pair(versionOf(current, placed)), () => undefined);
    }
  }

  /** Opcodes and registers compare only within one release's tables. */
  readLike(current: MirDocument): MirDocument {
    const release = current.chooseRelease();
    if (this.document?.releases[0] !== release) {
      this.document = current.fork();
      this.document.source = this.source;
    }
    this.document.settings = current.settings;
    this.document.include = current.include;
    return this.document;
  }

  private *changes(current: MirDocument, findsMissingWaits: boolean): Steps<Diagnostic[]> {
    const earlier = this.readLike(current);
    yield* earlier.outlineInSteps();
    const all: Diagnostic[][] = [];
    const notCompared = (name: string, start: number, finding: Finding): Steps<Diagnostic[]> =>
      gather(current, name, start, (report) =>
        forEachInSteps([finding], (each) => report(ORDER_RULES.notCompared, each)),
      );

    for (const [old, placed] of pairsOf(earlier, current)) {
      if (!placed) {
        const { name } = old!.unit;
        const range = rangeOn(0, { start: 0, end: current.source.list.at(0)!.length });
        all.push(yield* notCompared(name, 0, { range, message: `The baseline's function '${name}' is missing` }));
        continue;
      }
      const { start, unit } = placed;
      if (old && this.isUnchanged(old.unit, unit)) continue;
      const { name, nameRange: range } = unit;
      if (!old) {
        all.push(yield* notCompared(name, start, { range, message: `The baseline has no function '${name}'` }));
        continue;
      }
      const comparer = yield* this.comparerOf(earlier, old);
      const comparison = yield* comparer.pair(versionOf(current, placed));
      all.push(yield* gather(current, name, start, (report) => comparer.report(comparison, report)));
      if (!findsMissingWaits || !needsOwnWaits(comparison.after)) continue;
      const message = 'No GPU is named, so the waits and NOPs that this order needs are not checked; give --mcpu';
      all.push(
        comparison.after.hasGpu
          ? yield* newlyMissingWaits(comparison, yield* diagnosticsOf(current, placed), diagnosticsOf(earlier, old))
          : yield* notCompared(name, start, { range, message }),
      );
    }
    return all.flat().sort(byPosition);
  }

  private *comparerOf(earlier: MirDocument, old: PlacedFunction): Steps<Comparer> {
    if (!this.comparers.has(old)) yield* earlier.contextInSteps(old);
    return getOrCreate(this.comparers, old, () => new Comparer(versionOf(earlier, old)));
  }

  private isUnchanged(old: FunctionUnit, unit: FunctionUnit): boolean {
    if (this.unchanged.get(unit) === old) return true;
    const [{ lines, info }, oldLines] = [unit.text, old.text.lines];
    // Macros and symbols stand outside the function.
    if (info.isAssembly || lines.length !== oldLines.length) return false;
    const isSame = lines.findLastIndex((line, at) => line !== oldLines[at]) < 0;
    if (isSame) this.unchanged.set(unit, old);
    return isSame;
  }
}

type Pair = readonly [old: PlacedFunction | undefined, current: PlacedFunction | undefined];

/** Functions are paired by name. Those that only the baseline has come last. */
function pairsOf(earlier: MirDocument, current: MirDocument): Pair[] {
  const unpaired = groupBy(earlier.outline.functions, ({ unit }) => unit.name);
  const pairs = current.outline.functions.map((placed): Pair => [unpaired.get(placed.unit.name)?.shift(), placed]);
  return pairs.concat([...unpaired.values()].flat().map((old): Pair => [old, undefined]));
}

/** What the user sees of the findings in the function at `start`. */
function* gather(
  { settings, source, outline, isTest }: MirDocument,
  name: string,
  start: number,
  find: (report: Reporter['report']) => Steps,
): Steps<Diagnostic[]> {
  const findings = new Findings();
  yield* find((rule, finding) => {
    if (isSelected(rule.code, settings.only)) findings.add(rule, finding);
  });
  const placed: Diagnostic[] = [];
  yield* forEachInSteps(findings.toDiagnostics(name), (each) => placed.push(placeDiagnostic(each, start, source)));
  return applyPreferences(placed, settings, outline, source.list, isTest);
}

function* diagnosticsOf(document: MirDocument, placed: PlacedFunction): Steps<Diagnostic[]> {
  yield* document.analyseFunction(placed);
  return document.diagnosticsOf(placed);
}

function versionOf(document: MirDocument, placed: PlacedFunction): Version {
  return { ...document.contextOf(placed), nameRange: placed.unit.nameRange, start: placed.start };
}

import { groupBy } from '../support/group-by.ts';
import { compareVersions } from '../rules/order/compare.ts';
import { comparisonOf, type Version } from '../rules/order/comparison.ts';
import { ORDER_RULES } from '../rules/order/rules.ts';
import { isSelected, type Finding, type Reporter } from '../rules/rule.ts';
import { rangeOn, type SourceText } from '../text/source.ts';
import { byPosition, placeDiagnostic, type Diagnostic } from './diagnostic.ts';
import { MirDocument, type PlacedFunction } from './document.ts';
import { Findings } from './findings.ts';
import { needsOwnWaits, newlyMissingWaits } from './missing-waits.ts';
import { applyPreferences } from './preferences.ts';

/** An earlier version of a file, against which reorderings are checked. */
export class Baseline {
  readonly source: SourceText;
  private document: MirDocument | undefined;

  constructor(source: SourceText) {
    this.source = source;
  }

  /** The `order` diagnostics of `current`, for an editor that shows its other diagnostics anyway. */
  compare(current: MirDocument): Diagnostic[] {
    return this.changes(current, false);
  }

  /** Those, and the waits and NOPs that `current` lacks and the baseline did not. */
  diff(current: MirDocument): Diagnostic[] {
    return this.changes(current, true);
  }

  /** Opcodes and registers compare only within one release's tables. */
  readLike(current: MirDocument): MirDocument {
    const release = current.chooseRelease();
    if (this.document?.releases[0] !== release) {
      this.document = new MirDocument('', [release], current.settings);
      this.document.source = this.source;
      this.document.include = current.include;
    }
    this.document.settings = current.settings;
    return this.document;
  }

  /** Functions are paired by name, and an unchanged one costs nearly nothing. */
  private changes(current: MirDocument, findsMissingWaits: boolean): Diagnostic[] {
    const { settings } = current;
    const earlier = this.readLike(current);
    const gather = (name: string, start: number, find: (report: Reporter['report']) => void): Diagnostic[] => {
      const findings = new Findings();
      find((rule, finding) => {
        if (isSelected(rule.code, settings.only)) findings.add(rule, finding);
      });
      const placed = findings.toDiagnostics(name).map((each) => placeDiagnostic(each, start, current.source));
      return applyPreferences(placed, settings, current.outline, current.source.list, current.isTest);
    };
    const notCompared = (name: string, start: number, finding: Finding): Diagnostic[] =>
      gather(name, start, (report) => report(ORDER_RULES.notCompared, finding));

    const unpaired = groupBy(earlier.outline.functions, ({ unit }) => unit.text.name);
    const changes = current.outline.functions.flatMap((placed) => {
      const { start, unit } = placed;
      const { name, lines } = unit.text;
      const old = unpaired.get(name)?.shift();
      if (!old)
        return notCompared(name, start, { range: unit.nameRange, message: `The baseline has no function '${name}'` });
      const oldLines = old.unit.text.lines;
      const isSame = lines.length === oldLines.length && lines.every((line, index) => line === oldLines[index]);
      // Macros and symbols stand outside the function.
      if (isSame && !unit.text.info.isAssembly) return [];
      const comparison = comparisonOf(versionOf(earlier, old), versionOf(current, placed));
      const found = gather(name, start, (report) => compareVersions(comparison, report));
      if (!findsMissingWaits || !needsOwnWaits(comparison.after)) return found;
      if (!comparison.after.hasGpu) {
        const message = 'No GPU is named, so the waits and NOPs that this order needs are not checked; give --mcpu';
        return found.concat(notCompared(name, start, { range: unit.nameRange, message }));
      }
      const findOld = (): Diagnostic[] => earlier.diagnosticsOf(old);
      return found.concat(newlyMissingWaits(comparison, current.diagnosticsOf(placed), findOld));
    });
    const losses = [...unpaired.values()].flat().flatMap(({ unit: { text } }) =>
      notCompared(text.name, 0, {
        range: rangeOn(0, { start: 0, end: current.source.lines[0]!.length }),
        message: `The baseline's function '${text.name}' is missing`,
      }),
    );
    return changes.concat(losses).sort(byPosition);
  }
}

function versionOf(document: MirDocument, placed: PlacedFunction): Version {
  return { ...document.contextOf(placed), nameRange: placed.unit.nameRange, start: placed.start };
}

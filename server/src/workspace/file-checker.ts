import { findingOfFailure, internalError } from '../rules/internal-error.ts';
import type { FileCheck, FileContext } from '../rules/rule.ts';
import { notAmdgpu } from '../rules/syntax/other-version.ts';
import { rangeOn, shiftRange, type SourceText } from '../syntax/source.ts';
import { placeDiagnostic, type Diagnostic } from './diagnostic.ts';
import { Findings, ruleFilter } from './findings.ts';
import type { Outline, PlacedFunction } from './layout.ts';

/** Runs the checks that belong to no function, unless they found nothing and the edit stayed within functions. */
export class FileChecker {
  private readonly checks: readonly FileCheck[];
  private lastQuiet: Outline | undefined;

  constructor(checks: readonly FileCheck[]) {
    this.checks = checks;
  }

  check(outline: Outline, text: SourceText): Diagnostic[] {
    const isQuiet = this.lastQuiet && !outline.foreignness && hasSameFunctions(this.lastQuiet, outline);
    const found = isQuiet ? [] : this.find(outline, text).toDiagnostics(undefined);
    this.lastQuiet = found.length === 0 ? outline : undefined;
    return found.map((diagnostic) => placeDiagnostic(diagnostic, 0, text));
  }

  private find({ functions, surroundings, moduleStart, isLog, foreignness }: Outline, text: SourceText): Findings {
    const findings = new Findings();
    if (foreignness) {
      const range = rangeOn(0, { start: 0, end: text.list.at(0)!.length });
      findings.add(notAmdgpu, { range, message: `${foreignness}, so it is not checked` });
      return findings;
    }
    const context: FileContext = {
      ...surroundings,
      get lines() {
        return text.lines;
      },
      moduleStart,
      isLog,
      functions: functions.map(({ start, unit }) => ({
        start,
        name: unit.text.name,
        nameRange: shiftRange(unit.nameRange, start),
        compilations: unit.compilations(surroundings),
        stage: () => unit.context(surroundings).stage,
      })),
      isEnabled: ruleFilter(surroundings.settings, undefined),
      report: (rule, finding) => {
        if (context.isEnabled(rule)) findings.add(rule, finding);
      },
    };
    for (const check of this.checks) {
      try {
        check.run(context);
      } catch (error) {
        findings.add(internalError, findingOfFailure(check.rules, error, rangeOn(0, { start: 0, end: 0 })));
      }
    }
    return findings;
  }
}

/** Whether the two differ at most within the functions, their names aside. */
function hasSameFunctions(a: Outline, b: Outline): boolean {
  const isSame = ({ unit }: PlacedFunction, index: number): boolean => {
    const other = b.functions[index]!.unit;
    return unit === other || unit.text.name === other.text.name;
  };
  return (
    a.surroundings === b.surroundings &&
    a.isLog === b.isLog &&
    a.functions.length === b.functions.length &&
    a.functions.every(isSame)
  );
}

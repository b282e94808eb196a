import { findingOfFailure, internalError } from '../rules/internal-error.ts';
import type { FileCheck, FileContext, Reporter } from '../rules/rule.ts';
import { reportMisplaced } from '../rules/syntax/framing.ts';
import { notAmdgpu } from '../rules/syntax/other-version.ts';
import { rangeOn, shiftRange, type SourceText } from '../text/source.ts';
import { placeDiagnostic, type Diagnostic } from './diagnostic.ts';
import { Findings, ruleFilter } from './findings.ts';
import { ANOTHER_TARGET, type Foreignness } from './foreign.ts';
import type { Outline, OutlinePart, PlacedFunction } from './outline.ts';
import { withGetter } from '../support/with-getter.ts';

/** Runs the checks that belong to no function, unless they found nothing and the edit stayed within functions. */
export class FileChecker {
  private readonly checks: readonly FileCheck[];
  private lastQuiet: Outline | undefined;

  constructor(checks: readonly FileCheck[]) {
    this.checks = checks;
  }

  check(outline: Outline, text: SourceText): Diagnostic[] {
    const findings = new Findings();
    const isEnabled = ruleFilter(outline.surroundings.settings, undefined);
    const said = new Map<string, OutlinePart>();
    const isQuiet = this.lastQuiet && hasSameFunctions(this.lastQuiet, outline);
    for (const part of isQuiet ? [] : outline.parts.filter(({ foreignness }) => !foreignness)) {
      const report: Reporter['report'] = (rule, finding) => {
        // A log has a part for each function, and what they share is worth saying once.
        const key = `${rule.code} ${finding.severity} ${String(finding.message)}`;
        if (!isEnabled(rule) || (part.invocation && (said.get(key) ?? part) !== part)) return;
        said.set(key, part);
        findings.add(rule, finding);
      };
      this.checkPart(part, text, { isEnabled, report }, findings);
    }
    this.lastQuiet = findings.toDiagnostics(undefined).length === 0 ? outline : undefined;

    for (const each of outline.misplaced) {
      reportMisplaced(each, text.list, (rule, finding) => isEnabled(rule) && findings.add(rule, finding));
    }
    const note = ({ what }: Foreignness, line: number): void => {
      const range = rangeOn(line, { start: 0, end: text.list.at(line)!.length });
      findings.add(notAmdgpu, { range, message: `This is ${what}, so it is not checked` });
    };
    for (const { foreignness, start } of outline.parts) if (foreignness) note(foreignness, start);
    if (outline.hasForeignDumps && outline.functions.length === 0) note(ANOTHER_TARGET, 0);
    return findings.toDiagnostics(undefined).map((diagnostic) => placeDiagnostic(diagnostic, 0, text));
  }

  private checkPart(part: OutlinePart, text: SourceText, reporter: Reporter, findings: Findings): void {
    const { surroundings, ir, units, invocation } = part;
    const facts: Omit<FileContext, 'lines'> = {
      ...surroundings,
      ...reporter,
      moduleStart: (ir?.whole ?? ir)?.start ?? 0,
      isLog: invocation !== undefined,
      functions: units.map(({ start, unit }) => ({
        start,
        name: unit.name,
        nameRange: shiftRange(unit.nameRange, start),
        subtargets: unit.subtargets(surroundings),
        stage: () => unit.context(surroundings).stage,
      })),
    };
    const context = withGetter(facts, 'lines', () => text.lines);
    for (const check of this.checks) {
      if (surroundings.assembly && !check.rules.some((rule) => rule.appliesToAssembly)) continue;
      try {
        check.run(context);
      } catch (error) {
        findings.add(internalError, findingOfFailure(check.rules, error, rangeOn(0, { start: 0, end: 0 })));
      }
    }
  }
}

/** Whether the two differ at most within the functions, their names aside. */
function hasSameFunctions(a: Outline, b: Outline): boolean {
  const isSame = ({ unit, part }: PlacedFunction, index: number): boolean => {
    const other = b.functions[index]!;
    const isSamePart = part.surroundings === other.part.surroundings && !part.invocation === !other.part.invocation;
    return isSamePart && (unit === other.unit || unit.name === other.unit.name);
  };
  return (
    a.parts.length === b.parts.length &&
    a.parts.every(
      ({ surroundings, foreignness }, index) => !foreignness && surroundings === b.parts[index]!.surroundings,
    ) &&
    a.functions.length === b.functions.length &&
    a.functions.every(isSame)
  );
}

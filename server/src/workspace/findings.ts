import type { Settings } from '@amdgpu-mir/shared';
import { isIn, rulesOf } from '../release/lifetime.ts';
import { groupBy } from '../support/group-by.ts';
import type { Target } from '../target/target.ts';
import {
  groupOf,
  isSelected,
  SEVERITIES,
  type Finding,
  type Group,
  type Rule,
  type Severity,
  messageFor,
} from '../rules/rule.ts';
import { ALL_RULES } from '../rules/index.ts';
import { otherVersion } from '../rules/syntax/other-version.ts';
import { GPU_RULES } from '../rules/verify/target.ts';
import { listOf } from '../support/wording.ts';
import { getOrCreate } from '../support/get-or-create.ts';
import { withFixes, type Diagnostic } from './diagnostic.ts';
import type { Fix } from '../fixes/fix.ts';

interface GpuFinding {
  readonly finding: Finding;
  readonly gpu: string | undefined;
  readonly round: number;
  readonly listFixes: () => readonly Fix[];
}

/** Gathers findings, and makes one diagnostic of those that several GPUs share. */
export class Findings {
  private readonly byCause = new Map<string, { rule: Rule; reports: GpuFinding[] }>();

  add(rule: Rule, finding: Finding, gpu?: string, round = 0, listFixes = () => finding.fixes ?? []): void {
    const { start, end } = finding.range;
    const key = `${rule.code} ${start.line} ${finding.identity ?? `${start.character}-${end.character}`}`;
    const cause = this.byCause.get(key);
    if (!cause) this.byCause.set(key, { rule, reports: [{ finding, gpu, round, listFixes }] });
    else if (cause.reports.at(-1)!.round !== round) cause.reports.push({ finding, gpu, round, listFixes });
  }

  hasGroup(group: Group): boolean {
    return [...this.byCause.values()].some(({ rule }) => groupOf(rule.code) === group);
  }

  toDiagnostics(functionName: string | undefined): Diagnostic[] {
    return Array.from(this.byCause.values(), ({ rule, reports }, sequence): Diagnostic => {
      const ranked = reports.toSorted((a, b) => (b.finding.weight ?? 0) - (a.finding.weight ?? 0));
      const { finding, listFixes } = ranked[0]!;
      const severities = reports.map((report): Severity => report.finding.severity ?? rule.severity);
      const data = {
        rule,
        code: rule.code,
        severity: SEVERITIES.find((severity) => severities.includes(severity))!,
        range: finding.range,
        message: messageOf(ranked),
        function: functionName,
        sectionStart: 0,
        gpus: gpusOf(reports),
        related: finding.related ?? [],
        isUnnecessary: finding.isUnnecessary ?? false,
        isMissedByLlc: reports.some((report) => report.finding.isMissedByLlc),
        isLikelyTypo: reports.some((report) => report.finding.isLikelyTypo),
        isWeakSign: finding.isWeakSign ?? false,
        path: finding.path,
        sequence,
        round: reports[0]!.round,
      };
      return withFixes(data, listFixes);
    });
  }
}

const results = new WeakMap<Settings, Map<Target | undefined, Map<Rule, boolean>>>();

/** Tells which rules are enabled. `target` is undefined when no GPU is known. */
export function ruleFilter(settings: Settings, target: Target | undefined): (rule: Rule) => boolean {
  const byTarget = getOrCreate(results, settings, () => new Map());
  const known = getOrCreate(byTarget, target, () => new Map());
  const decide = (rule: Rule): boolean => isRuleEnabled(rule, settings, target);
  return (rule) => known.get(rule) ?? getOrCreate(known, rule, decide);
}

function isRuleEnabled(rule: Rule, settings: Settings, target: Target | undefined): boolean {
  // These decide which other findings count, whatever is selected.
  if (rule === otherVersion || rule.namesSomethingNew) return true;
  if (settings.rules !== 'latest' && !isIn(rulesOf(settings), rule)) return false;
  if (rule.appliesTo && !(target && rule.appliesTo(target))) return false;
  if (isSelected(rule.code, settings.only)) return true;
  // A user who selects a rule that needs a GPU must be told that there is none.
  return GPU_RULES.includes(rule) && ALL_RULES.some((each) => each.appliesTo && isSelected(each.code, settings.only));
}

function gpusOf(reports: readonly GpuFinding[]): string[] {
  return [...new Set(reports.flatMap(({ gpu }) => gpu ?? []))];
}

function messageOf(reports: readonly GpuFinding[]): string {
  const byWording = groupBy(reports, ({ finding }) => (reports.length > 1 ? messageFor(finding, '') : ''));
  return Array.from(byWording.values(), (same) =>
    messageFor(same[0]!.finding, listOf(gpusOf(same)) || 'this GPU'),
  ).join('. ');
}

// What is wrong with a test's directives, whatever llc prints.
import type { Fix } from '../../fixes/fix.ts';
import { spanOfPattern, SUFFIXES } from '../../frontend/filecheck/directive.ts';
import { optionValues } from '../../frontend/mir/lit.ts';
import { replaceSpan } from '../../frontend/mir/lines.ts';
import { LIT_RULES } from '../../rules/lit/index.ts';
import { didYouMean, nearestNames } from '../../rules/nearest.ts';
import type { Reporter } from '../../rules/rule.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import { partitionPoint } from '../../support/partition-point.ts';
import { rangeOn, type Span } from '../../text/source.ts';
import type { Outline } from '../outline.ts';
import type { CheckLine, LitTest } from './test.ts';

type Report = Reporter['report'];

const NAME_LABEL = /^\s*name:\s*([\w.$-]+)(\{\{\$\}\})?\s*$/d;
/** A comment such as `# DPP: needs two wait states` is prose. */
const LOOKS_LIKE_CODE = /[$%]\w|\b[A-Z]+_[A-Z]|\{\{|\[\[|\bbb\.\d|^\s*[sv]_\w/;
/** Each suggestion compares a name with those of all functions. */
const MOST_SUGGESTIONS = 20;

export function reportDirectives(test: LitTest, checks: readonly CheckLine[], outline: Outline, report: Report): void {
  const used = new Set<string>();
  const skipped = new Map<string, CheckLine[]>();
  for (const check of checks) {
    const { prefix, hasColon } = check.directive;
    if (hasColon && test.prefixes.has(prefix)) used.add(prefix);
    else if (!reportMisspelt(check, test, report)) getOrCreate(skipped, prefix, () => []).push(check);
  }
  for (const { prefixes, readsThisFile, allowsUnusedPrefixes } of test.fileChecks) {
    const unused = prefixes.filter(({ text }) => !used.has(text));
    if (!readsThisFile || (allowsUnusedPrefixes && unused.length < prefixes.length)) continue;
    for (const prefix of unused) {
      const message = `No directive has the prefix ${prefix.text}, so FileCheck fails`;
      report(LIT_RULES.prefixWithoutChecks, { range: rangeOn(prefix.line, prefix), message });
    }
  }
  if (test.fileChecks.every(({ readsThisFile }) => readsThisFile)) reportUnusedPrefixes(skipped, test, outline, report);
  reportLabels(test, checks, outline, report);
}

function replacing(line: number, span: Span, text: string): Fix[] {
  return [{ title: `Change to ${text}`, edits: () => [replaceSpan(line, span, text)] }];
}

function reportMisspelt({ line, directive }: CheckLine, { prefixes }: LitTest, report: Report): boolean {
  const { start, end, prefix, suffix, pattern, column, hasColon } = directive;
  const range = rangeOn(line, directive);
  if (!hasColon) {
    const stray = { start: column, end: column + (/^\s*[:;]/.exec(pattern)?.[0].length ?? 0) };
    const fixes = [{ title: 'Add the colon', edits: () => [replaceSpan(line, stray, ':')] }];
    const message = 'FileCheck skips this line: the directive is not directly followed by a colon';
    report(LIT_RULES.misspeltDirective, { range, message, fixes });
    return true;
  }
  const [, stem = '', word = ''] = /^(.*)[-_]([A-Za-z]+)$/.exec(prefix) ?? [];
  if (suffix !== undefined || !prefixes.has(stem)) return false;
  const sorted = (text: string): string => text.toUpperCase().split('').sort().join('');
  const meant = nearestNames(word, SUFFIXES)[0] ?? SUFFIXES.find((each) => sorted(each) === sorted(word));
  if (!meant) return false;
  const right = `${stem}-${meant}`;
  report(LIT_RULES.misspeltDirective, {
    range,
    message: `FileCheck has no directive ${prefix}${didYouMean([meant === 'COUNT' ? `${right}-N, with a number` : right])}`,
    fixes: meant === 'COUNT' ? [] : replacing(line, { start, end }, right),
  });
  return true;
}

function reportUnusedPrefixes(
  skipped: ReadonlyMap<string, readonly CheckLine[]>,
  { prefixes }: LitTest,
  { runComments }: Outline,
  report: Report,
): void {
  if (skipped.size === 0) return;
  // Another program may hand a prefix on to FileCheck, as llvm-reduce does.
  const named = new Set(runComments.flatMap(({ command }) => command.match(/[\w-]+/g) ?? []));
  for (const [prefix, lines] of skipped) {
    const first = lines.find(({ directive }) => directive.suffix ?? LOOKS_LIKE_CODE.test(directive.pattern));
    if (!first || named.has(prefix) || /\bllc\b/.test(first.directive.pattern)) continue;
    const span = { start: first.directive.start, end: first.directive.start + prefix.length };
    const nearest = nearestNames(prefix, prefixes);
    const outcome = lines.length > 1 ? `its ${lines.length} lines check` : 'this line checks';
    report(LIT_RULES.unusedPrefix, {
      range: rangeOn(first.line, span),
      message: `No RUN line uses the prefix ${prefix}, so ${outcome} nothing${didYouMean(nearest)}`,
    });
  }
}

/** Only where llc prints this file's functions as MIR. */
function reportLabels({ fileChecks }: LitTest, checks: readonly CheckLine[], outline: Outline, report: Report): void {
  const { functions, parts, misplaced, surroundings } = outline;
  if (parts.length > 1 || functions.length === 0 || misplaced.length > 0) return;
  const printsMir = fileChecks.filter(
    ({ pipe: [llc, ...more], readsThisFile, isPlain }) =>
      llc &&
      more.length === 0 &&
      readsThisFile &&
      isPlain &&
      !llc.expectsFailure &&
      llc.words.some(({ text }) => /^<?%s$/.test(text)) &&
      optionValues(llc, 'run-pass', 'passes').some(({ text }) => !text.includes('outliner')),
  );
  const prefixes = new Set(printsMir.flatMap((each) => each.prefixes.map(({ text }) => text)));
  // llc also prints a function that only the IR has.
  const names = [
    ...functions.map(({ unit }) => unit.text.name),
    ...(surroundings.module?.functions.keys() ?? []),
  ].sort();
  let count = 0;
  for (const { line, directive } of checks) {
    if (directive.suffix !== 'LABEL' || !directive.hasColon || !prefixes.has(directive.prefix)) continue;
    const found = NAME_LABEL.exec(directive.pattern);
    const [, name, isWhole] = found ?? [];
    if (name === undefined) continue;
    const next = names[partitionPoint(names, (each) => each < name)];
    if (isWhole ? next === name : next?.startsWith(name)) continue;
    const [start, end] = found!.indices![1]!;
    const nearest = count++ < MOST_SUGGESTIONS ? nearestNames(name, names) : [];
    report(LIT_RULES.unknownLabel, {
      range: rangeOn(line, spanOfPattern(directive)),
      message: `There is no function ${name}, so FileCheck fails here${didYouMean(nearest)}`,
      fixes: nearest[0]
        ? replacing(line, { start: directive.column + start, end: directive.column + end }, nearest[0])
        : [],
    });
  }
}

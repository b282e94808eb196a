// A test has its faults on purpose. Those that it expects, and those that are normal for a reduced test, are infos.
import type { LlcCommand } from '../../mir/llc-command.ts';
import { WAIT_PASSES, type WaitGroup } from '../../mir/stage.ts';
import { isIn } from '../../release/lifetime.ts';
import { NORMAL_IN_REDUCED_TEST } from '../../rules/lit/index.ts';
import { groupOf, type Related } from '../../rules/rule.ts';
import { partitionPoint } from '../../support/partition-point.ts';
import { rangeOn } from '../../text/source.ts';
import { withFixes, type Diagnostic } from '../diagnostic.ts';
import type { PlacedFunction } from '../outline.ts';
import type { Predictor } from './predictor.ts';
import type { RunResult } from './run-checks.ts';
import type { WaitRun } from './test.ts';
import type { TestVersion } from './write-checks.ts';

export interface Outcome {
  readonly predictor: Predictor;
  readonly results: ReadonlyMap<WaitRun, RunResult>;
}

export function applyExpectations(
  found: readonly Diagnostic[],
  version: TestVersion,
  outcomeOf: () => Outcome | undefined,
): Diagnostic[] {
  const { outline, test, checks } = version;
  const { functions, parts, runComments } = outline;
  const { llvm, stage } = outline.surroundings.settings;
  const isXfail = runComments.some(({ keyword }) => keyword === 'XFAIL');
  let refusers: ReadonlySet<string> | undefined;
  const mayBeRefusedBy = (group: string): boolean => {
    refusers ??= refusersIn(checks.map(({ directive }) => directive.pattern).join('\n'));
    // After the parser has failed, nothing else is looked at.
    return refusers.size === 0 || refusers.has(group) || refusers.has('syntax');
  };

  return found.map((diagnostic) => {
    const { code, severity, range } = diagnostic;
    const group = groupOf(code);
    if (severity === 'hint' || group === 'lit') return diagnostic;
    const { commands } = (parts.findLast(({ start }) => start <= range.start.line) ?? outline).surroundings;
    if (severity === 'error') {
      // Choosing a release asks whether its llc accepts the file.
      const isAsked = llvm !== 'auto' && llvm !== 'other';
      const isExpected = isXfail || (isRefusalExpected(diagnostic, commands) && mayBeRefusedBy(group));
      return isExpected && !isAsked ? asInfo(diagnostic, 'The test expects llc to fail') : diagnostic;
    }
    if (commands.length > 0 && commands.every(({ expectsFailure }) => expectsFailure))
      return severity === 'warning' ? asInfo(diagnostic, 'The test expects llc to fail') : diagnostic;
    if (test.fileChecks.length === 0 || stage === 'final') return diagnostic;

    const runsPass = commands.some(({ passes }) => passes.length > 0);
    const isReduced = runsPass || commands.some(({ startAfter }) => startAfter !== undefined);
    if (isReduced && severity === 'warning' && NORMAL_IN_REDUCED_TEST.has(code))
      return asInfo(diagnostic, 'A test of a pass may not care');
    const placed = functions[partitionPoint(functions, ({ start }) => start <= range.start.line) - 1];
    const isMissingWait = diagnostic.rule.stage !== undefined && runsPass && placed;
    return isMissingWait
      ? describeMissingWait(diagnostic, diagnostic.rule.stage, placed, commands, outcomeOf())
      : diagnostic;
  });
}

function asInfo(diagnostic: Diagnostic, remark: string, related: readonly Related[] = []): Diagnostic {
  const message = `${diagnostic.message}${diagnostic.message.endsWith('?') ? '' : '.'} ${remark}`;
  return withFixes(diagnostic, () => diagnostic.fixes, {
    severity: 'info',
    message,
    related: [...diagnostic.related, ...related],
  });
}

/** On each GPU that has the error, a RUN line has `not llc`. */
function isRefusalExpected({ gpus }: Diagnostic, commands: readonly LlcCommand[]): boolean {
  const failing = commands.filter(({ expectsFailure }) => expectsFailure);
  if (failing.length === commands.length) return failing.length > 0;
  return gpus.length > 0 && gpus.every((gpu) => failing.some(({ mcpu }) => (mcpu?.name ?? 'generic') === gpu));
}

/** Which parts of llc the CHECK lines expect to hear from. llc stops at the first, so an earlier error breaks the test. */
function refusersIn(patterns: string): Set<string> {
  const signs = { verify: /Bad machine code/, syntax: /\berror:|:\d+:\d+:|@LINE/, pass: /LLVM ERROR/ };
  return new Set(Object.entries(signs).flatMap(([group, sign]) => (sign.test(patterns) ? group : [])));
}

function describeMissingWait(
  diagnostic: Diagnostic,
  group: WaitGroup,
  placed: PlacedFunction,
  commands: readonly LlcCommand[],
  outcome: Outcome | undefined,
): Diagnostic {
  const { rule, gpus, range } = diagnostic;
  const runs = Array.from(outcome?.results ?? [], ([run, { expecting }]) => ({
    run,
    expecting,
    prediction: outcome!.predictor.predictionOf(placed, run),
  })).filter(({ run, prediction }) => run.groups.includes(group) && gpus.includes(prediction.gpu));
  const fixing = runs.filter(({ prediction }) => prediction.causes.has(range.start.line - placed.start));
  const [check] = fixing.flatMap(({ prediction, expecting }) =>
    prediction.causes
      .get(range.start.line - placed.start)!
      .flatMap((cause) => expecting.get(placed.start + cause) ?? []),
  );
  if (check) {
    const related = { range: rangeOn(check.line, check.directive), message: 'The check that expects it' };
    return asInfo(diagnostic, `It is expected by CHECK on line ${check.line + 1}`, [related]);
  }
  const pass = WAIT_PASSES[group];
  if (fixing.length > 0)
    return asInfo(diagnostic, `${pass} fixes it in this test, and no CHECK line expects that (source: ${rule.source})`);
  if (!commands.some(({ passes }) => passes.includes(pass))) return asInfo(diagnostic, 'A test of a pass may not care');
  const { major } = outcome?.predictor.release ?? placed.part.surroundings.release;
  const isLeft = !isIn(major, rule) || runs.some(({ prediction, run }) => !prediction.doubt && run.groups[0] === group);
  return asInfo(
    diagnostic,
    `${isLeft ? 'The test does not expect it' : `This is a test of ${pass}`} (source: ${rule.source})`,
  );
}

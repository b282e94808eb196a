// What llc prints for one function after the passes that insert waits: our fixes under its release's rules.
import { DEFAULT_SETTINGS, type Settings } from '@amdgpu-mir/shared';
import { canonical } from '../../frontend/filecheck/pattern.ts';
import { printBody, upToOpcode, type PrintedLine } from '../../frontend/mir/print-body.ts';
import { nopCapacity } from '../../model/hazards/timeline.ts';
import type { FunctionContext } from '../../rules/rule.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import type { Target } from '../../target/target.ts';
import { isWaitcnt } from '../../target/waitcnt.ts';
import { SourceText } from '../../text/source.ts';
import { placeDiagnostic } from '../diagnostic.ts';
import { chooseBatch } from '../fix-batch.ts';
import { FunctionUnit, type Surroundings } from '../function-unit.ts';
import { finish } from '../steps.ts';
import { doubtAboutFinding, doubtAboutFunction, doubtAboutPass } from './doubts.ts';
import type { WaitRun } from './test.ts';

export interface PredictedLine extends PrintedLine {
  /** For a line that the pass inserts or changes: the line of the function's instruction that it is, or stands above. */
  readonly cause?: number | undefined;
}

export interface Prediction {
  readonly gpu: string;
  /** Why we cannot tell what llc prints, if we cannot. Completes "because ...". There are no lines then. */
  readonly doubt: string | undefined;
  /** This release does not read the function. */
  readonly isRefused: boolean;
  readonly lines: readonly PredictedLine[];
  /** The lines as FileCheck reads them, each with its line end. */
  readonly texts: readonly string[];
  /** For the line of each finding that the pass fixes, the `cause`s that its fix may have, the likelier first. */
  readonly causes: ReadonlyMap<number, readonly number[]>;
}

const MOST_ROUNDS = 20;
const NOTHING_SHARED = { prefix: 0, suffix: 0 };
/** Rules are selected once for each object. */
const SETTINGS = new Map<string, Settings>();

/** `base` has the release to follow. */
export function predict(original: readonly string[], { llc, groups }: WaitRun, base: Surroundings): Prediction {
  const { major } = base.release;
  const stages = groups.map((group) => {
    const rules = `llvm-${major}` as Settings['rules'];
    const settings = getOrCreate(SETTINGS, `${rules} ${group}`, () => ({ ...DEFAULT_SETTINGS, rules, only: [group] }));
    return { group, surroundings: { ...base, settings, commands: [llc] } };
  });
  let source = SourceText.of(original.join('\n'));
  let unit = new FunctionUnit(source.lines, undefined, NOTHING_SHARED);
  const first = unit.context(stages[0]!.surroundings);
  const { target } = first;
  const isRefused = !first.hasGpu || first.fn.errors.length > 0;
  const none = { gpu: target.name, isRefused, lines: [], texts: [], causes: new Map() };
  const doubt = isRefused ? `llc ${major} does not read it` : doubtAboutFunction(first);
  if (doubt) return { ...none, doubt };

  const before = printBody(first.fn, target);
  const found: number[] = [];
  let context: FunctionContext = first;
  for (const { group, surroundings } of stages) {
    const passDoubt = doubtAboutPass(group, context);
    if (passDoubt) return { ...none, doubt: passDoubt };
    for (let round = 0; ; round++) {
      const missing = finish(unit.analyse(surroundings)).map((each) => placeDiagnostic(each, 0, source));
      if (missing.length === 0) break;
      const fixDoubt = round < MOST_ROUNDS ? missing.map(doubtAboutFinding).find(Boolean) : 'its fixes do not settle';
      if (fixDoubt) return { ...none, doubt: fixDoubt };
      // Later rounds count lines in the fixed text.
      if (context === first) for (const { range } of missing) found.push(range.start.line);
      source = source.applyEdits(chooseBatch(missing).flat());
      unit = new FunctionUnit(source.lines, undefined, NOTHING_SHARED);
      context = unit.context(surroundings);
    }
  }
  const fixed = context === first ? before : withCauses(before, printBody(context.fn, target), target);
  const lines = groups.includes('hazard') ? fixed.map(withUnsureWaitVdst) : fixed;
  const texts = lines.map(({ text }) => `${canonical(` ${text}`)}\n`);
  return { ...none, doubt: undefined, lines, texts, causes: causesOf(found, before) };
}

function isWait({ opcode }: PrintedLine): boolean {
  return opcode !== undefined && (isWaitcnt(opcode) || opcode.name === 'S_NOP' || opcode.name === 'S_WAITCNT_DEPCTR');
}

/** Fixes delete nothing but waits, so all other lines of `before` are in `after`, in order. */
function withCauses(before: readonly PrintedLine[], after: readonly PrintedLine[], target: Target): PredictedLine[] {
  const lines: PredictedLine[] = [];
  let [old, next] = [0, 0];
  while (next < after.length) {
    const [waits, above]: [PrintedLine[], PrintedLine[]] = [[], []];
    while (old < before.length && isWait(before[old]!)) waits.push(before[old++]!);
    const anchor = before[old++];
    const isAnchor = ({ opcode, text }: PrintedLine): boolean =>
      opcode ? opcode === anchor?.opcode : text === anchor?.text;
    while (next < after.length && !isAnchor(after[next]!)) above.push(after[next++]!);
    const cause = anchor?.line ?? before[old - 2]?.line;
    const known = new Map<string, number>();
    for (const { text } of waits) known.set(text, (known.get(text) ?? 0) + 1);
    for (const line of withNopsApart(waits, above, target)) {
      const count = known.get(line.text) ?? 0;
      known.set(line.text, count - 1);
      lines.push(count > 0 ? line : { ...line, cause });
    }
    const own = after[next++];
    if (own) lines.push(own.text === anchor!.text ? own : { ...own, cause });
  }
  return lines;
}

/** Our fix widens an S_NOP that is there. llc leaves it, and inserts the rest below. */
function withNopsApart(
  old: readonly PrintedLine[],
  fixed: readonly PrintedLine[],
  target: Target,
): readonly PrintedLine[] {
  const nop = old.at(-1);
  const first = fixed.findLastIndex(({ opcode }) => opcode !== nop?.opcode) + 1;
  const kept = old.length - old.findLastIndex(({ opcode }) => opcode !== nop?.opcode) - 1;
  const [widened, ...added] = fixed.slice(first + kept - 1);
  if (nop?.opcode?.name !== 'S_NOP' || !widened || widened.text === nop.text) return fixed;
  const waitStatesOf = ({ text }: PrintedLine): number => Number(/\d+/.exec(text)?.[0]) + 1;
  const indent = nop.text.slice(0, nop.text.indexOf('S_NOP'));
  const capacity = indent.length > 2 ? 8 : nopCapacity(target);
  const nops = [nop];
  let left = added.reduce((sum, each) => sum + waitStatesOf(each), waitStatesOf(widened) - waitStatesOf(nop));
  for (; left > 0; left -= capacity) nops.push({ ...nop, text: `${indent}S_NOP ${Math.min(left, capacity) - 1}` });
  return [...fixed.slice(0, first + kept - 1), ...nops];
}

/** llc sets every waitvdst to the most that is safe. A fix only lowers one that is too high. */
function withUnsureWaitVdst(line: PredictedLine): PredictedLine {
  return line.opcode?.isLDSDIR && line.cause === undefined
    ? { ...line, surePart: upToOpcode(line.text, line.opcode) }
    : line;
}

/** A fix goes above its finding's instruction, or else below it. */
function causesOf(found: readonly number[], before: readonly PrintedLine[]): Map<number, number[]> {
  const causes = new Map(found.map((line): [number, number[]] => [line, []]));
  let below: number[] = [];
  for (const printed of before.toReversed()) {
    if (printed.line === undefined) continue;
    if (!isWait(printed)) below = [printed.line, ...below.slice(0, 1)];
    if (causes.has(printed.line)) causes.set(printed.line, below);
  }
  return causes;
}

// What llc prints for one function after the passes that insert waits: our fixes under its release's rules.
import { DEFAULT_SETTINGS, type Settings } from '@amdgpu-mir/shared';
import { virtualRegistersOf } from '../../analysis/virtual-registers.ts';
import { editsOf } from '../../fixes/fix.ts';
import { canonical } from '../../frontend/filecheck/pattern.ts';
import { printBody, upToOpcode, type PrintedLine, type PrintedRegister } from '../../frontend/mir/print-body.ts';
import { instructionsWith, type MachineFunction } from '../../mir/machine-function.ts';
import type { WaitGroup } from '../../mir/stage.ts';
import { nopCapacity } from '../../model/hazards/timeline.ts';

import { getOrCreate } from '../../support/get-or-create.ts';
import type { Target } from '../../target/target.ts';
import { isWaitcnt } from '../../target/waitcnt.ts';
import { SourceText } from '../../text/source.ts';
import { placeDiagnostic, type Diagnostic } from '../diagnostic.ts';
import { chooseBatch } from '../fix-batch.ts';
import { FunctionUnit, type Surroundings } from '../function-unit.ts';
import { finish } from '../steps.ts';
import { hardenSoftWaits, insertEntryWaits } from './counter-waits.ts';
import { ALWAYS_FIXED, doubtAboutCounterWaits, doubtAboutFinding, doubtAboutFunction } from './doubts.ts';

import type { WaitRun } from './test.ts';
import { isHazardWait } from '../../target/padding.ts';

export interface PredictedLine extends PrintedLine {
  /** For a line that the pass inserts or changes: the line of the function's instruction that it is, or stands above. */
  readonly cause?: number | undefined;
}

export interface Prediction {
  readonly gpu: string;
  /** Why we cannot tell what llc prints, if we cannot. Completes "because ...". The lines are then those before the pass. */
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
  const source = SourceText.of(original.join('\n'));
  const first = versionOf(source);
  const context = first.unit.context(stages[0]!.surroundings);
  const { fn, target } = context;
  const isRefused = !context.hasGpu || fn.errors.length > 0;
  const before = isRefused ? [] : printBody(fn, target, virtualNamesOf(fn));
  const predictionOf = (lines: readonly PredictedLine[], doubt?: string, found: readonly number[] = []): Prediction => {
    const texts = lines.map(({ text }) => `${canonical(` ${text}`)}\n`);
    return { gpu: target.name, isRefused, doubt, lines, texts, causes: causesOf(found, before) };
  };
  const doubt = isRefused ? `llc ${major} does not read it` : doubtAboutFunction(context);
  if (doubt) return predictionOf(before, doubt);

  let version = first;
  const found: number[] = [];
  for (const { group, surroundings } of stages) {
    for (const { range } of findingsOf(first, surroundings)) found.push(range.start.line);
    const next = runPass(group, version, surroundings);
    if (typeof next === 'string') return predictionOf(before, next);
    version = next;
  }
  const last = version.unit.context(stages.at(-1)!.surroundings).fn;
  const fixed = version === first ? before : withCauses(before, printBody(last, target, virtualNamesOf(fn)), target);
  return predictionOf(groups.includes('hazard') ? fixed.map(withUnsureWaitVdst) : fixed, undefined, found);
}

interface Version {
  readonly source: SourceText;
  readonly unit: FunctionUnit;
}

function versionOf(source: SourceText): Version {
  return { source, unit: new FunctionUnit(source.lines, undefined, NOTHING_SHARED) };
}

function findingsOf({ unit }: Version, surroundings: Surroundings): readonly Diagnostic[] {
  return unit.cachedDiagnostics(surroundings) ?? finish(unit.analyse(surroundings));
}

/** Gives the function after the pass, or a doubt. */
function runPass(group: WaitGroup, start: Version, surroundings: Surroundings): Version | string {
  let version = start;
  for (const step of group === 'waitcnt' ? [hardenSoftWaits, insertEntryWaits] : []) {
    const edits = step(version.unit.context(surroundings));
    if (!edits) return 'llc may loosen or delete its soft waits';
    if (edits.length > 0) version = versionOf(version.source.applyEdits(edits));
  }
  const passDoubt = group === 'waitcnt' && doubtAboutCounterWaits(version.unit.context(surroundings));
  if (passDoubt) return passDoubt;
  if (group === 'hazard' && repeatsFix(version, surroundings)) return 'llc inserts a wait again that is there already';
  for (let round = 0; round < MOST_ROUNDS; round++) {
    const { source } = version;
    const missing = findingsOf(version, surroundings).map((each) => placeDiagnostic(each, 0, source));
    if (missing.length === 0) return version;
    const doubt = missing.map(doubtAboutFinding).find(Boolean);
    if (doubt) return doubt;
    version = versionOf(source.applyEdits(chooseBatch(missing).flat()));
  }
  return 'its fixes do not settle';
}

/** Without its waits, the function has more of the hazards whose fix llc does not look for. */
function repeatsFix(version: Version, surroundings: Surroundings): boolean {
  const { fn, target } = version.unit.context(surroundings);
  const waits = instructionsWith(fn, ({ name }) => name === 'S_WAITCNT_DEPCTR' || name === 'V_NOP_e32');
  if (waits.length === 0 || target.generation < 11) return false;
  const bare = version.source.applyEdits(editsOf((fix) => waits.forEach((wait) => fix.at(wait).erase())));
  const countIn = (each: Version): number =>
    findingsOf(each, surroundings).filter(({ code }) => ALWAYS_FIXED.has(code)).length;
  return countIn(versionOf(bare)) > countIn(version);
}

/** llc numbers them in the order of their first mention, and keeps a name. */
function virtualNamesOf(fn: MachineFunction): Map<string, PrintedRegister> {
  return new Map(
    Array.from(virtualRegistersOf(fn).values(), ({ name, className, defs }, index) => [
      name,
      { name: /^\d+$/.test(name) ? String(index) : name, className: className ?? '_', hasDef: defs.length > 0 },
    ]),
  );
}

function isWait({ opcode }: PrintedLine): boolean {
  return opcode !== undefined && (isWaitcnt(opcode) || isHazardWait(opcode));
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

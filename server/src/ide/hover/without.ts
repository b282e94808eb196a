// Finds out what an instruction is for by taking it away and asking the rules what is then missing.
import { buildFunction } from '../../frontend/mir/build.ts';
import type { MachineInstr, MachineFunction } from '../../mir/machine-function.ts';
import { WAIT_PASSES } from '../../mir/stage.ts';
import { groupOf, type FunctionCheck, type FunctionContext, type Rule } from '../../rules/rule.ts';
import { ruleFilter } from '../../workspace/findings.ts';
import { asMir } from '../../frontend/mir/mir-function.ts';
import { getOrCreate } from '../../support/get-or-create.ts';

export interface Consequence {
  readonly rule: Rule;
  readonly line: number;
  readonly message: string;
}

/** Only so many instructions on each side are checked, so that a hover in a huge function stays quick. */
export const REACH = 200;

export function isWithinReach(fn: MachineFunction, place: number): boolean {
  return place <= REACH && fn.instructions.length - place <= REACH + 1;
}

/** The missing waits that the function would have without `removed`, and does not have with it. */
export function consequencesOfRemoving(
  context: FunctionContext,
  checks: readonly FunctionCheck[],
  removed: MachineInstr,
): Consequence[] {
  const { fn } = context;
  const kept = linesNear(fn, removed);
  const { start, end } = removed.operation;
  const texts = kept.map((line) => fn.lines[line]!);
  const cut = kept.map((line, index) =>
    line === removed.line ? texts[index]!.slice(0, start) + texts[index]!.slice(end) : texts[index]!,
  );
  const [before, after] = [texts, cut].map((lines) => missingWaits(context, checks, lines));
  const keyOf = ({ rule, line, message }: Consequence): string => `${line} ${rule.code} ${message}`;
  const known = new Set(before!.map(keyOf));
  return after!.filter((each) => !known.has(keyOf(each))).map((each) => ({ ...each, line: kept[each.line]! }));
}

/** All lines within reach, and of the rest those that shape the graph. */
function linesNear(fn: MachineFunction, centre: MachineInstr): number[] {
  const place = fn.instructions.indexOf(centre);
  const [top, bottom] = [fn.instructions[place - REACH], fn.instructions[place + REACH]];
  const first = top ? (top.bundle ?? top).line : asMir(fn).body.start;
  const last = bottom ? (fn.bundleEnds.get(bottom.bundle ?? bottom) ?? bottom.line) : asMir(fn).body.end - 1;
  const lines = new Set(Array.from({ length: last - first + 1 }, (_, offset) => first + offset));
  for (const { line, successorLists, instructions } of fn.blocks) {
    const terminators = instructions.slice(instructions.findLastIndex(({ opcode }) => !opcode.isTerminator) + 1);
    for (const each of [{ line }, ...successorLists, ...terminators]) lines.add(each.line);
  }
  return [...lines].sort((a, b) => a - b);
}

function missingWaits(
  context: FunctionContext,
  checks: readonly FunctionCheck[],
  lines: readonly string[],
): Consequence[] {
  const { name, header, info, reader } = asMir(context.fn);
  const fn = buildFunction(
    { name, header, info, /*T*/ banner: info.banner, /*E*/ lines, body: { key: -1, start: 0, end: lines.length } },
    reader,
  );
  const settings = { ...context.settings, only: [] };
  const found: Consequence[] = [];
  const memos = new Map<unknown, unknown>();
  const isEnabled = (rule: Rule): boolean =>
    groupOf(rule.code) in WAIT_PASSES && ruleFilter(settings, context.target)(rule);
  const trial: FunctionContext = {
    ...context,
    fn,
    settings,
    stage: { ...context.stage, waits: { waitcnt: 'due', hazard: 'due', 'sgpr-wait': 'due' } },
    subtargets: context.subtargets.filter(({ target }) => target === context.target),
    isEnabled,
    report(rule, { range, message }) {
      const text = typeof message === 'string' ? message : message(context.target.name);
      if (isEnabled(rule)) found.push({ rule, line: range.start.line, message: text });
    },
    on: () => trial,
    memo: <T>(create: () => T): T => getOrCreate(memos, create, () => create()) as T,
  };
  for (const check of checks) if (check.rules.some(isEnabled)) check.run(trial);
  return found;
}

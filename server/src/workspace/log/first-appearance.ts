// Reports each finding of a log once, at the first dump that has it.
import { firstFrom, type MachineFunction, type MachineInstr } from '../../mir/machine-function.ts';
import { isPending } from '../../rules/needs.ts';
import { ORDER_RULES } from '../../rules/order/rules.ts';
import { groupOf, type FunctionContext } from '../../rules/rule.ts';
import { groupBy } from '../../support/group-by.ts';
import { counted } from '../../support/wording.ts';
import type { SourceText } from '../../text/source.ts';
import { placeDiagnostic, withFixes, type Diagnostic } from '../diagnostic.ts';
import type { PlacedFunction } from '../outline.ts';
import type { PassDump } from './history.ts';
import { lineageOf } from './lineage.ts';
import { reorderingsIn, type Swap } from './reordering.ts';

/** A finding through the consecutive dumps that have it. */
interface Run {
  readonly diagnostic: Diagnostic;
  readonly first: PassDump;
  last: PassDump;
}

/** What a finding is about in one dump. */
interface Occurrence {
  readonly diagnostic: Diagnostic;
  readonly instruction: MachineInstr | undefined;
  readonly run: Run;
}

export function contextOfDump({ placed }: PassDump): FunctionContext {
  return placed!.unit.context(placed!.part.surroundings);
}

export function instructionOn(dump: PassDump, line: number): MachineInstr | undefined {
  const { instructions } = contextOfDump(dump).fn;
  const instruction = instructions[firstFrom(instructions, line - dump.start)];
  return instruction?.line === line - dump.start ? instruction : undefined;
}

/** `found` has each dump's own diagnostics. Yields after each dump, and calls `free` on one that it is done with. */
export function* atFirstAppearance(
  found: readonly Diagnostic[],
  dumps: readonly PassDump[],
  source: SourceText,
  free: (placed: PlacedFunction) => void,
): Generator<void, Diagnostic[]> {
  const byStart = groupBy(found, (each) => (each.function === undefined ? -1 : each.sectionStart));
  const reported: Diagnostic[] = [];
  for (const { history } of dumps.filter(({ index }) => index === 0)) {
    const own = history.filter(({ placed }) => placed);
    const runs: Run[] = [];
    let seen: Occurrence[] = [];
    for (const dump of own) {
      const diagnostics = (byStart.get(dump.start) ?? []).filter((each) => !isInsertedLater(each, dump, own.at(-1)!));
      byStart.delete(dump.start);
      seen = follow(seen, diagnostics, dump);
      const fresh = seen.map(({ run }) => run).filter(({ first }) => first === dump);
      const lacksWait = fresh.some(
        ({ diagnostic: { code, severity } }) => groupOf(code) === 'waitcnt' && severity === 'warning',
      );
      for (const run of fresh) runs.push(run);
      for (const { diagnostic, swaps } of reorderingsIn(dump)) {
        if (lacksWait && diagnostic.rule === ORDER_RULES.waitWeakened) continue;
        const placed = placeDiagnostic(diagnostic, dump.start, source);
        runs.push({ diagnostic: placed, first: dump, last: lastWith(swaps, dump) });
      }
      if (dump.previous?.placed) free(dump.previous.placed);
      yield;
    }
    for (const run of runs) reported.push(diagnosticOf(run));
    for (const { placed } of own) free(placed!);
  }
  return [...byStart.values()].flat().concat(reported);
}

/** A wait that is still to come is not a pass's fault. If its pass then leaves it out, that dump has the warning. */
function isInsertedLater({ rule, severity }: Diagnostic, dump: PassDump, last: PassDump): boolean {
  return severity === 'hint' && isPending(rule, contextOfDump(dump)) && !isPending(rule, contextOfDump(last));
}

/** Continues the runs of the previous dump, and starts one for each other finding. */
function follow(seen: readonly Occurrence[], diagnostics: readonly Diagnostic[], dump: PassDump): Occurrence[] {
  if (diagnostics.length === 0) return [];
  const { successors } = seen.length > 0 ? lineageOf(functionOf(dump.previous!), functionOf(dump)) : {};
  const keyOf = ({ code, severity, message }: Diagnostic, line: number | undefined): string =>
    `${code} ${severity} ${line ?? message.replace(/\bline \d+|\bbb\.\d+/g, '')}`;
  const open = groupBy(seen, ({ diagnostic, instruction }) =>
    keyOf(diagnostic, instruction && (successors!.get(instruction)?.line ?? -1)),
  );
  return diagnostics.map((diagnostic) => {
    const instruction = instructionOn(dump, diagnostic.range.start.line);
    const run = open.get(keyOf(diagnostic, instruction?.line))?.shift()?.run ?? { diagnostic, first: dump, last: dump };
    run.last = dump;
    return { diagnostic, instruction, run };
  });
}

function functionOf(dump: PassDump): MachineFunction {
  return contextOfDump(dump).fn;
}

/** A changed meaning lasts until a pass puts the instructions back. One that is lowered or removed does not undo it. */
function lastWith(swaps: readonly Swap[], first: PassDump): PassDump {
  let [dump, pairs] = [first, swaps];
  for (let { next } = dump; next && pairs.length > 0; { next } = dump = next) {
    const { successors } = lineageOf(functionOf(dump), functionOf(next));
    const kept = pairs.flatMap(([upper, lower]): Swap[] => {
      const [a, b] = [successors.get(upper), successors.get(lower)];
      return a && b && a.block === b.block ? [[a, b]] : [];
    });
    if (kept.length === pairs.length && kept.every(([upper, lower]) => upper.index > lower.index)) return dump;
    if (kept.length < pairs.length) break;
    pairs = kept;
  }
  return first.history.at(-1)!;
}

function diagnosticOf({ diagnostic, first, last }: Run): Diagnostic {
  const dumps = last.index - first.index + 1;
  const { rule, severity } = diagnostic;
  const isStillToCome = severity === 'hint' && isPending(rule, contextOfDump(first));
  const isAlone = !first.previous && !first.next;
  const message =
    isAlone || isStillToCome || rule.isOncePerFile
      ? diagnostic.message
      : `${diagnostic.message} (${beginningOf(first)}; ${endOf(last, dumps)})`;
  const passes = { first: first.banner.pass, last: last.banner.pass, dumps };
  return withFixes(diagnostic, () => diagnostic.fixes, { message, passes });
}

function beginningOf({ previous, title, banner, madeBy }: PassDump): string {
  if (!previous) return `already in the first dump, ${title}`;
  return `first appears ${banner.isBefore && madeBy ? `after ${madeBy}, ` : ''}${title}`;
}

function endOf({ next }: PassDump, dumps: number): string {
  return `lasts ${counted(dumps, 'dump')}, ${next ? `gone ${next.title}` : 'to the last one'}`;
}

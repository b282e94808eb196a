// Compares the dumps on either side of a pass that only reorders.
import { firstFrom, type MachineInstr } from '../../mir/machine-function.ts';
import { reorderingPassNamed } from '../../release/passes.ts';
import { isCompared } from '../../analysis/matching/keys.ts';
import { Comparer } from '../../rules/order/compare.ts';
import type { Comparison, Version } from '../../rules/order/comparison.ts';
import { ORDER_RULES } from '../../rules/order/rules.ts';
import { isSelected, type Finding, type Rule } from '../../rules/rule.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import { counted } from '../../support/wording.ts';
import type { Diagnostic } from '../diagnostic.ts';
import { Findings } from '../findings.ts';
import type { PlacedFunction } from '../outline.ts';
import { finish } from '../steps.ts';
import type { PassDump } from './history.ts';

/** Two instructions in an order that changes the meaning: the upper one first. */
export type Swap = readonly [MachineInstr, MachineInstr];

export interface Reordering {
  /** On the lines of the function. */
  readonly diagnostic: Diagnostic;
  /** Empty for a finding that is not about the order of two instructions. */
  readonly swaps: readonly Swap[];
}

/** Nobody names this many passes one by one, so the log has them all. */
const PASSES_OF_A_FULL_LOG = 25;

export function reorderingsIn(dump: PassDump): Reordering[] {
  const { previous, madeBy = '' } = dump;
  const pass = reorderingPassNamed(madeBy);
  if (!pass || !previous?.placed || !dump.isChanged) return [];
  const [before, after] = [versionOf(previous.placed), versionOf(dump.placed!)];
  if (before.fn.info.isExcerpt || after.fn.info.isExcerpt) return [];
  const comparer = new Comparer(before);
  let comparison = finish(comparer.pair(after));
  const { lost, added, migrations } = comparison.unmatched;
  const isNextPass =
    (previous.banner.isBefore && !dump.banner.isBefore && previous.banner.pass === madeBy) ||
    (previous.madeBy === pass.follows && before.fn.info.noVRegs === after.fn.info.noVRegs) ||
    dump.history.filter(({ placed }) => placed).length >= PASSES_OF_A_FULL_LOG;
  // Passes that the log leaves out may have rewritten the code.
  if (!isNextPass && lost.length + added.length + migrations.length > 0) return [];
  comparison = withoutAllowedChanges(comparison, pass.rematerializes ?? false);

  const found: [Rule, Finding][] = [];
  const steps = comparer.report(comparison, (rule, finding) => {
    // llc's alias analysis sees more than a log shows.
    if (rule === ORDER_RULES.mayAlias || finding.severity === 'info') return;
    if (isSelected(rule.code, dump.placed!.part.surroundings.settings.only)) found.push([rule, finding]);
  });
  finish(steps);
  return groupByMove(found, after).map(({ rule, findings: [first, ...others], swaps }) => {
    const inLog = (text: string): string => text.replaceAll('the baseline', 'the previous dump');
    const more = others.length > 0 ? `; the same move breaks ${counted(others.length, 'more dependence')}` : '';
    const related = [
      ...(first!.related ?? []).map(({ range, message }) => ({ range, message: inLog(message) })),
      ...others.map(({ range, message }) => ({ range, message: String(message) })),
    ];
    const findings = new Findings();
    findings.add(rule, { ...first!, message: inLog(String(first!.message)) + more, related });
    return { diagnostic: findings.toDiagnostics(dump.name)[0]!, swaps };
  });
}

function versionOf({ unit, part, start }: PlacedFunction): Version {
  return { ...unit.context(part.surroundings), nameRange: unit.nameRange, start };
}

/** A KILL only extends a live range. A pass that rematerializes may recompute any value that has no other effect. */
function withoutAllowedChanges(comparison: Comparison, rematerializes: boolean): Comparison {
  const counts = ({ opcode }: MachineInstr): boolean =>
    opcode.name !== 'KILL' && (!rematerializes || opcode.mayStore || opcode.hasSideEffects || opcode.isTerminator);
  const { unmatched } = comparison;
  const migrations = unmatched.migrations.filter(({ first, last }) =>
    first.block.instructions
      .slice(first.index, last.index + 1)
      .some((each) => isCompared(each.operation) && counts(each)),
  );
  const [lost, added] = [unmatched.lost.filter(counts), unmatched.added.filter(counts)];
  return { ...comparison, unmatched: { lost, added, migrations } };
}

interface Move {
  readonly rule: Rule;
  readonly findings: Finding[];
  readonly swaps: Swap[];
}

/** An instruction that passed several others is one mistake. */
function groupByMove(found: readonly [Rule, Finding][], { fn }: Version): Move[] {
  const moves = new Set<Move>();
  const byInstruction = new Map<MachineInstr, Move>();
  const at = (line: number): MachineInstr => fn.instructions[firstFrom(fn.instructions, line)]!;
  for (const [rule, finding] of found) {
    const isSwap = rule === ORDER_RULES.register || rule === ORDER_RULES.memory || rule === ORDER_RULES.barrier;
    if (!isSwap) continue;
    const swap = [at(finding.range.start.line), at(finding.related![0]!.range.start.line)] as const;
    const move = byInstruction.get(swap[0]) ?? byInstruction.get(swap[1]) ?? { rule, findings: [], swaps: [] };
    move.findings.push(finding);
    move.swaps.push(swap);
    for (const each of swap) getOrCreate(byInstruction, each, () => move);
    moves.add(move);
  }
  const grouped = new Set([...moves].flatMap(({ findings }) => findings));
  for (const [rule, finding] of found) {
    // A wait that a moved instruction left behind is part of that move.
    const isOfMove = rule === ORDER_RULES.waitWeakened && byInstruction.has(at(finding.range.start.line));
    if (!grouped.has(finding) && !isOfMove) moves.add({ rule, findings: [finding], swaps: [] });
  }
  return [...moves];
}

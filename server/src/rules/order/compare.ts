import { DependenceGraph, type Dependence, type Reason } from '../../analysis/dependence/graph.ts';
import { isDoubtful, reversedDependences } from '../../analysis/dependence/reversals.ts';
import { explainDependence } from '../../analysis/dependence/wording.ts';
import type { MachineInstr, MachineFunction } from '../../mir/machine-function.ts';
import { rangeOn } from '../../text/source.ts';
import type { Finding, Reporter, Rule } from '../rule.ts';
import { nameOf, type Comparison, type Version } from './comparison.ts';
import { isCompared } from '../../analysis/matching/matching.ts';
import { reportShiftedRelocations } from './pc-relative.ts';
import { ORDER_RULES } from './rules.ts';
import { reportDiscards } from './undef.ts';
import { reportWeakenedWaits } from './waits.ts';
import { asMir } from '../../frontend/mir/mir-function.ts';

const LONGEST_QUOTE = 100;

/** Reports, on the lines of `after`, how its meaning may differ from that of `before`. */
export function compareVersions(comparison: Comparison, report: Reporter['report']): void {
  const { before, after, matching, successors } = comparison;
  reportUnmatched(comparison, report);
  reportWeakenedWaits(comparison, report);
  reportDiscards(comparison, report);
  reportShiftedRelocations(comparison, report);
  for (const { instructions } of after.fn.blocks) {
    const order = instructions.flatMap((instruction) => matching.originals.get(instruction) ?? []);
    if (order.every(({ index }, at) => at === 0 || order[at - 1]!.index < index)) continue;
    for (const dependence of reversedDependences(new DependenceGraph(order[0]!.block, before), order)) {
      report(ruleOf(dependence.reason), findingOf(dependence, successors, after));
    }
  }
}

function ruleOf(reason: Reason): Rule {
  if ('register' in reason) return ORDER_RULES.register;
  if (reason.kind !== 'memory') return ORDER_RULES.barrier;
  return isDoubtful(reason) ? ORDER_RULES.mayAlias : ORDER_RULES.memory;
}

function findingOf(
  dependence: Dependence,
  successors: ReadonlyMap<MachineInstr, MachineInstr>,
  after: Version,
): Finding {
  const [earlier, later] = [successors.get(dependence.earlier)!, successors.get(dependence.later)!];
  const place = `line ${after.start + earlier.line + 1}`;
  const why = explainDependence(dependence, (each) => (each === dependence.later ? 'this instruction' : place));
  // The dependence speaks of the baseline's registers, which llc may have renumbered since.
  const renamed = why.replace(/%[\w$-]+/, (name) => {
    const position = dependence.later.operation.operands.findIndex(
      (each) => each.kind === 'virtual' && `%${each.name}` === name,
    );
    const operand = later.operation.operands[position];
    return operand?.kind === 'virtual' ? `%${operand.name}` : name;
  });
  return {
    range: later.range(),
    identity: String(earlier.line),
    severity: isDoubtful(dependence.reason) ? 'info' : 'warning',
    message: `${nameOf(later)} now comes before ${nameOf(earlier)} on ${place}, but ${renamed}`,
    related: [{ range: earlier.range(), message: 'In the baseline this came first' }],
  };
}

function reportUnmatched({ before, after, matching, successors }: Comparison, report: Reporter['report']): void {
  const { lost, added, migrants } = matching;
  const oldLine = (line: number): string => `line ${before.start + line + 1} of the baseline`;
  const [oldErrors, newErrors] = [changedErrors(before.fn, after.fn), changedErrors(after.fn, before.fn)];
  for (const { line, item } of oldErrors.slice(0, 1)) {
    report(ORDER_RULES.notCompared, {
      range: after.nameRange,
      message: `Cannot compare ${oldLine(line)}: ${item.message}`,
    });
  }
  for (const { line, item } of newErrors) {
    report(ORDER_RULES.notCompared, {
      range: rangeOn(line, item),
      message: `Cannot compare this line: ${item.message}`,
    });
  }
  // A broken line may be any of the instructions that seem to be missing.
  if (oldErrors.length + newErrors.length > 0) return;

  for (const [instruction, { block, line }] of migrants) {
    const message = `${nameOf(instruction)} was in ${block.name}, on ${oldLine(line)}; moves between blocks are not checked`;
    report(ORDER_RULES.otherBlock, { range: instruction.range(), message });
  }
  for (const instruction of added) {
    report(ORDER_RULES.added, {
      range: instruction.range(),
      message: `This ${nameOf(instruction)} is not in the baseline`,
    });
  }
  const gone = new Set(lost);
  for (const block of new Set(lost.map((each) => each.block))) {
    // A loss is shown at the instruction above it.
    let range = after.fn.blockByNumber.get(block.number)?.range ?? after.nameRange;
    for (const instruction of block.instructions) {
      range = successors.get(instruction)?.range() ?? range;
      if (!gone.has(instruction)) continue;
      const message = `Lost after this: ${quote(instruction)} (${oldLine(instruction.line)})`;
      report(ORDER_RULES.lost, { range, message, identity: String(instruction.line) });
    }
  }
}

/** A line that both versions have is compared as text, even if it cannot be read. */
function changedErrors(fn: MachineFunction, other: MachineFunction): MachineFunction['errors'] {
  const textOf = (text: string): string => text.replace(/;.*|\b(?:killed|dead|undef)\s|\s/g, '');
  const shared = new Set(other.errors.map(({ line }) => textOf(other.lines[line]!)));
  const isIgnored = (line: number): boolean =>
    asMir(fn).bodyLines[line - asMir(fn).body.start]?.statements.some(
      (each) => each.kind === 'operation' && !isCompared(each),
    ) ?? false;
  return fn.errors.filter(({ line }) => !shared.has(textOf(fn.lines[line]!)) && !isIgnored(line));
}

function quote({ operation }: MachineInstr): string {
  const text = operation.text.slice(operation.start, operation.operandsEnd);
  return text.length > LONGEST_QUOTE ? `${text.slice(0, LONGEST_QUOTE)}...` : text;
}

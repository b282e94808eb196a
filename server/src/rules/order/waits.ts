// Reports the waits of the baseline that no longer cover what they covered.
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { countingOf, gpusOfWaits } from '../../analysis/dependence/counting.ts';
import { Coverage, type Counterparts, type Loss } from '../../analysis/dependence/coverage.ts';
import { effectsOf } from '../../analysis/dependence/effects.ts';
import { Timeline } from '../../analysis/dependence/timeline.ts';
import type { MachineBasicBlock, MachineInstr } from '../../mir/machine-function.ts';
import type { Target } from '../../target/target.ts';
import { counterName, COUNTERS, isWaitcnt } from '../../target/waitcnt.ts';
import type { Finding, Reporter } from '../rule.ts';
import { lineOf, nameOf, type Comparison } from './comparison.ts';
import { ORDER_RULES } from './rules.ts';

export function reportWeakenedWaits(comparison: Comparison, report: Reporter['report']): void {
  const { before, after, matching, successors } = comparison;
  const hasAssembly = before.fn.opcodes.some(({ isInlineAsm }) => isInlineAsm);
  if (!hasAssembly && (!before.fn.opcodes.some(isWaitcnt) || keepsAccessesAndWaits(comparison))) return;
  const counterparts: Counterparts = {
    instruction: (old) => successors.get(old),
    block: (old) => matching.blocks.get(old),
  };
  const reported = new Set<MachineInstr>();
  for (const gpu of gpusOfWaits(after.hasGpu && !before.hasGpu ? after : before)) {
    const [old, now] = [new Timeline(countingOf(gpu, before.ir)), new Timeline(countingOf(gpu, after.ir))];
    for (const loss of new Coverage(before, old, now, counterparts).losses()) {
      if (reported.has(loss.wait)) continue;
      reported.add(loss.wait);
      report(ORDER_RULES.waitWeakened, findingOf(loss, comparison, gpu));
    }
  }
}

/** Most edits move only arithmetic, and then no path needs walking. */
function keepsAccessesAndWaits({ before, matching }: Comparison): boolean {
  const isRelevant = ({ opcode, operation }: MachineInstr): boolean =>
    opcode.mayLoad ||
    opcode.mayStore ||
    opcode.isDS ||
    (!opcode.isVALU && effectsOf(operation, before.target).ordering !== 'none');
  // In assembly, equal text may name symbols that differ.
  const isSameWait = (a: ParsedInstr, b: ParsedInstr): boolean =>
    a.text === b.text && a.immediate('simm16') === b.immediate('simm16');
  const isSame = (old: MachineInstr, now: MachineInstr): boolean =>
    isWaitcnt(old.opcode) ? isSameWait(old.operation, now.operation) : matching.originals.get(now) === old;
  const isKept = ([block, counterpart]: [MachineBasicBlock, MachineBasicBlock]): boolean => {
    const [old, now] = [block.instructions.filter(isRelevant), counterpart.instructions.filter(isRelevant)];
    return old.length === now.length && old.every((each, at) => isSame(each, now[at]!));
  };
  return [...matching.blocks].every(isKept);
}

function findingOf(
  { access, counter, wait, observer }: Loss,
  { before, after, successors }: Comparison,
  gpu: Target,
): Finding {
  const [issued, early] = [access && successors.get(access), observer && successors.get(observer)];
  const subject = !issued
    ? "The caller's stores"
    : early
      ? `${nameOf(issued)} on ${lineOf(after, issued)}`
      : `This ${nameOf(issued)}`;
  const count = countingOf(gpu, before.ir).countOf(wait.operation, counter);
  const name = count === undefined ? nameOf(wait) : `${counterName(gpu, COUNTERS[counter]!)}(${count})`;
  const reading = before.hasGpu || after.hasGpu ? '' : ` (no GPU is named; as ${gpu.name} reads it)`;
  return {
    range: (early ?? issued)?.range() ?? after.nameRange,
    identity: `${wait.line} ${wait.index}`,
    message:
      `${subject} may now be outstanding ${early ? `at this ${nameOf(early)}` : 'when the function ends'}; ` +
      `${name} on ${lineOf(before, wait)} of the baseline covered ${issued ? 'it' : 'them'}${reading}`,
    related: issued && early ? [{ range: issued.range(), message: 'No wait covers this in time' }] : [],
  };
}

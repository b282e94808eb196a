// Reports a relocation whose distance from its S_GETPC has changed. Here NOPs and waits count: they take bytes.
import { hasRelocation, pcRelativeSequencesOf } from '../../analysis/dependence/pc-relative.ts';
import type { MachineInstr, MachineFunction } from '../../mir/machine-function.ts';
import type { Reporter } from '../rule.ts';
import { lineOf, type Comparison } from './comparison.ts';
import { ORDER_RULES } from './rules.ts';

export function reportShiftedRelocations({ before, after, successors }: Comparison, report: Reporter['report']): void {
  const reported = new Set<readonly MachineInstr[]>();
  for (const [original, sequence] of pcRelativeSequencesOf(before.fn)) {
    const user = hasRelocation(original) && !reported.has(sequence) && successors.get(original);
    if (!user || leadOf(before.fn, original) === leadOf(after.fn, user)) continue;
    reported.add(sequence);
    report(ORDER_RULES.pcRelative, {
      range: user.range(),
      message: `This offset counts the bytes from S_GETPC_B64, but the instructions in between are not those of ${lineOf(before, sequence[0]!)} and below in the baseline`,
    });
  }
}

/** The code from the S_GETPC down to `user`. */
function leadOf(fn: MachineFunction, user: MachineInstr): string | undefined {
  return pcRelativeSequencesOf(fn)
    .get(user)
    ?.flatMap(({ index, opcode }) => (index < user.index && !opcode.isMeta && !opcode.isBundle ? opcode.name : []))
    .join();
}

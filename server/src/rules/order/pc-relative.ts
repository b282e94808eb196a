// Reports a relocation whose distance from its S_GETPC has changed. Here NOPs and waits count: they take bytes.
import { hasRelocation, pcRelativeSequencesOf } from '../../analysis/dependence/pc-relative.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import type { Reporter } from '../rule.ts';
import { lineOf, type Comparison } from './comparison.ts';
import { ORDER_RULES } from './rules.ts';

export function reportShiftedRelocations({ before, matching }: Comparison, report: Reporter['report']): void {
  const reported = new Set<readonly MachineInstr[]>();
  for (const [original, sequence] of pcRelativeSequencesOf(before.fn)) {
    const user = hasRelocation(original) && !reported.has(sequence) && matching.successorOf(original);
    if (!user || leadOf(original, sequence[0]!) === leadOf(user, sequence[0]!)) continue;
    reported.add(sequence);
    report(ORDER_RULES.pcRelative, {
      range: user.range(),
      message: `This offset counts the bytes from S_GETPC_B64, but the instructions in between are not those of ${lineOf(before, sequence[0]!)} and below in the baseline`,
    });
  }
}

/** The code from the S_GETPC down to `user`. */
function leadOf(user: MachineInstr, getPc: MachineInstr): string | undefined {
  const names: string[] = [];
  for (let above = user.previous; above; above = above.previous) {
    const { opcode, bundle } = above;
    if (!opcode.isMeta && !opcode.isBundle) names.push(opcode.name);
    if (opcode === getPc.opcode) return !bundle || bundle === user.bundle ? names.join() : undefined;
  }
  return undefined;
}

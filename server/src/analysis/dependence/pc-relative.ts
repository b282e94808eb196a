// The offset in `target-flags(amdgpu-rel32-lo) @g + 4` counts the bytes from the S_GETPC above it.
import { instructionsWith, perFunction, type MachineInstr } from '../../mir/machine-function.ts';
import { isGetPc } from '../../target/opcode-lists.ts';

/** For each instruction from an S_GETPC to the last relocation that counts from it, all of those instructions. */
export const pcRelativeSequencesOf = perFunction((fn): ReadonlyMap<MachineInstr, readonly MachineInstr[]> => {
  const sequences = new Map<MachineInstr, MachineInstr[]>();
  for (const first of instructionsWith(fn, isGetPc)) {
    let last = first;
    for (let { next } = first; next && !isGetPc(next.opcode); next = next.next) {
      if (first.bundle && next.bundle !== first.bundle) break;
      if (hasRelocation(next)) last = next;
    }
    const sequence = last === first ? [] : first.block.instructions.slice(first.index, last.index + 1);
    for (const member of sequence) sequences.set(member, sequence);
  }
  return sequences;
});

export function hasRelocation({ opcode, operation }: MachineInstr): boolean {
  return (
    opcode.name !== 'SI_PC_ADD_REL_OFFSET' &&
    operation.operands.some(
      (each) => 'targetFlags' in each && each.targetFlags?.some(({ text }) => /rel\d*\b/.test(text)),
    )
  );
}

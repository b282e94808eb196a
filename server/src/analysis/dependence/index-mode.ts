// Between S_SET_GPR_IDX_ON and S_SET_GPR_IDX_OFF, M0 is added to the VGPR numbers of every VALU instruction.
import {
  instructionsWith,
  perFunction,
  type MachineBasicBlock,
  type MachineInstr,
} from '../../mir/machine-function.ts';

/** The VALU instructions that some path reaches with GPR index mode on. */
export const indexedInstructionsOf = perFunction((fn): ReadonlySet<MachineInstr> => {
  const indexed = new Set<MachineInstr>();
  const entered = new Set<MachineBasicBlock>();
  const starts = instructionsWith(fn, ({ name }) => name === 'S_SET_GPR_IDX_ON').map(({ block, index }) => ({
    block,
    index: index + 1,
  }));
  for (const { block, index } of starts) {
    let next = block.instructions[index];
    for (; next && !/^S_SET_GPR_IDX_O(?:N|FF)$/.test(next.opcode.name); next = next.next) {
      if (next.opcode.isVALU) indexed.add(next);
    }
    for (const successor of next ? [] : block.successors) {
      if (!entered.has(successor)) starts.push({ block: successor, index: 0 });
      entered.add(successor);
    }
  }
  return indexed;
});

// Between S_SET_GPR_IDX_ON and S_SET_GPR_IDX_OFF, M0 is added to the VGPR numbers of every VALU instruction.
import { instructionsWith, perFunction, type MachineInstr } from '../../mir/machine-function.ts';
import { pointAfter, walkInstructions } from '../path-walk.ts';

/** The VALU instructions that some path reaches with GPR index mode on. */
export const indexedInstructionsOf = perFunction((fn): ReadonlySet<MachineInstr> => {
  const indexed = new Set<MachineInstr>();
  const starts = instructionsWith(fn, ({ name }) => name === 'S_SET_GPR_IDX_ON').map(pointAfter);
  walkInstructions(starts, (instruction) => {
    const { isVALU, name } = instruction.opcode;
    if (isVALU) indexed.add(instruction);
    return name !== 'S_SET_GPR_IDX_ON' && name !== 'S_SET_GPR_IDX_OFF';
  });
  return indexed;
});

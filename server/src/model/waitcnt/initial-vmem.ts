// A gfx1250 kernel must begin with a vector memory instruction outside any clause.
import type { MachineBasicBlock, MachineInstr } from '../../mir/machine-function.ts';
import { opcodeSet } from '../../target/names.ts';

/** LLVM 23 uses the first. Its main branch uses a prefetch, after up to two instructions that set the address. */
const INITIAL_ACCESSES = opcodeSet('GLOBAL_WB GLOBAL_PREFETCH_B8 GLOBAL_PREFETCH_B8_SADDR');
const LONGEST_SEQUENCE = 3;

/** The GLOBAL_WB of LLVM 23's sequence. */
export function isInitialWriteback(instruction: MachineInstr): boolean {
  const isFirst = instruction.opcode.name === 'GLOBAL_WB' && !instruction.previous && instruction.block.isEntry;
  return isFirst && instruction.next?.opcode.name === 'V_NOP_e32';
}

export function hasInitialVmem(entry: MachineBasicBlock): boolean {
  let seen = 0;
  for (const { opcode, operation, bundle } of entry.instructions) {
    if (operation.isBroken || (INITIAL_ACCESSES.has(opcode.name) && !bundle)) return true;
    if (opcode.isVMEM || (!opcode.isMeta && ++seen === LONGEST_SEQUENCE)) break;
  }
  return false;
}

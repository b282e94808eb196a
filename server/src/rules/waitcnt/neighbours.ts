// Waits come in groups, and later passes put padding between a group and the instruction that it is for.
import type { MachineInstr } from '../../mir/machine-function.ts';
import type { Effects } from '../../analysis/counters/effects.ts';
import { opcodeSet } from '../../target/names.ts';
import type { Place } from './model.ts';

const PADDING = opcodeSet(['S_NOP', 'S_DELAY_ALU', 'S_WAITCNT_DEPCTR', 'S_SET_VGPR_MSB']);

/** Keeps a block of nothing but waits linear. */
const LONGEST_GROUP = 64;

function isPadding({ opcode }: MachineInstr): boolean {
  return opcode.isMeta || (opcode.isSOPP && PADDING.has(opcode.name));
}

/** The nearest instruction of the block outside the wait's group. */
export function besideWait(effects: Effects, wait: MachineInstr, side: 'previous' | 'next'): MachineInstr | undefined {
  for (let other = wait[side]; other && Math.abs(other.index - wait.index) < LONGEST_GROUP; other = other[side]) {
    if (!isPadding(other) && effects.roles.of(other.opcode) !== 'wait') return other;
  }
  return undefined;
}

/** The waits that stand directly above a place, in the order of the text. */
export function waitsAbove(effects: Effects, { block, index }: Place): MachineInstr[] {
  const waits: MachineInstr[] = [];
  for (let above = block.instructions[index - 1]; above; above = above.previous) {
    if (effects.roles.of(above.opcode) === 'wait') waits.unshift(above);
    else if (!isPadding(above)) break;
  }
  return waits;
}

// Waits come in groups, and later passes put padding between a group and the instruction that it is for.
import type { MachineInstr } from '../../mir/machine-function.ts';
import type { WaitcntInfo } from '../../analysis/counters/waitcnt-info.ts';
import type { Side } from '../../mir/neighbours.ts';
import { isPadding } from '../../target/padding.ts';
import type { Point } from '../../analysis/path-walk.ts';

/** Keeps a block of nothing but waits linear. */
const LONGEST_GROUP = 64;

function isSkipped({ opcode }: MachineInstr): boolean {
  return opcode.isMeta || isPadding(opcode);
}

/** The nearest instruction of the block outside the wait's group. */
export function besideWait(info: WaitcntInfo, wait: MachineInstr, side: Side): MachineInstr | undefined {
  let other: MachineInstr | undefined = wait;
  for (let distance = 1; distance < LONGEST_GROUP; distance++) {
    other = side === 'next' ? other.next : other.previous;
    if (!other || !(isSkipped(other) || info.roles.of(other.opcode) === 'wait')) return other;
  }
  return undefined;
}

/** The waits that stand directly above a place, in the order of the text. */
export function waitsAbove(info: WaitcntInfo, { block, index }: Point): MachineInstr[] {
  const waits: MachineInstr[] = [];
  for (let above = block.instructions[index - 1]; above; above = above.previous) {
    if (info.roles.of(above.opcode) === 'wait') waits.unshift(above);
    else if (!isSkipped(above)) break;
  }
  return waits;
}

/** SIInsertWaitcnts puts an S_NOP between the wait for a GDS operation and the end of the program. */
export function isAfterGdsWait({ block, index }: MachineInstr): boolean {
  const gds = block.at(index - 2)?.opcode;
  return gds?.isDS === true && gds.hasSideEffects && block.at(index - 1)!.opcode.name === 'S_WAITCNT';
}

// What llc's late passes leave in the code that it prints. Hand-written code follows none of these patterns.
import { oneOf, type OpcodeName } from '../target/names.ts';
import type { Opcode } from '../target/opcode.ts';
import { isCounterWait } from '../target/waitcnt.ts';
import type { MachineInstr, MachineFunction } from './machine-function.ts';

/** The scheduler may put a few instructions between a barrier and the wait that its author wrote for it. */
const BARRIER_REACH = 4;

export function isPrintedByLlc({ info }: MachineFunction): boolean {
  return info.isPrintedByLlc === true;
}

export function hasOpcode(fn: MachineFunction, ...names: readonly OpcodeName[]): boolean {
  return fn.opcodes.some(({ name }) => name !== '' && names.includes(name));
}

/** si-post-ra-bundler makes these, and si-memory-legalizer takes them apart. A later clause starts with S_CLAUSE. */
export function hasMemoryBundle(fn: MachineFunction): boolean {
  const isAccess = (member: MachineInstr | undefined, header: MachineInstr): boolean =>
    member?.bundle === header && memoryKindOf(member.opcode) !== undefined;
  return [...fn.bundleEnds.keys()].some(
    (header) => isAccess(header.next, header) && isAccess(header.next!.next, header),
  );
}

const isBarrier = oneOf(`
  S_BARRIER S_BARRIER_WAIT S_BARRIER_SIGNAL_IMM S_BARRIER_SIGNAL_M0 S_BARRIER_SIGNAL_ISFIRST_IMM S_BARRIER_SIGNAL_ISFIRST_M0
  S_BARRIER_INIT_IMM S_BARRIER_INIT_M0 S_BARRIER_JOIN_IMM S_BARRIER_JOIN_M0 S_BARRIER_LEAVE S_BARRIER_LEAVE_IMM`);

/** A trace of si-insert-waitcnts. Triton and intrinsics put waits before barriers from the start. */
export function hasWaitApartFromBarriers(fn: MachineFunction): boolean {
  return (
    fn.opcodes.some(isCounterWait) &&
    fn.blocks.some(({ instructions }) =>
      instructions.some(
        ({ opcode }, index) =>
          isCounterWait(opcode) &&
          !instructions.slice(index + 1, index + 1 + BARRIER_REACH).some((next) => isBarrier(next.opcode)),
      ),
    )
  );
}

/** Its first instruction is a wait, once si-insert-waitcnts has run. */
export function isCallable(fn: MachineFunction): boolean {
  return hasOpcode(fn, 'S_SETPC_B64_return', 'SI_TCRETURN', 'SI_TCRETURN_GFX');
}

/** Such code needs more waits than one slip of an edit can remove. */
export function loadsFromSeveralMemories(fn: MachineFunction): boolean {
  return new Set(fn.opcodes.flatMap((opcode) => (opcode.mayLoad && memoryKindOf(opcode)) || [])).size > 1;
}

/** A trace of post-RA-hazard-rec. */
export function hasPadding(fn: MachineFunction): boolean {
  return hasOpcode(fn, 'S_NOP', 'V_NOP_e32', 'S_WAITCNT_DEPCTR');
}

/**
 * block-placement moves blocks down, and si-pre-emit-peephole numbers them again. One higher number above a block is
 * not enough: splitting an edge gives that.
 */
export function hasMovedBlock({ blocks }: MachineFunction): boolean {
  return blocks.some(
    ({ number }, index) =>
      index >= 2 && number >= 0 && number < Math.min(blocks[index - 1]!.number, blocks[index - 2]!.number),
  );
}

function memoryKindOf(opcode: Opcode): string | undefined {
  return opcode.isSMEM ? 'SMEM' : opcode.isDS ? 'DS' : opcode.isVMEM ? 'VMEM' : undefined;
}

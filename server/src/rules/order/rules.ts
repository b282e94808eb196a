// These rules compare two versions of a function, so `diff` and a pinned baseline run them, and `check` does not.
import type { Example, Rule } from '../rule.ts';

const SOURCE = 'ScheduleDAGInstrs::buildSchedGraph';
const WRITE = '$vgpr0 = V_MOV_B32_e32 1, implicit $exec';
const READ = '$vgpr1 = V_NOT_B32_e32 $vgpr0, implicit $exec';
const STORE = 'DS_WRITE_B32_gfx9 $vgpr0, $vgpr1, 0, 0, implicit $exec';
const LOAD = '$vgpr2 = DS_READ_B32_gfx9 $vgpr0, 0, 0, implicit $exec';
const LOW = '%0.sub0:vreg_64 = V_MOV_B32_e32 1, implicit $exec';
const HIGH = '%0.sub1:vreg_64 = V_MOV_B32_e32 2, implicit $exec';
const WHOLE = 'S_ENDPGM 0, implicit %0';
const GETPC = '$sgpr0_sgpr1 = S_GETPC_B64';
const ADD_OFFSET = '$sgpr0 = S_ADD_U32 $sgpr0, target-flags(amdgpu-rel32-lo) @example + 4, implicit-def $scc';

function changed(baseline: readonly string[], body: readonly string[]): Example {
  return { mcpu: 'gfx900', baseline: baseline.join('\n'), body: body.join('\n') };
}

function swapped(first: string, second: string): Example {
  return changed([first, second], [second, first]);
}

export const ORDER_RULES = {
  register: {
    code: 'order/register-dependence',
    severity: 'warning',
    explanation:
      'Two instructions swapped places, and a register now holds another value where it is read. Registers are ' +
      'followed by 16-bit lane, EXEC, M0, SCC and MODE among them.',
    source: SOURCE,
    certainty: 'llc',
    example: swapped(WRITE, READ),
  },
  memory: {
    code: 'order/memory-dependence',
    severity: 'warning',
    explanation:
      'A store swapped places with another access that may be to the same object, and neither their address spaces, ' +
      'their offsets nor the alias metadata keep them apart.',
    source: SOURCE,
    certainty: 'llc',
    example: swapped(STORE, LOAD),
  },
  mayAlias: {
    code: 'order/may-alias',
    severity: 'info',
    explanation:
      'A store swapped places with an access to another IR object, such as another pointer argument. That is right ' +
      'if the two never overlap, which `noalias` in the IR would promise.',
    source: 'MachineInstr::mayAlias',
    certainty: 'heuristic',
    example: {
      ...swapped(
        `${STORE} :: (store (s32) into %ir.a, addrspace 3)`,
        '$vgpr2 = DS_READ_B32_gfx9 $vgpr3, 0, 0, implicit $exec :: (load (s32) from %ir.b, addrspace 3)',
      ),
      ir: 'define void @example(ptr addrspace(3) %a, ptr addrspace(3) %b) {\n  ret void\n}',
    },
  },
  barrier: {
    code: 'order/barrier-crossed',
    severity: 'warning',
    explanation:
      'An instruction passed one that holds it in place: a barrier, fence, call, volatile or atomic access, an export ' +
      'of its own kind, S_SET_VGPR_MSB, a switch of GPR index mode, an unknown opcode, a PHI or a terminator. Scheduling ' +
      'hints and S_SETPRIO hold nothing.',
    source: SOURCE,
    certainty: 'llc',
    example: swapped('S_BARRIER', LOAD),
  },
  waitWeakened: {
    code: 'order/wait-weakened',
    severity: 'warning',
    explanation:
      'In the baseline a wait saw an operation finished before a barrier, an access to its memory or the end of the ' +
      'function, and on some path it no longer does: the wait was deleted, loosened or moved, or what it counts was ' +
      "reordered. si-insert-waitcnts does not put an author's wait back.",
    source: 'SIInsertWaitcnts.cpp',
    certainty: 'inferred',
    example: { ...changed([STORE, 'S_WAITCNT 49279', 'S_BARRIER'], [STORE, 'S_BARRIER']), mcpu: 'gfx942' },
  },
  discarded: {
    code: 'order/undef-discards-value',
    severity: 'warning',
    explanation:
      '`undef` on a write of a subregister discards the other lanes, and on a read it discards the value. The flag is ' +
      'new, or its instruction has moved, and a value that the baseline read is now undefined.',
    source: 'MachineOperand::readsReg',
    certainty: 'llc',
    example: changed([`undef ${LOW}`, HIGH, WHOLE], [HIGH, `undef ${LOW}`, WHOLE]),
  },
  pcRelative: {
    code: 'order/pc-relative-offset',
    severity: 'warning',
    explanation:
      'The offset of a relocation after S_GETPC_B64 counts the bytes between the two. An instruction there was added, ' +
      'deleted or moved, be it only a NOP, so the address is now wrong.',
    source: 'SIInstrInfo::expandPostRAPseudo',
    certainty: 'llc',
    example: changed([GETPC, ADD_OFFSET], [GETPC, 'S_NOP 0', ADD_OFFSET]),
  },
  lost: {
    code: 'order/instruction-lost',
    severity: 'warning',
    explanation:
      'An instruction of the baseline is gone, or has other operands. NOPs, waits, scheduling hints and debug instructions do not count.',
    source: 'amdgpu-mir',
    certainty: 'llc',
    example: changed([WRITE, READ], [WRITE]),
  },
  added: {
    code: 'order/instruction-added',
    severity: 'warning',
    explanation:
      'The baseline has no such instruction, so its dependences are not checked. NOPs, waits, scheduling hints and debug instructions do not count.',
    source: 'amdgpu-mir',
    certainty: 'llc',
    example: changed([WRITE], [WRITE, READ]),
  },
  otherBlock: {
    code: 'order/moved-between-blocks',
    severity: 'warning',
    explanation:
      'An instruction now stands in another block. It may run on other paths or lanes, and its dependences are not checked.',
    source: 'amdgpu-mir',
    certainty: 'llc',
    example: changed(['bb.0:', WRITE, 'bb.1:', READ], ['bb.0:', WRITE, READ, 'bb.1:']),
  },
  notCompared: {
    code: 'order/not-compared',
    severity: 'warning',
    explanation:
      'Only one version has the function, or a changed line cannot be read, so the comparison is incomplete. It is an ' +
      'info for finished code that names no GPU, whose waits and NOPs cannot be checked.',
    source: 'amdgpu-mir',
    certainty: 'llc',
    example: changed([WRITE], ['$vgpr0 = V_MOV_B32_e32 1 implicit $exec']),
  },
} as const satisfies Record<string, Rule>;

// These rules compare two versions of a function, so `diff` and a pinned baseline run them, and `check` does not.
import type { Example, Rule } from '../rule.ts';

const SOURCE = 'ScheduleDAGInstrs::buildSchedGraph';
const WRITE = '$vgpr0 = V_MOV_B32_e32 1, implicit $exec';
const READ = '$vgpr1 = V_NOT_B32_e32 $vgpr0, implicit $exec';
const STORE = 'DS_WRITE_B32_gfx9 $vgpr0, $vgpr1, 0, 0, implicit $exec';
const LOAD = '$vgpr2 = DS_READ_B32_gfx9 $vgpr0, 0, 0, implicit $exec';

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
      'A store swapped places with another access, and their address spaces, bases and offsets do not keep them apart.',
    source: SOURCE,
    certainty: 'llc',
    example: swapped(STORE, LOAD),
  },
  mayAlias: {
    code: 'order/may-alias',
    severity: 'info',
    explanation:
      'A store swapped places with an access through another IR pointer in the same memory. That is right if the ' +
      "two cannot alias, which llc's analysis of the IR may know and this checker cannot.",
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
      'of its own kind, a PHI or a terminator. Passing S_SETPRIO or SCHED_BARRIER 0 changes no result, and is only an info.',
    source: SOURCE,
    certainty: 'llc',
    example: swapped('S_BARRIER', LOAD),
  },
  lost: {
    code: 'order/instruction-lost',
    severity: 'warning',
    explanation:
      'An instruction of the baseline is gone, or has other operands. NOPs, waits and debug instructions do not count.',
    source: 'amdgpu-mir',
    certainty: 'llc',
    example: changed([WRITE, READ], [WRITE]),
  },
  added: {
    code: 'order/instruction-added',
    severity: 'warning',
    explanation:
      'The baseline has no such instruction, so its dependences are not checked. NOPs, waits and debug instructions do not count.',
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
      'Only one version has the function, or a changed line cannot be read, so the comparison is incomplete.',
    source: 'amdgpu-mir',
    certainty: 'llc',
    example: changed([WRITE], ['$vgpr0 = V_MOV_B32_e32 1 implicit $exec']),
  },
} as const satisfies Record<string, Rule>;

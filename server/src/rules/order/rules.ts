// These rules compare two versions of a function, so `diff` and a pinned baseline run them, and `check` only on a log.
import { defineRule } from '../define.ts';

const SOURCE = 'ScheduleDAGInstrs::buildSchedGraph';

export const ORDER_RULES = {
  register: defineRule({
    code: 'order/register-dependence',
    explanation:
      'Two instructions swapped places, and a register now holds another value where it is read. Registers are ' +
      'followed by 16-bit lane, EXEC, M0, SCC and MODE among them.',
    source: SOURCE,
  }),
  memory: defineRule({
    code: 'order/memory-dependence',
    explanation:
      'A store swapped places with another access that may be to the same object, and neither their address spaces, ' +
      'their offsets nor the alias metadata keep them apart.',
    source: SOURCE,
  }),
  mayAlias: defineRule({
    code: 'order/may-alias',
    severity: 'info',
    explanation:
      'A store swapped places with an access to another IR object, such as another pointer argument. That is right ' +
      'if the two never overlap, which `noalias` in the IR would promise.',
    source: 'MachineInstr::mayAlias',
    certainty: 'heuristic',
  }),
  barrier: defineRule({
    code: 'order/barrier-crossed',
    explanation:
      'An instruction moved across one that orders it: a barrier, fence, call, volatile or atomic access, an export ' +
      'of its own kind, S_SET_VGPR_MSB, a switch of GPR index mode, an unknown opcode, a PHI or a terminator. Scheduling ' +
      'hints and S_SETPRIO order nothing.',
    source: SOURCE,
  }),
  waitWeakened: defineRule({
    code: 'order/wait-weakened',
    explanation:
      'In the baseline a wait made an operation complete before a barrier, an access to its memory or the end of the ' +
      'function, and on some path it no longer does: the wait was deleted, loosened or moved, or what it counts was ' +
      "reordered. si-insert-waitcnts does not put an author's wait back.",
    source: 'SIInsertWaitcnts.cpp',
    certainty: 'inferred',
  }),
  discarded: defineRule({
    code: 'order/undef-discards-value',
    explanation:
      '`undef` on a write of a subregister discards the other lanes, and on a read it discards the value. The flag is ' +
      'new, or its instruction has moved, and a value that the baseline read is now undefined.',
    source: 'MachineOperand::readsReg',
    appliesToAssembly: false,
  }),
  pcRelative: defineRule({
    code: 'order/pc-relative-offset',
    explanation:
      'The offset of a relocation after S_GETPC_B64 counts the bytes between the two. An instruction there was added, ' +
      'deleted or moved, even a NOP, so the address is now wrong.',
    source: 'SIInstrInfo::expandPostRAPseudo',
  }),
  lost: defineRule({
    code: 'order/instruction-lost',
    explanation:
      'An instruction of the baseline is gone, or has other operands. NOPs, waits, scheduling hints and debug instructions do not count.',
  }),
  added: defineRule({
    code: 'order/instruction-added',
    explanation:
      'The baseline has no such instruction, so its dependences are not checked. NOPs, waits, scheduling hints and debug instructions do not count.',
  }),
  otherBlock: defineRule({
    code: 'order/moved-between-blocks',
    explanation:
      'An instruction is now in another block. It may run on other paths or lanes, and its dependences are not checked. ' +
      'Several in a row from one block, as below a new label, are reported once.',
  }),
  notCompared: defineRule({
    code: 'order/not-compared',
    explanation:
      'Only one version has the function, or a changed line cannot be read, so the comparison is incomplete. The same applies ' +
      'to finished code that names no GPU, whose waits and NOPs cannot be checked.',
  }),
};

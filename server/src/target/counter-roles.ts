// The part that an opcode plays for the counters, where its flags do not say.
import { oneOf, opcodeSet } from './names.ts';
import { isAlwaysGds, isSendmsg, isSetreg } from './opcode-lists.ts';
import type { Opcode } from './opcode.ts';
import { isCounterWait } from './waitcnt.ts';

export type Role =
  /** Only its registers matter. */
  | 'plain'
  | 'meta'
  | 'wait'
  | 'wait-idle'
  | 'wait-lds-dma'
  | 'async-mark'
  | 'wait-async-mark'
  | 'bundle'
  | 'memory'
  | 'always-gds'
  | 'invalidate'
  | 'message'
  | 'barrier'
  | 'barrier-signal'
  | 'barrier-scc'
  | 'barrier-wait'
  | 'barrier-state'
  | 'interpolate'
  | 'vccz-branch'
  | 'assembly'
  | 'call'
  | 'return';

const NAMED: Readonly<Partial<Record<Role, ReadonlySet<string>>>> = {
  // llc adds it after the waits, and it leaves nothing outstanding.
  plain: opcodeSet('DS_NOP'),
  'wait-idle': opcodeSet('S_WAIT_IDLE'),
  'wait-lds-dma': opcodeSet('S_WAITCNT_lds_direct'),
  'async-mark': opcodeSet('ASYNCMARK'),
  'wait-async-mark': opcodeSet('WAIT_ASYNCMARK'),
  invalidate: opcodeSet('BUFFER_WBINVL1 BUFFER_WBINVL1_SC BUFFER_WBINVL1_VOL BUFFER_GL0_INV BUFFER_GL1_INV'),
  barrier: opcodeSet('S_BARRIER'),
  'barrier-signal': opcodeSet('S_BARRIER_SIGNAL_IMM S_BARRIER_SIGNAL_M0'),
  'barrier-scc': opcodeSet('S_BARRIER_SIGNAL_ISFIRST_IMM S_BARRIER_SIGNAL_ISFIRST_M0 S_BARRIER_LEAVE'),
  'barrier-wait': opcodeSet('S_BARRIER_WAIT'),
  'barrier-state': opcodeSet('S_GET_BARRIER_STATE_IMM S_GET_BARRIER_STATE_M0'),
  'vccz-branch': opcodeSet('S_CBRANCH_VCCZ S_CBRANCH_VCCNZ'),
  return: opcodeSet('SI_RETURN SI_RETURN_TO_EPILOG SI_WHOLE_WAVE_FUNC_RETURN S_SETPC_B64_return'),
};

const roleByName = new Map(
  Object.entries(NAMED).flatMap(([role, names]) => [...names].map((name) => [name, role as Role] as const)),
);

/** The roles of one set of tables, by opcode id. */
export class Roles {
  private readonly byId: (Role | undefined)[] = [];

  of(opcode: Opcode): Role {
    return (this.byId[opcode.id] ??= roleByName.get(opcode.name) ?? roleFromFlags(opcode));
  }
}

/** It tells the other waves that this one has arrived. */
export function isBarrier(role: Role): boolean {
  return role === 'barrier' || role === 'barrier-signal' || role === 'barrier-scc';
}

/** S_SET_VGPR_MSB is not in llc's list, but the pass that inserts it removes the S_WAIT_XCNT beside it. */
const drainsXcnt = oneOf(`
  S_BARRIER_WAIT S_BARRIER_SIGNAL_IMM S_BARRIER_SIGNAL_M0 S_BARRIER_SIGNAL_ISFIRST_IMM S_BARRIER_SIGNAL_ISFIRST_M0
  S_TRAP S_GETREG_B32 S_SET_VGPR_MSB`);

/** SIInstrInfo::isXcntDrain: the hardware finishes all address translations at it. */
export function isXcntDrain(opcode: Opcode): boolean {
  return (
    opcode.isBranch || opcode.isCall || opcode.isReturn || isSendmsg(opcode) || isSetreg(opcode) || drainsXcnt(opcode)
  );
}

function roleFromFlags(opcode: Opcode): Role {
  if (opcode.isMeta) return 'meta';
  if (opcode.isBundle) return 'bundle';
  if (opcode.isCall) return 'call';
  if (opcode.isInlineAsm) return 'assembly';
  if (isAlwaysGds(opcode)) return 'always-gds';
  if (isSendmsg(opcode)) return 'message';
  if (opcode.isVINTERP) return 'interpolate';
  if (isCounterWait(opcode)) return 'wait';
  const isMemory = opcode.isVMEM || opcode.isDS || opcode.isSMEM || opcode.isEXP || opcode.isLDSDIR;
  return isMemory || opcode.usesTensorCnt ? 'memory' : 'plain';
}

// The instructions that late passes put between the others. They compute nothing.
import type { ByOpcode } from './names.ts';
import type { Opcode } from './opcode.ts';

type Kind = 'nop' | 'valu-nop' | 'depctr' | 'delay-alu' | 'vgpr-msb' | 'clause';

const KINDS: ByOpcode<Kind> = {
  S_NOP: 'nop',
  V_NOP_e32: 'valu-nop',
  V_NOP_e64: 'valu-nop',
  S_WAITCNT_DEPCTR: 'depctr',
  S_DELAY_ALU: 'delay-alu',
  S_SET_VGPR_MSB: 'vgpr-msb',
  S_CLAUSE: 'clause',
};

function ofKinds(...kinds: Kind[]): (opcode: Opcode) => boolean {
  const names = new Set(Object.entries(KINDS).flatMap(([name, kind]) => (kinds.includes(kind) ? name : [])));
  return ({ name }) => names.has(name);
}

/** A scalar instruction that holds up the ALUs. */
export const isAluDelay = ofKinds('nop', 'depctr', 'delay-alu');

/** It may come between a counter wait and the instruction that the wait is for. */
export const isPadding = ofKinds('nop', 'depctr', 'delay-alu', 'vgpr-msb');

/** It may come between an instruction and what the hazard recognizer put beside it. */
export const isHardwareHint = ofKinds('delay-alu', 'vgpr-msb');

/** It neither waits for a result nor sets a mode. */
export const onlyTakesTime = ofKinds('nop', 'valu-nop', 'delay-alu', 'clause');

/** The hazard passes insert it, to do nothing but wait. */
export const isHazardWait = ofKinds('nop', 'depctr');

/** It fills the space behind a function's code. */
export function isFiller(opcode: Opcode | undefined): boolean {
  return opcode?.name === 'S_NOP' || opcode?.name === 'S_CODE_END';
}

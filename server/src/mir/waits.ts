// What a wait instruction waits for, whether its counts are a number or the words of later LLVM.
import { decodeDepctrField, depctrMask, type DepctrField } from '../target/depctr.ts';
import type { Target } from '../target/target.ts';
import {
  decodeWait,
  EXPERT_COUNTERS,
  isCounterWait,
  waitsFor,
  type Waitcnt,
  type WaitInstruction,
} from '../target/waitcnt.ts';
import { buildMI, physicalOperand } from './build-mi.ts';
import { RegisterFlag } from './operand.ts';
import type { ParsedInstr } from './parsed-instr.ts';

const NO_COUNTS: Waitcnt = {};

/**
 * Every field of a counter wait, also those at their limit. Empty for another instruction, and for a wait that adds
 * a register to its count.
 */
export function waitcntOf(instr: ParsedInstr, target: Target): Waitcnt {
  if (!isCounterWait(instr.opcode)) return NO_COUNTS;
  const last = instr.explicit.at(-1);
  const value = last?.kind === 'mnemonic' ? last.text : instr.immediate('simm16');
  const added = instr.physical('sdst')?.register ?? target.isa.special.null;
  return value !== undefined && added === target.isa.special.null ? decodeWait(target, instr.opcode, value) : NO_COUNTS;
}

/** The fewest instructions that wait for `counts`, in llc's order. */
export function buildWaits(target: Target, counts: Waitcnt): ParsedInstr[] {
  return waitsFor(target, counts).map((wait) => buildWait(target, wait));
}

export function buildWait(target: Target, { opcode, immediate }: WaitInstruction): ParsedInstr {
  const addsRegister = target.isa.opcode(opcode)!.operandIndex('sdst') >= 0;
  const added = addsRegister ? [physicalOperand(target.isa.special.null, RegisterFlag.undef)] : [];
  return buildMI(target, opcode, [...added, immediate]);
}

/** `S_WAITCNT 0`. As in llc, the bits between the fields must be 0 too. */
export function isWaitcntZero(instr: ParsedInstr): boolean {
  if (!instr.opcode.isSOPP || instr.opcode.name !== 'S_WAITCNT') return false;
  const [counts] = instr.explicit;
  return counts?.kind === 'mnemonic' ? counts.text === '.Vmcnt_0_Expcnt_0_Lgkmcnt_0' : instr.immediate(0) === 0;
}

/** The immediate of an S_WAITCNT_DEPCTR; undefined for another instruction. One that is not a number counts as 0. */
export function depctrOf(instr: ParsedInstr): number | undefined {
  const { opcode } = instr;
  return opcode.isSOPP && opcode.name === 'S_WAITCNT_DEPCTR' ? (instr.immediate(0) ?? 0) : undefined;
}

/** What an S_WAITCNT_DEPCTR asks of the counters of expert scheduling mode. Empty for another instruction. */
export function expertCountsOf(instr: ParsedInstr): Waitcnt {
  const value = depctrOf(instr);
  if (value === undefined) return NO_COUNTS;
  const awaited = EXPERT_COUNTERS.filter((field) => (value & depctrMask(field)) !== depctrMask(field));
  return Object.fromEntries(awaited.map((field) => [field, decodeDepctrField(value, field)]));
}

/** Whether it waits until all the fields are 0. Other bits do not matter: older LLVM sets the unused ones. */
export function waitsForDepctr(instr: ParsedInstr | undefined, ...fields: readonly DepctrField[]): boolean {
  const value = instr && depctrOf(instr);
  return value !== undefined && fields.every((field) => (value & depctrMask(field)) === 0);
}

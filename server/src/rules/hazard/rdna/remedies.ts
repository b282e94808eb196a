// The waits and fillers that mend hazards from gfx10, and the tests for one that is already there.
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { depctrMask, encodeDepctr, type DepctrField } from '../../../target/depctr.ts';
import type { Target } from '../../../target/target.ts';
import { counted } from '../../wording.ts';
import type { DistanceDeclaration } from '../engine/distance-rule.ts';
import type { Remedy, Rewrite } from '../engine/hazard.ts';
import type { Step } from '../engine/timeline.ts';

type Cure = Pick<DistanceDeclaration, 'cure' | 'remedy'>;

/** Undefined for any other instruction. An immediate that is not a number counts as a full wait. */
export function depctrOf(operation: ParsedInstr): number | undefined {
  const { opcode } = operation;
  return opcode.isSOPP && opcode.name === 'S_WAITCNT_DEPCTR' ? (operation.immediate(0) ?? 0) : undefined;
}

/** Other bits do not matter: older LLVM sets the unused ones. */
export function waitsFor(operation: ParsedInstr | undefined, ...fields: readonly DepctrField[]): boolean {
  const value = operation && depctrOf(operation);
  return value !== undefined && fields.every((field) => (value & depctrMask(field)) === 0);
}

export function isFullWaitcnt(operation: ParsedInstr): boolean {
  if (!operation.opcode.isSOPP || operation.opcode.name !== 'S_WAITCNT') return false;
  return operation.immediate(0) === 0 || mnemonicOf(operation) === '.Vmcnt_0_Expcnt_0_Lgkmcnt_0';
}

/** The counts of a wait, where a later LLVM wrote them in words. */
export function mnemonicOf({ explicit: [counts] }: ParsedInstr): string | undefined {
  return counts?.kind === 'mnemonic' ? counts.text : undefined;
}

/** These wait for all VALU results before they issue. */
export function isDrain({ opcode }: ParsedInstr): boolean {
  return opcode.isVMEM || opcode.isDS || opcode.isEXP;
}

export function depctrWait(target: Target, fields: readonly DepctrField[]): string {
  return `S_WAITCNT_DEPCTR ${encodeDepctr(target, fields)}`;
}

export function describeFields(fields: readonly DepctrField[]): string {
  return fields.map((field) => `${field}(0)`).join(' ');
}

export function waitBefore(target: Target, fields: readonly DepctrField[]): Remedy {
  const wait = depctrWait(target, fields);
  return { title: `Insert ${wait}, which waits for ${describeFields(fields)}`, before: [wait] };
}

export function curedByWait(...fields: readonly DepctrField[]): Cure {
  return {
    cure: `a wait for ${describeFields(fields)}`,
    remedy: (_consumer, _lack, { target }) => waitBefore(target, fields),
  };
}

export function curedBy(cure: string, instruction: string): Cure {
  return { cure, remedy: () => ({ title: `Insert ${instruction}`, before: [instruction] }) };
}

export const V_NOP = 'V_NOP_e32 implicit $exec';

export function vectorNops(count: number): Remedy {
  return { title: `Insert ${counted(count, 'V_NOP')}`, before: Array.from({ length: count }, () => V_NOP) };
}

export function setOperand(step: Step, name: string, value: number): Remedy {
  return {
    title: `Set ${name} to ${value}`,
    rewrites: [{ step, operand: step.opcode.operandIndex(name), text: `${value}` }],
  };
}

/** A global's offset in an S_GETPC_B64 bundle counts bytes from the S_GETPC_B64, so a new wait before it adds 4. */
export function shiftPcOffsets(behindWait: Step | undefined): Rewrite[] {
  const head = behindWait?.anchor.bundle;
  const first = head?.opcode.isBundle ? head.next : head;
  if (first?.opcode.name !== 'S_GETPC_B64' || first === behindWait!.anchor) return [];
  const rewrites: Rewrite[] = [];
  for (let step = behindWait; step && step.anchor.bundle === head; step = step.next) {
    for (const [operand, global] of step.isPlanned ? [] : step.anchor.operation.explicit.entries()) {
      if (global.kind !== 'global') continue;
      const offset = Number(global.offset) + 4;
      const name = step.anchor.operation.text.slice(global.start, global.name.end);
      rewrites.push({ step, operand, text: `${name} ${offset < 0 ? '-' : '+'} ${Math.abs(offset)}` });
    }
  }
  return rewrites;
}

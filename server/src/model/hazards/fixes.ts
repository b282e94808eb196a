// The waits and fillers that fix hazards from gfx10.
import { buildMI, immediateOperand } from '../../mir/build-mi.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { counted } from '../../support/wording.ts';
import { encodeDepctr, type DepctrField } from '../../target/depctr.ts';
import type { Target } from '../../target/target.ts';
import type { DistanceDeclaration } from './distance-rule.ts';
import type { HazardFix, OperandChange } from './hazard.ts';
import type { Step } from './timeline.ts';

type NamedFix = Pick<DistanceDeclaration, 'fixName' | 'fix'>;

export function depctrWait(target: Target, value: number): ParsedInstr {
  return buildMI(target, 'S_WAITCNT_DEPCTR', [value]);
}

export function describeFields(fields: readonly DepctrField[]): string {
  return fields.map((field) => `${field}(0)`).join(' ');
}

export function waitBefore(
  target: Target,
  fields: readonly DepctrField[],
  culls: readonly ParsedInstr[] = [],
): HazardFix {
  const value = encodeDepctr(target, fields);
  const first = culls.length > 0 ? `${culls.length} DS_NOPs and ` : '';
  return {
    title: `Insert ${first}S_WAITCNT_DEPCTR ${value}, which waits for ${describeFields(fields)}`,
    before: [...culls, depctrWait(target, value)],
  };
}

export function fixedByWait(...fields: readonly DepctrField[]): NamedFix {
  return {
    fixName: `a wait for ${describeFields(fields)}`,
    fix: (_consumer, _missing, { target }) => waitBefore(target, fields),
  };
}

export function fixedBy(fixName: string, build: (target: Target) => ParsedInstr): NamedFix {
  return { fixName, fix: (_consumer, _missing, { target }) => ({ before: [build(target)] }) };
}

export const scalarNop = (target: Target, waitStates = 1): ParsedInstr => buildMI(target, 'S_NOP', [waitStates - 1]);

/** The wait states that one S_NOP holds on every GPU. */
const SMALLEST_NOP = 8;

/** The fewest S_NOPs for that many wait states. */
export function scalarNops(target: Target, count: number, capacity = SMALLEST_NOP): ParsedInstr[] {
  const length = Math.ceil(count / capacity);
  return Array.from({ length }, (_, at) => scalarNop(target, Math.min(count - at * capacity, capacity)));
}

export function nops(target: Target, waitStates: number): HazardFix {
  const before = scalarNops(target, waitStates);
  return { title: `Insert ${before.map((nop) => `S_NOP ${nop.immediate(0)}`).join(' and ')}`, before };
}

export const vectorNop = (target: Target): ParsedInstr => buildMI(target, 'V_NOP_e32');

export function vectorNops(target: Target, count: number): HazardFix {
  return { title: `Insert ${counted(count, 'V_NOP')}`, before: Array<ParsedInstr>(count).fill(vectorNop(target)) };
}

export function setOperand(step: Step, name: string, value: number): HazardFix {
  return {
    title: `Set ${name} to ${value}`,
    changes: [{ step, index: step.opcode.operandIndex(name), operand: immediateOperand(value) }],
  };
}

/** A global's offset in an S_GETPC_B64 bundle counts bytes from the S_GETPC_B64, so a new wait before it adds 4. */
export function shiftPcOffsets(behindWait: Step | undefined): OperandChange[] {
  const head = behindWait?.anchor.bundle;
  const first = head?.opcode.isBundle ? head.next : head;
  if (first?.opcode.name !== 'S_GETPC_B64' || first === behindWait!.anchor) return [];
  const changes: OperandChange[] = [];
  for (let step = behindWait; step && step.anchor.bundle === head; step = step.next) {
    for (const [index, global] of step.isPlanned ? [] : step.anchor.operation.explicit.entries()) {
      if (global.kind === 'global')
        changes.push({ step, index, operand: { ...global, offset: Number(global.offset) + 4 } });
    }
  }
  return changes;
}

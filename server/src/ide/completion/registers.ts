// Which registers suit an operand.
import type { MachineInstr, MachineFunction } from '../../mir/machine-function.ts';
import type { VirtualOperand } from '../../mir/operand.ts';
import type { OperandInfo } from '../../target/opcode.ts';
import type { Register, RegisterClass } from '../../target/register.ts';
import type { Target } from '../../target/target.ts';
import { scalarAt } from '../../frontend/mir/header.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import { instructionsBetween } from '../cursor.ts';
import { declarationOf } from '../mentions.ts';
import { asMir } from '../../frontend/mir/mir-function.ts';

const FAMILY_ORDER = ['vgpr', 'agpr', 'sgpr'];
/** What people use next was written not long ago, and a whole function would take too long to read. */
const RECENT_LINES = 500;

const membersByTarget = new WeakMap<Target, Map<RegisterClass, readonly Register[]>>();

/** Some pseudo instructions name a class that also holds the odd tuples, which the GPU may not take. */
export function classOfSlot(slot: OperandInfo, target: Target): RegisterClass | undefined {
  const own = target.classOf(slot);
  return (own && target.has('vgpr-align2') ? target.isa.registerClass(`${own.name}_align2`) : undefined) ?? own;
}

/** VGPRs first, then AGPRs, SGPRs and the special ones. A class holds only aligned tuples. */
export function registersOf(registerClass: RegisterClass, target: Target): readonly Register[] {
  const known = getOrCreate(membersByTarget, target, () => new Map());
  return getOrCreate(known, registerClass, () => findRegisters(registerClass, target));
}

function findRegisters(registerClass: RegisterClass, target: Target): Register[] {
  const rank = ({ family }: Register): number => FAMILY_ORDER.indexOf(family) >>> 0;
  const { addressableArchVGPRs, addressableSGPRs } = target.limits;
  const counts: Record<string, number> = {
    vgpr: addressableArchVGPRs,
    agpr: target.has('mai-insts') ? addressableArchVGPRs : 0,
    sgpr: addressableSGPRs,
  };
  // A lane mask's class holds both sizes.
  const bits = registerClass.bits === 1 ? target.waveSize : undefined;
  return registerClass
    .members()
    .sort((a, b) => rank(a) - rank(b))
    .filter(
      (each) => each.index + each.bits / 32 <= (counts[each.family] ?? Infinity) && each.bits === (bits ?? each.bits),
    );
}

export interface Definition {
  readonly name: string;
  readonly className: string | undefined;
  readonly instruction: MachineInstr;
}

/** The virtual registers that are written above a line, the nearest first. */
export function definitionsAbove(fn: MachineFunction, line: number): Definition[] {
  const definitions = new Map<string, Definition>();
  const classOf = ({ registerClass, name }: VirtualOperand): string | undefined =>
    registerClass?.text ?? scalarAt(declarationOf(asMir(fn), 'virtual', name), 'class')?.value;
  for (const instruction of instructionsBetween(fn, line - RECENT_LINES, line).toReversed()) {
    for (const operand of instruction.operation.operands) {
      if (operand.kind !== 'virtual' || !operand.isDef || definitions.has(operand.name)) continue;
      definitions.set(operand.name, { name: operand.name, className: classOf(operand), instruction });
    }
  }
  return [...definitions.values()];
}

export function fits({ className }: Definition, slot: RegisterClass, { isa }: Target): boolean {
  return isa.registerClass(className ?? '')?.isSubclassOf(slot) ?? false;
}

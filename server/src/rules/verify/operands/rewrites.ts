// Fixes that make a misplaced source legal: another order, another encoding, or a move before the instruction.
import { virtualRegistersOf } from '../../../analysis/virtual-registers.ts';
import { insertBefore, replaceSpan } from '../../../frontend/mir/lines.ts';
import type { MachineFunction } from '../../../mir/machine-function.ts';
import { isRegisterOperand, type MachineOperand } from '../../../mir/operand.ts';
import type { Opcode } from '../../../target/opcode.ts';
import type { Register, RegisterClass } from '../../../target/register.ts';
import { widestClass } from '../../operation/classes.ts';
import type { Replacement } from '../../operation/mends.ts';
import type { Mend } from '../../operation/rule.ts';
import type { Subject } from '../../operation/subject.ts';

/** In the order of their cost. */
export function legalizing(subject: Subject, position: number): Mend[] {
  const { e32, e64 } = subject.opcode;
  return [...commuting(subject), ...reencoding(subject, e32 ?? e64), ...movingOut(subject, position)];
}

function commuting(subject: Subject): Mend[] {
  const { operation, opcode } = subject;
  const [first, second] = [operation.named('src0'), operation.named('src1')];
  const isPlain = (opcode.isVOP2 || opcode.isVOPC) && opcode.operandIndex('src0_modifiers') < 0;
  if (!first || !second || !isPlain || !opcode.isCommutable || /CLASS|CNDMASK/.test(opcode.name)) return [];
  const { commuted } = opcode.forms;
  return subject.tried(
    `Swap the sources${commuted ? `, with ${commuted}` : ''}`,
    [operation.opcodeWord, commuted ?? opcode.name],
    [first, operation.textOf(second)],
    [second, operation.textOf(first)],
  );
}

/** The same operands under another opcode. VCC moves between implicit and explicit; modifiers come and go as zeros. */
export function reencoding(subject: Subject, name: string | undefined): Mend[] {
  const { operation, opcode, isa, target } = subject;
  const other = name === undefined ? undefined : isa.opcode(name);
  const whole = { start: operation.start, end: operation.operandsEnd };
  if (!other || operation.textOf(whole).includes('/*')) return [];
  const { vcc, vccLo } = isa.special;
  const carry = target.waveSize === 32 ? vccLo : vcc;
  const isSpare = (operand: MachineOperand): boolean =>
    operand.kind === 'immediate' ? operand.value === 0 : operand.kind === 'physical' && operand.register === carry;
  if (!opcode.operands.every((slot, at) => other.operandIndex(slot.name) >= 0 || isSpare(operation.explicit[at]!)))
    return [];
  const explicit = other.operands.map((slot) => {
    const operand = operation.named(slot.name);
    return operand ? operation.textOf(operand) : slot.classSlot >= 0 ? carry.toString() : '0';
  });
  const results = explicit.splice(0, other.defCount).join(', ');
  const rest = [...explicit, ...implicitOperands(subject, other)].join(', ');
  const words = [...operation.flags.map(({ text }) => text), other.name, rest].join(' ');
  return subject.tried(`Use ${other.name}`, [whole, results ? `${results} = ${words}` : words]);
}

function implicitOperands({ operation, opcode }: Subject, other: Opcode): string[] {
  const added = (flag: string, fresh: readonly Register[], old: readonly Register[]): string[] =>
    fresh.filter((register) => !old.includes(register)).map((register) => `${flag} ${register.toString()}`);
  const kept = operation.operands.filter((operand) => {
    if (!isRegisterOperand(operand) || !operand.isImplicit) return false;
    const list = operand.isDef ? 'implicitDefs' : 'implicitUses';
    return (
      operand.kind !== 'physical' || !opcode[list].includes(operand.written) || other[list].includes(operand.written)
    );
  });
  return [
    ...added('implicit-def', other.implicitDefs, opcode.implicitDefs),
    ...added('implicit', other.implicitUses, opcode.implicitUses),
    ...kept.map((operand) => operation.textOf(operand)),
  ];
}

/** Puts a source into a new virtual register, or after allocation into the instruction's own result. */
export function movingOut(subject: Subject, position: number): Mend[] {
  const { operation, opcode, isa } = subject;
  const operand = operation.explicit[position]!;
  const slotClass = subject.slotClass(position);
  const isRegister = isRegisterOperand(operand);
  if (!slotClass || opcode.isTerminator || position < opcode.defCount || opcode.operands[position]!.tiedTo >= 0)
    return [];
  if (isRegister && (operand.isDef || subject.bitsOf(operand) !== slotClass.bits)) return [];
  const holder = widestClass(isa, (each) => each.isSubclassOf(slotClass) && !(each.hasVGPRs && each.hasAGPRs));
  if (!holder || (holder.hasSGPRs && isRegister && subject.fileOf(operand) !== 'scalar')) return [];
  const move = moveInto(holder, operation.textOf(operand), isRegister && operation.hasVirtualRegisters, isRegister);
  if (!move) return [];
  const edits =
    (name: (fn: MachineFunction) => string, annotation: string): Mend['edits'] =>
    (instruction, fn) => [
      insertBefore(fn, instruction, [`${name(fn)}${annotation} = ${move}`]),
      replaceSpan(instruction.line, operand, name(fn)),
    ];
  const title = `Move ${subject.nameOf(operand)} into`;
  if (operation.hasVirtualRegisters)
    return [{ title: `${title} a new ${holder.name}`, edits: edits(unusedName, `:${holder.name}`) }];

  const result = operation.explicit[0];
  const keepsOldBits =
    opcode.isSDWA || opcode.isDPP || opcode.isConvergent || opcode.partialResult || opcode.operands[0]!.isEarlyClobber;
  if (result?.kind !== 'physical' || !result.isDef || keepsOldBits || operation.readsRegister(result.register))
    return [];
  const spare = result.register.toString();
  const replacement: Replacement = [operand, spare];
  if (!holder.contains(result.register) || !subject.isMendedBy([replacement])) return [];
  return [{ title: `${title} ${spare} first`, edits: edits(() => spare, '') }];
}

function moveInto(holder: RegisterClass, source: string, isCopy: boolean, isRegister: boolean): string | undefined {
  if (isCopy) return `COPY ${source}`;
  if (holder.hasVGPRs && holder.bits === 32) return `V_MOV_B32_e32 ${source}, implicit $exec`;
  if (holder.hasSGPRs && holder.bits === 32) return `S_MOV_B32 ${source}`;
  if (isRegister) return `COPY ${source}`;
  if (holder.bits !== 64 || holder.hasAGPRs) return undefined;
  return holder.hasVGPRs ? `V_MOV_B64_PSEUDO ${source}, implicit $exec` : `S_MOV_B64_IMM_PSEUDO ${source}`;
}

function unusedName(fn: MachineFunction): string {
  const registers = virtualRegistersOf(fn);
  let number = registers.size;
  while (registers.has(`${number}`)) number++;
  return `%${number}`;
}

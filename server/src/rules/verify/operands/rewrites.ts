// Fixes that make a misplaced source legal: another order, another encoding, or a move before the instruction.
import { unusedRegisterNumber } from '../../../fixes/phis.ts';
import type { Fix } from '../../../fixes/fix.ts';
import { buildMI, virtualOperand, type OperandLike } from '../../../mir/build-mi.ts';
import { isRegisterOperand, type MachineOperand } from '../../../mir/operand.ts';
import type { OpcodeName } from '../../../target/names.ts';
import type { RegisterClass } from '../../../target/register.ts';
import { classForOperand } from '../../../target/register-classes.ts';
import type { InstrVerifier } from '../../operation/verifier.ts';

/** In the order of their cost. */
export function legalizing(verifier: InstrVerifier, position: number): Fix[] {
  const { e32, e64 } = verifier.opcode;
  return [...commuting(verifier), ...reencoding(verifier, e32 ?? e64), ...movingOut(verifier, position)];
}

function commuting(verifier: InstrVerifier): Fix[] {
  const { operation, opcode } = verifier;
  const [first, second] = [operation.named('src0'), operation.named('src1')];
  const isPlain = (opcode.isVOP2 || opcode.isVOPC) && opcode.operandIndex('src0_modifiers') < 0;
  if (!first || !second || !isPlain || !opcode.isCommutable) return [];
  const { commuted } = opcode.forms;
  return verifier.fixIfValid(`Swap the sources${commuted ? `, with ${commuted}` : ''}`, (fix) =>
    (commuted ? fix.setOpcode(commuted) : fix).setOperand(first, second).setOperand(second, first),
  );
}

/** The same operands under another opcode. VCC moves between implicit and explicit; modifiers come and go as zeros. */
export function reencoding(verifier: InstrVerifier, name: string | undefined): Fix[] {
  const { operation, opcode, isa, target } = verifier;
  const other = name === undefined ? undefined : isa.opcode(name);
  const whole = { start: operation.start, end: operation.operandsEnd };
  if (!other || operation.textOf(whole).includes('/*')) return [];
  const isSpare = (operand: MachineOperand): boolean =>
    operand.kind === 'immediate' ? operand.value === 0 : operand.kind === 'physical' && operand.register === target.vcc;
  if (!opcode.operands.every((slot, at) => other.operandIndex(slot.name) >= 0 || isSpare(operation.explicit[at]!)))
    return [];
  const explicit = other.operands.map((slot) => operation.named(slot.name) ?? (slot.classSlot >= 0 ? target.vcc : 0));
  const implicit = operation.operands.filter((operand) => {
    if (!isRegisterOperand(operand) || !operand.isImplicit) return false;
    const list = operand.isDef ? 'implicitDefs' : 'implicitUses';
    return (
      operand.kind !== 'physical' || !opcode[list].includes(operand.written) || other[list].includes(operand.written)
    );
  });
  return verifier.fixIfValid(`Use ${other.name}`, (fix) =>
    fix.replace(buildMI(target, other.name as OpcodeName, [...explicit, ...implicit])),
  );
}

/** Puts a source into a new virtual register, or after allocation into the instruction's own result. */
export function movingOut(verifier: InstrVerifier, position: number): Fix[] {
  const { operation, opcode, isa } = verifier;
  const operand = operation.explicit[position]!;
  const slotClass = verifier.slotClass(position);
  const isRegister = isRegisterOperand(operand);
  if (!slotClass || opcode.isTerminator || position < opcode.defCount || opcode.operands[position]!.tiedTo >= 0)
    return [];
  if (isRegister && (operand.isDef || verifier.bitsOf(operand) !== slotClass.bits)) return [];
  const holder = classForOperand(isa, slotClass);
  if (!holder || (holder.hasSGPRs && isRegister && verifier.fileOf(operand) !== 'scalar')) return [];
  const move = moveInto(holder, isRegister && operation.hasVirtualRegisters, isRegister);
  if (!move) return [];
  const through = (where: string, definition: OperandLike, use: OperandLike): Fix[] => [
    verifier.fix(
      `Move ${verifier.nameOf(operand)} into ${where}`,
      (fix) => fix.insertBefore(buildMI(verifier.target, move, [definition, operand])).setOperand(operand, use),
      { isIndependent: false },
    ),
  ];
  if (operation.hasVirtualRegisters) {
    const name = `${unusedRegisterNumber(verifier.scope.fn)}`;
    return through(
      `a new ${holder.name}`,
      virtualOperand(name, 0, { registerClass: holder.name }),
      virtualOperand(name),
    );
  }

  const result = operation.explicit[0];
  const keepsOldBits =
    opcode.isSDWA || opcode.isDPP || opcode.isConvergent || opcode.partialResult || opcode.operands[0]!.isEarlyClobber;
  if (result?.kind !== 'physical' || !result.isDef || keepsOldBits || operation.readsRegister(result.register))
    return [];
  const spare = result.register;
  if (!holder.contains(spare) || !verifier.isValidAfter((fix) => fix.setOperand(operand, spare))) return [];
  return through(`${spare.toString()} first`, spare, spare);
}

function moveInto(holder: RegisterClass, isCopy: boolean, isRegister: boolean): OpcodeName | undefined {
  if (isCopy) return 'COPY';
  if (holder.hasVGPRs && holder.bits === 32) return 'V_MOV_B32_e32';
  if (holder.hasSGPRs && holder.bits === 32) return 'S_MOV_B32';
  if (isRegister) return 'COPY';
  if (holder.bits !== 64 || holder.hasAGPRs) return undefined;
  return holder.hasVGPRs ? 'V_MOV_B64_PSEUDO' : 'S_MOV_B64_IMM_PSEUDO';
}

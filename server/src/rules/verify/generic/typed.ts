// The operands of a generic instruction together with their types.
import { setType } from '../../../fixes/annotations.ts';
import type { Fix, BuildFix } from '../../../fixes/fix.ts';
import { unusedRegisterNumber } from '../../../fixes/phis.ts';
import { virtualOperand, buildMI } from '../../../mir/build-mi.ts';
import type { MachineOperand, VirtualOperand } from '../../../mir/operand.ts';
import { isTargetGeneric } from '../../../target/name-patterns.ts';
import type { OpcodeName, Words } from '../../../target/names.ts';
import type { Opcode } from '../../../target/opcode.ts';
import { parseType, type GenericType } from '../../../mir/generic-type.ts';
import type { InstrVerifier, InstrCheck } from '../../operation/verifier.ts';

export interface Typed extends GenericType {
  readonly operand: VirtualOperand;
  /** "%1 (s32)" */
  readonly label: string;
}

/** llc does not check the types of the target's own `G_` opcodes. */
export function isCommonGeneric(opcode: Opcode): boolean {
  return opcode.isGeneric && !isTargetGeneric(opcode);
}

export function typedOf(verifier: InstrVerifier, operand: MachineOperand | undefined): Typed | undefined {
  if (operand?.kind !== 'virtual') return undefined;
  const { type: text, isUncertain } = verifier.registerOf(operand);
  const type = text === undefined || isUncertain ? undefined : parseType(text);
  // Two types for one register are a fault of their own.
  if (!type || (operand.type && parseType(operand.type.text)?.text !== type.text)) return undefined;
  const { bits, count, elementText, elementBits, addressSpace } = type;
  const label = `%${operand.name} (${type.text})`;
  return { text: type.text, bits, count, elementText, elementBits, addressSpace, operand, label };
}

export function isPointer({ addressSpace, count }: GenericType): boolean {
  return addressSpace !== undefined && count === undefined;
}

export function isScalar({ addressSpace, count }: GenericType): boolean {
  return addressSpace === undefined && count === undefined;
}

export function retyping({ scope }: InstrVerifier, { operand: { name } }: Typed, text: string): Fix[] {
  return [{ title: `Make %${name} ${text}`, edits: () => setType(scope.fn, name, text) }];
}

/** Feeds a read through a new instruction that gives it another type. */
export function converting(verifier: InstrVerifier, { operand }: Typed, opcode: OpcodeName, type: string): Fix[] {
  const build: BuildFix = (fix) => {
    const { className = '_' } = verifier.registerOf(operand);
    const name = `${unusedRegisterNumber(verifier.scope.fn)}`;
    const registerClass = verifier.isa.registerBanks.includes(className) ? className : '_';
    const operands = [virtualOperand(name, 0, { registerClass, type }), virtualOperand(operand.name)];
    fix.insertBefore(buildMI(verifier.target, opcode, operands)).setOperand(operand, virtualOperand(name));
  };
  return operand.isDef
    ? []
    : [verifier.fix(`Convert %${operand.name} with ${opcode}`, build, { isIndependent: false })];
}

/** `types` are those of the explicit register operands, in order. It reports at most once. */
export type Shape = (verifier: InstrVerifier, types: readonly Typed[]) => void;

/** A rule's `concerns` and `checkInstr`, from shapes by opcode. A key lists names without their `G_`. */
export function byOpcode<Names extends string>(shapes: {
  readonly [Key in Names]: `G_${Words<Key>}` extends OpcodeName ? Shape : never;
}): Pick<InstrCheck, 'concerns' | 'checkInstr' | 'isStructural'> {
  const byName = new Map<string, Shape>(
    Object.entries<Shape>(shapes).flatMap(([names, shape]) =>
      names.split(' ').map((name) => [`G_${name}`, shape] as const),
    ),
  );
  return {
    isStructural: true,
    concerns: ({ name }) => byName.has(name),
    checkInstr(verifier) {
      const { opcode, operation } = verifier;
      const types = operation.explicit.filter(({ kind }) => kind === 'virtual').map((each) => typedOf(verifier, each));
      const slots = opcode.operands.filter(({ type }) => /^generic-\d/.test(type));
      if (types.length >= slots.length && types.every((type) => type !== undefined))
        byName.get(opcode.name)!(verifier, types);
    },
  };
}

// How many operands there are, on which side of `=`, and of which kind.
import type { Fix } from '../../../fixes/fix.ts';
import { isRegisterOperand, type MachineOperand, RegisterFlag, type Integer } from '../../../mir/operand.ts';
import { groupBy } from '../../../support/group-by.ts';
import type { OperandInfo } from '../../../target/opcode.ts';
import { defineRule } from '../../define.ts';
import type { InstrVerifier, InstrCheck } from '../../operation/verifier.ts';
import { counted, listOf } from '../../../support/wording.ts';
import { legalizing } from './rewrites.ts';
import { isAmdgpuOpcode, isFrameIndex, isNumeric, perOpcode } from './slots.ts';
import { immediateOperand, withFlags } from '../../../mir/build-mi.ts';

const operandCount = defineRule({
  code: 'verify/operand-count',
  explanation:
    "The explicit operands differ in number from the opcode's MCInstrDesc. The fix adds zeros for modifiers, or drops the extra ones.",
  concerns: ({ isPhi }) => !isPhi,
  isStructural: true,
  restsOn: 'tables',
  checkInstr(verifier) {
    const { explicit } = verifier.operation;
    const { operands, isVariadic } = verifier.opcode;
    if (explicit.length < operands.length) reportTooFew(verifier);
    else if (explicit.length > operands.length && !isVariadic && !explicit.slice(operands.length).every(mayBeExtra))
      reportTooMany(verifier);
  },
});

function mayBeExtra(operand: MachineOperand): boolean {
  return (
    operand.kind === 'mask' ||
    operand.kind === 'metadata' ||
    (operand.kind === 'form' && /^(?:mcsymbol|CustomRegMask)$/.test(operand.name))
  );
}

function resultCount({ operation }: InstrVerifier): number {
  return operation.explicit.filter((operand) => isRegisterOperand(operand) && operand.isDef).length;
}

/** "vdst = src0, src1" */
function signature(verifier: InstrVerifier): string {
  const names = verifier.opcode.operands.map((_, position) => verifier.slotName(position));
  const results = names.splice(0, verifier.opcode.defCount).join(', ');
  const isNamed = verifier.opcode.operands.some(({ name }) => name !== '');
  return isNamed ? ` (${[results, names.join(', ')].filter(Boolean).join(' = ')})` : '';
}

function isModifier({ name, type }: OperandInfo): boolean {
  return type === 'immediate' || type === 'input-mods' || name === 'swz';
}

/** The slots that seem to be left out, when the written operands are laid over the description by their kinds. */
function missingSlots({ opcode, operation: { explicit } }: InstrVerifier): number[] {
  const missing: number[] = [];
  const missingCount = opcode.operands.length - explicit.length;
  // When every modifier can be among the missing, a number is a source.
  const hasNoModifiers = opcode.operands.filter(isModifier).length === missingCount;
  const fits = (operand: MachineOperand, slot: OperandInfo, position: number): boolean => {
    if (position < opcode.defCount) return isRegisterOperand(operand) && operand.isDef;
    if (isRegisterOperand(operand)) return !isModifier(slot);
    return slot.type !== 'register' && !(hasNoModifiers && slot.name.endsWith('_modifiers'));
  };
  for (const [position, slot] of opcode.operands.entries()) {
    const operand = explicit[position - missing.length];
    if (missing.length < missingCount && !(operand && fits(operand, slot, position))) missing.push(position);
  }
  return missing;
}

function reportTooFew(verifier: InstrVerifier): void {
  const { operation, opcode } = verifier;
  const missing = missingSlots(verifier);
  const names = listOf(missing.map((position) => verifier.slotName(position)));
  const isTail = missing[0] === operation.explicit.length;
  const message = `${opcode.name} also needs ${missing[0]! < opcode.defCount ? 'the result ' : ''}${names}${isTail ? '' : signature(verifier)}`;
  verifier.report(operation.opcodeWord, message, { fixes: () => addingZeros(verifier, missing, names) });
}

function addingZeros(verifier: InstrVerifier, missing: readonly number[], names: string): Fix[] {
  const { operation, opcode } = verifier;
  if (!missing.every((position) => position >= opcode.defCount && isModifier(opcode.operands[position]!))) return [];
  // Zeros at the end go before the implicit operands.
  const { operands, explicit } = operation;
  const rest = operands.slice(operands.indexOf(explicit.at(-1)!) + 1).find((each) => !operation.isBeforeOpcode(each));
  const followers = missing.map((position, skipped) => explicit[position - skipped] ?? rest);
  return verifier.fixIfValid(`Add 0 for ${names}`, ({ mir }) => {
    for (const [follower, { length }] of groupBy(followers, (each) => each))
      mir.addOperands(Array<MachineOperand>(length).fill(immediateOperand(0)), follower);
  });
}

function reportTooMany(verifier: InstrVerifier): void {
  const { operation, opcode } = verifier;
  const { explicit } = operation;
  const results = resultCount(verifier);
  const hasExtraResult = results > opcode.defCount && operation.isBeforeOpcode(explicit[opcode.defCount]!);
  if (hasExtraResult) {
    return verifier.report(
      explicit[opcode.defCount]!,
      `${opcode.name} has ${counted(opcode.defCount, 'explicit result')}, not ${results}`,
    );
  }
  const extra = explicit.slice(opcode.operands.length).filter((operand) => !mayBeExtra(operand));
  const [first, last] = [extra[0]!, extra.at(-1)!];
  const areNeighbours = operation.operands.indexOf(last) - operation.operands.indexOf(first) === extra.length - 1;
  const uses = extra.filter(isRegisterOperand).filter(({ isDef }) => !isDef);
  const removal = `Remove the extra ${extra.length > 1 ? 'operands' : 'operand'}`;
  const fixes = (): Fix[] => [
    ...(uses.length === extra.length
      ? [verifier.fix("Add 'implicit'", ({ mir }) => uses.forEach((use) => mir.setFlag(use, 'implicit')))]
      : []),
    ...(areNeighbours ? [verifier.fix(removal, ({ mir }) => mir.removeOperands(extra))] : []),
  ];
  const message = `${opcode.name} takes ${counted(opcode.operands.length, 'explicit operand')}${signature(verifier)}, not ${explicit.length}`;
  verifier.report({ start: operation.spanOf(first).start, end: operation.spanOf(last).end }, message, { fixes });
}

const defUseMismatch = defineRule({
  code: 'verify/def-use-mismatch',
  explanation:
    "An operand is on the wrong side of `=`: the MCInstrDesc's definitions come first, and no other explicit operand is a definition.",
  concerns: ({ isPhi, operands }) => !isPhi && operands.length > 0,
  isStructural: true,
  restsOn: 'tables',
  checkInstr(verifier) {
    const { explicit } = verifier.operation;
    const { operands, defCount, isVariadic, variadicOperandsAreDefs } = verifier.opcode;
    const end = variadicOperandsAreDefs ? defCount : Math.max(defCount, operands.length - Number(isVariadic));
    for (let position = 0; position < end; position++) {
      const operand = explicit[position]!;
      if ((isRegisterOperand(operand) && operand.isDef) === position < defCount) continue;
      const role =
        position < defCount ? "is a result: a register left of '='" : 'is a use, so it belongs right of the opcode';
      return verifier.report(operand, `${verifier.slotOf(position)} ${role}`, { fixes: () => movingEquals(verifier) });
    }
  },
});

function movingEquals(verifier: InstrVerifier): Fix[] {
  const { operation, opcode } = verifier;
  if (operation.textOf({ start: operation.start, end: operation.operandsEnd }).includes('/*')) return [];
  const count = Math.max(opcode.defCount, resultCount(verifier));
  const operands = operation.operands.map((each, position) => {
    if (position >= count || !isRegisterOperand(each) || each.isImplicit) return each;
    return withFlags(each, position < opcode.defCount ? each.flags | RegisterFlag.def : each.flags & ~RegisterFlag.def);
  });
  return verifier.fixIfValid("Move it across the '='", (fix) => fix.replace(operation.changed(operands)));
}

type Wanted = 'register' | 'register-or-frame' | 'number' | 'no-register' | 'no-float' | 'any';

const wantedKinds = perOpcode((opcode) => {
  const isOwn = isAmdgpuOpcode(opcode);
  return opcode.operands.map(({ type, tiedTo }, position): Wanted => {
    if (opcode.isVariadic && position === opcode.operands.length - 1 && !opcode.isGeneric) return 'any';
    if (tiedTo >= 0 || (/^generic-\d/.test(type) && !isOwn)) return 'register';
    if (type === 'register') return 'register-or-frame';
    if (isOwn && /^(?:immediate|kimm32|kimm64|inline-)/.test(type)) return 'number';
    return type === 'immediate' || type === 'pc-relative' ? 'no-register' : isOwn ? 'no-float' : 'any';
  });
});

const operandKind = defineRule({
  code: 'verify/operand-kind',
  explanation:
    'An operand is of the wrong kind: an immediate in place of a register, a register in place of an immediate, or a floating-point constant in place of its bit pattern.',
  concerns: ({ isPhi, operands, defCount }) => !isPhi && operands.length > defCount,
  restsOn: 'tables',
  isPerOperand: true,
  checkInstr(verifier) {
    const { explicit } = verifier.operation;
    const wanted = wantedKinds(verifier.opcode);
    for (let position = verifier.opcode.defCount; position < wanted.length; position++) {
      const operand = explicit[position]!;
      if (!isOfKind(operand, wanted[position]!)) reportKind(verifier, position, wanted[position]!);
    }
  },
});

function isOfKind(operand: MachineOperand, wanted: Wanted): boolean {
  switch (wanted) {
    case 'register':
      return isRegisterOperand(operand);
    case 'register-or-frame':
      return isRegisterOperand(operand) || isFrameIndex(operand);
    case 'number':
      return isNumeric(operand) || isFrameIndex(operand);
    case 'no-register':
      return !isRegisterOperand(operand);
    case 'no-float':
      return operand.kind !== 'float-constant';
    case 'any':
      return true;
  }
}

function reportKind(verifier: InstrVerifier, position: number, wanted: Wanted): void {
  const operand = verifier.operation.explicit[position]!;
  const slot = verifier.slotOf(position);
  if (operand.kind === 'float-constant' && !wanted.startsWith('register')) {
    const bits = bitPattern(operand.type, operand.literal);
    const fixes = (): Fix[] =>
      bits === undefined ? [] : [verifier.fix(`Write '${bits}'`, (fix) => fix.setOperand(operand, bits))];
    return verifier.report(operand, `${slot} takes the bit pattern of a floating-point value, as an integer`, {
      fixes,
    });
  }
  const isBranch = verifier.opcode.operands[position]!.type === 'pc-relative';
  const kind = wanted.startsWith('register') ? 'a register' : isBranch ? 'a block' : 'an immediate';
  const fixes = (): Fix[] =>
    wanted.startsWith('register') && operand.kind === 'immediate' ? legalizing(verifier, position) : [];
  verifier.report(operand, `${slot} must be ${kind}, not ${verifier.nameOf(operand)}`, { fixes });
}

function bitPattern(type: string, literal: string): Integer | undefined {
  if (/^0x[HR]/.test(literal)) return parseInt(literal.slice(3), 16);
  const view = new DataView(new ArrayBuffer(8));
  // LLVM spells a float in hexadecimal as the double of the same value.
  if (/^0x[\da-f]{1,16}$/i.test(literal)) view.setBigUint64(0, BigInt(literal));
  else view.setFloat64(0, Number(literal));
  const value = view.getFloat64(0);
  if (Number.isNaN(value)) return undefined;
  if (type === 'double') return view.getBigInt64(0);
  view.setFloat32(0, value);
  return type === 'float' ? view.getInt32(0) : undefined;
}

export const SHAPE_RULES: readonly InstrCheck[] = [operandCount, defUseMismatch, operandKind];

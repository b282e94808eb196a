// COPY, and the opcodes that put registers together from parts.
import { isSsa } from '../../../analysis/ssa.ts';
import { physicalOperand, subRegOperand } from '../../../mir/build-mi.ts';
import type { Fix } from '../../../fixes/fix.ts';
import { isRegisterOperand, RegisterFlag, type MachineOperand } from '../../../mir/operand.ts';
import { LATEST } from '../../../release/lifetime.ts';
import { laneMaskOf } from '../../../target/lane-bitmask.ts';
import { oneOf, type OpcodeName } from '../../../target/names.ts';
import type { SubregisterIndex } from '../../../target/register.ts';
import { defineRule } from '../../define.ts';
import type { InstrCheck, InstrVerifier } from '../../operation/verifier.ts';

function indexOperand({ isa }: InstrVerifier, operand: MachineOperand | undefined): SubregisterIndex | undefined {
  if (operand?.kind === 'subreg') return isa.subregisterIndex(operand.name.text);
  return operand?.kind === 'immediate' ? isa.subregisterIndices().find(({ id }) => id === operand.value) : undefined;
}

const regSequence = defineRule({
  code: 'verify/reg-sequence',
  explanation:
    'REG_SEQUENCE defines a whole virtual register from pairs of a register and a subregister index. ' +
    'llc accepts an index outside the result, or two that overlap; those are warnings.',
  concerns: oneOf('REG_SEQUENCE'),
  checkInstr(verifier) {
    const { operands, explicit } = verifier.operation;
    const result = explicit[0]!;
    if (result.kind === 'physical' || (result.kind === 'virtual' && result.subregister)) {
      verifier.report(result, 'The result of REG_SEQUENCE is a whole virtual register');
    }
    const bits = verifier.bitsOf(result) ?? Infinity;
    let lanes = 0n;
    let isFaulty = false;
    for (let position = 1; position < operands.length; position += 2) {
      const [value, place] = [operands[position]!, operands[position + 1]];
      const index = indexOperand(verifier, place);
      if (!isRegisterOperand(value))
        return verifier.report(value, 'REG_SEQUENCE takes pairs of a register and an index; expected a register here');
      if (!index && place?.kind !== 'subreg') {
        return verifier.report(
          place ?? value,
          `${verifier.nameOf(value)} needs an index such as %subreg.sub0 after it`,
        );
      }
      if (!index || isFaulty) continue;
      const fault =
        index.offset + index.bits > bits
          ? `lies outside the ${bits}-bit result`
          : lanes & laneMaskOf(index)
            ? 'is already defined'
            : undefined;
      if (fault && place!.kind === 'immediate') {
        // The numbers change between versions, so one stale index means that all are.
        const message = `Index ${verifier.nameOf(place!)} is ${index.name} in LLVM ${verifier.isa.llvmVersion}, which ${fault}`;
        verifier.report(place!, message, { severity: 'warning', cause: 'numbered' });
      } else if (fault) verifier.report(place!, `${index.name} ${fault}`, { severity: 'warning' });
      lanes |= laneMaskOf(index);
      isFaulty = fault !== undefined;
    }
  },
});

const insertSubregSize = defineRule({
  code: 'verify/insert-subreg-size',
  explanation: 'The value of an INSERT_SUBREG is wider than the part that it goes into. The fix uses a wider index.',
  concerns: oneOf('INSERT_SUBREG'),
  checkInstr(verifier) {
    const [result, , value, place] = verifier.operation.explicit;
    const [index, bits] = [indexOperand(verifier, place), verifier.bitsOf(value)];
    if (!index || bits === undefined || bits <= index.bits) return;
    const fixes = (): Fix[] => resizing(verifier, place!, bits, result!);
    verifier.report(place!, `${verifier.nameOf(value!)} has ${bits} bits, and ${index.name} only ${index.bits}`, {
      fixes,
    });
  },
});

/** Takes the index of `bits` that starts where the one at `place` does, if `whole` has room for it. */
function resizing(verifier: InstrVerifier, place: MachineOperand, bits: number, whole: MachineOperand): Fix[] {
  const { offset } = indexOperand(verifier, place)!;
  const resized = verifier.isa.subregisterIndices().find((each) => each.offset === offset && each.bits === bits);
  if (!resized || offset + bits > (verifier.bitsOf(whole) ?? 0)) return [];
  const others = verifier.operation.operands.flatMap((each) => (each !== place && indexOperand(verifier, each)) || []);
  if (others.some((other) => laneMaskOf(other) & laneMaskOf(resized))) return [];
  return [verifier.fix(`Write '${resized.name}'`, (fix) => fix.setOperand(place, subRegOperand(resized.name)))];
}

const vectorToScalar = defineRule({
  code: 'verify/vector-to-scalar-copy',
  source: 'SIInstrInfo::verifyInstruction',
  explanation:
    'No instruction copies a vector register to a scalar one. llc refuses such a COPY outside SSA form; between physical registers ' +
    'in a function that counts as SSA it is a warning. V_READFIRSTLANE_B32 does it for a value that is the same in all lanes.',
  concerns: oneOf('COPY'),
  checkInstr(verifier) {
    const [result, source] = verifier.operation.explicit as readonly [MachineOperand, MachineOperand];
    const file = verifier.fileOf(source);
    if (verifier.fileOf(result) !== 'scalar' || (file !== 'vgpr' && file !== 'agpr')) return;
    const isAccepted = isSsa(verifier.scope.fn);
    if (isAccepted && verifier.operation.hasVirtualRegisters) return;
    verifier.report(
      source,
      `COPY cannot take the vector register ${verifier.nameOf(source)} to the scalar ${verifier.nameOf(result)}`,
      {
        severity: isAccepted ? 'warning' : 'error',
        fixes: () => becoming(verifier, 'V_READFIRSTLANE_B32'),
      },
    );
  },
});

function becoming(verifier: InstrVerifier, name: OpcodeName): Fix[] {
  const { operation, isa } = verifier;
  const { exec } = isa.special;
  return verifier.fixIfValid(`Use ${name}`, (fix) => {
    fix.setOpcode(name);
    if (isa.opcode(name)!.isVALU && !operation.readsRegister(exec))
      fix.mir.addOperands([physicalOperand(exec, RegisterFlag.implicit)]);
  });
}

export const COPY_ERRORS: readonly InstrCheck[] = [regSequence, insertSubregSize, vectorToScalar];

const copySize = defineRule({
  code: 'verify/copy-operands',
  severity: 'warning',
  certainty: 'documented',
  explanation:
    'A COPY takes a register to another of the same size. llc checks the size only where one side has a GlobalISel type.',
  source: 'SIInstrInfo::copyPhysReg',
  concerns: oneOf('COPY'),
  checkInstr(verifier) {
    const [result, source] = verifier.operation.explicit as readonly [MachineOperand, MachineOperand];
    const [to, from] = [copiedBits(verifier, result), copiedBits(verifier, source)];
    if (!differInSize(to, from)) return;
    verifier.report(
      source,
      `This copies the ${from} bits of ${verifier.nameOf(source)} to the ${to} of ${verifier.nameOf(result)}`,
    );
  },
});

/** A 16-bit value may be in the low half of a 32-bit register. */
function differInSize(a: number | undefined, b: number | undefined): boolean {
  return a !== undefined && b !== undefined && Math.max(a, 32) !== Math.max(b, 32);
}

/** Undefined for SCC and `vreg_1`, which convert to and from lane masks, and for typed registers, which llc checks. */
function copiedBits(verifier: InstrVerifier, operand: MachineOperand): number | undefined {
  const bits = verifier.bitsOf(operand);
  return bits === 1 || (operand.kind === 'virtual' && verifier.registerOf(operand).type) ? undefined : bits;
}

const copiedConstant: InstrCheck = {
  rules: [copySize],
  concerns: oneOf('COPY'),
  checkInstr(verifier) {
    const source = verifier.operation.explicit[1]!;
    if (isRegisterOperand(source)) return;
    const fixes = (): Fix[] =>
      (['V_MOV_B32_e32', 'S_MOV_B32', 'S_MOV_B64'] as const).flatMap((name) => becoming(verifier, name));
    verifier.report(source, `COPY takes a register, not ${verifier.nameOf(source)}`, { fixes });
  },
};

const subregisterSize = defineRule({
  code: 'verify/subregister-size',
  severity: 'warning',
  certainty: 'documented',
  since: LATEST,
  explanation:
    'A value of a REG_SEQUENCE, INSERT_SUBREG or EXTRACT_SUBREG is not the size of its subregister index, or the index lies ' +
    'outside the register. llc accepts it and makes a COPY of the wrong size. The fix uses the index that fits.',
  source: "LLVM's TargetOpcodes.def",
  concerns: oneOf('REG_SEQUENCE INSERT_SUBREG EXTRACT_SUBREG'),
  checkInstr(verifier) {
    const { operands } = verifier.operation;
    const [result, source] = operands as readonly [MachineOperand, MachineOperand];
    if (verifier.opcode.name === 'EXTRACT_SUBREG') return checkPart(verifier, result, operands[2], source);
    if (verifier.opcode.name === 'REG_SEQUENCE') {
      for (let at = 1; at < operands.length; at += 2) checkPart(verifier, operands[at]!, operands[at + 1], result);
      return;
    }
    checkPart(verifier, operands[2]!, operands[3], result);
    const [to, from] = [copiedBits(verifier, result), copiedBits(verifier, source)];
    if (differInSize(to, from))
      verifier.report(source, `${verifier.nameOf(source)} has ${from} bits, and ${verifier.nameOf(result)} has ${to}`);
  },
});

/** `part` goes into, or comes from, the subregister of `whole` that `place` names. */
function checkPart(
  verifier: InstrVerifier,
  part: MachineOperand,
  place: MachineOperand | undefined,
  whole: MachineOperand,
): void {
  const index = indexOperand(verifier, place);
  if (!place || !index) return;
  const [bits, room] = [copiedBits(verifier, part), copiedBits(verifier, whole) ?? Infinity];
  const isNumbered = place.kind === 'immediate';
  const name = isNumbered
    ? `index ${index.id}, which is ${index.name} in LLVM ${verifier.isa.llvmVersion},`
    : index.name;
  const cause = isNumbered ? { cause: 'numbered' } : {};
  if (differInSize(bits, index.bits)) {
    const fixes = (): Fix[] => (isNumbered ? [] : resizing(verifier, place, bits!, whole));
    verifier.report(place, `${verifier.nameOf(part)} has ${bits} bits, and ${name} has ${index.bits}`, {
      fixes,
      ...cause,
    });
  } else if (index.offset + index.bits > room && verifier.opcode.name !== 'REG_SEQUENCE') {
    verifier.report(place, `${verifier.nameOf(whole)} has ${room} bits, and ${name} lies outside them`, cause);
  }
}

export const COPY_WARNINGS: readonly InstrCheck[] = [copySize, copiedConstant, subregisterSize];

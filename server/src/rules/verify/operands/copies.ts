// COPY, and the opcodes that put registers together from parts.
import { isSsa } from '../../../analysis/ssa.ts';
import { isRegisterOperand, type MachineOperand } from '../../../mir/operand.ts';
import { laneMaskOf } from '../../../target/lane-bitmask.ts';
import type { SubregisterIndex } from '../../../target/register.ts';
import { defineRule } from '../../define.ts';
import { appending, rewrite } from '../../operation/mends.ts';
import type { Mend, InstrCheck } from '../../operation/rule.ts';
import type { Subject } from '../../operation/subject.ts';

const named =
  (wanted: string): InstrCheck['concerns'] =>
  ({ name }) =>
    name === wanted;

function indexOperand({ isa }: Subject, operand: MachineOperand | undefined): SubregisterIndex | undefined {
  if (operand?.kind === 'subreg') return isa.subregisterIndex(operand.name.text);
  return operand?.kind === 'immediate' ? isa.subregisterIndices().find(({ id }) => id === operand.value) : undefined;
}

const regSequence = defineRule({
  code: 'verify/reg-sequence',
  explanation:
    'REG_SEQUENCE defines a whole virtual register from pairs of a register and a subregister index. ' +
    'llc accepts an index outside the result, or two that overlap; those are warnings.',
  concerns: named('REG_SEQUENCE'),
  checkInstr(subject) {
    const { operands, explicit } = subject.operation;
    const result = explicit[0]!;
    if (result.kind === 'physical' || (result.kind === 'virtual' && result.subregister)) {
      subject.report(result, 'The result of REG_SEQUENCE is a whole virtual register');
    }
    const bits = subject.bitsOf(result) ?? Infinity;
    let lanes = 0n;
    let isFaulty = false;
    for (let position = 1; position < operands.length; position += 2) {
      const [value, place] = [operands[position]!, operands[position + 1]];
      const index = indexOperand(subject, place);
      if (!isRegisterOperand(value))
        return subject.report(value, 'REG_SEQUENCE takes pairs of a register and an index; a register is due here');
      if (!index && place?.kind !== 'subreg') {
        return subject.report(place ?? value, `${subject.nameOf(value)} needs an index such as %subreg.sub0 after it`);
      }
      if (!index || isFaulty) continue;
      const fault =
        index.offset + index.bits > bits
          ? `lies outside the ${bits}-bit result`
          : lanes & laneMaskOf(index)
            ? 'is filled already'
            : undefined;
      if (fault && place!.kind === 'immediate') {
        // The numbers change between versions, so one stale index means that all are.
        const message = `Index ${subject.nameOf(place!)} is ${index.name} in LLVM ${subject.isa.llvmVersion}, which ${fault}`;
        subject.report(place!, message, { severity: 'warning', cause: 'numbered' });
      } else if (fault) subject.report(place!, `${index.name} ${fault}`, { severity: 'warning' });
      lanes |= laneMaskOf(index);
      isFaulty = fault !== undefined;
    }
  },
});

const insertSubregSize = defineRule({
  code: 'verify/insert-subreg-size',
  explanation: 'The value of an INSERT_SUBREG is wider than the part that it goes into. The fix takes a wider index.',
  concerns: named('INSERT_SUBREG'),
  checkInstr(subject) {
    const [result, , value, place] = subject.operation.explicit;
    const [index, bits] = [indexOperand(subject, place), subject.bitsOf(value)];
    if (!index || bits === undefined || bits <= index.bits) return;
    const room = subject.bitsOf(result) ?? 0;
    const wider = subject.isa
      .subregisterIndices()
      .find((each) => each.offset === index.offset && each.bits === bits && each.offset + bits <= room);
    const mends = wider ? [rewrite(`Write '${wider.name}'`, [place!, `%subreg.${wider.name}`])] : [];
    subject.report(place!, `${subject.nameOf(value!)} has ${bits} bits, and ${index.name} only ${index.bits}`, {
      mends,
    });
  },
});

const vectorToScalar = defineRule({
  code: 'verify/vector-to-scalar-copy',
  source: 'SIInstrInfo::verifyInstruction',
  explanation:
    'No instruction copies a vector register to a scalar one. llc refuses such a COPY outside SSA form; between physical registers ' +
    'in a function that counts as SSA it is a warning. V_READFIRSTLANE_B32 does it for a value that is the same in all lanes.',
  concerns: named('COPY'),
  checkInstr(subject) {
    const [result, source] = subject.operation.explicit as readonly [MachineOperand, MachineOperand];
    const file = subject.fileOf(source);
    if (subject.fileOf(result) !== 'scalar' || (file !== 'vgpr' && file !== 'agpr')) return;
    const isAccepted = isSsa(subject.scope.fn);
    if (isAccepted && subject.operation.hasVirtualRegisters) return;
    subject.report(
      source,
      `COPY cannot take the vector register ${subject.nameOf(source)} to the scalar ${subject.nameOf(result)}`,
      {
        severity: isAccepted ? 'warning' : 'error',
        mends: becoming(subject, 'V_READFIRSTLANE_B32'),
      },
    );
  },
});

function becoming(subject: Subject, name: string): Mend[] {
  const { operation, isa } = subject;
  const needsExec = isa.opcode(name)!.isVALU && !operation.readsRegister(isa.special.exec);
  return subject.tried(
    `Use ${name}`,
    [operation.opcodeWord, name],
    ...(needsExec ? [appending(operation, ['implicit $exec'])] : []),
  );
}

export const COPY_ERRORS: readonly InstrCheck[] = [regSequence, insertSubregSize, vectorToScalar];

const copySize = defineRule({
  code: 'verify/copy-operands',
  severity: 'warning',
  certainty: 'documented',
  explanation:
    'A COPY takes a register to another of the same size. llc checks the size only where one side has a GlobalISel type.',
  source: 'SIInstrInfo::copyPhysReg',
  concerns: named('COPY'),
  checkInstr(subject) {
    const [result, source] = subject.operation.explicit as readonly [MachineOperand, MachineOperand];
    const [to, from] = [copiedBits(subject, result), copiedBits(subject, source)];
    // A 16-bit value may stand in the low half of a 32-bit register.
    if (to === undefined || from === undefined || Math.max(to, 32) === Math.max(from, 32)) return;
    subject.report(
      source,
      `This copies the ${from} bits of ${subject.nameOf(source)} to the ${to} of ${subject.nameOf(result)}`,
    );
  },
});

/** Undefined for SCC and `vreg_1`, which convert to and from lane masks, and for typed registers, which llc checks. */
function copiedBits(subject: Subject, operand: MachineOperand): number | undefined {
  const bits = subject.bitsOf(operand);
  return bits === 1 || (operand.kind === 'virtual' && subject.registerOf(operand).type) ? undefined : bits;
}

const copiedConstant: InstrCheck = {
  rules: [copySize],
  concerns: named('COPY'),
  checkInstr(subject) {
    const source = subject.operation.explicit[1]!;
    if (isRegisterOperand(source)) return;
    const mends = ['V_MOV_B32_e32', 'S_MOV_B32', 'S_MOV_B64'].flatMap((name) => becoming(subject, name));
    subject.report(source, `COPY takes a register, not ${subject.nameOf(source)}`, { mends });
  },
};

export const COPY_WARNINGS: readonly InstrCheck[] = [copySize, copiedConstant];

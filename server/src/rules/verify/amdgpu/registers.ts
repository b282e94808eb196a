// Demands that single opcodes and families make on their registers, beyond their classes.
import { isRegisterOperand, type MachineOperand } from '../../../mir/operand.ts';
import { defineRule } from '../../define.ts';
import { appending } from '../../operation/mends.ts';
import { anyKnownGpu, type Mend, type InstrCheck } from '../../operation/rule.ts';
import type { Subject } from '../../operation/subject.ts';
import { movingOut } from '../operands/rewrites.ts';
import { perOpcode, positionsOf } from '../operands/slots.ts';
import { requireZero } from './modifiers.ts';

const dataOf = perOpcode((opcode) => positionsOf(opcode, 'vdst', opcode.isDS ? 'data0' : 'vdata', 'data1'));

const agprOperand = defineRule({
  code: 'verify/agpr-operand',
  source: 'SIInstrInfo::verifyInstruction',
  explanation:
    'Memory instructions take AGPRs only from gfx90a, and then not mixed with VGPRs. On gfx908 V_ACCVGPR_WRITE_B32 takes no SGPR. ' +
    'Go through a VGPR.',
  appliesTo: anyKnownGpu,
  concerns: (opcode) => (opcode.mayLoad || opcode.mayStore) && !opcode.isSpill && dataOf(opcode).length > 0,
  appliesToAssembly: true,
  checkInstr(subject) {
    const { operation, opcode, target } = subject;
    const data = dataOf(opcode);
    for (let at = 0; at < data.length; at++) {
      const position = data[at]!;
      const operand = operation.explicit[position]!;
      const isAgpr = subject.fileOf(operand) === 'agpr';
      if (!target.has('gfx90a-insts')) {
        if (isAgpr)
          subject.report(operand, (gpus) => `A memory instruction takes no AGPR on ${gpus}`, {
            mends: movingOut(subject, position),
          });
      } else if (at > 0 && opcode.operands[position]!.tiedTo < 0) checkSameFile(subject, data[at - 1]!, position);
    }
  },
});

function checkSameFile(subject: Subject, first: number, second: number): void {
  const { explicit } = subject.operation;
  const [a, b] = [subject.fileOf(explicit[first]), subject.fileOf(explicit[second])];
  if (!a || !b || (a === 'agpr') === (b === 'agpr') || subject.opcode.operands.some(({ tiedTo }) => tiedTo === first))
    return;
  subject.report(
    explicit[second]!,
    `${subject.slotName(first)} and ${subject.slotOf(second)} must both be AGPRs or both VGPRs`,
  );
}

const scalarToAgpr: InstrCheck = {
  rules: [agprOperand],
  concerns: ({ name }, target) => name === 'V_ACCVGPR_WRITE_B32_e64' && !target.has('gfx90a-insts'),
  checkInstr(subject) {
    const source = subject.operation.explicit[1]!;
    if (subject.fileOf(source) !== 'scalar') return;
    subject.report(source, (gpus) => `An AGPR cannot be written from an SGPR on ${gpus}; go through a VGPR`, {
      mends: movingOut(subject, 1),
    });
  },
};

/** These come before the register classes, which they explain better. */
export const AGPR_RULES: readonly InstrCheck[] = [agprOperand, scalarToAgpr];

const ABS = 2;

const divScale = defineRule({
  code: 'verify/div-scale-operands',
  source: 'SIInstrInfo::verifyInstruction',
  explanation:
    'V_DIV_SCALE scales its denominator or its numerator, so src0 must be src1 or src2. Its encoding has no room for `abs`.',
  concerns: ({ name }) => /^V_DIV_SCALE_F\d+_e64$/.test(name),
  appliesToAssembly: true,
  checkInstr(subject) {
    const names = ['src0', 'src1', 'src2'];
    const sources = names.map((name) => subject.operation.named(name)!);
    const [first, ...others] = sources.map((operand) =>
      operand.kind === 'virtual' ? `%${operand.name}` : subject.nameOf(operand),
    );
    if (
      sources.every((operand) => isRegisterOperand(operand) && !subject.isBlamed(operand)) &&
      !others.includes(first!)
    ) {
      subject.report(
        sources[0]!,
        `${subject.slotOf(subject.opcode.operandIndex('src0'))} must be the same register as src1 or src2`,
      );
    }
    for (const name of names) requireZero(subject, `${name}_modifiers`, 'V_DIV_SCALE has no abs', ABS);
  },
});

const movrel = defineRule({
  code: 'verify/movrel-operands',
  source: 'SIInstrInfo::verifyInstruction',
  explanation:
    'V_MOVRELS_B32 names the tuple that it indexes as an implicit use after its own; V_MOVRELD_B32 as an implicit definition and a use tied to it. ' +
    'The fix names the smallest tuple, which you should widen to all that M0 can reach.',
  concerns: ({ name }) => /^V_MOVREL[SD]_B32_e(?:32|64)$/.test(name),
  appliesToAssembly: true,
  checkInstr(subject) {
    const { operation, opcode } = subject;
    const isWrite = opcode.defCount === 0;
    const base = operation.named(isWrite ? 'vdst' : 'src0')!;
    const fixedCount = opcode.operands.length + opcode.implicitUses.length;
    const tuple = operation.operands[fixedCount + Number(isWrite)];
    const isTied = isRegisterOperand(tuple) && !tuple.isDef && (!isWrite || tuple.tiedDef === fixedCount);
    if (isTied && isPartOf(base, tuple)) return;
    const wanted = isWrite ? `'implicit-def T, implicit T(tied-def ${fixedCount})'` : "'implicit T'";
    const mends = operation.operands.length === fixedCount ? addingTuple(subject, base, isWrite) : [];
    subject.report(
      tuple ?? base,
      `${opcode.name} needs ${wanted} after its own implicit operands, where the tuple T holds ${subject.nameOf(base)}`,
      { mends },
    );
  },
});

function isPartOf(part: MachineOperand, tuple: MachineOperand): boolean {
  if (part.kind === 'virtual')
    return tuple.kind === 'virtual' && tuple.name === part.name && part.subregister !== undefined;
  return (
    part.kind === 'physical' &&
    tuple.kind === 'physical' &&
    tuple.register !== part.register &&
    tuple.register.contains(part.register)
  );
}

function addingTuple(subject: Subject, base: MachineOperand, isWrite: boolean): Mend[] {
  const { operation, isa } = subject;
  const pair =
    base.kind === 'physical' ? isa.registerAt(base.register.firstUnit, base.register.firstUnit + 4) : undefined;
  const name = base.kind === 'virtual' ? `%${base.name}` : pair?.toString();
  if (!name) return [];
  const texts = isWrite
    ? [`implicit-def ${name}`, `implicit ${name}(tied-def ${operation.operands.length})`]
    : [`implicit ${name}`];
  return subject.tried(`Add '${texts.join(', ')}'`, appending(operation, texts));
}

const scalarStore = defineRule({
  code: 'verify/scalar-store-offset',
  source: 'SIInstrInfo::verifyInstruction',
  explanation: 'On gfx8 the register offset of a scalar store can only be M0.',
  appliesTo: ({ generation }) => generation === 8,
  concerns: (opcode) => opcode.isSMEM && opcode.mayStore && opcode.operandIndex('soffset') >= 0,
  appliesToAssembly: true,
  checkInstr(subject) {
    const offset = subject.operation.named('soffset')!;
    if (subject.nameOf(offset) === '$m0') return;
    subject.report(offset, (gpus) => `The offset register of a scalar store must be $m0 on ${gpus}`);
  },
});

export const REGISTER_RULES: readonly InstrCheck[] = [divScale, movrel, scalarStore];

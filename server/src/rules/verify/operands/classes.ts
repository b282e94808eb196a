// Whether each register suits its operand.
import type { MachineOperand, PhysicalOperand, VirtualOperand } from '../../../mir/operand.ts';
import type { Isa } from '../../../target/isa.ts';
import type { RegisterClass, SubregisterIndex } from '../../../target/register.ts';
import { defineRule } from '../../define.ts';
import { reclassing, widestClass } from '../../operation/classes.ts';
import { rewrite } from '../../operation/mends.ts';
import { Trait, type Mend } from '../../operation/rule.ts';
import type { Subject } from '../../operation/subject.ts';
import { listOf } from '../../wording.ts';
import { legalizing, reencoding } from './rewrites.ts';
import { describeRegister, isAmdgpuOpcode } from './slots.ts';

export const invalidSubregister = defineRule({
  code: 'verify/invalid-subregister',
  explanation: "Not every register of the virtual register's class has this part.",
  traits: Trait.virtual,
  checkInstr(subject) {
    for (const operand of subject.operation.operands) {
      if (operand.kind !== 'virtual' || !operand.subregister) continue;
      const [index, own] = [subject.indexOf(operand), subject.classOf(operand)];
      if (!index || !own || own.supports(index)) continue;
      const alike = subject.isa
        .subregisterIndices()
        .filter((each) => each.bits === index.bits && own.supports(each))
        .sort((a, b) => Math.abs(a.offset - index.offset) - Math.abs(b.offset - index.offset))
        .slice(0, 4)
        .map(({ name }) => name);
      const hint = alike.length > 0 ? `; it has ${listOf(alike.toSorted())}` : '';
      const mends = alike.map((name) => rewrite(`Write '${name}'`, [operand.subregister!, name]));
      subject.report(operand, `%${operand.name} is a ${own.name}, which has no part ${index.name}${hint}`, { mends });
    }
  },
});

function alignedClass(isa: Isa, bits: number): RegisterClass | undefined {
  return bits > 32 ? isa.registerClass(`av_${bits}_align2`) : undefined;
}

function fits(own: RegisterClass, index: SubregisterIndex | undefined, wanted: RegisterClass): boolean {
  return index ? own.partIsIn(index, wanted) : own.isSubclassOf(wanted);
}

export const vgprAlignment = defineRule({
  code: 'verify/vgpr-alignment',
  source: 'SIInstrInfo::verifyInstruction',
  explanation:
    'On gfx90a, gfx942, gfx950 and gfx1250 a tuple of vector registers starts on an even one, so a virtual one needs an `_align2` class. ' +
    'So does the single register of a GWS operation or an image address. COPY and IMPLICIT_DEF are exempt.',
  appliesTo: (target) => target.has('vgpr-align2'),
  concerns: (opcode) => isAmdgpuOpcode(opcode) && !opcode.isGeneric && opcode.name !== 'AV_MOV_B64_IMM_PSEUDO',
  appliesToAssembly: true,
  checkInstr(subject) {
    const { operation, opcode } = subject;
    const single = opcode.isGWS ? operation.named('data0') : opcode.isMIMG ? operation.named('vaddr') : undefined;
    for (let position = 0; position < opcode.operands.length; position++) {
      const operand = operation.explicit[position]!;
      if (operand.kind === 'physical') {
        const { index, bits, file } = operand.register;
        if (index % 2 === 1 && (bits > 32 || operand === single) && (file === 'vgpr' || file === 'agpr'))
          reportOddStart(subject, operand, position);
      } else if (operand.kind === 'virtual') checkVirtualAlignment(subject, operand, position, operand === single);
    }
  },
});

/** Otherwise the class is the cause to report. */
function isOnlyMisaligned(subject: Subject, operand: MachineOperand, position: number): boolean {
  const wanted = subject.slotClass(position);
  return !wanted || (wanted.bits === subject.bitsOf(operand) && (wanted.hasVGPRs || wanted.hasAGPRs));
}

function reportOddStart(subject: Subject, operand: PhysicalOperand, position: number): void {
  if (!isOnlyMisaligned(subject, operand, position)) return;
  const { firstUnit, endUnit, shortName } = operand.register;
  const mends = [-2, 2].flatMap((shift) => {
    const even = subject.isa.registerAt(firstUnit + shift, endUnit + shift);
    return even ? [rewrite(`Use ${even.shortName} here`, [operand.nameSpan, even.toString()])] : [];
  });
  subject.report(operand, (gpus) => `${shortName} must start on an even register on ${gpus}`, { mends });
}

function checkVirtualAlignment(subject: Subject, operand: VirtualOperand, position: number, isSingle: boolean): void {
  const own = subject.classOf(operand);
  if (!own || own.hasSGPRs) return;
  const index = subject.indexOf(operand);
  const aligned = alignedClass(subject.isa, (index ?? own).bits);
  const whole = aligned && !index ? aligned : alignedClass(subject.isa, own.bits);
  const isOdd = index !== undefined && index.offset % 64 !== 0;
  const isAligned = aligned ? fits(own, index, aligned) : !isSingle || (whole && own.isSubclassOf(whole) && !isOdd);
  if (isAligned || !isOnlyMisaligned(subject, operand, position)) return;
  const better = isOdd ? undefined : subject.isa.registerClass(`${own.name}_align2`);
  const reason = isOdd
    ? `${index.name} is at an odd place`
    : better
      ? `it needs ${better.name}, not ${own.name}`
      : `a ${own.name} may be odd`;
  subject.report(operand, (gpus) => `${subject.nameOf(operand)} must start on an even register on ${gpus}: ${reason}`, {
    mends: better ? [reclassing(operand.name, better)] : [],
    cause: better && operand.name,
  });
}

export const registerClass = defineRule({
  code: 'verify/register-class',
  explanation:
    "A physical register must be in the operand's class, and a virtual one's class must lie within it; overlapping is not enough. " +
    'Lane masks follow the wave size. The fixes narrow the class, swap the sources, change the encoding or copy the value.',
  concerns: ({ operands }) => operands.some(({ classSlot }) => classSlot >= 0),
  restsOn: 'tables',
  appliesToAssembly: true,
  checkInstr(subject) {
    const { operation, opcode, target } = subject;
    for (let position = 0; position < opcode.operands.length; position++) {
      const operand = operation.explicit[position]!;
      if (operand.kind !== 'physical' && operand.kind !== 'virtual') continue;
      const wanted = target.classOf(opcode.operands[position]!);
      if (
        !wanted ||
        (operand.kind === 'physical' ? wanted.contains(operand.register) : virtualFits(subject, operand, wanted))
      )
        continue;
      if (!subject.isBlamed(operand)) reportClass(subject, operand, position, wanted);
    }
  },
});

function virtualFits(subject: Subject, operand: VirtualOperand, wanted: RegisterClass): boolean {
  const [own, index] = [subject.classOf(operand), subject.indexOf(operand)];
  return !own || (operand.subregister !== undefined && !index) || fits(own, index, wanted);
}

function reportClass(
  subject: Subject,
  operand: PhysicalOperand | VirtualOperand,
  position: number,
  wanted: RegisterClass,
): void {
  const { isa, opcode, target } = subject;
  const own = operand.kind === 'virtual' ? subject.classOf(operand) : undefined;
  const isWhole = operand.kind === 'virtual' && !operand.subregister;
  const found = `${subject.nameOf(operand)} is ${isWhole ? `a ${own!.name}` : describeRegister(subject, operand)}`;
  const otherWave = isa.target({
    ...target.spec,
    mattr: `${target.spec.mattr ?? ''},+wavefrontsize${96 - target.waveSize}`,
  });
  const slot = opcode.operands[position]!;
  const isLaneMask = wanted.hasSGPRs && !wanted.hasVGPRs && otherWave?.classOf(slot)?.bits !== wanted.bits;
  const dependsOnGpu = isa.registerClassById(slot.classSlot) !== wanted;
  const takes = `${subject.slotOf(position)} takes ${describeClass(wanted)}`;
  const where = (gpus: string): string =>
    isLaneMask ? ` in wave${target.waveSize}` : dependsOnGpu ? ` on ${gpus}` : '';
  const mends = [
    ...(operand.kind === 'virtual'
      ? narrowing(subject, operand, wanted)
      : resizingLaneMask(subject, operand, isLaneMask)),
    ...otherAccumulator(subject),
    ...legalizing(subject, position),
  ];
  subject.report(operand, (gpus) => `${takes}${where(gpus)}, but ${found}`, { mends });
}

function describeClass({ name, bits, hasVGPRs, hasAGPRs, hasSGPRs }: RegisterClass): string {
  const files = [...(hasVGPRs ? ['VGPR'] : []), ...(hasAGPRs ? ['AGPR'] : []), ...(hasSGPRs ? ['SGPR'] : [])];
  return `a ${bits}-bit ${listOf(files, 'or') || 'register'} (${name})`;
}

function narrowing(subject: Subject, operand: VirtualOperand, wanted: RegisterClass): Mend[] {
  const [own, index] = [subject.classOf(operand)!, subject.indexOf(operand)];
  const narrower = widestClass(subject.isa, (each) => each.isSubclassOf(own) && fits(each, index, wanted));
  // A result is what its instruction makes it.
  const better =
    narrower ?? (operand.isDef && !index ? widestClass(subject.isa, (each) => each.isSubclassOf(wanted)) : undefined);
  return better ? [reclassing(operand.name, better)] : [];
}

function resizingLaneMask(subject: Subject, { register, nameSpan }: PhysicalOperand, isLaneMask: boolean): Mend[] {
  const resized = subject.isa.registerAt(register.firstUnit, register.firstUnit + subject.target.waveSize / 16);
  return isLaneMask && resized ? subject.tried(`Use ${resized.shortName} here`, [nameSpan, resized.toString()]) : [];
}

/** An MFMA has one opcode for accumulators in AGPRs and one for those in VGPRs. */
function otherAccumulator(subject: Subject): Mend[] {
  return reencoding(subject, subject.opcode.forms.otherAccumulator);
}

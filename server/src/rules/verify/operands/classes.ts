// Whether each register suits its operand.
import type { Fix } from '../../../fixes/fix.ts';
import type { MachineOperand, PhysicalOperand, VirtualOperand } from '../../../mir/operand.ts';
import type { Isa } from '../../../target/isa.ts';
import type { RegisterClass, SubregisterIndex } from '../../../target/register.ts';
import { defineRule } from '../../define.ts';
import { reclassing } from '../../operation/classes.ts';
import { allocatableWithin, widestClass } from '../../../target/register-classes.ts';
import type { InstrVerifier } from '../../operation/verifier.ts';
import { Trait } from '../../operation/traits.ts';
import { listOf } from '../../../support/wording.ts';
import { Target } from '../../../target/target.ts';
import { legalizing, reencoding } from './rewrites.ts';
import { describeRegister, isAmdgpuOpcode } from './slots.ts';

export const invalidSubregister = defineRule({
  code: 'verify/invalid-subregister',
  explanation: "Not every register of the virtual register's class has this subregister.",
  traits: Trait.virtual,
  isPerOperand: true,
  checkInstr(verifier) {
    for (const operand of verifier.operation.operands) {
      if (operand.kind !== 'virtual' || !operand.subregister) continue;
      const [index, own] = [verifier.indexOf(operand), verifier.classOf(operand)];
      if (!index || !own || own.supports(index)) continue;
      const alike = verifier.isa
        .subregisterIndices()
        .filter((each) => each.bits === index.bits && own.supports(each))
        .sort((a, b) => Math.abs(a.offset - index.offset) - Math.abs(b.offset - index.offset))
        .slice(0, 4)
        .map(({ name }) => name);
      const hint = alike.length > 0 ? `; it has ${listOf(alike.toSorted())}` : '';
      const fixes = (): Fix[] =>
        alike.map((name) => verifier.fix(`Write '${name}'`, ({ mir }) => mir.setSubReg(operand, name)));
      verifier.report(operand, `%${operand.name} is a ${own.name}, which has no subregister ${index.name}${hint}`, {
        fixes,
      });
    }
  },
});

/** By their bits: to build and hash a name for each operand is slow. */
const alignedNames: string[] = [];

function alignedClass(isa: Isa, bits: number): RegisterClass | undefined {
  return bits > 32 ? isa.registerClass((alignedNames[bits] ??= `av_${bits}_align2`)) : undefined;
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
  isPerOperand: true,
  checkInstr(verifier) {
    const { operation, opcode } = verifier;
    const single = opcode.isGWS ? operation.named('data0') : opcode.isMIMG ? operation.named('vaddr') : undefined;
    for (let position = 0; position < opcode.operands.length; position++) {
      const operand = operation.explicit[position]!;
      if (operand.kind === 'physical') {
        const { index, bits, file } = operand.register;
        if (index % 2 === 1 && (bits > 32 || operand === single) && (file === 'vgpr' || file === 'agpr'))
          reportOddStart(verifier, operand, position);
      } else if (operand.kind === 'virtual') checkVirtualAlignment(verifier, operand, position, operand === single);
    }
  },
});

/** Otherwise the class is the cause to report. */
function isOnlyMisaligned(verifier: InstrVerifier, operand: MachineOperand, position: number): boolean {
  const wanted = verifier.slotClass(position);
  return !wanted || (wanted.bits === verifier.bitsOf(operand) && (wanted.hasVGPRs || wanted.hasAGPRs));
}

function reportOddStart(verifier: InstrVerifier, operand: PhysicalOperand, position: number): void {
  if (!isOnlyMisaligned(verifier, operand, position)) return;
  const { firstUnit, endUnit, shortName } = operand.register;
  const fixes = (): Fix[] =>
    [-2, 2].flatMap((shift) => {
      const even = verifier.isa.registerAt(firstUnit + shift, endUnit + shift);
      return even ? [verifier.fix(`Use ${even.shortName} here`, (fix) => fix.setReg(operand, even))] : [];
    });
  verifier.report(operand, (gpus) => `${shortName} must start on an even register on ${gpus}`, { fixes });
}

function checkVirtualAlignment(
  verifier: InstrVerifier,
  operand: VirtualOperand,
  position: number,
  isSingle: boolean,
): void {
  const own = verifier.classOf(operand);
  if (!own || own.hasSGPRs) return;
  const index = verifier.indexOf(operand);
  const aligned = alignedClass(verifier.isa, (index ?? own).bits);
  const whole = aligned && !index ? aligned : alignedClass(verifier.isa, own.bits);
  const isOdd = index !== undefined && index.offset % 64 !== 0;
  const isAligned = aligned ? fits(own, index, aligned) : !isSingle || (whole && own.isSubclassOf(whole) && !isOdd);
  if (isAligned || !isOnlyMisaligned(verifier, operand, position)) return;
  const better = isOdd ? undefined : verifier.isa.registerClass(`${own.name}_align2`);
  const reason = isOdd
    ? `${index.name} starts at an odd register`
    : better
      ? `it needs ${better.name}, not ${own.name}`
      : `a ${own.name} may be odd`;
  verifier.report(
    operand,
    (gpus) => `${verifier.nameOf(operand)} must start on an even register on ${gpus}: ${reason}`,
    {
      fixes: () => (better ? [reclassing(verifier, operand.name, better)] : []),
      cause: better && operand.name,
    },
  );
}

export const registerClass = defineRule({
  code: 'verify/register-class',
  explanation:
    "A physical register must be in the operand's class, and a virtual one's class must lie within it; overlapping is not enough. " +
    'Lane masks follow the wave size. The fixes narrow the class, swap the sources, change the encoding or copy the value.',
  concerns: ({ operands }) => operands.some(({ classSlot }) => classSlot >= 0),
  restsOn: 'tables',
  isPerOperand: true,
  checkInstr(verifier) {
    const { operation, opcode, target } = verifier;
    for (let position = 0; position < opcode.operands.length; position++) {
      const operand = operation.explicit[position]!;
      if (operand.kind !== 'physical' && operand.kind !== 'virtual') continue;
      const wanted = target.classOf(opcode.operands[position]!);
      if (
        !wanted ||
        (operand.kind === 'physical' ? wanted.contains(operand.register) : virtualFits(verifier, operand, wanted))
      )
        continue;
      if (!verifier.isReported(operand)) reportClass(verifier, operand, position, wanted);
    }
  },
});

function virtualFits(verifier: InstrVerifier, operand: VirtualOperand, wanted: RegisterClass): boolean {
  const [own, index] = [verifier.classOf(operand), verifier.indexOf(operand)];
  return !own || (operand.subregister !== undefined && !index) || fits(own, index, wanted);
}

function reportClass(
  verifier: InstrVerifier,
  operand: PhysicalOperand | VirtualOperand,
  position: number,
  wanted: RegisterClass,
): void {
  const { isa, opcode, target } = verifier;
  const own = operand.kind === 'virtual' ? verifier.classOf(operand) : undefined;
  const isWhole = operand.kind === 'virtual' && !operand.subregister;
  const found = `${verifier.nameOf(operand)} is ${isWhole ? `a ${own!.name}` : describeRegister(verifier, operand)}`;
  const otherWave = Target.get(isa, {
    ...target.spec,
    mattr: `${target.spec.mattr ?? ''},+wavefrontsize${96 - target.waveSize}`,
  });
  const slot = opcode.operands[position]!;
  const isLaneMask = wanted.hasSGPRs && !wanted.hasVGPRs && otherWave?.classOf(slot)?.bits !== wanted.bits;
  const dependsOnGpu = isa.registerClassById(slot.classSlot) !== wanted;
  const takes = `${verifier.slotOf(position)} takes ${describeClass(wanted)}`;
  const where = (gpus: string): string =>
    isLaneMask ? ` in wave${target.waveSize}` : dependsOnGpu ? ` on ${gpus}` : '';
  const fixes = (): Fix[] => [
    ...(operand.kind === 'virtual'
      ? narrowing(verifier, operand, wanted)
      : resizingLaneMask(verifier, operand, isLaneMask)),
    ...reencoding(verifier, opcode.forms.otherAccumulator),
    ...legalizing(verifier, position),
  ];
  verifier.report(operand, (gpus) => `${takes}${where(gpus)}, but ${found}`, { fixes });
}

function describeClass({ name, bits, hasVGPRs, hasAGPRs, hasSGPRs }: RegisterClass): string {
  const files = [...(hasVGPRs ? ['VGPR'] : []), ...(hasAGPRs ? ['AGPR'] : []), ...(hasSGPRs ? ['SGPR'] : [])];
  return `a ${bits}-bit ${listOf(files, 'or') || 'register'} (${name})`;
}

function narrowing(verifier: InstrVerifier, operand: VirtualOperand, wanted: RegisterClass): Fix[] {
  const [own, index] = [verifier.classOf(operand)!, verifier.indexOf(operand)];
  const narrower = widestClass(verifier.isa, (each) => each.isSubclassOf(own) && fits(each, index, wanted));
  // A result is what its instruction makes it.
  const better = narrower ?? (operand.isDef && !index ? allocatableWithin(verifier.isa, wanted) : undefined);
  return better ? [reclassing(verifier, operand.name, better)] : [];
}

function resizingLaneMask(verifier: InstrVerifier, operand: PhysicalOperand, isLaneMask: boolean): Fix[] {
  const { register } = operand;
  const resized = verifier.isa.registerAt(register.firstUnit, register.firstUnit + verifier.target.waveSize / 16);
  return isLaneMask && resized
    ? verifier.fixIfValid(`Use ${resized.shortName} here`, (fix) => fix.setReg(operand, resized))
    : [];
}

import type { ImageInfo } from '../../../target/opcode.ts';
import { defineRule } from '../../define.ts';
import { insertion, rewrite } from '../../operation/mends.ts';
import { anyKnownGpu, type Mend, type InstrCheck } from '../../operation/rule.ts';
import type { Subject } from '../../operation/subject.ts';
import { counted } from '../../wording.ts';
import { hasOperand } from '../operands/slots.ts';

const memoryOperand = defineRule({
  code: 'verify/image-memory-operand',
  source: 'SIInstrInfo::verifyInstruction',
  explanation: 'An image instruction that loads or stores needs a memory operand. The fix adds one of unknown size.',
  concerns: ({ isImage, mayLoad, mayStore }) => isImage && (mayLoad || mayStore),
  appliesToAssembly: true,
  checkInstr(subject) {
    const { operation, opcode } = subject;
    if (operation.memory.length > 0) return;
    const verb = [opcode.mayLoad && 'load', opcode.mayStore && 'store'].filter(Boolean).join(' ');
    const text = `:: (${verb} unknown-size, align 1, addrspace 8)`;
    const mends = [rewrite(`Add '${text}'`, insertion(operation.end, ` ${text}`))];
    subject.report({ ...operation.opcodeWord }, `${opcode.name} needs a memory operand after '::'`, { mends });
  },
});

const resultSize = defineRule({
  code: 'verify/image-result-size',
  source: 'SIInstrInfo::verifyInstruction',
  explanation:
    'The result has fewer registers than `dmask` has bits set: 4 for a gather, half as many with packed `d16`, and one more with `tfe` or `lwe`. ' +
    'Use the `_Vn` opcode of that size.',
  concerns: (opcode) =>
    opcode.isImage && !opcode.mayStore && opcode.operandIndex('dmask') >= 0 && opcode.operandIndex('vdata') >= 0,
  appliesToAssembly: true,
  checkInstr(subject) {
    const { operation, opcode, target } = subject;
    const mask = operation.immediate('dmask') ?? 0;
    const channels = opcode.isGather4 ? 4 : (mask >>> 0).toString(2).replaceAll('0', '').length;
    const hasStatus = Boolean(operation.immediate('tfe') || operation.immediate('lwe'));
    const isPacked = Boolean(operation.immediate('d16')) && !target.has('unpacked-d16-vmem');
    const needed = (isPacked ? Math.ceil(channels / 2) : channels) + Number(hasStatus);
    const room = subject.slotClass(opcode.operandIndex('vdata'))!.bits / 32;
    if (needed <= room) return;
    const cause = `${opcode.isGather4 ? 'A gather' : `dmask ${mask}`}${hasStatus ? ' with tfe or lwe' : ''}`;
    const wider = opcode.name.replace(/_V\d+_/, `_V${needed}_`);
    const advice = subject.isa.opcode(wider) ? `; ${wider} has ${needed}` : '';
    subject.report(
      operation.named('dmask')!,
      `${cause} returns ${needed} registers, and ${opcode.name} has ${room}${advice}`,
      {
        mends: wideningResult(subject, wider, needed),
      },
    );
  },
});

function wideningResult(subject: Subject, name: string, dwords: number): Mend[] {
  const result = subject.operation.physical('vdata');
  const wider = result && subject.isa.registerAt(result.register.firstUnit, result.register.firstUnit + 2 * dwords);
  if (!wider) return [];
  return subject.tried(
    `Use ${name} and ${wider.shortName}`,
    [subject.operation.opcodeWord, name],
    [result.nameSpan, wider.toString()],
  );
}

/** By the value of `dim`. */
const DIMENSIONS = [
  { name: '1D', coordinates: 1, gradients: 2 },
  { name: '2D', coordinates: 2, gradients: 4 },
  { name: '3D', coordinates: 3, gradients: 6 },
  { name: 'cube', coordinates: 3, gradients: 4 },
  { name: '1D array', coordinates: 2, gradients: 2 },
  { name: '2D array', coordinates: 3, gradients: 4 },
  { name: '2D MSAA', coordinates: 3, gradients: 4 },
  { name: '2D MSAA array', coordinates: 4, gradients: 4 },
] as const;

const addressSize = defineRule({
  code: 'verify/image-address-size',
  source: 'SIInstrInfo::verifyInstruction',
  explanation:
    'From gfx10 the address must have as many dwords as `dim` and `a16` call for. The fixes offer each `dim` that fits.',
  appliesTo: anyKnownGpu,
  concerns: (opcode) => opcode.image !== undefined && hasOperand('dim')(opcode),
  appliesToAssembly: true,
  checkInstr(subject) {
    const { operation, opcode } = subject;
    const [operand, dim] = [operation.named('dim')!, operation.immediate('dim')];
    if (dim === undefined) return;
    if (!DIMENSIONS[dim]) return subject.report(operand, `dim is 0 to ${DIMENSIONS.length - 1}, not ${dim}`);
    const { needed, given } = addressDwords(subject, opcode.image!, dim);
    if (needed === given) return;
    const mends = DIMENSIONS.flatMap(({ name }, other) =>
      subject.tried(`Set dim to ${other} (${name})`, [operand, `${other}`]),
    );
    subject.report(
      operand,
      `A ${DIMENSIONS[dim].name} address takes ${counted(needed, 'dword')} here, and ${opcode.name} has ${given}`,
      { mends },
    );
  },
});

function addressDwords(subject: Subject, image: ImageInfo, dim: number): { needed: number; given: number } {
  const { operation, opcode, target } = subject;
  const { coordinates, gradients } = DIMENSIONS[dim]!;
  const isA16 = Boolean(
    target.has('r128-a16') ? operation.immediate('r128') : target.has('a16') && operation.immediate('a16'),
  );
  const components = (image.coordinates ? coordinates : 0) + Number(image.lodOrClampOrMip);
  const hasShortGradients = image.g16 || (isA16 && !target.has('g16'));
  const gradientDwords = !image.gradients ? 0 : hasShortGradients ? 2 * Math.ceil(gradients / 4) : gradients;
  const needed = image.extraArgs + (isA16 ? Math.ceil(components / 2) : components) + gradientDwords;

  const end = opcode.operandIndex(opcode.isMIMG ? 'srsrc' : 'rsrc');
  const count = end - opcode.operandIndex('vaddr0');
  const lastDwords = subject.slotClass(end - 1)!.bits / 32;
  if (count === 1) return { needed: needed > 12 ? 16 : needed, given: lastDwords };
  // Past the most separate registers that fit, the last is a tuple.
  const hasTuple = target.has('partial-nsa-encoding') && needed > (opcode.isVSAMPLE ? 4 : 5);
  return { needed, given: hasTuple ? count - 1 + lastDwords : count };
}

export const IMAGE_RULES: readonly InstrCheck[] = [memoryOperand, resultSize, addressSize];

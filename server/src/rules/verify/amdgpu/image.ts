import type { Fix } from '../../../fixes/fix.ts';
import type { OpcodeName } from '../../../target/names.ts';
import type { ImageInfo } from '../../../target/opcode.ts';
import { anyKnownGpu } from '../../availability.ts';
import { defineRule } from '../../define.ts';
import type { InstrVerifier, InstrCheck } from '../../operation/verifier.ts';
import { counted } from '../../../support/wording.ts';
import { hasOperand } from '../operands/slots.ts';
import { memOperand } from '../../../mir/build-mi.ts';
import { addingMemOperand } from '../../operation/syntax-fixes.ts';

const memoryOperand = defineRule({
  code: 'verify/image-memory-operand',
  source: 'SIInstrInfo::verifyInstruction',
  explanation: 'An image instruction that loads or stores needs a memory operand. The fix adds one of unknown size.',
  concerns: ({ isImage, mayLoad, mayStore }) => isImage && (mayLoad || mayStore),
  checkInstr(verifier) {
    const { operation, opcode } = verifier;
    if (operation.memory.length > 0) return;
    const parts = { loads: opcode.mayLoad, stores: opcode.mayStore, align: 1, addressSpace: 8 };
    const fixes = (): Fix[] => [addingMemOperand(verifier, memOperand('unknown-size', parts))];
    verifier.report({ ...operation.opcodeWord }, `${opcode.name} needs a memory operand after '::'`, { fixes });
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
  checkInstr(verifier) {
    const { operation, opcode, target } = verifier;
    const mask = operation.immediate('dmask') ?? 0;
    const channels = opcode.isGather4 ? 4 : (mask >>> 0).toString(2).replaceAll('0', '').length;
    const hasStatus = Boolean(operation.immediate('tfe') || operation.immediate('lwe'));
    const isPacked = Boolean(operation.immediate('d16')) && !target.has('unpacked-d16-vmem');
    const needed = (isPacked ? Math.ceil(channels / 2) : channels) + Number(hasStatus);
    const room = verifier.slotClass(opcode.operandIndex('vdata'))!.bits / 32;
    if (needed <= room) return;
    const cause = `${opcode.isGather4 ? 'A gather' : `dmask ${mask}`}${hasStatus ? ' with tfe or lwe' : ''}`;
    const wider = opcode.forms.masked?.[needed - 1];
    const advice = wider ? `; ${wider} has ${needed}` : '';
    verifier.report(
      operation.named('dmask')!,
      `${cause} returns ${needed} registers, and ${opcode.name} has ${room}${advice}`,
      {
        fixes: () => (wider ? wideningResult(verifier, wider, needed) : []),
      },
    );
  },
});

function wideningResult(verifier: InstrVerifier, name: OpcodeName, dwords: number): Fix[] {
  const result = verifier.operation.physical('vdata');
  const wider = result && verifier.isa.registerAt(result.register.firstUnit, result.register.firstUnit + 2 * dwords);
  if (!wider) return [];
  return verifier.fixIfValid(`Use ${name} and ${wider.shortName}`, (fix) => fix.setOpcode(name).setReg(result, wider));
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
  checkInstr(verifier) {
    const { operation, opcode } = verifier;
    const [operand, dim] = [operation.named('dim')!, operation.immediate('dim')];
    if (dim === undefined) return;
    if (!DIMENSIONS[dim]) return verifier.report(operand, `dim is 0 to ${DIMENSIONS.length - 1}, not ${dim}`);
    const { needed, given } = addressDwords(verifier, opcode.image!, dim);
    if (needed === given) return;
    const fixes = (): Fix[] =>
      DIMENSIONS.flatMap(({ name }, other) =>
        verifier.fixIfValid(`Set dim to ${other} (${name})`, (fix) => fix.setOperand(operand, other)),
      );
    verifier.report(
      operand,
      `A ${DIMENSIONS[dim].name} address takes ${counted(needed, 'dword')} here, and ${opcode.name} has ${given}`,
      { fixes },
    );
  },
});

function addressDwords(verifier: InstrVerifier, image: ImageInfo, dim: number): { needed: number; given: number } {
  const { operation, opcode, target } = verifier;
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
  const lastDwords = verifier.slotClass(end - 1)!.bits / 32;
  if (count === 1) return { needed: needed > 12 ? 16 : needed, given: lastDwords };
  // Past the most separate registers that fit, the last is a tuple.
  const hasTuple = target.has('partial-nsa-encoding') && needed > (opcode.isVSAMPLE ? 4 : 5);
  return { needed, given: hasTuple ? count - 1 + lastDwords : count };
}

export const IMAGE_RULES: readonly InstrCheck[] = [memoryOperand, resultSize, addressSize];

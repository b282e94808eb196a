// Scalar and memory operands, gfx6 to gfx9.
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { distanceRule, type Pair } from '../engine/distance-rule.ts';
import { isGcn, isGfx8Or9, isSalu, isValu, isVector, operandNamed, reads } from '../facts.ts';

const smrdAfterValu = distanceRule({
  name: 'smrd-after-valu-sgpr-write',
  explanation: 'A scalar memory instruction needs 4 wait states after a VALU write of an SGPR that it reads.',
  source: 'checkSMRDHazards',
  gpus: (target) => target.generation === 6,
  consumer: 'A scalar memory access',
  consumes: (opcode) => opcode.isSMEM,
  subjects: reads,
  producer: 'a VALU write of',
  produces: isValu,
  needs: 4,
});

const smrdBufferAfterSalu = distanceRule({
  name: 'smrd-buffer-after-salu-write',
  explanation: 'A scalar buffer access needs 4 wait states after an SALU write of its descriptor or offset.',
  source: 'checkSMRDHazards',
  gpus: (target) => target.generation === 6,
  consumer: 'A scalar buffer access',
  consumes: (opcode) => opcode.isBufferSMEM,
  subjects: reads,
  producer: 'an SALU write of',
  produces: isSalu,
  needs: 4,
});

const vmemAfterValu = distanceRule({
  name: 'vmem-after-valu-sgpr-write',
  explanation:
    'A vector memory instruction needs 5 wait states after a VALU write of an SGPR that it reads, EXEC included.',
  source: 'checkVMEMHazards',
  gpus: isGfx8Or9,
  consumer: 'A vector memory access',
  consumes: (opcode) => opcode.isVMEM,
  subjects: (consumer) => consumer.reads.filter((operand) => !isVector(operand)),
  producer: 'a VALU write of',
  produces: isValu,
  needs: 5,
});

const storeDataOverwrite = distanceRule({
  name: 'store-data-overwrite',
  explanation:
    'A buffer or flat store of more than 64 bits is still reading its data: a VALU or inline assembly may overwrite ' +
    'it only after 1 wait state, or 2 from gfx942. An SGPR soffset takes one of those away; LLVM 22 takes both.',
  source: 'createsVALUHazard; pull requests 197267 and 203770',
  gpus: (target) => isGcn(target) && target.generation >= 7,
  consumes: (opcode) => opcode.isVALU || opcode.isInlineAsm,
  subjects: (consumer) => (consumer.opcode.isInlineAsm ? consumer.writes : consumer.results).filter(isVector),
  producer: 'a wide store of',
  produces: (operation, pair) => waitStatesAfterStore(operation, pair) > 0,
  through: operandNamed('vdata'),
  needs: { most: 2, of: waitStatesAfterStore },
});

function waitStatesAfterStore(store: ParsedInstr, { scene }: Pair): number {
  const { opcode } = store;
  if (!opcode.mayStore || !opcode.isVMEM || opcode.isImage || (store.physical('vdata')?.register.bits ?? 0) <= 64)
    return 0;
  const full = scene.target.has('gfx940-insts') ? 2 : 1;
  const offset = store.named('soffset');
  if (!offset || offset.kind === 'immediate') return full;
  return scene.isLatest ? full - 1 : 0;
}

export const scalarMemoryRules = [smrdAfterValu, smrdBufferAfterSalu, vmemAfterValu, storeDataOverwrite];

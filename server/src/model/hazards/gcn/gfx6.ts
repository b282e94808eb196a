// What Mesa works around on the oldest GPUs, and LLVM only on later ones or not at all.
import { LATEST } from '../../../release/lifetime.ts';
import { distanceRule } from '../distance-rule.ts';
import { ACO, ACO_NOTES, ONLY_IN_MESA } from '../phrases.ts';
import { isLaneRead, isScalar, isValu, isVector, operandNamed } from '../predicates.ts';
import { storesWideData } from './memory.ts';

const fromMesa = { source: ACO, since: LATEST, unconfirmed: ONLY_IN_MESA };

distanceRule({
  ...fromMesa,
  name: 'readlane-after-interp',
  explanation:
    "V_READLANE_B32 and V_READFIRSTLANE_B32 need 1 wait state before they read an interpolation's result, or the " +
    'GPU hangs. Mesa says that AMD confirmed it.',
  source: ACO_NOTES,
  gpus: ({ generation }) => generation === 6,
  isConsumer: isLaneRead,
  consumerOperands: operandNamed('src0'),
  producer: "an interpolation's write of",
  isProducer: ({ opcode }) => opcode.isVINTRP,
  needs: 1,
});

distanceRule({
  ...fromMesa,
  name: 'vmem-after-valu-sgpr-write-gfx6',
  explanation:
    'A vector memory instruction needs 5 wait states after a VALU write of an SGPR source, as it does from gfx8.',
  gpus: ({ generation }) => generation < 8,
  consumer: 'A vector memory access',
  isConsumer: (opcode) => opcode.isVMEM,
  registers: 'sgpr',
  consumerOperands: (consumer) => consumer.sources.filter(isScalar),
  producer: 'a VALU write of',
  isProducer: isValu,
  needs: 5,
});

distanceRule({
  ...fromMesa,
  name: 'image-store-data-overwrite',
  explanation:
    'A VALU needs 1 wait state before it overwrites the data of an image store or atomic of more than 64 bits whose ' +
    'descriptor has 128 bits (`r128`). From gfx9 that bit means `a16`.',
  gpus: ({ generation }) => generation < 9,
  onlyWith: (opcode) => opcode.isImage && opcode.mayStore,
  isConsumer: (opcode) => opcode.isVALU,
  consumerOperands: (consumer) => consumer.results.filter(isVector),
  producer: 'a wide store of',
  isProducer: (store) => storesWideData(store) && store.opcode.isImage && (store.immediate('r128') ?? 0) !== 0,
  producerOperands: operandNamed('vdata'),
  needs: 1,
});

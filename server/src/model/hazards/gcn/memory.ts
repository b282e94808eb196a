// Scalar and memory operands, gfx6 to gfx9.
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { isIn, LATEST, type Lifetime } from '../../../release/lifetime.ts';
import { distanceRule, type Query } from '../distance-rule.ts';
import { WAIT_STATE_TABLES } from '../phrases.ts';
import {
  isGcn,
  isGfx8Or9,
  isGfx9,
  isSalu,
  isValu,
  isVector,
  only,
  operandNamed,
  reads,
  results,
} from '../predicates.ts';

distanceRule({
  name: 'smrd-after-valu-sgpr-write',
  explanation: 'A scalar memory instruction needs 4 wait states after a VALU write of an SGPR that it reads.',
  recognizer: 'checkSMRDHazards',
  gpus: (target) => target.generation === 6,
  consumer: 'A scalar memory access',
  isConsumer: (opcode) => opcode.isSMEM,
  registers: 'sgpr',
  consumerOperands: reads,
  producer: 'a VALU write of',
  isProducer: isValu,
  needs: 4,
});

distanceRule({
  name: 'smrd-buffer-after-salu-write',
  explanation: 'A scalar buffer access needs 4 wait states after an SALU write of its descriptor or offset.',
  recognizer: 'checkSMRDHazards',
  gpus: (target) => target.generation === 6,
  consumer: 'A scalar buffer access',
  isConsumer: (opcode) => opcode.isBufferSMEM,
  registers: 'sgpr',
  consumerOperands: reads,
  producer: 'an SALU write of',
  isProducer: isSalu,
  needs: 4,
});

distanceRule({
  name: 'vmem-after-valu-sgpr-write',
  explanation:
    'A vector memory instruction needs 5 wait states after a VALU write of an SGPR that it reads, EXEC included.',
  recognizer: 'checkVMEMHazards',
  gpus: isGfx8Or9,
  consumer: 'A vector memory access',
  isConsumer: (opcode) => opcode.isVMEM,
  registers: 'sgpr',
  consumerOperands: (consumer) => consumer.reads.filter((operand) => !isVector(operand)),
  producer: 'a VALU write of',
  isProducer: isValu,
  needs: 5,
});

distanceRule({
  name: 'store-data-overwrite',
  explanation:
    'A buffer or flat store of more than 64 bits is still reading its data: a VALU or inline assembly may overwrite ' +
    'it only after 1 wait state, or 2 from gfx942. With an SGPR soffset it needs one less; LLVM 22 then inserts none.',
  recognizer: 'createsVALUHazard',
  source: 'LLVM pull requests 197267 and 203770',
  gpus: (target) => isGcn(target) && target.generation >= 7,
  isConsumer: (opcode) => opcode.isVALU || opcode.isInlineAsm,
  consumerOperands: (consumer) => only(consumer.opcode.isInlineAsm ? consumer.writes : consumer.results, isVector),
  producer: 'a wide store of',
  isProducer: (operation, query) => waitStatesAfterStore(operation, query) > 0,
  producerOperands: operandNamed('vdata'),
  needs: { most: 2, of: waitStatesAfterStore },
});

distanceRule({
  name: 'store-data-overwrite-by-load',
  explanation:
    'A load needs 1 wait state before it overwrites the data of a store of more than 64 bits, as a VALU does.',
  source: WAIT_STATE_TABLES,
  since: LATEST,
  unconfirmed: { why: "AMD's manuals name any write, and LLVM and Mesa only that of a VALU" },
  gpus: isGfx9,
  isConsumer: (opcode) => (opcode.isVMEM || opcode.isDS) && !opcode.isVALU && opcode.defCount > 0,
  consumerOperands: results,
  producer: 'a wide store of',
  isProducer: (store) => storesWideData(store) && !store.opcode.isImage && !store.physical('soffset'),
  producerOperands: operandNamed('vdata'),
  needs: 1,
});

export function storesWideData(store: ParsedInstr): boolean {
  return store.opcode.mayStore && store.opcode.isVMEM && (store.physical('vdata')?.register.bits ?? 0) > 64;
}

const PADS_WITH_SGPR_OFFSET: Lifetime = { since: 23 };

export function waitStatesAfterStore(store: ParsedInstr, { context }: Query): number {
  if (!storesWideData(store) || store.opcode.isImage) return 0;
  const full = context.target.has('gfx940-insts') ? 2 : 1;
  const offset = store.named('soffset');
  if (!offset || offset.kind === 'immediate') return full;
  return isIn(context.rules, PADS_WITH_SGPR_OFFSET) ? full - 1 : 0;
}

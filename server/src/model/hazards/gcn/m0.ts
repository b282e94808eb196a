import { distanceRule, type DistanceDeclaration } from '../distance-rule.ts';
import { isGfx8Or9, isGfx9, isIndexedByM0, isSalu, oneOf, usesGds } from '../predicates.ts';

const isMessage = oneOf('S_SENDMSG S_SENDMSGHALT S_TTRACEDATA');

function afterM0Write(
  rule: Pick<DistanceDeclaration, 'name' | 'gpus' | 'isConsumer' | 'when'> & { who: string },
): void {
  distanceRule({
    ...rule,
    explanation: `${rule.who} needs 1 wait state after an SALU write of M0.`,
    recognizer: 'checkReadM0Hazards',
    registers: 'm0',
    producer: 'an SALU write of',
    isProducer: isSalu,
    needs: 1,
  });
}

afterM0Write({
  name: 'movrel-interp-after-m0-write',
  who: 'S_MOVREL, an interpolation or a DS ADDTID access',
  gpus: isGfx9,
  isConsumer: (opcode) => opcode.isVINTRP || isIndexedByM0(opcode),
});
afterM0Write({
  name: 'sendmsg-gds-after-m0-write',
  who: 'S_SENDMSG, S_TTRACEDATA or a GDS access',
  gpus: isGfx8Or9,
  isConsumer: (opcode) => isMessage(opcode) || opcode.isDS,
  when: (consumer) => !consumer.opcode.isDS || usesGds(consumer),
});
afterM0Write({
  name: 'lds-dma-after-m0-write',
  who: 'A transfer between memory and LDS',
  gpus: isGfx9,
  isConsumer: (opcode) => opcode.isLdsDma,
});
afterM0Write({
  name: 'lds-direct-after-m0-write',
  who: 'A read of `$lds_direct`',
  gpus: isGfx9,
  isConsumer: (opcode) => opcode.isVALU,
  when: (consumer) =>
    consumer.reads.some(({ register }) => register.file === 'other' && register.family === 'lds_direct'),
});

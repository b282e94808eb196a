import { LATEST } from '../../../release/lifetime.ts';
import { oneOf } from '../../../target/names.ts';
import type { Opcode } from '../../../target/opcode.ts';
import { distanceRule, type DistanceDeclaration } from '../distance-rule.ts';
import type { Declaration } from '../hazard.ts';
import { ACO, ONLY_IN_MESA, WAIT_STATE_TABLES } from '../phrases.ts';
import { isGfx8Or9, isGfx9, isIndexedByM0, isSalu, usesGds } from '../predicates.ts';

const isMessage = oneOf('S_SENDMSG S_SENDMSGHALT S_TTRACEDATA');
const isVop3Interpolation = (opcode: Opcode): boolean => opcode.isVOP3 && opcode.operandIndex('attrchan') >= 0;

function afterM0Write(
  rule: Pick<DistanceDeclaration, 'name' | 'gpus' | 'isConsumer' | 'when'> & Partial<Declaration> & { who: string },
): void {
  distanceRule({
    explanation: `${rule.who} needs 1 wait state after an SALU write of M0.`,
    ...(rule.since ? {} : { recognizer: 'checkReadM0Hazards' }),
    ...rule,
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
  source: WAIT_STATE_TABLES,
  isConsumer: (opcode) => opcode.isVINTRP || isVop3Interpolation(opcode) || isIndexedByM0(opcode),
  when: ({ opcode }, { rules }) => rules >= LATEST || !isVop3Interpolation(opcode),
});

const messageOrGds = {
  who: 'S_SENDMSG, S_TTRACEDATA or a GDS access',
  isConsumer: (opcode) => isMessage(opcode) || opcode.isDS,
  when: (consumer) => !consumer.opcode.isDS || usesGds(consumer),
} satisfies Partial<DistanceDeclaration> & { who: string };

afterM0Write({ ...messageOrGds, name: 'sendmsg-gds-after-m0-write', gpus: isGfx8Or9 });
afterM0Write({
  ...messageOrGds,
  name: 'sendmsg-gds-after-m0-write-gfx6',
  source: ACO,
  since: LATEST,
  unconfirmed: ONLY_IN_MESA,
  gpus: ({ generation }) => generation < 8,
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

import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { distanceRule, type DistanceDeclaration, type DistanceRule } from '../engine/distance-rule.ts';
import { isGfx8Or9, isGfx9, isSalu, oneOf, special } from '../facts.ts';

const isIndexedByM0 = oneOf(`
  S_MOVRELS_B32 S_MOVRELS_B64 S_MOVRELD_B32 S_MOVRELD_B64 DS_READ_ADDTID_B32 DS_WRITE_ADDTID_B32`);
const isMessage = oneOf('S_SENDMSG S_SENDMSGHALT S_TTRACEDATA');
const isAlwaysGds = oneOf('DS_ORDERED_COUNT DS_ADD_GS_REG_RTN DS_SUB_GS_REG_RTN');

function usesGds(operation: ParsedInstr): boolean {
  const { opcode } = operation;
  return opcode.isDS && (opcode.isGWS || isAlwaysGds(opcode) || (operation.immediate('gds') ?? 0) !== 0);
}

/** llc 22 checks no further rule for these memory instructions. */
export function isMemoryConsumerOfM0(operation: ParsedInstr): boolean {
  return operation.opcode.isLdsDma || isIndexedByM0(operation.opcode) || usesGds(operation);
}

function afterM0Write(
  rule: Pick<DistanceDeclaration, 'name' | 'gpus' | 'consumes' | 'when'> & { who: string },
): DistanceRule {
  return distanceRule({
    ...rule,
    explanation: `${rule.who} needs 1 wait state after an SALU write of M0.`,
    source: 'checkReadM0Hazards',
    subjects: special('m0'),
    producer: 'an SALU write of',
    produces: isSalu,
    needs: 1,
  });
}

export const m0Rules = [
  afterM0Write({
    name: 'movrel-interp-after-m0-write',
    who: 'S_MOVREL, an interpolation or a DS ADDTID access',
    gpus: isGfx9,
    consumes: (opcode) => opcode.isVINTRP || isIndexedByM0(opcode),
  }),
  afterM0Write({
    name: 'sendmsg-gds-after-m0-write',
    who: 'S_SENDMSG, S_TTRACEDATA or a GDS access',
    gpus: isGfx8Or9,
    consumes: (opcode) => isMessage(opcode) || opcode.isDS,
    when: (consumer) => !consumer.opcode.isDS || usesGds(consumer),
  }),
  afterM0Write({
    name: 'lds-dma-after-m0-write',
    who: 'A transfer between memory and LDS',
    gpus: isGfx9,
    consumes: (opcode) => opcode.isLdsDma,
  }),
  afterM0Write({
    name: 'lds-direct-after-m0-write',
    who: 'A read of `$lds_direct`',
    gpus: isGfx9,
    consumes: (opcode) => opcode.isVALU,
    when: (consumer) =>
      consumer.reads.some(({ register }) => register.file === 'other' && register.family === 'lds_direct'),
  }),
];

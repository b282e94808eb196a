// NSA image instructions, whose addresses are separate operands, on gfx10.
import { LATEST } from '../../../release/lifetime.ts';
import type { Opcode } from '../../../target/opcode.ts';
import { distanceRule } from '../distance-rule.ts';
import { hazardRule } from '../hazard.ts';
import { ACO, ACO_NOTES, ONLY_IN_MESA } from '../phrases.ts';
import { isSalu, withFeature } from '../predicates.ts';
import { isLongNsa } from './gfx10.ts';

const isNsa = ({ image }: Opcode): boolean => image?.encoding === 'gfx10-nsa';

distanceRule({
  name: 'nsa-image-after-exec-write',
  explanation:
    'An NSA image instruction of 16 bytes or more needs 1 wait state after an SALU write of EXEC. It can hang if ' +
    'EXEC was zero until then.',
  source: ACO,
  since: LATEST,
  unconfirmed: ONLY_IN_MESA,
  gpus: ({ generation }) => generation === 10,
  isConsumer: isLongNsa,
  registers: 'exec',
  producer: 'an SALU write of',
  isProducer: isSalu,
  needs: 1,
});

distanceRule({
  name: 'nsa-image-after-writelane',
  explanation: 'An NSA image instruction needs 1 wait state after V_WRITELANE_B32, whatever their registers.',
  source: ACO,
  since: LATEST,
  unconfirmed: ONLY_IN_MESA,
  gpus: withFeature('nsa-to-vmem-bug'),
  isConsumer: isNsa,
  producer: 'a lane write',
  isProducer: ({ opcode }) => opcode.name === 'V_WRITELANE_B32',
  needs: 1,
});

/** The low bits of an S_CLAUSE hold the number of its instructions, less one. */
const CLAUSE_LENGTH = 63;

hazardRule({
  name: 'nsa-image-in-clause',
  explanation:
    'An NSA image instruction in a hard clause has unpredictable results. llc forms no such clause, but accepts one. ' +
    'End the S_CLAUSE before it.',
  source: `LLVM's feature nsa-clause-bug; ${ACO_NOTES}`,
  gpus: withFeature('nsa-clause-bug'),
  onlyWith: (opcode) => opcode.name === 'S_CLAUSE',
  isConsumer: isNsa,
  find(image, { search }) {
    let clause = search.emittedBefore(image);
    let between = 0;
    for (; clause && clause.opcode.name !== 'S_CLAUSE' && between <= CLAUSE_LENGTH; between++)
      clause = search.emittedBefore(clause);
    if (clause?.opcode.name !== 'S_CLAUSE' || between > ((clause.operation.immediate(0) ?? 0) & CLAUSE_LENGTH))
      return undefined;
    return {
      missing: 1,
      hit: { producer: clause, path: [] },
      message: (gpus) => `An NSA image instruction in a hard clause has unpredictable results on ${gpus}`,
    };
  },
});

hazardRule({
  name: 'nsa-image-too-long',
  explanation:
    'An NSA image instruction with more than 5 addresses is unstable on gfx10.1. llc writes none there, but accepts ' +
    'one. Put the addresses in one tuple.',
  source: ACO_NOTES,
  unconfirmed: { why: 'Both compilers avoid it, but no source says what goes wrong' },
  gpus: withFeature('nsa-to-vmem-bug'),
  isConsumer: isLongNsa,
  find: () => ({
    missing: 1,
    message: (gpus) => `An NSA image instruction with more than 5 addresses is unstable on ${gpus}`,
  }),
});

import { LATEST } from '../../../release/lifetime.ts';
import { counted } from '../../../support/wording.ts';
import { oneOf } from '../../../target/names.ts';
import { scalarNop } from '../fixes.ts';
import { hazardRule } from '../hazard.ts';
import { isGfx9 } from '../predicates.ts';
import { isNop } from '../timeline.ts';

/** The instructions that the wave may have fetched already. */
const BUFFERED = 16;

hazardRule({
  name: 'icache-invalidate-padding',
  explanation:
    'S_ICACHE_INV does not discard the instructions that the wave has already fetched, so 16 separate S_NOPs or a jump must ' +
    'follow it. One S_NOP 15 is not enough.',
  source: 'The ISA manuals of Vega and CDNA1 to CDNA4, on S_ICACHE_INV',
  since: LATEST,
  gpus: isGfx9,
  isConsumer: oneOf('S_ICACHE_INV'),
  find(invalidate, { search, target }) {
    let present = 0;
    let next = search.emittedAfter(invalidate);
    for (; next && isNop(next.opcode) && present < BUFFERED; next = search.emittedAfter(next)) present++;
    if (!next || present === BUFFERED || next.operation.isBroken) return undefined;
    const { isBranch, isCall, isReturn, isInlineAsm } = next.opcode;
    if (isBranch || isCall || isReturn || isInlineAsm) return undefined;
    const missing = BUFFERED - present;
    return {
      missing,
      fix: {
        title: `Insert ${counted(missing, 'S_NOP')} after it`,
        after: Array.from({ length: missing }, () => scalarNop(target)),
      },
      message: (gpus) =>
        `S_ICACHE_INV needs a jump or ${BUFFERED} separate S_NOPs after it on ${gpus}; it has ${present}`,
    };
  },
});

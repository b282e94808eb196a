import type { PhysicalOperand } from '../../../mir/operand.ts';
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { isIn, LATEST, type Lifetime } from '../../../release/lifetime.ts';
import { isF8F6F4, isWmmaWithK128 } from '../../../target/name-patterns.ts';
import type { Opcode } from '../../../target/opcode.ts';
import { distanceRule, VALUS, type DistanceDeclaration, type Query } from '../distance-rule.ts';
import { fixedBy, vectorNop, vectorNops } from '../fixes.ts';
import type { HazardContext } from '../hazard.ts';
import { SEE_TABLES } from '../phrases.ts';
import { isGfx125x, isResult, isValu, operandNamed, results } from '../predicates.ts';

const isMatrix = (opcode: Opcode): boolean => opcode.isWMMA || opcode.isSWMMAC;

/** A, B and a sparse instruction's index; with `withAccumulator`, C too. */
function inputsOf(wmma: ParsedInstr, withAccumulator = false): PhysicalOperand[] {
  const names = wmma.opcode.isSWMMAC || withAccumulator ? ['src0', 'src1', 'src2'] : ['src0', 'src1'];
  return names.flatMap((name) => wmma.physical(name) ?? []);
}

distanceRule({
  name: 'wmma-result-into-wmma',
  explanation:
    "A WMMA or SWMMAC needs a VALU before it takes another's result as A, B or index. The accumulator needs none.",
  recognizer: 'fixWMMAHazards',
  gpus: (target) => target.generation >= 11,
  isConsumer: isMatrix,
  consumerOperands: (consumer) => inputsOf(consumer),
  producer: 'a WMMA write of',
  isProducer: ({ opcode }) => isMatrix(opcode),
  producerOperands: results,
  isExpired: isValu,
  ...fixedBy('a VALU instruction', vectorNop),
});

const F8_FORMATS = 1;
const F4_FORMAT = 4;
const GFX1251_IS_LOWEST_RATE: Lifetime = { since: 23 };
const TRANS_IS_CONSUMER: Lifetime = { since: 23 };
const EVERY_RESULT_COUNTS: Lifetime = { since: 23 };

/**
 * The VALU slots in which the WMMA is still at work. Another WMMA waits one more. The latencies are those of the file's
 * LLVM: the shorter ones of pull request 202522 hold only from gfx1250's B0 stepping, which `-mcpu` does not tell.
 */
export function coexecutionSlots(wmma: ParsedInstr, { target, rules }: HazardContext): number {
  const { opcode } = wmma;
  const isLowestRate = target.hasOr(
    'gfx125x-lowest-rate-wmma',
    isIn(rules, GFX1251_IS_LOWEST_RATE) && target.has('dpp-64bit'),
  );
  let latency = target.latency(opcode);
  // LLVM 22 gives gfx1251 the latencies of gfx1250, and so only the names tell its slowest shapes.
  if (isLowestRate && !target.has('gfx125x-lowest-rate-wmma'))
    latency = latency === 16 || isWmmaWithK128(opcode) ? 32 : 16;
  if (isF8F6F4(opcode)) {
    const formats = ['matrix_a_fmt', 'matrix_b_fmt'].map((name) => wmma.immediate(name) ?? 0);
    const isF6Short = latency === 16;
    if (formats.every((format) => (isF6Short ? format > F8_FORMATS : format === F4_FORMAT))) latency /= 2;
  }
  return latency / (latency === 4 || (opcode.isSWMMAC && !isLowestRate) ? 4 : 2);
}

export const coexecution = {
  gpus: (target) => target.hasOr('wmma-coexecution-hazards', isGfx125x(target)),
  onlyWith: (opcode) => opcode.isXdlWMMA,
  isProducer: ({ opcode }) => opcode.isXdlWMMA,
  measure: VALUS,
  fix: (_, missing, { target }) => vectorNops(target, missing),
} satisfies Partial<DistanceDeclaration>;

distanceRule({
  ...coexecution,
  name: 'wmma-coexecution-wmma',
  explanation: "A WMMA that takes another's result as A, B or index needs 3 to 17 VALUs between them. " + SEE_TABLES,
  recognizer: 'checkWMMACoexecutionHazards',
  isConsumer: (opcode) => opcode.isXdlWMMA,
  consumerOperands: (consumer) => inputsOf(consumer),
  producer: 'a WMMA write of',
  producerOperands: results,
  needs: { most: 17, of: (producer, { context }) => coexecutionSlots(producer, context) + 1 },
});

distanceRule({
  ...coexecution,
  name: 'wmma-coexecution-valu',
  explanation:
    "A VALU that uses a WMMA's result or overwrites one of its inputs needs 2 to 16 VALUs between them. LLVM 22 " +
    'overlooks transcendental consumers and second results, and LLVM 23 still overlooks the accumulator. As in LLVM 23, an LDS ' +
    'DMA is not a consumer. ' +
    SEE_TABLES,
  recognizer: 'checkWMMACoexecutionHazards',
  source: 'LLVM pull requests 183573, 186269 and 203145; issue 222932',
  isConsumer: (opcode) => opcode.isVALU && !isMatrix(opcode),
  when: ({ opcode }, { rules }) => (isIn(rules, TRANS_IS_CONSUMER) ? !opcode.isLdsDma : !opcode.isTRANS),
  consumerOperands: (consumer, { rules }) => [
    ...consumer.sources,
    ...(isIn(rules, EVERY_RESULT_COUNTS) ? consumer.results : operandNamed('vdst')(consumer)),
  ],
  producer: "a WMMA's use of",
  producerOperands: (wmma, { consumer, use, context }: Query) =>
    isResult(use, consumer) ? [...wmma.results, ...inputsOf(wmma, context.rules >= LATEST)] : wmma.results,
  needs: { most: 16, of: (producer, { context }) => coexecutionSlots(producer, context) },
});

import type { PhysicalOperand } from '../../../mir/operand.ts';
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { LATEST } from '../../../release/lifetime.ts';
import type { Opcode } from '../../../target/opcode.ts';
import { hasFormatOperands } from '../cdna/mfma-timing.ts';
import { distanceRule, VALUS, type DistanceDeclaration, type Query } from '../distance-rule.ts';
import { fixedBy, vectorNop, vectorNops } from '../fixes.ts';
import type { HazardContext } from '../hazard.ts';
import { SEE_TABLES } from '../phrases.ts';
import { isResult, isValu, operandNamed, results, withFeature } from '../predicates.ts';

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

/** The VALU slots in which the WMMA is still at work. Another WMMA waits one more. */
function coexecutionSlots(wmma: ParsedInstr, { target, rules }: HazardContext): number {
  const { opcode } = wmma;
  const formats = hasFormatOperands(wmma)
    ? ['matrix_a_fmt', 'matrix_b_fmt'].map((name) => wmma.immediate(name) ?? 0)
    : undefined;
  const isInteger = !formats && target.latency(opcode) === 16;
  const sparse = opcode.isSWMMAC;
  if (rules < LATEST) return (isInteger || formats?.some((format) => format <= F8_FORMATS) ? 8 : 4) / (sparse ? 2 : 1);

  // LLVM 22's scheduling model does not tell these shapes apart, so their names must.
  const isAllF4 = formats?.every((format) => format === F4_FORMAT) ?? false;
  const isShort = isAllF4 || (!sparse && /16X16X64_(?:FP|BF)8/.test(opcode.name));
  // Of the gfx12.5 GPUs, only the slower gfx1251 has this feature.
  if (target.has('dpp-64bit')) return isInteger || (!sparse && !isShort && opcode.name.includes('X128')) ? 16 : 8;
  return isShort ? 1 : (isInteger ? 8 : 4) / (sparse ? 2 : 1);
}

const coexecution = {
  gpus: withFeature('gfx1250-insts'),
  onlyWith: (opcode) => opcode.isXdlWMMA,
  isProducer: ({ opcode }) => opcode.isXdlWMMA,
  measure: VALUS,
  fix: (_, missing, { target }) => vectorNops(target, missing),
} satisfies Partial<DistanceDeclaration>;

distanceRule({
  ...coexecution,
  name: 'wmma-coexecution-wmma',
  explanation: "A WMMA that takes another's result as A, B or index needs 2 to 17 VALUs between them. " + SEE_TABLES,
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
    "A VALU that uses a WMMA's result or overwrites one of its inputs needs 1 to 16 VALUs between them. LLVM 22 " +
    'overlooks transcendental consumers, second results and the accumulator. ' +
    SEE_TABLES,
  recognizer: 'checkWMMACoexecutionHazards',
  source: 'LLVM pull requests 183573, 186269 and 203145; issue 222932',
  isConsumer: (opcode) => opcode.isVALU && !isMatrix(opcode),
  when: ({ opcode }, { rules }) => (rules >= LATEST ? !opcode.isLdsDma : !opcode.isTRANS),
  consumerOperands: (consumer, { rules }) => [
    ...consumer.sources,
    ...(rules >= LATEST ? consumer.results : operandNamed('vdst')(consumer)),
  ],
  producer: "a WMMA's use of",
  producerOperands: (wmma, { consumer, use, context }: Query) =>
    isResult(use, consumer) ? [...wmma.results, ...inputsOf(wmma, context.rules >= LATEST)] : wmma.results,
  needs: { most: 16, of: (producer, { context }) => coexecutionSlots(producer, context) },
});

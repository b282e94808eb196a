// What a matrix instruction waits for, on every GPU that has one.
import type { PhysicalOperand } from '../../../mir/operand.ts';
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { LATEST } from '../../../release/lifetime.ts';
import type { Opcode } from '../../../target/opcode.ts';
import type { Target } from '../../../target/target.ts';
import { distanceRule, type DistanceDeclaration, type Query } from '../distance-rule.ts';
import type { HazardRule } from '../hazard.ts';
import { SEE_TABLES } from '../phrases.ts';
import { isAgpr, isVgpr, operandNamed, results, withFeature } from '../predicates.ts';
import { LONGEST_MFMA_WAIT, passesOf, untilAccumulated, untilResultRead } from './mfma-timing.ts';

export const hasUnifiedRegisters = withFeature('gfx90a-insts');
export const isGfx908 = (target: Target): boolean => target.has('mai-insts') && !hasUnifiedRegisters(target);
export const isAgprWrite = (opcode: Opcode): boolean => opcode.isMAI && opcode.name === 'V_ACCVGPR_WRITE_B32_e64';
export const isMfma = ({ opcode }: ParsedInstr): boolean => opcode.isMFMA;

export const accumulatorOf = operandNamed('src2');

/** A, B, a sparse MFMA's index, and the scales. */
export function factorsOf(operation: ParsedInstr): readonly PhysicalOperand[] {
  const accumulator = operation.named('src2');
  return operation.sources.filter((operand) => operand !== accumulator);
}

/** gfx908 runs V_ACCVGPR_WRITE on the matrix core; later GPUs treat it as any other VALU. */
const usesMatrixCore = (opcode: Opcode, target: Target): boolean =>
  opcode.isMFMA || (isGfx908(target) && isAgprWrite(opcode));

distanceRule({
  name: 'mai-after-exec-write',
  explanation:
    'An MFMA needs 4 wait states after a VALU write of EXEC. On gfx908 so does V_ACCVGPR_WRITE, and inline assembly counts as a VALU.',
  recognizer: 'checkMAIHazards908, checkMAIHazards90A',
  gpus: withFeature('mai-insts'),
  isConsumer: usesMatrixCore,
  registers: 'exec',
  producer: 'a VALU write of',
  isProducer: ({ opcode }, { context }) =>
    (opcode.isVALU && !opcode.isMFMA) || (opcode.isInlineAsm && isGfx908(context.target)),
  needs: 4,
});

distanceRule({
  name: 'mai-after-valu-write',
  explanation:
    'An MFMA needs 2 wait states after a VALU write of a source; from gfx90a, a DOT result has a rule of its own. On gfx908 ' +
    'this holds for VGPRs only, for V_ACCVGPR_WRITE too, and inline assembly counts as a VALU.',
  recognizer: 'checkMAIHazards908, checkMAIHazards90A',
  gpus: withFeature('mai-insts'),
  isConsumer: usesMatrixCore,
  consumerOperands: (consumer, { target }) => (isGfx908(target) ? consumer.sources.filter(isVgpr) : consumer.sources),
  producer: 'a VALU write of',
  isProducer: ({ opcode }, { context }) =>
    opcode.isVALU && !opcode.isMFMA && !opcode.isDOT
      ? true
      : (opcode.isDOT || opcode.isInlineAsm) && isGfx908(context.target),
  needs: 2,
});

/** llc overlooks that the two must have the same number of passes. */
function isForwardedOnGfx908(mfma: ParsedInstr, { consumer, use, context: { target, rules } }: Query): boolean {
  if (!isGfx908(target) || mfma.results[0]?.register !== use?.register) return false;
  return rules < LATEST || passesOf(mfma, target) === passesOf(consumer, target);
}

/** One code whose numbers on gfx908 have nothing to do with those of later GPUs. */
function afterMfmaWrite(
  common: Pick<DistanceDeclaration, 'name' | 'explanation' | 'recognizer' | 'source' | 'consumer'>,
  operands: (consumer: ParsedInstr) => readonly PhysicalOperand[],
  onGfx908: number,
  later: (producer: ParsedInstr, query: Query) => number,
): HazardRule {
  return distanceRule({
    ...common,
    gpus: withFeature('mai-insts'),
    isConsumer: (opcode) => opcode.isMFMA,
    consumerOperands: (consumer, { target }) =>
      isGfx908(target) ? operands(consumer).filter(isAgpr) : operands(consumer),
    producer: 'an MFMA write of',
    isProducer: (operation, query) => isMfma(operation) && !isForwardedOnGfx908(operation, query),
    producerOperands: results,
    needs: {
      most: LONGEST_MFMA_WAIT,
      of: (producer, query) => (isGfx908(query.context.target) ? onGfx908 : later(producer, query)),
    },
    nearestOnly: hasUnifiedRegisters,
  });
}

export const mfmaAfterMfmaRules = [
  afterMfmaWrite(
    {
      name: 'mfma-srcab-after-mfma-write',
      explanation:
        "An MFMA that takes another's result as A, B, index or scale needs 4 to 20 wait states. " + SEE_TABLES,
      recognizer: 'checkMAIHazards908, checkMAIHazards90A',
      source: 'LLVM pull request 222040',
      consumer: "An MFMA's A or B",
    },
    factorsOf,
    4,
    (producer, { context }) => untilResultRead(producer, context.target, false),
  ),
  afterMfmaWrite(
    {
      name: 'mfma-srcc-after-mfma-write',
      explanation:
        "An MFMA whose accumulator overlaps another's result needs up to 18 wait states. An identical tuple is " +
        'forwarded and mostly needs none; from gfx942, LLVM after 22 allows that only between forms of one opcode. ' +
        'The manuals add two cases that llc lacks: the same tuple with a different number of passes on gfx908, and an SGEMM into an XDL on gfx942. ' +
        SEE_TABLES,
      recognizer: 'checkMAIHazards908, checkMAIHazards90A',
      source: 'LLVM pull request 218363; the ISA manuals of CDNA1 and CDNA3, "Dependency Resolution"',
      consumer: "An MFMA's accumulator",
    },
    accumulatorOf,
    2,
    (producer, { consumer, use, context }) => untilAccumulated(producer, consumer, use!.register, context),
  ),
];

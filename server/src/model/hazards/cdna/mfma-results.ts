// What other instructions wait for after an MFMA, DGEMM or DOT, from gfx90a.
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { LATEST } from '../../../release/lifetime.ts';
import { oneOf } from '../../../target/names.ts';
import type { Opcode } from '../../../target/opcode.ts';
import { distanceRule, type DistanceDeclaration } from '../distance-rule.ts';
import { SEE_TABLES } from '../phrases.ts';
import { isValu, isVector, only, results } from '../predicates.ts';
import { accumulatorOf, hasUnifiedRegisters, isMfma } from './mfma-inputs.ts';
import { isXdl, LONGEST_MFMA_WAIT, passesOf, untilResultOverwrite, untilResultRead } from './mfma-timing.ts';

export const AFTER_DOT = 3;

const isMemory = (opcode: Opcode): boolean => opcode.isVMEM || opcode.isDS;
const isDot = ({ opcode }: ParsedInstr): boolean => opcode.isDOT;
const vectorSources = (consumer: ParsedInstr): ReturnType<typeof results> => only(consumer.sources, isVector);
const vectorResults = (consumer: ParsedInstr): ReturnType<typeof results> => only(consumer.results, isVector);

const common = {
  recognizer: 'checkMAIVALUHazards',
  gpus: hasUnifiedRegisters,
  isConsumer: (opcode) => (opcode.isVALU && !opcode.isMFMA) || isMemory(opcode) || opcode.isEXP,
  producerOperands: results,
  nearestOnly: hasUnifiedRegisters,
} satisfies Partial<DistanceDeclaration>;

const readAfterMfma = distanceRule({
  ...common,
  name: 'read-after-mfma-write',
  explanation: "A read of an MFMA's result needs 4 to 20 wait states, by the MFMA's kind and passes. " + SEE_TABLES,
  recognizer: 'checkMAIVALUHazards',
  source: 'LLVM pull request 222040',
  consumerOperands: vectorSources,
  producer: 'an MFMA write of',
  onlyWith: (opcode) => opcode.isMFMA,
  isProducer: isMfma,
  needs: {
    most: LONGEST_MFMA_WAIT,
    of: (producer, { consumer: { opcode }, context }) =>
      untilResultRead(producer, context.target, isMemory(opcode) || opcode.isEXP),
  },
});

const writeAfterMfma = distanceRule({
  ...common,
  name: 'write-after-mfma-write',
  explanation:
    "A VALU or a load that overwrites an MFMA's result needs 4 to 20 wait states. Another MFMA needs none. " +
    "After gfx950's 16x16 DGEMM a VALU needs 19, and llc inserts only 11. " +
    SEE_TABLES,
  source: 'The ISA manual of CDNA4, "Dependency Resolution"',
  consumerOperands: vectorResults,
  producer: 'an MFMA write of',
  onlyWith: (opcode) => opcode.isMFMA,
  isProducer: isMfma,
  needs: {
    most: LONGEST_MFMA_WAIT,
    of: (producer, { consumer, context }) => untilResultOverwrite(producer, !isMemory(consumer.opcode), context),
  },
});

const writeAfterAccumulatorRead = distanceRule({
  ...common,
  name: 'write-after-mfma-srcc-read',
  explanation:
    "A VALU or a load that overwrites an XDL MFMA's accumulator needs one wait state less than the MFMA has passes.",
  consumerOperands: vectorResults,
  producer: "an MFMA's accumulator read of",
  onlyWith: (opcode) => opcode.isMFMA,
  isProducer: (operation, { context }) => isXdl(operation, context.target),
  producerOperands: accumulatorOf,
  needs: { most: 15, of: (producer, { context }) => passesOf(producer, context.target) - 1 },
});

distanceRule({
  name: 'write-after-mfma-srcc-read-gfx90a',
  explanation: 'A VALU that overwrites the accumulator of an MFMA of 8 or 16 passes needs 11 or 19 wait states.',
  source: 'The ISA manual of CDNA2, "Dependency Resolution"',
  since: LATEST,
  unconfirmed: { why: 'The CDNA2 manual asks for 4 more than LLVM and the later manuals' },
  gpus: (target) => hasUnifiedRegisters(target) && !target.has('gfx940-insts'),
  onlyWith: (opcode) => opcode.isMFMA,
  isConsumer: (opcode) => opcode.isVALU && !opcode.isMFMA && !isMemory(opcode),
  consumerOperands: vectorResults,
  producer: "an MFMA's accumulator read of",
  isProducer: (operation, { context }) => isXdl(operation, context.target) && passesOf(operation, context.target) > 2,
  producerOperands: accumulatorOf,
  needs: { most: 19, of: (producer, { context }) => passesOf(producer, context.target) + 3 },
});

distanceRule({
  name: 'mfma-after-dot-write',
  explanation: 'An MFMA needs 3 wait states before it reads or overwrites a DOT result, as any other opcode does.',
  source: 'The ISA manuals of CDNA2 to CDNA4, "Dependency Resolution"',
  since: LATEST,
  gpus: hasUnifiedRegisters,
  onlyWith: (opcode) => opcode.isDOT,
  isConsumer: (opcode) => opcode.isMFMA,
  consumerOperands: (consumer) => [...vectorSources(consumer), ...vectorResults(consumer)],
  producer: 'a DOT write of',
  isProducer: isDot,
  producerOperands: results,
  needs: AFTER_DOT,
});

distanceRule({
  ...common,
  name: 'read-after-dot-write',
  explanation: 'A read of a DOT result needs 3 wait states, unless the same opcode takes it as its accumulator.',
  consumerOperands: vectorSources,
  producer: 'a DOT write of',
  onlyWith: (opcode) => opcode.isDOT,
  isProducer: isDot,
  needs: {
    most: AFTER_DOT,
    of: (producer, { consumer, use }) =>
      producer.opcode === consumer.opcode && use === consumer.named('src2') ? 0 : AFTER_DOT,
  },
});

distanceRule({
  ...common,
  name: 'write-after-dot-write',
  explanation: 'Overwriting a DOT result needs 3 wait states, unless the same opcode does it.',
  consumerOperands: vectorResults,
  producer: 'a DOT write of',
  onlyWith: (opcode) => opcode.isDOT,
  isProducer: isDot,
  needs: { most: AFTER_DOT, of: (producer, { consumer }) => (producer.opcode === consumer.opcode ? 0 : AFTER_DOT) },
});

distanceRule({
  name: 'fma64-after-dgemm',
  explanation: 'A 64-bit FMA needs 2 wait states after any DGEMM, whatever their registers.',
  recognizer: 'checkMAIVALUHazards',
  gpus: hasUnifiedRegisters,
  isConsumer: oneOf('V_FMA_F64_e64 V_FMAC_F64_e32 V_FMAC_F64_e64 V_FMAC_F64_dpp'),
  producer: 'a DGEMM',
  isProducer: ({ opcode }) => opcode.isDGEMM,
  needs: 2,
});

distanceRule({
  name: 'mem-after-valu-write-and-dgemm',
  explanation: 'A memory instruction needs 2 wait states after a VALU write of a source when a DGEMM is between them.',
  recognizer: 'checkMAIVALUHazards',
  gpus: (target) => hasUnifiedRegisters(target) && !target.has('gfx940-insts'),
  isConsumer: isMemory,
  consumerOperands: (consumer) => consumer.sources,
  producer: 'a DGEMM that follows a VALU write of',
  updateState: ({ opcode }, _, passed) => (opcode.isDGEMM ? 1 : passed),
  isProducer: (operation, _, passed) => passed === 1 && isValu(operation),
  needs: 2,
});

export const afterMfmaRules = [readAfterMfma, writeAfterMfma, writeAfterAccumulatorRead];

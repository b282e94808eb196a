// On gfx908 AGPRs are reached only through V_ACCVGPR_READ and V_ACCVGPR_WRITE, which have rules of their own.
import type { PhysicalOperand } from '../../../mir/operand.ts';
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { counted } from '../../../support/wording.ts';
import type { Opcode } from '../../../target/opcode.ts';
import { distanceRule, type DistanceDeclaration, type Query } from '../distance-rule.ts';
import type { HazardRule } from '../hazard.ts';
import { isAgpr, isVgpr, results, sources } from '../predicates.ts';
import { accumulatorOf, factorsOf, isAgprWrite, isGfx908, isMfma } from './mfma-inputs.ts';

type Operands = (operation: ParsedInstr) => readonly PhysicalOperand[];
type Own = Pick<DistanceDeclaration, 'name' | 'isConsumer'> & { readonly operands: Operands };

const isAgprRead = (opcode: Opcode): boolean => opcode.isMAI && opcode.name === 'V_ACCVGPR_READ_B32_e64';

function onAgprs({
  name,
  isConsumer,
  operands,
}: Own): Omit<DistanceDeclaration, 'explanation' | 'producer' | 'isProducer'> {
  const consumerOperands = (consumer: ParsedInstr): readonly PhysicalOperand[] => operands(consumer).filter(isAgpr);
  return { name, isConsumer, consumerOperands, recognizer: 'checkMAIHazards908', gpus: isGfx908 };
}

/** `extra` is added to the passes. Those are the most of the producer and of any MFMA after it, related or not. */
function afterMfma(
  rule: Own & { explanation: string; producer: string; producerOperands: Operands; extra: number },
): HazardRule {
  const longest = (operation: ParsedInstr, { context }: Query, passes: number): number =>
    isMfma(operation) ? Math.max(passes, context.target.latency(operation.opcode)) : passes;
  return distanceRule({
    ...onAgprs(rule),
    explanation: `${rule.explanation} for an MFMA of 2, 8 or 16 passes. With a longer MFMA in between, its passes count instead.`,
    producer: rule.producer,
    isProducer: isMfma,
    producerOperands: rule.producerOperands,
    updateState: longest,
    isExpired: (operation, { use }) =>
      isMfma(operation) && rule.producerOperands(operation).some(({ register }) => register.overlaps(use!.register)),
    needs: {
      most: 16 + rule.extra,
      of: (producer, query, passes) => Math.max(0, longest(producer, query, passes) + rule.extra),
    },
  });
}

export const agprAfterMfmaRules = [
  afterMfma({
    name: 'accvgpr-read-after-mfma-write',
    explanation: "Reading an MFMA's result needs 4, 10 or 18 wait states,",
    isConsumer: isAgprRead,
    operands: sources,
    producer: 'an MFMA write of',
    producerOperands: results,
    extra: 2,
  }),
  afterMfma({
    name: 'accvgpr-write-after-mfma-write',
    explanation: "Overwriting an MFMA's result needs 1, 7 or 15 wait states,",
    isConsumer: isAgprWrite,
    operands: results,
    producer: 'an MFMA write of',
    producerOperands: results,
    extra: -1,
  }),
  afterMfma({
    name: 'accvgpr-write-after-mfma-srcc-read',
    explanation: "Overwriting an MFMA's accumulator needs 0, 5 or 13 wait states,",
    isConsumer: isAgprWrite,
    operands: results,
    producer: "an MFMA's accumulator read of",
    producerOperands: accumulatorOf,
    extra: -3,
  }),
];

function afterAgprWrite(who: string, needs: number, rule: Own): void {
  distanceRule({
    ...onAgprs(rule),
    explanation: `${who} needs ${counted(needs, 'wait state')} after a V_ACCVGPR_WRITE of that AGPR.`,
    producer: 'a write of',
    isProducer: ({ opcode }) => isAgprWrite(opcode),
    producerOperands: results,
    needs,
  });
}

afterAgprWrite("An MFMA's accumulator", 1, {
  name: 'mfma-srcc-after-accvgpr-write',
  isConsumer: (opcode) => opcode.isMFMA,
  operands: accumulatorOf,
});
afterAgprWrite("An MFMA's A or B", 3, {
  name: 'mfma-srcab-after-accvgpr-write',
  isConsumer: (opcode) => opcode.isMFMA,
  operands: factorsOf,
});
afterAgprWrite('V_ACCVGPR_READ', 3, {
  name: 'accvgpr-read-after-accvgpr-write',
  isConsumer: isAgprRead,
  operands: sources,
});
afterAgprWrite('V_ACCVGPR_WRITE', 3, {
  name: 'accvgpr-write-after-accvgpr-write',
  isConsumer: isAgprWrite,
  operands: results,
});

const memorySource = {
  recognizer: 'checkMAILdStHazards',
  gpus: isGfx908,
  isConsumer: (opcode) => opcode.isVMEM || opcode.isDS,
  consumerOperands: (consumer) => consumer.sources.filter(isVgpr),
  needs: 2,
} satisfies Partial<DistanceDeclaration>;

distanceRule({
  ...memorySource,
  name: 'mem-after-accvgpr-read',
  explanation: 'A memory instruction needs 2 wait states after a V_ACCVGPR_READ into one of its sources.',
  producer: 'a write of',
  isProducer: ({ opcode }) => isAgprRead(opcode),
});

distanceRule({
  ...memorySource,
  name: 'mem-after-valu-write-and-accvgpr',
  explanation:
    'A memory instruction needs 2 wait states after a VALU write of a source when any V_ACCVGPR_READ or ' +
    'V_ACCVGPR_WRITE is between them.',
  producer: 'an AGPR access that follows a VALU write of',
  updateState: ({ opcode }, _, passed) => (isAgprRead(opcode) || isAgprWrite(opcode) ? 1 : passed),
  isProducer: ({ opcode }, _, passed) => passed === 1 && opcode.isVALU && !opcode.isMAI,
});

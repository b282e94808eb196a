// On gfx908 AGPRs are reached only through V_ACCVGPR_READ and V_ACCVGPR_WRITE, which have rules of their own.
import type { PhysicalOperand } from '../../../mir/operand.ts';
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import type { Opcode } from '../../../target/opcode.ts';
import { distanceRule, type DistanceDeclaration, type DistanceRule, type Pair } from '../engine/distance-rule.ts';
import { isAgpr, isVgpr, results, sources } from '../facts.ts';
import { isMemoryConsumerOfM0 } from '../gcn/m0.ts';
import { accumulatorOf, factorsOf, isAgprWrite, isGfx908, isMfma } from './mfma-inputs.ts';

type Operands = (operation: ParsedInstr) => readonly PhysicalOperand[];
type Own = Pick<DistanceDeclaration, 'name' | 'consumes'> & { readonly operands: Operands };

const isAgprRead = (opcode: Opcode): boolean => opcode.isMAI && opcode.name === 'V_ACCVGPR_READ_B32_e64';

function onAgprs({
  name,
  consumes,
  operands,
}: Own): Omit<DistanceDeclaration, 'explanation' | 'producer' | 'produces'> {
  const subjects = (consumer: ParsedInstr): readonly PhysicalOperand[] => operands(consumer).filter(isAgpr);
  return { name, consumes, subjects, source: 'checkMAIHazards908', gpus: isGfx908 };
}

/** `extra` is added to the passes. Those are the most of the producer and of any MFMA after it, related or not. */
function afterMfma(
  rule: Own & { explanation: string; producer: string; through: Operands; extra: number },
): DistanceRule {
  const longest = (operation: ParsedInstr, { scene }: Pair, passes: number): number =>
    isMfma(operation) ? Math.max(passes, scene.target.latency(operation.opcode)) : passes;
  return distanceRule({
    ...onAgprs(rule),
    explanation: `${rule.explanation} for an MFMA of 2, 8 or 16 passes. A longer MFMA in between lends its passes.`,
    producer: rule.producer,
    produces: isMfma,
    through: rule.through,
    carry: longest,
    endsAt: (operation, { subject }) =>
      isMfma(operation) && rule.through(operation).some(({ register }) => register.overlaps(subject!.register)),
    needs: {
      most: 16 + rule.extra,
      of: (producer, pair, passes) => Math.max(0, longest(producer, pair, passes) + rule.extra),
    },
  });
}

export const agprAfterMfmaRules = [
  afterMfma({
    name: 'accvgpr-read-after-mfma-write',
    explanation: "Reading an MFMA's result needs 4, 10 or 18 wait states,",
    consumes: isAgprRead,
    operands: sources,
    producer: 'an MFMA write of',
    through: results,
    extra: 2,
  }),
  afterMfma({
    name: 'accvgpr-write-after-mfma-write',
    explanation: "Overwriting an MFMA's result needs 1, 7 or 15 wait states,",
    consumes: isAgprWrite,
    operands: results,
    producer: 'an MFMA write of',
    through: results,
    extra: -1,
  }),
  afterMfma({
    name: 'accvgpr-write-after-mfma-srcc-read',
    explanation: "Overwriting an MFMA's accumulator needs 0, 5 or 13 wait states,",
    consumes: isAgprWrite,
    operands: results,
    producer: "an MFMA's accumulator read of",
    through: accumulatorOf,
    extra: -3,
  }),
];

function afterAgprWrite(who: string, needs: number, rule: Own): DistanceRule {
  return distanceRule({
    ...onAgprs(rule),
    explanation: `${who} needs ${needs === 1 ? '1 wait state' : `${needs} wait states`} after a V_ACCVGPR_WRITE of that AGPR.`,
    producer: 'a write of',
    produces: ({ opcode }) => isAgprWrite(opcode),
    through: results,
    needs,
    llc: { window: 18 },
  });
}

const afterAgprWriteRules = [
  afterAgprWrite("An MFMA's accumulator", 1, {
    name: 'mfma-srcc-after-accvgpr-write',
    consumes: (opcode) => opcode.isMFMA,
    operands: accumulatorOf,
  }),
  afterAgprWrite("An MFMA's A or B", 3, {
    name: 'mfma-srcab-after-accvgpr-write',
    consumes: (opcode) => opcode.isMFMA,
    operands: factorsOf,
  }),
  afterAgprWrite('V_ACCVGPR_READ', 3, {
    name: 'accvgpr-read-after-accvgpr-write',
    consumes: isAgprRead,
    operands: sources,
  }),
  afterAgprWrite('V_ACCVGPR_WRITE', 3, {
    name: 'accvgpr-write-after-accvgpr-write',
    consumes: isAgprWrite,
    operands: results,
  }),
];

const memorySource = {
  source: 'checkMAILdStHazards',
  gpus: isGfx908,
  consumes: (opcode) => opcode.isVMEM || opcode.isDS,
  when: (consumer, { asLlc }) => !asLlc || !isMemoryConsumerOfM0(consumer),
  subjects: (consumer) => consumer.sources.filter(isVgpr),
  needs: 2,
} satisfies Partial<DistanceDeclaration>;

const memoryAfterAgprRead = distanceRule({
  ...memorySource,
  name: 'mem-after-accvgpr-read',
  explanation: 'A memory instruction needs 2 wait states after a V_ACCVGPR_READ into one of its sources.',
  producer: 'a write of',
  produces: ({ opcode }) => isAgprRead(opcode),
});

const memoryAfterValuAndAgprAccess = distanceRule({
  ...memorySource,
  name: 'mem-after-valu-write-and-accvgpr',
  explanation:
    'A memory instruction needs 2 wait states after a VALU write of a source when any V_ACCVGPR_READ or ' +
    'V_ACCVGPR_WRITE stands between them.',
  producer: 'an AGPR access that follows a VALU write of',
  carry: ({ opcode }, _, passed) => (isAgprRead(opcode) || isAgprWrite(opcode) ? 1 : passed),
  produces: ({ opcode }, _, passed) => passed === 1 && opcode.isVALU && !opcode.isMAI,
});

export const gfx908Rules = [
  ...agprAfterMfmaRules,
  ...afterAgprWriteRules,
  memoryAfterAgprRead,
  memoryAfterValuAndAgprAccess,
];

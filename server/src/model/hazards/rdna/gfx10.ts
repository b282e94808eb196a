// The workarounds of gfx10, most of them for gfx10.1 alone.
import { buildMI, physicalOperand } from '../../../mir/build-mi.ts';
import { RegisterFlag, type PhysicalOperand } from '../../../mir/operand.ts';
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { isWaitcntZero, waitcntOf, waitsForDepctr } from '../../../mir/waits.ts';
import { LATEST } from '../../../release/lifetime.ts';
import { oneOf } from '../../../target/names.ts';
import { isVectorNop } from '../../../target/opcode-lists.ts';
import type { Opcode } from '../../../target/opcode.ts';
import { isCounterWait, isWaitcnt } from '../../../target/waitcnt.ts';
import { distanceRule, type DistanceDeclaration, type Query } from '../distance-rule.ts';
import { fixedBy, fixedByWait } from '../fixes.ts';
import type { HazardContext, HazardFix } from '../hazard.ts';
import { isLaneRead, isPermlane, isScalar, isVectorCompare, memoryKindOf, reads, withFeature } from '../predicates.ts';
import type { Step } from '../timeline.ts';

distanceRule({
  name: 'vmem-read-then-sgpr-write',
  explanation:
    'Between a vector memory or LDS instruction that reads an SGPR and a scalar instruction that overwrites it, there must ' +
    'be a VALU or a wait for vm_vsrc. For an implicit write of EXEC the hazard is only inferred, so it is an info.',
  recognizer: 'fixVMEMtoScalarWriteHazards',
  gpus: withFeature('vmem-to-scalar-write-hazard'),
  isConsumer: (opcode) => (opcode.isSALU || opcode.isSMEM) && opcode.defCount > 0,
  registers: 'sgpr',
  consumerOperands: (consumer, { rules }) =>
    rules >= LATEST
      ? [...consumer.results, ...consumer.writes.filter((operand) => operand.isImplicit && isExec(operand))]
      : consumer.results,
  isInferred: (use, consumer) => !consumer.results.some((result) => result === use),
  producer: 'a memory read of',
  isProducer: ({ opcode }) => opcode.isVMEM || opcode.isDS,
  producerOperands: reads,
  sharesSearches: true,
  isExpired: (operation) => operation.opcode.isVALU || isWaitcntZero(operation) || waitsForDepctr(operation, 'vm_vsrc'),
  ...fixedByWait('vm_vsrc'),
});

const permlaneAfterCmpx = {
  explanation:
    'A permlane needs a VALU other than V_NOP after a compare that writes EXEC. The fix moves its source onto itself.',
  isConsumer: isPermlane,
  when: (consumer) => consumer.physical('src0') !== undefined,
  registers: 'exec',
  producer: "a compare's write of",
  isProducer: isVectorCompare,
  isExpired: ({ opcode }) => opcode.isVALU && !isVectorNop(opcode),
  fixName: 'a VALU other than V_NOP',
  fix: moveSourceOntoItself,
} satisfies Partial<DistanceDeclaration>;

distanceRule({
  ...permlaneAfterCmpx,
  name: 'vcmpx-then-permlane',
  recognizer: 'fixVcmpxPermlaneHazards',
  gpus: withFeature('vcmpx-permlane-hazard'),
});

distanceRule({
  ...permlaneAfterCmpx,
  name: 'vcmpx-then-permlane-gfx1030',
  source: 'The ISA manual of RDNA2, on V_PERMLANE',
  since: LATEST,
  unconfirmed: { why: "AMD's manual asks for this on gfx10.3 too, and LLVM and Mesa do not" },
  gpus: (target) => target.generation === 10 && target.has('gfx10-3-insts'),
});

function moveSourceOntoItself({ operation }: Step, _missing: number, { target }: HazardContext): HazardFix {
  const { register, isUndef } = operation.physical('src0')!;
  const { dead, undef, killed } = RegisterFlag;
  const operands = [physicalOperand(register, isUndef ? dead : 0), physicalOperand(register, isUndef ? undef : killed)];
  return {
    title: `Insert a V_MOV_B32 of ${register.toString()} onto itself`,
    before: [buildMI(target, 'V_MOV_B32_e32', operands)],
  };
}

distanceRule({
  name: 'smem-read-then-valu-sgpr-write',
  explanation:
    'Between a scalar load that reads an SGPR and a VALU that overwrites it, there must be an SALU that is not SOPP, or a wait for lgkmcnt(0).',
  recognizer: 'fixSMEMtoVectorWriteHazards',
  gpus: withFeature('smem-to-vector-write-hazard'),
  isConsumer: (opcode) => opcode.isVALU,
  registers: 'sgpr',
  consumerOperands: (consumer) => {
    const result = isLaneRead(consumer.opcode) ? consumer.physical('vdst') : scalarResultOf(consumer);
    return result ? [result] : [];
  },
  producer: 'a scalar memory read of',
  isProducer: ({ opcode }) => opcode.isSMEM,
  producerOperands: reads,
  sharesSearches: true,
  isExpired: endsScalarRead,
  ...fixedBy('an SALU instruction', (target) => buildMI(target, 'S_MOV_B32', [target.isa.special.null, 0])),
});

function scalarResultOf(operation: ParsedInstr): PhysicalOperand | undefined {
  return operation.physical('sdst') ?? operation.writes.find((operand) => operand.isImplicit && isScalar(operand));
}

const bypassesScalarUnit = oneOf('S_VERSION S_SETVSKIP');

function endsScalarRead(operation: ParsedInstr, { context }: Query): boolean {
  const { opcode } = operation;
  if (isCounterWait(opcode)) return !opcode.nonSoft && waitcntOf(operation, context.target).ds === 0;
  return opcode.isSALU && !opcode.isSOPP && !bypassesScalarUnit(opcode);
}

distanceRule({
  name: 'exec-read-then-valu-exec-write',
  explanation:
    'Between a non-VALU read of EXEC and a VALU write of it, there must be a VALU with a scalar result or a wait for sa_sdst.',
  recognizer: 'fixVcmpxExecWARHazard',
  gpus: withFeature('vcmpx-exec-war-hazard'),
  isConsumer: (opcode) => opcode.isVALU,
  registers: 'exec',
  consumerOperands: (consumer, { target }) => {
    const write = consumer.writes.find(isExec);
    return write ? [{ register: target.isa.special.exec, operand: write }] : [];
  },
  producer: 'a read outside the VALU of',
  isProducer: ({ opcode }) => !opcode.isVALU,
  producerOperands: reads,
  sharesSearches: true,
  isExpired: (operation) =>
    operation.opcode.isVALU ? scalarResultOf(operation) !== undefined : waitsForDepctr(operation, 'sa_sdst'),
  ...fixedByWait('sa_sdst'),
});

function isExec({ register }: PhysicalOperand): boolean {
  return register.family === 'exec';
}

distanceRule({
  name: 'lds-vmem-across-branch',
  explanation:
    'An LDS access and a vector memory access, in either order, with a branch between them need a wait for vscnt(0).',
  recognizer: 'fixLdsBranchVmemWARHazard',
  gpus: withFeature('lds-branch-vmem-war-hazard'),
  isConsumer: (opcode) => memoryKindOf(opcode) !== undefined,
  mayProduce: ({ opcode }) => memoryKindOf(opcode) !== undefined,
  producer: 'a branch that follows an access of the other kind, LDS or vector memory',
  updateState: ({ opcode }, _, branched) => (opcode.isBranch ? 1 : branched),
  isProducer: ({ opcode }, { consumer }, branched) =>
    branched === 1 && memoryKindOf(opcode) !== undefined && memoryKindOf(opcode) !== memoryKindOf(consumer.opcode),
  isExpired: (operation, { context }) =>
    memoryKindOf(operation.opcode) !== undefined ||
    (!operation.opcode.nonSoft && waitcntOf(operation, context.target).store === 0),
  ...fixedBy('a wait for vscnt(0)', (target) =>
    buildMI(target, 'S_WAITCNT_VSCNT', [physicalOperand(target.isa.special.null, RegisterFlag.undef), 0]),
  ),
});

/** From six address registers the encoding takes 16 bytes. */
const LONG_NSA_ADDRESSES = 6;

export function isLongNsa({ image }: Opcode): boolean {
  return image?.encoding === 'gfx10-nsa' && image.addressOperands >= LONG_NSA_ADDRESSES;
}

distanceRule({
  name: 'nsa-image-then-buffer',
  explanation:
    'A buffer access whose offset has bit 1 or 2 set needs 1 wait state after an NSA image instruction of 16 bytes or more.',
  recognizer: 'checkNSAtoVMEMHazard',
  gpus: withFeature('nsa-to-vmem-bug'),
  isConsumer: (opcode) => opcode.isMUBUF || opcode.isMTBUF,
  when: (consumer) => ((consumer.immediate('offset') ?? 0) & 6) !== 0,
  producer: 'a long NSA image instruction',
  isProducer: ({ opcode }) => isLongNsa(opcode),
  needs: 1,
});

distanceRule({
  name: 'fp-atomic-then-denorm-mode',
  explanation:
    'S_DENORM_MODE needs 3 wait states, a VALU or any counter wait after a floating-point atomic in vector memory.',
  recognizer: 'checkFPAtomicToDenormModeHazard',
  gpus: (target) => target.generation === 10,
  isConsumer: oneOf('S_DENORM_MODE'),
  producer: 'a floating-point atomic',
  isProducer: ({ opcode }) => opcode.isVMEM && opcode.isFPAtomic,
  isExpired: ({ opcode }) => opcode.isVALU || isWaitcnt(opcode) || opcode.nonSoft !== undefined,
  needs: 3,
});

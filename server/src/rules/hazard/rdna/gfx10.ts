// The workarounds of gfx10, most of them for gfx10.1 alone.
import { perFunction } from '../../../mir/machine-function.ts';
import type { PhysicalOperand } from '../../../mir/operand.ts';
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import type { Opcode } from '../../../target/opcode.ts';
import { distanceRule } from '../engine/distance-rule.ts';
import type { Remedy, Scene } from '../engine/hazard.ts';
import type { Step } from '../engine/timeline.ts';
import {
  isLaneRead,
  isPermlane,
  isScalar,
  isVectorCompare,
  isVectorNop,
  oneOf,
  reads,
  special,
  withFeature,
} from '../facts.ts';
import { curedBy, curedByWait, isFullWaitcnt, mnemonicOf, waitsFor } from './remedies.ts';

const NULL_MOVE = '$sgpr_null = S_MOV_B32 0';
const GFX10_LGKMCNT_BITS = 0x3f00;

export const vmemReadThenSgprWrite = distanceRule({
  name: 'vmem-read-then-sgpr-write',
  explanation:
    'A scalar instruction may overwrite an SGPR that a vector memory or LDS instruction reads only after a VALU or ' +
    'a wait for vm_vsrc. That an implicit write of EXEC counts too is inferred, and reports as `info`.',
  source: 'fixVMEMtoScalarWriteHazards',
  gpus: withFeature('vmem-to-scalar-write-hazard'),
  consumes: (opcode) => (opcode.isSALU || opcode.isSMEM) && opcode.defCount > 0,
  subjects: (consumer, { isLatest }) =>
    isLatest
      ? [...consumer.results, ...consumer.writes.filter((operand) => operand.isImplicit && isExec(operand))]
      : consumer.results,
  isInferred: (subject, consumer) => !consumer.results.some((result) => result === subject),
  producer: 'a memory read of',
  produces: ({ opcode }) => opcode.isVMEM || opcode.isDS,
  through: reads,
  sharesSearches: true,
  endsAt: (operation) => operation.opcode.isVALU || isFullWaitcnt(operation) || waitsFor(operation, 'vm_vsrc'),
  ...curedByWait('vm_vsrc'),
});

export const vcmpxThenPermlane = distanceRule({
  name: 'vcmpx-then-permlane',
  explanation:
    'A permlane needs a VALU other than V_NOP after a compare that writes EXEC. The fix moves its source onto itself.',
  source: 'fixVcmpxPermlaneHazards',
  gpus: withFeature('vcmpx-permlane-hazard'),
  consumes: isPermlane,
  when: (consumer) => consumer.physical('src0') !== undefined,
  subjects: special('exec'),
  producer: "a compare's write of",
  produces: isVectorCompare,
  endsAt: ({ opcode }) => opcode.isVALU && !isVectorNop(opcode),
  cure: 'a VALU other than V_NOP',
  remedy: moveSourceOntoItself,
});

function moveSourceOntoItself({ operation }: Step): Remedy {
  const source = operation.physical('src0')!;
  const name = source.register.toString();
  const move = source.isUndef ? `dead ${name} = V_MOV_B32_e32 undef ${name}` : `${name} = V_MOV_B32_e32 killed ${name}`;
  return { title: `Insert a V_MOV_B32 of ${name} onto itself`, before: [`${move}, implicit $exec`] };
}

export const smemReadThenValuWrite = distanceRule({
  name: 'smem-read-then-valu-sgpr-write',
  explanation:
    'A VALU may overwrite an SGPR that a scalar load reads only after an SALU that is not SOPP, or a wait for lgkmcnt(0).',
  source: 'fixSMEMtoVectorWriteHazards',
  gpus: withFeature('smem-to-vector-write-hazard'),
  consumes: (opcode) => opcode.isVALU,
  subjects: (consumer) => {
    const result = isLaneRead(consumer.opcode) ? consumer.physical('vdst') : scalarResultOf(consumer);
    return result ? [result] : [];
  },
  producer: 'a scalar memory read of',
  produces: ({ opcode }) => opcode.isSMEM,
  through: reads,
  sharesSearches: true,
  endsAt: endsScalarRead,
  ...curedBy('an SALU instruction', NULL_MOVE),
});

function scalarResultOf(operation: ParsedInstr): PhysicalOperand | undefined {
  return operation.physical('sdst') ?? operation.writes.find((operand) => operand.isImplicit && isScalar(operand));
}

const bypassesScalarUnit = oneOf('S_VERSION S_SETVSKIP S_WAITCNT_VSCNT S_WAITCNT_VMCNT S_WAITCNT_EXPCNT');

function endsScalarRead(operation: ParsedInstr): boolean {
  const { opcode } = operation;
  if (!opcode.isSALU || bypassesScalarUnit(opcode)) return false;
  if (opcode.name === 'S_WAITCNT_LGKMCNT') return isWaitForZero(operation);
  if (opcode.name === 'S_WAITCNT')
    return mnemonicOf(operation)?.includes('Lgkmcnt_0') ?? ((operation.immediate(0) ?? 0) & GFX10_LGKMCNT_BITS) === 0;
  return !opcode.isSOPP;
}

/** For the waits whose count is a register plus an immediate. */
function isWaitForZero(wait: ParsedInstr): boolean {
  return wait.sources[0]?.register.family === 'sgpr_null' && wait.immediate(1) === 0;
}

export const execReadThenValuWrite = distanceRule({
  name: 'exec-read-then-valu-exec-write',
  explanation:
    'A VALU may write EXEC after anything but a VALU has read it only after a VALU with a scalar result, or a wait for sa_sdst.',
  source: 'fixVcmpxExecWARHazard',
  gpus: withFeature('vcmpx-exec-war-hazard'),
  consumes: (opcode) => opcode.isVALU,
  subjects: (consumer, { target }) => {
    const write = consumer.writes.find(isExec);
    return write ? [{ register: target.isa.special.exec, nameStart: write.nameStart, nameEnd: write.nameEnd }] : [];
  },
  producer: 'a read outside the VALU of',
  produces: ({ opcode }) => !opcode.isVALU,
  through: reads,
  sharesSearches: true,
  endsAt: (operation) =>
    operation.opcode.isVALU ? scalarResultOf(operation) !== undefined : waitsFor(operation, 'sa_sdst'),
  ...curedByWait('sa_sdst'),
});

function isExec({ register }: PhysicalOperand): boolean {
  return register.family === 'exec';
}

function memoryKindOf(opcode: Opcode): 'lds' | 'vmem' | undefined {
  return opcode.isDS || opcode.isLdsDma ? 'lds' : opcode.isVMEM ? 'vmem' : undefined;
}

/** llc 22 runs the rule only if it sees both kinds outside bundles. */
const hasBothKindsUnbundled = perFunction((fn) => {
  const kinds = new Set(fn.instructions.map(({ opcode, bundle }) => (bundle ? undefined : memoryKindOf(opcode))));
  return kinds.has('lds') && kinds.has('vmem');
});

export const ldsVmemAcrossBranch = distanceRule({
  name: 'lds-vmem-across-branch',
  explanation:
    'An LDS access and a vector memory access, in either order, with a branch between them need a wait for vscnt(0).',
  source: 'fixLdsBranchVmemWARHazard',
  gpus: withFeature('lds-branch-vmem-war-hazard'),
  consumes: (opcode) => memoryKindOf(opcode) !== undefined,
  when: (_, { asLlc, fn }: Scene) => !asLlc || hasBothKindsUnbundled(fn),
  producer: 'a branch that follows an access of the other kind, LDS or vector memory',
  carry: ({ opcode }, _, branched) => (opcode.isBranch ? 1 : branched),
  produces: ({ opcode }, { consumer }, branched) =>
    branched === 1 && memoryKindOf(opcode) !== undefined && memoryKindOf(opcode) !== memoryKindOf(consumer.opcode),
  endsAt: (operation) =>
    memoryKindOf(operation.opcode) !== undefined ||
    (operation.opcode.name === 'S_WAITCNT_VSCNT' && isWaitForZero(operation)),
  ...curedBy('a wait for vscnt(0)', 'S_WAITCNT_VSCNT undef $sgpr_null, 0'),
  llc: { isExact: true },
});

/** From six address registers the encoding takes 16 bytes. */
const LONG_NSA_ADDRESSES = 6;

export const nsaImageThenBuffer = distanceRule({
  name: 'nsa-image-then-buffer',
  explanation:
    'A buffer access whose offset has bit 1 or 2 set needs 1 wait state after an NSA image instruction of 16 bytes or more.',
  source: 'checkNSAtoVMEMHazard',
  gpus: withFeature('nsa-to-vmem-bug'),
  consumes: (opcode) => opcode.isMUBUF || opcode.isMTBUF,
  when: (consumer) => ((consumer.immediate('offset') ?? 0) & 6) !== 0,
  producer: 'a long NSA image instruction',
  produces: ({ opcode: { image } }) => image?.encoding === 'gfx10-nsa' && image.addressOperands >= LONG_NSA_ADDRESSES,
  needs: 1,
});

const isCounterWait = oneOf('S_WAITCNT S_WAITCNT_VSCNT S_WAITCNT_VMCNT S_WAITCNT_EXPCNT S_WAITCNT_LGKMCNT S_WAIT_IDLE');

export const fpAtomicThenDenormMode = distanceRule({
  name: 'fp-atomic-then-denorm-mode',
  explanation:
    'S_DENORM_MODE needs 3 wait states, a VALU or any counter wait after a floating-point atomic in vector memory.',
  source: 'checkFPAtomicToDenormModeHazard',
  gpus: (target) => target.generation === 10,
  consumes: oneOf('S_DENORM_MODE'),
  producer: 'a floating-point atomic',
  produces: ({ opcode }) => opcode.isVMEM && opcode.isFPAtomic,
  endsAt: ({ opcode }) => opcode.isVALU || isCounterWait(opcode) || opcode.nonSoft !== undefined,
  needs: 3,
});

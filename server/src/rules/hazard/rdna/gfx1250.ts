import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { DEPCTR_FIELDS, type DepctrField } from '../../../target/depctr.ts';
import { distanceRule, type Subject } from '../engine/distance-rule.ts';
import { hazardRule, type Scene } from '../engine/hazard.ts';
import type { Step } from '../engine/timeline.ts';
import {
  hardwareRegisterOf,
  isGetreg,
  isResult,
  isScalar,
  isSetreg,
  isValu,
  isVectorNop,
  oneOf,
  operandNamed,
  subjectFor,
  withFeature,
} from '../facts.ts';
import { curedBy, curedByWait, depctrWait, V_NOP, vectorNops, waitsFor } from './remedies.ts';

const isGfx1250 = withFeature('gfx1250-insts');
const vdst = operandNamed('vdst');

export const transCoexecution = distanceRule({
  name: 'trans-coexecution',
  explanation:
    "A VALU that is not transcendental needs another VALU before it reads a transcendental's result or overwrites its " +
    "source. That a dual instruction's results count too is inferred, and reports as `info`.",
  source: 'fixVALUTransCoexecutionHazards',
  gpus: isGfx1250,
  onlyWith: (opcode) => opcode.isTRANS,
  consumes: (opcode) => opcode.isVALU && !opcode.isTRANS,
  subjects: (consumer, { isLatest }) => [
    ...consumer.sources,
    ...(isLatest && consumer.opcode.isVOPD ? consumer.results : vdst(consumer)),
  ],
  isInferred: (subject, consumer) => consumer.opcode.isVOPD && isResult(subject, consumer),
  producer: "a transcendental's use of",
  produces: ({ opcode }) => opcode.isTRANS,
  through: (trans, { subject, consumer }) => (isResult(subject, consumer) ? trans.sources : vdst(trans)),
  endsAt: isValu,
  ...curedBy('a VALU instruction', V_NOP),
});

/** Each half of the scratch base lives in an SGPR, and has a hardware register's id. */
const SCRATCH_BASE_HALVES = [
  { source: 'src_flat_scratch_base_lo', sgpr: 'sgpr102', id: 20 },
  { source: 'src_flat_scratch_base_hi', sgpr: 'sgpr103', id: 21 },
];

export const scratchBaseForwarding = distanceRule({
  name: 'scratch-base-forwarding',
  explanation:
    'A read of the flat scratch base needs one wait for both sa_sdst and va_sdst after a write of $sgpr102 or ' +
    '$sgpr103, unless 10 other scalar results lie between.',
  source: 'fixScratchBaseForwardingHazard',
  gpus: isGfx1250,
  consumer: 'A read of the flat scratch base',
  consumes: () => true,
  when: (consumer) =>
    isGetreg(consumer.opcode) || consumer.reads.some(({ register }) => register.family === 'src_flat_scratch_base'),
  subjects: scratchBaseHalves,
  producer: 'a write of',
  produces: () => true,
  needs: 10,
  measure: {
    unit: 'scalar result',
    length: ({ opcode, operation }) => Number((opcode.isSALU || opcode.isVALU) && operation.writes.some(isScalar)),
  },
  endsAt: (operation) => waitsFor(operation, 'sa_sdst', 'va_sdst'),
  ...curedByWait('sa_sdst', 'va_sdst'),
});

function scratchBaseHalves(consumer: ParsedInstr, { target: { isa } }: Scene): Subject[] {
  return SCRATCH_BASE_HALVES.flatMap(({ source, sgpr, id }) => {
    const half = isa.register(source)!;
    const isRead = consumer.readsRegister(half) || (isGetreg(consumer.opcode) && hardwareRegisterOf(consumer) === id);
    return isRead ? [{ ...subjectFor(consumer, half), register: isa.register(sgpr)! }] : [];
  });
}

/** The neighbour in the machine code, within the block. */
function neighbour(from: Step | undefined, side: 'previous' | 'next'): Step | undefined {
  let step = from?.[side];
  while (step && (step.opcode.isMeta || step.opcode.isBundle || isHardwareHint(step.opcode))) step = step[side];
  return step;
}

/** Later passes put these between an instruction and its remedy. */
const isHardwareHint = oneOf('S_DELAY_ALU S_SET_VGPR_MSB');

const STATUS_REGISTERS = new Map([
  [2, 'STATUS'],
  [4, 'STATE_PRIV'],
  [17, 'EXCP_FLAG_PRIV'],
  [18, 'EXCP_FLAG_USER'],
]);

export const getregNeedsIdle = hazardRule({
  name: 'getreg-needs-idle',
  explanation:
    'An S_GETREG of STATUS, STATE_PRIV, EXCP_FLAG_PRIV or EXCP_FLAG_USER needs S_WAITCNT_DEPCTR 0 directly before it.',
  source: 'fixGetRegWaitIdle',
  gpus: isGfx1250,
  consumes: isGetreg,
  find(getreg) {
    const name = STATUS_REGISTERS.get(hardwareRegisterOf(getreg.operation) ?? 0);
    const above = name ? neighbour(getreg, 'previous')?.operation : undefined;
    if (!name || above?.isBroken || waitsFor(above, ...(Object.keys(DEPCTR_FIELDS) as DepctrField[]))) return undefined;
    return {
      lack: 1,
      remedy: { title: 'Insert S_WAITCNT_DEPCTR 0', before: ['S_WAITCNT_DEPCTR 0'] },
      message: (gpus) => `A read of ${name} needs S_WAITCNT_DEPCTR 0 directly before it on ${gpus}`,
    };
  },
});

export const asyncBarrierArriveFence = hazardRule({
  name: 'async-barrier-arrive-fence',
  explanation:
    'DS_ATOMIC_ASYNC_BARRIER_ARRIVE_B64 needs a wait for vm_vsrc directly before it and another directly after.',
  source: 'fixDsAtomicAsyncBarrierArriveB64',
  gpus: isGfx1250,
  consumes: oneOf('DS_ATOMIC_ASYNC_BARRIER_ARRIVE_B64'),
  find(arrive, scene) {
    const [before, after] = (['previous', 'next'] as const).map((side) => {
      const step = neighbour(arrive, side);
      // LLVM 22 gives two neighbouring arrivals a wait each.
      const isThere =
        step?.operation.isBroken || (waitsFor(step?.operation, 'vm_vsrc') && (scene.isLatest || !step!.isPlanned));
      return isThere ? [] : [depctrWait(scene.target, ['vm_vsrc'])];
    }) as [string[], string[]];
    const where = [...before.map(() => 'before'), ...after.map(() => 'after')].join(' and ');
    if (where === '') return undefined;
    return {
      lack: 1,
      remedy: { title: `Insert a wait for vm_vsrc(0) ${where} it`, before, after },
      message: (gpus) => `${arrive.opcode.name} needs a wait for vm_vsrc(0) directly ${where} it on ${gpus}`,
    };
  },
});

const MODE = 1;

export const setregModePadding = hazardRule({
  name: 'setreg-mode-padding',
  explanation: 'An S_SETREG of MODE needs two V_NOPs directly before it. LLVM 22 pads only a write of bit 0 alone.',
  source: 'fixSetRegMode; ROCm/rocm-systems pull request 10208',
  gpus: isGfx1250,
  consumes: isSetreg,
  find(setreg, scene) {
    const { operation } = setreg;
    if ((scene.isLatest ? hardwareRegisterOf(operation) : operation.immediate('simm16')) !== MODE) return undefined;
    const isPadding = (step: Step | undefined): boolean =>
      step !== undefined && (isVectorNop(step.opcode) || step.operation.isBroken);
    const above = neighbour(setreg, 'previous');
    const present = !isPadding(above) ? 0 : isPadding(neighbour(above, 'previous')) ? 2 : 1;
    if (present === 2) return undefined;
    return {
      lack: 2 - present,
      // LLVM 22 does not count a lone V_NOP.
      remedy: vectorNops(scene.isLatest ? 2 - present : 2),
      message: (gpus) => `A write of MODE needs 2 V_NOPs directly before it on ${gpus}; it has ${present}`,
    };
  },
});

const MOST_PENDING_TENSORS = 10;
const isTensorWait = oneOf('S_WAIT_TENSORCNT');

export const tensorAfterTensor = distanceRule({
  name: 'tensor-after-tensor',
  explanation: 'Between two tensor loads or stores there must be an S_WAIT_TENSORCNT of 10 or less.',
  source: 'fixTDM; pull request 214885',
  certainty: 'documented',
  isAfterLlvm22: true,
  gpus: isGfx1250,
  consumes: (opcode) => opcode.usesTensorCnt && !isTensorWait(opcode),
  producer: 'another tensor instruction',
  produces: ({ opcode }) => opcode.usesTensorCnt && !isTensorWait(opcode),
  endsAt: (operation) => isTensorWait(operation.opcode) && (operation.immediate(0) ?? 0) <= MOST_PENDING_TENSORS,
  ...curedBy(
    `a wait for tensorcnt(${MOST_PENDING_TENSORS})`,
    `S_WAIT_TENSORCNT ${MOST_PENDING_TENSORS}, implicit-def $tensorcnt, implicit $tensorcnt`,
  ),
});

/** From this latency on a VALU takes several cycles to issue, as 64-bit arithmetic does. */
const MULTICYCLE_LATENCY = 16;

export const permPk16Follower = hazardRule({
  name: 'perm-pk16-follower',
  explanation:
    'V_PERM_PK16 must be followed at once by a VALU of a safe kind: not a scalar transcendental, nor slow 64-bit ' +
    "arithmetic. LLVM 22's tables lack the issue cycles that decide it, so some unsafe VALUs pass.",
  source: 'fixVPermPk16Hazard; pull request 214406',
  certainty: 'documented',
  isAfterLlvm22: true,
  gpus: isGfx1250,
  consumes: oneOf('V_PERM_PK16_B4_U4_e64 V_PERM_PK16_B6_U4_e64 V_PERM_PK16_B8_U4_e64'),
  find(perm, scene) {
    let follower = neighbour(perm, 'next');
    for (let block = perm.anchor.block.next; !follower && block; block = block.next) {
      follower = scene.timeline.first(block);
    }
    if (!follower || follower.operation.isBroken || isSafeFollower(follower, scene)) return undefined;
    return {
      lack: 1,
      remedy: { title: 'Insert a V_NOP after it', after: [V_NOP] },
      message: (gpus) =>
        `${perm.opcode.name} must be followed at once by a plain VALU on ${gpus}, not by ${follower.opcode.name}`,
    };
  },
});

function isSafeFollower({ opcode, operation }: Step, { target }: Scene): boolean {
  if (opcode.isXdlWMMA || opcode.isDOT) return true;
  const isScalarTrans = opcode.isTRANS && operation.results.some(isScalar);
  return (
    opcode.isVALU &&
    !opcode.isVMEM &&
    !opcode.usesTensorCnt &&
    !isScalarTrans &&
    target.latency(opcode) < MULTICYCLE_LATENCY
  );
}

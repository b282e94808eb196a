import { buildMI } from '../../../mir/build-mi.ts';
import { nearestReal, type Side } from '../../../mir/neighbours.ts';
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { waitsForDepctr } from '../../../mir/waits.ts';
import { LATEST } from '../../../release/lifetime.ts';
import { DEPCTR_FIELDS, encodeDepctr, type DepctrField } from '../../../target/depctr.ts';
import { oneOf } from '../../../target/names.ts';
import { isGetreg, isSetreg, isVectorNop } from '../../../target/opcode-lists.ts';
import { isHardwareHint } from '../../../target/padding.ts';
import { Hwreg } from '../../../target/si-defines.ts';
import type { Target } from '../../../target/target.ts';
import { hasInitialVmem } from '../../waitcnt/initial-vmem.ts';
import { distanceRule } from '../distance-rule.ts';
import { depctrWait, fixedBy, fixedByWait, vectorNop, vectorNops } from '../fixes.ts';
import { hazardRule, operandOfUse, type Hazard, type HazardContext, type RegisterUse } from '../hazard.ts';
import { hardwareRegisterOf, isGfx125x, isScalar, useOf, withFeature } from '../predicates.ts';
import type { Step } from '../timeline.ts';

/** The neighbour in the machine code, within the block. */
function neighbour(from: Step | undefined, side: Side): Step | undefined {
  return from && nearestReal(from, side, ({ opcode }) => opcode.isMeta || opcode.isBundle || isHardwareHint(opcode));
}

const STATUS_REGISTERS = new Map([
  [2, 'STATUS'],
  [4, 'STATE_PRIV'],
  [17, 'EXCP_FLAG_PRIV'],
  [18, 'EXCP_FLAG_USER'],
]);

hazardRule({
  name: 'getreg-needs-idle',
  explanation:
    'An S_GETREG of STATUS, STATE_PRIV, EXCP_FLAG_PRIV or EXCP_FLAG_USER needs S_WAITCNT_DEPCTR 0 directly before it.',
  recognizer: 'fixGetRegWaitIdle',
  gpus: withFeature('gfx1250-insts'),
  isConsumer: isGetreg,
  find(getreg, { target }) {
    const name = STATUS_REGISTERS.get(hardwareRegisterOf(getreg.operation) ?? 0);
    return name ? missingIdleWait(getreg, name, target) : undefined;
  },
});

export function missingIdleWait(getreg: Step, register: string, target: Target): Hazard | undefined {
  const above = neighbour(getreg, 'previous')?.operation;
  if (above?.isBroken || waitsForDepctr(above, ...(Object.keys(DEPCTR_FIELDS) as DepctrField[]))) return undefined;
  return {
    missing: 1,
    fix: { title: 'Insert S_WAITCNT_DEPCTR 0', before: [depctrWait(target, 0)] },
    message: (gpus) => `A read of ${register} needs S_WAITCNT_DEPCTR 0 directly before it on ${gpus}`,
  };
}

hazardRule({
  name: 'async-barrier-arrive-fence',
  explanation:
    'DS_ATOMIC_ASYNC_BARRIER_ARRIVE_B64 needs a wait for vm_vsrc directly before it and another directly after.',
  recognizer: 'fixDsAtomicAsyncBarrierArriveB64',
  gpus: isGfx125x,
  isConsumer: oneOf('DS_ATOMIC_ASYNC_BARRIER_ARRIVE_B64'),
  find(arrive, context) {
    const [before, after] = (['previous', 'next'] as const).map((side) => {
      const step = neighbour(arrive, side);
      // llc gives two neighbouring arrivals a wait each.
      const isThere =
        step?.operation.isBroken ||
        (waitsForDepctr(step?.operation, 'vm_vsrc') && (context.rules >= LATEST || !step!.isPlanned));
      return isThere ? [] : [depctrWait(context.target, encodeDepctr(context.target, ['vm_vsrc']))];
    }) as [ParsedInstr[], ParsedInstr[]];
    const where = [...before.map(() => 'before'), ...after.map(() => 'after')].join(' and ');
    if (where === '') return undefined;
    return {
      missing: 1,
      fix: { title: `Insert a wait for vm_vsrc(0) ${where} it`, before, after },
      message: (gpus) => `${arrive.opcode.name} needs a wait for vm_vsrc(0) directly ${where} it on ${gpus}`,
    };
  },
});

/** Each half of the scratch base lives in an SGPR, and has a hardware register's id. */
const SCRATCH_BASE_HALVES = [
  { source: 'src_flat_scratch_base_lo', sgpr: 'sgpr102', id: 20 },
  { source: 'src_flat_scratch_base_hi', sgpr: 'sgpr103', id: 21 },
];

distanceRule({
  name: 'scratch-base-forwarding',
  explanation:
    'A read of the flat scratch base needs one wait for both sa_sdst and va_sdst after a write of $sgpr102 or ' +
    '$sgpr103, unless 10 other scalar results lie between.',
  recognizer: 'fixScratchBaseForwardingHazard',
  gpus: isGfx125x,
  consumer: 'A read of the flat scratch base',
  isConsumer: () => true,
  when: (consumer) =>
    isGetreg(consumer.opcode) || consumer.reads.some(({ register }) => register.family === 'src_flat_scratch_base'),
  registers: 'sgpr',
  consumerOperands: scratchBaseHalves,
  producer: 'a write of',
  isProducer: () => true,
  needs: 10,
  measure: {
    unit: 'scalar result',
    length: ({ opcode, operation }) => Number((opcode.isSALU || opcode.isVALU) && operation.writes.some(isScalar)),
  },
  isExpired: (operation) => waitsForDepctr(operation, 'sa_sdst', 'va_sdst'),
  ...fixedByWait('sa_sdst', 'va_sdst'),
});

function scratchBaseHalves(consumer: ParsedInstr, { target: { isa } }: HazardContext): RegisterUse[] {
  return SCRATCH_BASE_HALVES.flatMap(({ source, sgpr, id }) => {
    const half = isa.register(source)!;
    const isRead = consumer.readsRegister(half) || (isGetreg(consumer.opcode) && hardwareRegisterOf(consumer) === id);
    return isRead ? [{ register: isa.register(sgpr)!, operand: operandOfUse(useOf(consumer, half)) }] : [];
  });
}

/** hwreg(MODE, 25, 1) */
const REPLAY_MODE = 1601;

/** llc 23 starts every kernel with this write. The V_NOPs order it behind earlier VALUs, and there are none yet. */
function isInPrologue(setreg: Step, { fn }: HazardContext): boolean {
  const { block } = setreg.anchor;
  if (setreg.operation.immediate('simm16') !== REPLAY_MODE || block.index > 0 || block.predecessors.length > 0)
    return false;
  // A log has no header.
  if (!(fn.info.isEntryFunction ?? hasInitialVmem(block))) return false;
  let above = neighbour(setreg, 'previous');
  while (
    above &&
    !above.opcode.isCall &&
    !isSetreg(above.opcode) &&
    (!above.opcode.isVALU || isVectorNop(above.opcode))
  )
    above = neighbour(above, 'previous');
  return above === undefined;
}

hazardRule({
  name: 'setreg-mode-padding',
  explanation:
    'An S_SETREG of MODE needs two V_NOPs directly before it. llc pads only a write of bit 0 alone. The write of the ' +
    "replay mode ahead of a kernel's first VALU is not reported, although AMD pads that too for the A0 stepping.",
  recognizer: 'fixSetRegMode',
  source: 'ROCm/rocm-systems pull request 10208',
  gpus: isGfx125x,
  isConsumer: isSetreg,
  find(setreg, context) {
    const { operation } = setreg;
    if ((context.rules >= LATEST ? hardwareRegisterOf(operation) : operation.immediate('simm16')) !== Hwreg.mode)
      return undefined;
    const isPadding = (step: Step | undefined): boolean =>
      step !== undefined && (isVectorNop(step.opcode) || step.operation.isBroken);
    const above = neighbour(setreg, 'previous');
    const present = !isPadding(above) ? 0 : isPadding(neighbour(above, 'previous')) ? 2 : 1;
    if (present === 2 || isInPrologue(setreg, context)) return undefined;
    return {
      missing: 2 - present,
      // llc does not count a lone V_NOP.
      fix: vectorNops(context.target, context.rules >= LATEST ? 2 - present : 2),
      message: (gpus) => `A write of MODE needs 2 V_NOPs directly before it on ${gpus}; it has ${present}`,
    };
  },
});

const MOST_PENDING_TENSORS = 10;
const isTensorWait = oneOf('S_WAIT_TENSORCNT');

distanceRule({
  name: 'tensor-after-tensor',
  explanation: 'Between two tensor loads or stores there must be an S_WAIT_TENSORCNT of 10 or less.',
  recognizer: 'fixTDM',
  source: 'LLVM pull request 214885',
  since: LATEST,
  gpus: isGfx125x,
  isConsumer: (opcode) => opcode.usesTensorCnt && !isTensorWait(opcode),
  producer: 'another tensor instruction',
  isProducer: ({ opcode }) => opcode.usesTensorCnt && !isTensorWait(opcode),
  isExpired: (operation) => isTensorWait(operation.opcode) && (operation.immediate(0) ?? 0) <= MOST_PENDING_TENSORS,
  ...fixedBy(`a wait for tensorcnt(${MOST_PENDING_TENSORS})`, (target) =>
    buildMI(target, 'S_WAIT_TENSORCNT', [MOST_PENDING_TENSORS]),
  ),
});

/** From this latency on a VALU takes several cycles to issue, as 64-bit arithmetic does. */
const MULTICYCLE_LATENCY = 16;

hazardRule({
  name: 'perm-pk16-follower',
  explanation:
    'V_PERM_PK16 must be followed at once by a VALU of a safe kind: not a scalar transcendental, nor slow 64-bit ' +
    "arithmetic. LLVM's tables lack the issue cycles that decide it, so some unsafe VALUs pass.",
  recognizer: 'fixVPermPk16Hazard',
  source: 'LLVM pull request 214406',
  since: LATEST,
  gpus: isGfx125x,
  isConsumer: oneOf('V_PERM_PK16_B4_U4_e64 V_PERM_PK16_B6_U4_e64 V_PERM_PK16_B8_U4_e64'),
  find(perm, context) {
    let follower = neighbour(perm, 'next');
    for (let block = perm.anchor.block.next; !follower && block; block = block.next) {
      follower = context.timeline.first(block);
    }
    if (!follower || follower.operation.isBroken || isSafeFollower(follower, context)) return undefined;
    return {
      missing: 1,
      fix: { title: 'Insert a V_NOP after it', after: [vectorNop(context.target)] },
      message: (gpus) =>
        `${perm.opcode.name} must be followed at once by a plain VALU on ${gpus}, not by ${follower.opcode.name}`,
    };
  },
});

function isSafeFollower({ opcode, operation }: Step, { target }: HazardContext): boolean {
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

// A parameter or direct load from LDS writes its VGPR without waiting for earlier users of that register.
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { isWaitcntZero, waitsForDepctr } from '../../../mir/waits.ts';
import { counted } from '../../../support/wording.ts';
import type { Register } from '../../../target/register.ts';
import { distanceRule, VALUS } from '../distance-rule.ts';
import { setOperand, waitBefore } from '../fixes.ts';
import { hazardRule, type HazardContext } from '../hazard.ts';
import { describePath, nameOfRegister } from '../phrases.ts';
import { isValu, operandNamed, waitsForAllValus } from '../predicates.ts';
import { EXPIRED, type Hit } from '../search.ts';
import type { Step } from '../timeline.ts';

/** The largest waitvdst, which waits for nothing. */
const NO_WAIT = 15;

hazardRule({
  name: 'valu-then-lds-direct',
  explanation:
    "An LDS-direct load's waitvdst may not exceed the number of VALUs since the last one that used its result " +
    'register. With a transcendental among the last 15 it must be 0, as those finish out of order.',
  recognizer: 'fixLdsDirectVALUHazard',
  gpus: (target) => target.generation >= 11,
  isConsumer: (opcode) => opcode.isLDSDIR,
  mayProduce: isValu,
  find(load, context) {
    const result = load.operation.physical('vdst')?.register;
    const written = load.operation.immediate('waitvdst') ?? 0;
    if (!result || written === 0) return undefined;
    const trans = nearestValu(load, result, context, ({ opcode }) => opcode.isTRANS);
    const hit = trans ?? nearestValu(load, result, context, (operation) => uses(operation, result));
    const allowed = trans ? 0 : (hit?.distance ?? NO_WAIT);
    if (!hit || written <= allowed) return undefined;
    const { name } = hit.producer.opcode;
    const cause = trans
      ? `a transcendental (${name}), which finishes out of order`
      : `a VALU use of ${nameOfRegister(result)} (${name}) that lies ${counted(allowed, VALUS.unit)} back`;
    return {
      operand: load.operation.named('waitvdst'),
      missing: written - allowed,
      hit,
      fix: setOperand(load, 'waitvdst', allowed),
      message: (gpus) =>
        `${load.opcode.name} needs waitvdst ${allowed} on ${gpus} after ${cause}${describePath(hit.path)}; it has ${written}`,
    };
  },
});

function uses(operation: ParsedInstr, register: Register): boolean {
  return operation.readsRegister(register) || operation.writesRegister(register);
}

/** A path ends at the first VALU that uses the register. */
function nearestValu(
  load: Step,
  result: Register,
  context: HazardContext,
  isWanted: (operation: ParsedInstr) => boolean,
): Hit | undefined {
  return context.search.worstBefore(load, {
    start: 0,
    limit: NO_WAIT,
    needs: ({ operation }) => (isValu(operation) && isWanted(operation) ? NO_WAIT : 0),
    length: VALUS.length,
    advance: ({ operation }: Step) =>
      waitsForAllValus(operation) || (isValu(operation) && uses(operation, result)) ? EXPIRED : 0,
  });
}

/** From gfx12 the load has an operand for this wait. */
const waitsItself = (operation: ParsedInstr): boolean =>
  operation.opcode.isLDSDIR && operation.immediate('waitvsrc') === 0;

distanceRule({
  name: 'vmem-then-lds-direct',
  explanation:
    'Between a vector memory or LDS instruction that uses a VGPR and an LDS-direct load that overwrites it, there must ' +
    'be a VALU, an export or a wait for vm_vsrc. From gfx12 its own waitvsrc of 0 does that.',
  recognizer: 'fixLdsDirectVMEMHazard',
  gpus: (target) => target.generation >= 11,
  isConsumer: (opcode) => opcode.isLDSDIR,
  when: (load) => !waitsItself(load),
  consumerOperands: operandNamed('vdst'),
  producer: "a memory instruction's use of",
  isProducer: ({ opcode }) => opcode.isVMEM || opcode.isDS,
  producerOperands: (operation) => [...operation.reads, ...operation.writes],
  isExpired: (operation) =>
    isValu(operation) ||
    operation.opcode.isEXP ||
    isWaitcntZero(operation) ||
    waitsForDepctr(operation, 'vm_vsrc') ||
    waitsItself(operation),
  fixName: 'a wait for vm_vsrc(0)',
  fix: (load, _, { target }) =>
    load.operation.named('waitvsrc') ? setOperand(load, 'waitvsrc', 0) : waitBefore(target, ['vm_vsrc']),
});

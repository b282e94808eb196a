// A parameter or direct load from LDS writes its VGPR without waiting for earlier users of that register.
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import type { Register } from '../../../target/register.ts';
import { counted } from '../../wording.ts';
import { distanceRule, VALUS } from '../engine/distance-rule.ts';
import { hazardRule, type Scene } from '../engine/hazard.ts';
import { searchLikeLlc } from '../engine/llc-search.ts';
import { describePath, nameOfRegister } from '../engine/phrases.ts';
import { ENDED, type Hit } from '../engine/search.ts';
import type { Step } from '../engine/timeline.ts';
import { isValu, operandNamed } from '../facts.ts';
import { isDrain, isFullWaitcnt, setOperand, waitBefore, waitsFor } from './remedies.ts';

/** The largest waitvdst, which waits for nothing. */
const NO_WAIT = 15;

export const valuThenLdsDirect = hazardRule({
  name: 'valu-then-lds-direct',
  explanation:
    "An LDS-direct load's waitvdst may not exceed the number of VALUs since the last one that used its result " +
    'register. With a transcendental among the last 15 it must be 0, as those finish out of order.',
  source: 'fixLdsDirectVALUHazard',
  gpus: (target) => target.generation >= 11,
  consumes: (opcode) => opcode.isLDSDIR,
  mayProduce: isValu,
  find(load, scene) {
    const result = load.operation.physical('vdst')?.register;
    const written = load.operation.immediate('waitvdst') ?? 0;
    if (!result || written === 0) return undefined;
    const trans = nearestValu(load, result, scene, ({ opcode }) => opcode.isTRANS);
    const hit = trans ?? nearestValu(load, result, scene, (operation) => uses(operation, result));
    const allowed = trans ? 0 : (hit?.distance ?? NO_WAIT);
    if (!hit || written <= allowed) return undefined;
    const { name } = hit.producer.opcode;
    const cause = trans
      ? `a transcendental (${name}), which finishes out of order`
      : `a VALU use of ${nameOfRegister(result)} (${name}) that lies ${counted(allowed, VALUS.unit)} back`;
    return {
      span: load.operation.named('waitvdst'),
      lack: written - allowed,
      hit,
      remedy: setOperand(load, 'waitvdst', allowed),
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
  scene: Scene,
  isWanted: (operation: ParsedInstr) => boolean,
): Hit | undefined {
  const isProducer = ({ operation }: Step): boolean => isValu(operation) && isWanted(operation);
  const probe = {
    start: 0,
    limit: NO_WAIT,
    isProducer,
    remembered: () => NO_WAIT,
    needs: (step: Step) => (isProducer(step) ? NO_WAIT : 0),
    length: VALUS.length,
    advance: ({ operation }: Step) =>
      isDrain(operation) || (isValu(operation) && uses(operation, result)) ? ENDED : 0,
  };
  return scene.asLlc ? searchLikeLlc(scene.timeline, load, probe) : scene.search.worstBefore(load, probe);
}

/** From gfx12 the load has an operand for this wait. */
const waitsItself = (operation: ParsedInstr): boolean =>
  operation.opcode.isLDSDIR && operation.immediate('waitvsrc') === 0;

export const vmemThenLdsDirect = distanceRule({
  name: 'vmem-then-lds-direct',
  explanation:
    'An LDS-direct load may overwrite a VGPR that a vector memory or LDS instruction uses only after a VALU, an ' +
    'export or a wait for vm_vsrc. From gfx12 its own waitvsrc of 0 does that.',
  source: 'fixLdsDirectVMEMHazard',
  gpus: (target) => target.generation >= 11,
  consumes: (opcode) => opcode.isLDSDIR,
  when: (load) => !waitsItself(load),
  subjects: operandNamed('vdst'),
  producer: "a memory instruction's use of",
  produces: ({ opcode }) => opcode.isVMEM || opcode.isDS,
  through: (operation) => [...operation.reads, ...operation.writes],
  endsAt: (operation) =>
    isValu(operation) ||
    operation.opcode.isEXP ||
    isFullWaitcnt(operation) ||
    waitsFor(operation, 'vm_vsrc') ||
    waitsItself(operation),
  cure: 'a wait for vm_vsrc(0)',
  remedy: (load, _, { target }) =>
    load.operation.named('waitvsrc') ? setOperand(load, 'waitvsrc', 0) : waitBefore(target, ['vm_vsrc']),
});

// Messages and hardware registers that need something between them and the instruction before, from gfx11.
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { buildMI } from '../../../mir/build-mi.ts';
import { LATEST } from '../../../release/lifetime.ts';
import { oneOf } from '../../../target/names.ts';
import { isGetreg, isSetreg } from '../../../target/opcode-lists.ts';
import { Hwreg, MSG_DEALLOC_VGPRS } from '../../../target/si-defines.ts';
import { distanceRule } from '../distance-rule.ts';
import { fixedBy, scalarNop } from '../fixes.ts';
import { hazardRule } from '../hazard.ts';
import { ACO } from '../phrases.ts';
import { hardwareRegisterOf, isGfx125x } from '../predicates.ts';
import { isNop } from '../timeline.ts';
import { missingIdleWait } from './gfx1250.ts';

const SCRATCH_BASE = new Set([20, 21]);
const XNACK_REGISTERS = new Set([33, 34]);
const CDNA5 = 'The ISA manual of CDNA5, "Specific Dependency Cases"';

const idOf = (operation: ParsedInstr): number => hardwareRegisterOf(operation) ?? 0;

distanceRule({
  name: 'vgpr-msb-after-setreg-mode',
  explanation:
    'S_SET_VGPR_MSB needs 1 wait state after an S_SETREG of MODE. Directly after it the GPU may drop it, and later ' +
    'instructions then use the wrong VGPRs.',
  source: `${CDNA5}; LLVM pull requests 184904 and 209620`,
  gpus: isGfx125x,
  isConsumer: oneOf('S_SET_VGPR_MSB'),
  producer: 'a write of MODE',
  isProducer: (operation) => isSetreg(operation.opcode) && idOf(operation) === Hwreg.mode,
  needs: 1,
});

distanceRule({
  name: 'getreg-after-sethalt-setprio',
  explanation:
    'S_GETREG of STATE_PRIV needs 1 wait state after S_SETHALT or S_SETPRIO, and S_GETREG of STATUS after S_SETHALT. ' +
    'On gfx12.5 the wait that `getreg-needs-idle` asks for is enough.',
  source: 'The ISA manual of RDNA4, "Specific Dependency Cases"',
  since: LATEST,
  gpus: (target) => target.generation === 12 && !isGfx125x(target),
  isConsumer: isGetreg,
  when: (getreg) => idOf(getreg) === Hwreg.status || idOf(getreg) === Hwreg.statePriv,
  producer: 'a change of that register',
  isProducer: ({ opcode: { name } }, { consumer }) =>
    name === 'S_SETHALT' || (name === 'S_SETPRIO' && idOf(consumer) !== Hwreg.status),
  needs: 1,
});

hazardRule({
  name: 'getreg-scratch-base-needs-idle',
  explanation: 'An S_GETREG of SCRATCH_BASE needs S_WAITCNT_DEPCTR 0 directly before it, as one of STATUS does.',
  source: CDNA5,
  since: LATEST,
  unconfirmed: { why: "AMD's manual lists this register, and LLVM leaves it out of the same list" },
  gpus: isGfx125x,
  isConsumer: isGetreg,
  find: (getreg, { target }) =>
    SCRATCH_BASE.has(idOf(getreg.operation)) ? missingIdleWait(getreg, 'SCRATCH_BASE', target) : undefined,
});

distanceRule({
  name: 'xnack-register-needs-idle',
  explanation: 'A read or write of XNACK_STATE_PRIV or XNACK_MASK needs an S_WAIT_IDLE after the last memory access.',
  source: CDNA5,
  since: LATEST,
  gpus: isGfx125x,
  consumer: 'An access of an XNACK register',
  isConsumer: (opcode) => isGetreg(opcode) || isSetreg(opcode),
  when: (access) => XNACK_REGISTERS.has(idOf(access)),
  producer: 'a memory access',
  isProducer: ({ opcode }) => opcode.isVMEM || opcode.isSMEM,
  isExpired: ({ opcode }) => opcode.name === 'S_WAIT_IDLE',
  ...fixedBy('S_WAIT_IDLE', (target) => buildMI(target, 'S_WAIT_IDLE')),
});

hazardRule({
  name: 'dealloc-vgprs-needs-nop',
  explanation:
    'The message that releases the VGPRs needs an S_NOP directly before it. llc adds one only to its own messages.',
  source: ACO,
  gpus: (target) => (target.generation === 11 || target.generation === 12) && !isGfx125x(target),
  isConsumer: oneOf('S_SENDMSG'),
  find(message, { search, target }) {
    if (message.operation.immediate(0) !== MSG_DEALLOC_VGPRS) return undefined;
    const above = search.emittedBefore(message);
    if (above && (isNop(above.opcode) || above.operation.isBroken)) return undefined;
    return {
      missing: 1,
      fix: { before: [scalarNop(target)] },
      message: (gpus) => `MSG_DEALLOC_VGPRS needs an S_NOP directly before it on ${gpus}`,
    };
  },
});

// Results that gfx942 and gfx950 do not forward to the next VALU instruction.
import type { PhysicalOperand } from '../../../mir/operand.ts';
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { distanceRule, type Subject } from '../engine/distance-rule.ts';
import type { Scene } from '../engine/hazard.ts';
import {
  isLaneRead,
  isPermlane,
  isScalar,
  isValu,
  isVectorCompare,
  isVgpr,
  operandNamed,
  sources,
  special,
  subjectFor,
  withFeature,
} from '../facts.ts';

const isGfx942OrLater = withFeature('gfx940-insts');
const isGfx950 = withFeature('gfx950-insts');
const vdst = operandNamed('vdst');

const SDWA_WHOLE_DWORD = 6;
const DESTINATION_OP_SEL = 8;
const SOURCE_OP_SEL = 4;

const transForwarding = distanceRule({
  name: 'trans-forwarding',
  explanation: 'A VALU that is not transcendental needs 1 wait state before it reads a transcendental result.',
  source: 'checkVALUHazards',
  gpus: isGfx942OrLater,
  consumes: (opcode) => opcode.isVALU && !opcode.isTRANS,
  subjects: sources,
  producer: 'a transcendental write of',
  produces: ({ opcode }) => opcode.isTRANS,
  through: vdst,
  needs: 1,
});

const dstSelForwarding = distanceRule({
  name: 'dst-sel-forwarding',
  explanation:
    'A VALU or inline assembly needs 1 wait state before it reads or writes a register of which the instruction ' +
    'before wrote a selected part: by SDWA, op_sel or a byte-selecting conversion. Inline assembly is taken to do so.',
  source: 'checkVALUHazards, getDstSelForwardingOperand',
  gpus: isGfx942OrLater,
  consumes: (opcode) => opcode.isVALU || opcode.isInlineAsm,
  subjects: (consumer) => [...consumer.reads, ...consumer.writes],
  producer: 'a partial write of',
  produces: (operation) => operation.opcode.isInlineAsm || writesPart(operation),
  through: (operation): readonly PhysicalOperand[] =>
    operation.opcode.isInlineAsm ? operation.writes : vdst(operation),
  needs: 1,
});

/** In VOP3P the same modifier bit means op_sel_hi and is set by default, so most packed results count. */
function writesPart(operation: ParsedInstr): boolean {
  const { opcode } = operation;
  if (!opcode.isVALU) return false;
  if (opcode.partialResult === 'fp4') return true;
  if (opcode.isSDWA) return (operation.immediate('dst_sel') ?? SDWA_WHOLE_DWORD) !== SDWA_WHOLE_DWORD;
  if (opcode.operandIndex('op_sel') < 0) return false;
  if ((operation.immediate('src0_modifiers') ?? 0) & DESTINATION_OP_SEL) return true;
  return opcode.partialResult === 'fp8' && ((operation.immediate('src2_modifiers') ?? 0) & SOURCE_OP_SEL) !== 0;
}

const valuAfterValuSgprWrite = distanceRule({
  name: 'valu-after-valu-sgpr-write',
  explanation:
    'A VALU needs 2 wait states after a VALU write of an SGPR source or of VCC. Its implicit EXEC does not count.',
  source: 'checkVALUHazards',
  gpus: isGfx942OrLater,
  consumes: (opcode) => opcode.isVALU,
  subjects: scalarInputs,
  producer: 'a VALU write of',
  produces: isValu,
  needs: 2,
});

/** Reading either half of VCC waits for both. */
function scalarInputs(consumer: ParsedInstr, { target }: Scene): readonly Subject[] {
  const { vcc } = target.isa.special;
  const scalars = consumer.sources.filter(isScalar);
  return consumer.readsRegister(vcc) ? [...scalars, subjectFor(consumer, vcc)] : scalars;
}

const readlaneAfterVgprWrite = distanceRule({
  name: 'readlane-after-vgpr-write',
  explanation:
    'V_READLANE_B32 and V_READFIRSTLANE_B32 need 1 wait state after a VALU write of the VGPR that they read.',
  source: 'checkVALUHazards',
  gpus: isGfx942OrLater,
  consumes: isLaneRead,
  subjects: operandNamed('src0'),
  producer: 'a VALU write of',
  produces: isValu,
  needs: 1,
});

const laneAccessAfterExecWrite = distanceRule({
  name: 'lane-access-after-exec-write',
  explanation: 'V_READLANE_B32, V_READFIRSTLANE_B32 and V_WRITELANE_B32 need 4 wait states after a VALU write of EXEC.',
  source: 'checkVALUHazards',
  gpus: isGfx942OrLater,
  consumes: (opcode) => isLaneRead(opcode) || opcode.name === 'V_WRITELANE_B32',
  subjects: special('exec'),
  producer: 'a VALU write of',
  produces: isValu,
  needs: 4,
});

const permlaneAfterVgprWrite = distanceRule({
  name: 'permlane-after-vgpr-write',
  explanation: 'A permlane swap needs 2 wait states after a VALU write of either operand.',
  source: 'checkPermlaneHazards',
  gpus: isGfx950,
  consumes: isPermlane,
  subjects: (consumer) => consumer.sources.filter(isVgpr),
  producer: 'a VALU write of',
  produces: isValu,
  needs: 2,
});

const permlaneAfterCmpx = distanceRule({
  name: 'permlane-after-cmpx',
  explanation: 'A permlane swap needs 4 wait states after a vector compare that writes EXEC.',
  source: 'checkPermlaneHazards',
  gpus: isGfx950,
  consumes: isPermlane,
  subjects: special('exec'),
  producer: "a compare's write of",
  produces: isVectorCompare,
  needs: 4,
});

export const forwardingRules = [
  transForwarding,
  dstSelForwarding,
  valuAfterValuSgprWrite,
  readlaneAfterVgprWrite,
  laneAccessAfterExecWrite,
  permlaneAfterVgprWrite,
  permlaneAfterCmpx,
];

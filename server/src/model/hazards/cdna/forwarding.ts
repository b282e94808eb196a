// Results that gfx942 and gfx950 do not forward to the next VALU instruction.
import type { PhysicalOperand } from '../../../mir/operand.ts';
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { LATEST } from '../../../release/lifetime.ts';
import { SDWA_DWORD, SrcMods } from '../../../target/si-defines.ts';
import { distanceRule } from '../distance-rule.ts';
import type { HazardContext, RegisterUse } from '../hazard.ts';
import {
  isLaneRead,
  isPermlane,
  isScalar,
  isValu,
  isVectorCompare,
  isVgpr,
  only,
  operandNamed,
  sources,
  useOf,
  withFeature,
} from '../predicates.ts';

const isGfx942OrLater = withFeature('gfx940-insts');
const isGfx950 = withFeature('gfx950-insts');
const vdst = operandNamed('vdst');

distanceRule({
  name: 'trans-forwarding',
  explanation: 'A VALU that is not transcendental needs 1 wait state before it reads a transcendental result.',
  recognizer: 'checkVALUHazards',
  gpus: isGfx942OrLater,
  isConsumer: (opcode) => opcode.isVALU && !opcode.isTRANS,
  consumerOperands: sources,
  producer: 'a transcendental write of',
  isProducer: ({ opcode }) => opcode.isTRANS,
  producerOperands: vdst,
  needs: 1,
});

distanceRule({
  name: 'dst-sel-forwarding',
  explanation:
    'A VALU or inline assembly needs 1 wait state before it reads or writes a register of which the instruction ' +
    'before wrote a selected part: by SDWA, op_sel or a byte-selecting conversion. Inline assembly counts as such a write. ' +
    'So do V_FMA_MIXLO and V_FMA_MIXHI, which LLVM knows only after 23.',
  recognizer: 'checkVALUHazards, getDstSelForwardingOperand',
  gpus: isGfx942OrLater,
  isConsumer: (opcode) => opcode.isVALU || opcode.isInlineAsm,
  consumerOperands: (consumer) => [...consumer.reads, ...consumer.writes],
  producer: 'a partial write of',
  isProducer: (operation, { context }) => operation.opcode.isInlineAsm || writesPart(operation, context),
  producerOperands: (operation): readonly PhysicalOperand[] =>
    operation.opcode.isInlineAsm ? operation.writes : vdst(operation),
  needs: 1,
});

/** In VOP3P the same modifier bit means op_sel_hi and is set by default, so most packed results count. */
function writesPart(operation: ParsedInstr, { rules }: HazardContext): boolean {
  const { opcode } = operation;
  if (!opcode.isVALU) return false;
  if (opcode.partialResult === 'fp4') return true;
  if (opcode.isSDWA) return (operation.immediate('dst_sel') ?? SDWA_DWORD) !== SDWA_DWORD;
  if (opcode.operandIndex('op_sel') < 0) return false;
  if (rules >= LATEST && opcode.isVOP3P && opcode.operandIndex('vdst_in') >= 0) return true;
  if ((operation.immediate('src0_modifiers') ?? 0) & SrcMods.dstOpSel) return true;
  return opcode.partialResult === 'fp8' && ((operation.immediate('src2_modifiers') ?? 0) & SrcMods.opSel) !== 0;
}

distanceRule({
  name: 'valu-after-valu-sgpr-write',
  explanation:
    'A VALU needs 2 wait states after a VALU write of an SGPR source or of VCC. Its implicit EXEC does not count.',
  recognizer: 'checkVALUHazards',
  gpus: isGfx942OrLater,
  isConsumer: (opcode) => opcode.isVALU,
  registers: 'sgpr',
  consumerOperands: scalarInputs,
  producer: 'a VALU write of',
  isProducer: isValu,
  needs: 2,
});

/** Reading either half of VCC waits for both. */
function scalarInputs(consumer: ParsedInstr, { target }: HazardContext): readonly RegisterUse[] {
  const { vcc } = target.isa.special;
  const scalars = only(consumer.sources, isScalar);
  return consumer.readsRegister(vcc) ? [...scalars, useOf(consumer, vcc)] : scalars;
}

distanceRule({
  name: 'readlane-after-vgpr-write',
  explanation:
    'V_READLANE_B32 and V_READFIRSTLANE_B32 need 1 wait state after a VALU write of the VGPR that they read.',
  recognizer: 'checkVALUHazards',
  gpus: isGfx942OrLater,
  isConsumer: isLaneRead,
  consumerOperands: operandNamed('src0'),
  producer: 'a VALU write of',
  isProducer: isValu,
  needs: 1,
});

distanceRule({
  name: 'lane-access-after-exec-write',
  explanation: 'V_READLANE_B32, V_READFIRSTLANE_B32 and V_WRITELANE_B32 need 4 wait states after a VALU write of EXEC.',
  recognizer: 'checkVALUHazards',
  gpus: isGfx942OrLater,
  isConsumer: (opcode) => isLaneRead(opcode) || opcode.name === 'V_WRITELANE_B32',
  registers: 'exec',
  producer: 'a VALU write of',
  isProducer: isValu,
  needs: 4,
});

distanceRule({
  name: 'permlane-after-vgpr-write',
  explanation: 'A permlane swap needs 2 wait states after a VALU write of either operand.',
  recognizer: 'checkPermlaneHazards',
  gpus: isGfx950,
  isConsumer: isPermlane,
  consumerOperands: (consumer) => consumer.sources.filter(isVgpr),
  producer: 'a VALU write of',
  isProducer: isValu,
  needs: 2,
});

distanceRule({
  name: 'permlane-after-cmpx',
  explanation: 'A permlane swap needs 4 wait states after a vector compare that writes EXEC.',
  recognizer: 'checkPermlaneHazards',
  gpus: isGfx950,
  isConsumer: isPermlane,
  registers: 'exec',
  producer: "a compare's write of",
  isProducer: isVectorCompare,
  needs: 4,
});

// Immediates whose values llc checks.
import type { Fix } from '../../../fixes/fix.ts';
import { dppControlsAt, formatDppControl, ROW_SHARE } from '../../../target/immediates/dpp.ts';
import { hex } from '../../../target/immediates/named-numbers.ts';
import { oneOf } from '../../../target/names.ts';
import { isSetreg } from '../../../target/opcode-lists.ts';
import type { Opcode } from '../../../target/opcode.ts';
import { CPol, SrcMods } from '../../../target/si-defines.ts';
import type { Target } from '../../../target/target.ts';
import { anyKnownGpu } from '../../availability.ts';
import { defineRule } from '../../define.ts';
import type { InstrVerifier, InstrCheck } from '../../operation/verifier.ts';
import { hasOperand, positionsOf } from '../operands/slots.ts';

/** Reports an immediate in which any of `bits` is set. */
export function requireZero(verifier: InstrVerifier, name: string, claim: string, bits = -1): void {
  const value = verifier.operation.immediate(name) ?? 0;
  if ((value & bits) === 0) return;
  const operand = verifier.operation.named(name)!;
  const fixes = (): Fix[] => [
    verifier.fix(`Set ${name} to ${value & ~bits}`, (fix) => fix.setOperand(operand, value & ~bits)),
  ];
  verifier.report(operand, (gpus) => `${claim} on ${gpus}, but ${name} is ${value}`, { fixes });
}

const OP_SEL_BITS = SrcMods.opSel | SrcMods.opSelHi;

const modifierUnsupported = defineRule({
  code: 'verify/modifier-unsupported',
  source: 'SIInstrInfo::verifyInstruction',
  explanation:
    'The GPU lacks this modifier: a FLAT offset before gfx9, `gds` where there is no GDS, offset scaling in `cpol`, ' +
    'or from gfx12 `op_sel` on a scalar source of packed F32 arithmetic. The fix clears it.',
  appliesTo: anyKnownGpu,
  concerns: (opcode) => opcode.isDS || opcode.operandIndex('cpol') >= 0,
  appliesToAssembly: true,
  isPerOperand: true,
  checkInstr(verifier) {
    const { opcode, target } = verifier;
    if (opcode.isDS && !target.has('gds')) requireZero(verifier, 'gds', 'There is no GDS');
    if (opcode.isFLAT && !target.has('flat-inst-offsets'))
      requireZero(verifier, 'offset', 'A FLAT instruction has no offset');
    if (((verifier.operation.immediate('cpol') ?? 0) & CPol.scaleOffset) === 0 || scalesOffsets(opcode, target)) return;
    requireZero(verifier, 'cpol', `${opcode.name} cannot scale its offset`, CPol.scaleOffset);
  },
});

function scalesOffsets(opcode: Opcode, target: Target): boolean {
  if (!target.has('gfx1250-insts')) return false;
  if (opcode.isSMEM) return !opcode.isBufferSMEM;
  return (
    opcode.isFLAT && opcode.operandIndex('vaddr') >= 0 && (opcode.isFlatScratch || opcode.operandIndex('saddr') >= 0)
  );
}

const isPackedFp32 = oneOf('V_PK_ADD_F32 V_PK_MUL_F32 V_PK_FMA_F32');

const packedScalar: InstrCheck = {
  rules: [modifierUnsupported],
  concerns: (opcode, target) => target.generation >= 12 && isPackedFp32(opcode),
  checkInstr(verifier) {
    for (const name of ['src0', 'src1', 'src2']) {
      if (verifier.fileOf(verifier.operation.named(name)) !== 'scalar') continue;
      requireZero(verifier, `${name}_modifiers`, 'A scalar source of packed F32 arithmetic has no op_sel', OP_SEL_BITS);
    }
  },
};

const immediateRange = defineRule({
  code: 'verify/immediate-range',
  source: 'SIInstrInfo::verifyInstruction',
  explanation:
    'The immediate of a SOPK instruction has 16 bits: signed, but unsigned for S_CMPK_*_U32 and S_GETREG_B32. The fix uses the 32-bit opcode.',
  concerns: ({ isSOPK, isBranch }) => isSOPK && !isBranch,
  appliesToAssembly: true,
  checkInstr(verifier) {
    const { operation, opcode } = verifier;
    const operand = operation.named('simm16');
    const [least, most] = opcode.forms.sopkIsZext ? [0, 0xffff] : [-0x8000, 0x7fff];
    if (operand?.kind !== 'immediate' || (operand.value >= least && operand.value <= most)) return;
    const message = `${opcode.name} takes ${least} to ${most}, not ${operand.value}`;
    verifier.report(operand, message, { fixes: () => widening(verifier, Number(operand.value)) });
  },
});

function widening(verifier: InstrVerifier, value: number): Fix[] {
  const { operation, opcode } = verifier;
  // These name a hardware register by 16 bits, which llc wants as a signed number.
  if (isSetreg(opcode)) {
    const signed = value - 0x10000;
    return verifier.fixIfValid(`Write the same bits as ${signed}`, (fix) =>
      fix.setOperand(operation.named('simm16')!, signed),
    );
  }
  const name = opcode.forms.literalForm;
  return name ? verifier.fixIfValid(`Use ${name}`, (fix) => fix.setOpcode(name)) : [];
}

const dppControl = defineRule({
  code: 'verify/dpp-control',
  source: 'SIInstrInfo::verifyInstruction',
  explanation:
    '`dpp_ctrl` is not a DPP control of this GPU. Wave shifts and row broadcasts end with gfx9; `row_xmask` starts with gfx10. ' +
    'Values 336 to 351 start with gfx90a, and are the only ones for its 64-bit arithmetic.',
  concerns: hasOperand('dpp_ctrl'),
  appliesToAssembly: true,
  checkInstr(verifier) {
    const { operation, target } = verifier;
    const value = operation.immediate('dpp_ctrl');
    if (value === undefined) return;
    const operand = operation.named('dpp_ctrl')!;
    const controls = dppControlsAt(value);
    const name = controls.map((each) => each.name).join(' or ');
    if (controls.length === 0) verifier.report(operand, `${value} (${hex(value >>> 0)}) is not a DPP control`);
    else if (!formatDppControl(target, value))
      verifier.report(operand, (gpus) => `There is no ${name} (${value}) on ${gpus}`);
    else if (controls[0]!.first !== ROW_SHARE && runsOnDoubleAlu(verifier)) {
      verifier.report(operand, (gpus) => `64-bit DPP takes only the row broadcasts 336 to 351 on ${gpus}, not ${name}`);
    }
  },
});

/** The DPP forms in AMDGPU::isDPALU_DPP32BitOpc. */
const isDpAlu32Bit = oneOf('V_MUL_LO_U32_e64_dpp V_MUL_HI_U32_e64_dpp V_MUL_HI_I32_e64_dpp V_MAD_U32_e64_dpp');

function runsOnDoubleAlu(verifier: InstrVerifier): boolean {
  const { opcode, target } = verifier;
  if (!target.has('dpp-64bit') || opcode.name === 'V_MOV_B64_DPP_PSEUDO') return false;
  if (target.has('gfx1250-insts') && isDpAlu32Bit(opcode)) return true;
  return positionsOf(opcode, 'vdst', 'src0', 'src1', 'src2').some((position) => {
    const wanted = verifier.slotClass(position);
    return wanted?.bits === 64 && wanted.hasVGPRs;
  });
}

export const MODIFIER_RULES: readonly InstrCheck[] = [modifierUnsupported, packedScalar, immediateRange, dppControl];

import type { Fix } from '../../../fixes/fix.ts';
import { isRegisterOperand } from '../../../mir/operand.ts';
import { oneOf } from '../../../target/names.ts';
import type { Opcode } from '../../../target/opcode.ts';
import { SDWA_DWORD, SDWA_PRESERVE, SrcMods } from '../../../target/si-defines.ts';
import { anyKnownGpu } from '../../availability.ts';
import { defineRule } from '../../define.ts';
import type { InstrVerifier, InstrCheck } from '../../operation/verifier.ts';
import { movingOut } from '../operands/rewrites.ts';
import { positionsOf } from '../operands/slots.ts';
import { requireZero } from './modifiers.ts';
import { implicitOperand } from '../../../mir/build-mi.ts';
import { addingOperands } from '../../operation/syntax-fixes.ts';

const convertsFp8 = oneOf('V_CVT_F32_FP8_sdwa V_CVT_F32_BF8_sdwa V_CVT_PK_F32_FP8_sdwa V_CVT_PK_F32_BF8_sdwa');

const isSdwa = ({ isSDWA }: Opcode): boolean => isSDWA;

const unsupported = defineRule({
  code: 'verify/sdwa-unsupported',
  source: 'SIInstrInfo::verifyInstruction',
  explanation: 'Only gfx8, gfx9 and gfx10 have SDWA.',
  appliesTo: (target) => !target.has('sdwa'),
  concerns: isSdwa,
  isStructural: true,
  appliesToAssembly: true,
  checkInstr: (verifier) => verifier.report(verifier.operation.opcodeWord, (gpus) => `There is no SDWA on ${gpus}`),
});

const operands = defineRule({
  code: 'verify/sdwa-operand',
  source: 'SIInstrInfo::verifyInstruction',
  explanation:
    'An SDWA source is a register, and on gfx8 a VGPR. A selector is 0 to 6. gfx8 has no output modifier, later GPUs no clamp on a comparison, ' +
    'and the FP8 conversions no source modifier.',
  appliesTo: anyKnownGpu,
  concerns: isSdwa,
  appliesToAssembly: true,
  checkInstr(verifier) {
    const { operation, opcode, target } = verifier;
    for (const position of positionsOf(opcode, 'dst_sel', 'src0_sel', 'src1_sel')) {
      const selector = operation.immediate(position) ?? 0;
      if (selector >= 0 && selector <= SDWA_DWORD) continue;
      verifier.report(
        operation.explicit[position]!,
        `${verifier.slotName(position)} is a byte (0 to 3), a word (4, 5) or the dword (6), not ${selector}`,
      );
    }
    for (const position of positionsOf(opcode, 'src0', 'src1', 'src2')) checkSource(verifier, position);
    const isCompare = opcode.operandIndex('vdst') < 0;
    if (!target.has('sdwa-omod')) requireZero(verifier, 'omod', 'SDWA has no output modifier');
    if (isCompare && !target.has('sdwa-out-mods-vopc'))
      requireZero(verifier, 'clamp', 'An SDWA comparison has no clamp');
    if (convertsFp8(opcode))
      requireZero(
        verifier,
        'src0_modifiers',
        `${opcode.name} has no source modifier`,
        SrcMods.neg | SrcMods.abs | SrcMods.sext,
      );
  },
});

function checkSource(verifier: InstrVerifier, position: number): void {
  const operand = verifier.operation.explicit[position]!;
  const takesScalars = verifier.target.has('sdwa-scalar');
  if (isRegisterOperand(operand) && (takesScalars || verifier.fileOf(operand) !== 'scalar')) return;
  const message = `An SDWA source must be ${takesScalars ? 'a register' : 'a VGPR'}`;
  verifier.report(operand, (gpus) => `${message} on ${gpus}`, { fixes: () => movingOut(verifier, position) });
}

const preserve = defineRule({
  code: 'verify/sdwa-preserve',
  source: 'SIInstrInfo::verifyInstruction',
  explanation:
    'With `dst_unused` 2 the result keeps its other bits, so the old value must be an implicit use that is tied to the result.',
  concerns: isSdwa,
  checkInstr(verifier) {
    const { operation } = verifier;
    if (operation.immediate('dst_unused') !== SDWA_PRESERVE) return;
    const result = operation.explicit[0]!;
    const name = verifier.nameOf(result);
    const tied = operation.operands.find(
      (operand) => isRegisterOperand(operand) && operand.isImplicit && operand.tiedDef === 0,
    );
    if (!tied) {
      const fixes = (): Fix[] =>
        result.kind === 'physical' ? addingOperands(verifier, [implicitOperand(result, 0, 0)]) : [];
      verifier.report(
        operation.named('dst_unused')!,
        `dst_unused 2 keeps the other bits of ${name}, so their source must follow as 'implicit R(tied-def 0)'`,
        { fixes },
      );
    } else if (tied.kind === 'physical' && verifier.nameOf(tied) !== name) {
      const fixes = (): Fix[] =>
        result.kind === 'physical' ? [verifier.fix(`Write '${name}'`, (fix) => fix.setReg(tied, result.register))] : [];
      verifier.report(tied, `The preserved bits are those of the result, so this must be ${name}`, { fixes });
    }
  },
});

export const SDWA_RULES: readonly InstrCheck[] = [unsupported, operands, preserve];

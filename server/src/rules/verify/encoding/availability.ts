// What llc accepts in MIR, although the GPU has no encoding for it.
import { describeMissingRegister } from '../../../target/missing-registers.ts';
import { spellingsOf } from '../../../target/name-patterns.ts';
import { CPol } from '../../../target/si-defines.ts';
import { isRealGpu } from '../../availability.ts';
import { hasFault } from '../../../release/llc-faults.ts';
import { defineRule } from '../../define.ts';
import { Trait } from '../../operation/traits.ts';
import type { InstrCheck, InstrVerifier } from '../../operation/verifier.ts';
import { isLiteral } from '../amdgpu/constants.ts';
import { requireZero } from '../amdgpu/modifiers.ts';
import { movingOut, reencoding } from '../operands/rewrites.ts';
import { isAmdgpuOpcode, positionsOf } from '../operands/slots.ts';

const SOURCE = "LLVM's AMDGPU assembler";

const unsupportedOpcode = defineRule({
  code: 'verify/unsupported-opcode',
  severity: 'warning',
  certainty: 'documented',
  explanation:
    'The GPU does not have this instruction. llc reads it for any GPU, and fails or emits nonsense only at the very end.',
  source: SOURCE,
  appliesTo: isRealGpu,
  concerns: (opcode, target) => !target.supports(opcode),
  isStructural: true,
  restsOn: 'tables',
  appliesToAssembly: true,
  checkInstr(verifier) {
    const { opcode, target, isa } = verifier;
    const isEmitted =
      opcode.name === 'S_WAIT_BVHCNT' &&
      target.generation === 13 &&
      hasFault(isa.major, 'waitcnt-emits-bvhcnt-on-gfx13');
    if (isEmitted && !verifier.scope.fn.info.isAssembly) {
      const message = (gpus: string): string =>
        `llc ${isa.major} emits ${opcode.name} on ${gpus}, but its assembler refuses it`;
      return verifier.report(verifier.operation.opcodeWord, message, { severity: 'info', cause: opcode.name });
    }
    const alternative = spellingsOf(opcode).find((name) => isa.opcode(name) && target.supports(isa.opcode(name)!));
    const advice = alternative ? `; it is ${alternative} there` : '';
    verifier.report(verifier.operation.opcodeWord, (gpus) => `There is no ${opcode.name} on ${gpus}${advice}`, {
      fixes: () => reencoding(verifier, alternative),
      cause: opcode.name,
    });
  },
});

const unsupportedOperand = defineRule({
  code: 'verify/unsupported-operand',
  severity: 'warning',
  certainty: 'documented',
  explanation:
    'The GPU has no encoding for this operand: a register that it lacks, a literal or scalar source under DPP, a constant accumulator on gfx908, ' +
    'a cache bit of another generation, or an integer clamp before gfx8.',
  source: SOURCE,
  appliesTo: isRealGpu,
  concerns: (opcode) => isAmdgpuOpcode(opcode) && !opcode.isGeneric && opcode.operands.length > 0,
  appliesToAssembly: true,
  isPerOperand: true,
  checkInstr(verifier) {
    const { explicit } = verifier.operation;
    for (let position = 0; position < explicit.length; position++) {
      const operand = explicit[position]!;
      const missing =
        operand.kind === 'physical' ? describeMissingRegister(operand.register, verifier.target) : undefined;
      if (missing) verifier.report(operand, (gpus) => `There is no ${missing} on ${gpus}`, { cause: missing });
    }
  },
});

const dppSources: InstrCheck = {
  rules: [unsupportedOperand],
  concerns: ({ isDPP }) => isDPP,
  checkInstr(verifier) {
    const { operation, opcode, target } = verifier;
    for (const position of positionsOf(opcode, 'src1', 'src2')) {
      const operand = operation.explicit[position]!;
      const needsVgpr = verifier.slotName(position) === 'src1' && !target.has('dpp-src1-sgpr');
      const isWrong = needsVgpr
        ? operand.kind === 'immediate' || verifier.fileOf(operand) === 'scalar'
        : isLiteral(verifier, position);
      if (!isWrong) continue;
      const claim = `${verifier.slotOf(position)} ${needsVgpr ? 'must be a VGPR' : 'takes no literal'}`;
      verifier.report(operand, (gpus) => `${claim} on ${gpus}`, { fixes: () => movingOut(verifier, position) });
    }
  },
};

const constantAccumulator: InstrCheck = {
  rules: [unsupportedOperand],
  concerns: ({ isMFMA }, target) => isMFMA && target.has('mfma-inline-literal-bug'),
  checkInstr(verifier) {
    const operand = verifier.operation.named('src2');
    if (operand?.kind === 'immediate')
      verifier.report(operand, (gpus) => `The accumulator of an MFMA cannot be a constant on ${gpus}`);
  },
};

const cacheBits: InstrCheck = {
  rules: [unsupportedOperand],
  concerns: (opcode, { generation }) => generation < 12 && opcode.operandIndex('cpol') >= 0,
  isPerOperand: true,
  checkInstr(verifier) {
    const { target } = verifier;
    if (!verifier.operation.immediate('cpol')) return;
    if (target.generation < 10) requireZero(verifier, 'cpol', 'There is no dlc bit (4)', CPol.dlc);
    if (!target.has('gfx90a-insts')) requireZero(verifier, 'cpol', 'There is no scc or sc1 bit (16)', CPol.scc);
  },
};

const integerClamp: InstrCheck = {
  rules: [unsupportedOperand],
  concerns: ({ hasIntClamp, hasFPClamp }, target) => hasIntClamp && !hasFPClamp && !target.has('int-clamp-insts'),
  checkInstr: (verifier) => requireZero(verifier, 'clamp', 'An integer result cannot be clamped'),
};

const noRegisterSource = defineRule({
  code: 'verify/missing-source',
  severity: 'warning',
  certainty: 'documented',
  explanation:
    '`$noreg` is written where the encoding needs a register. For a value that does not matter, write `undef` and any register.',
  source: SOURCE,
  concerns: (opcode, target) => isAmdgpuOpcode(opcode) && (!opcode.isPseudo || target.encoding(opcode) !== opcode),
  traits: Trait.noRegister,
  appliesToAssembly: true,
  checkInstr(verifier) {
    for (const [position, operand] of verifier.operation.explicit.entries()) {
      if (operand.kind !== 'no-register' || operand.isDef || !verifier.slotClass(position)) continue;
      verifier.report(operand, `${verifier.slotOf(position)} needs a register, not $noreg`);
    }
  },
});

const dualIssue = defineRule({
  code: 'verify/dual-issue-banks',
  severity: 'warning',
  certainty: 'documented',
  explanation:
    'The two halves of a V_DUAL instruction write one even and one odd VGPR, and read each source from different banks: the VGPR number modulo 4.',
  source: 'RDNA3 ISA, "Dual Issue VALU"',
  appliesTo: (target) => target.has('vopd'),
  concerns: ({ isVOPD }) => isVOPD,
  appliesToAssembly: true,
  checkInstr(verifier) {
    if (!verifier.opcode.isVOPD3) checkBanks(verifier, 'vdst', 2);
    const halves = verifier.opcode.forms.components ?? [];
    const hasOwnPort = verifier.target.generation >= 12 || verifier.target.has('gfx11-7-insts');
    // From gfx1170 the second of two moves reads through another port.
    if (!hasOwnPort || halves.some((half) => half !== 'V_MOV_B32_e32')) checkBanks(verifier, 'src0', 4);
    if (!halves.includes('V_FMAMK_F32')) checkBanks(verifier, 'vsrc1', 4);
  },
});

function checkBanks(verifier: InstrVerifier, name: string, banks: number): void {
  const [x, y] = [verifier.operation.physical(`${name}X`), verifier.operation.physical(`${name}Y`)];
  if (x?.register.file !== 'vgpr' || y?.register.file !== 'vgpr' || (x.register.index - y.register.index) % banks !== 0)
    return;
  // From gfx12 both halves may read the same VGPR, as llc 23 pairs them.
  if (banks === 4 && x.register.index === y.register.index && verifier.target.generation >= 12) return;
  const both = `${x.register.shortName} and ${y.register.shortName}`;
  verifier.report(
    y,
    banks === 2
      ? `One result must be even and one odd, but they are ${both}`
      : `${both} are in the same bank, so they cannot both be ${name}`,
  );
}

export const AVAILABILITY_RULES: readonly InstrCheck[] = [
  unsupportedOpcode,
  unsupportedOperand,
  dppSources,
  constantAccumulator,
  cacheBits,
  integerClamp,
  noRegisterSource,
  dualIssue,
];

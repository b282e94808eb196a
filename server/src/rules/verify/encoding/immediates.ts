// Immediates that llc does not look at.
import type { Fix } from '../../../fixes/fix.ts';
import { perObject } from '../../../support/memoize.ts';
import { fieldRange } from '../../../target/field-ranges.ts';
import type { Target } from '../../../target/target.ts';
import { defineRule } from '../../define.ts';
import type { InstrCheck } from '../../operation/verifier.ts';
import { isAmdgpuOpcode, isFrameIndex, isNumeric, perOpcode } from '../operands/slots.ts';

const rangesOf = perOpcode((opcode) =>
  perObject((target: Target) => opcode.operands.map((slot) => fieldRange(opcode, slot, target))),
);

const immediateWidth = defineRule({
  code: 'verify/immediate-too-wide',
  severity: 'warning',
  certainty: 'documented',
  explanation:
    'The value does not fit its field, so the encoder drops its upper bits: a memory offset, a DPP mask, an export field, ' +
    'or a 32-bit source. The limits of offsets depend on the GPU.',
  source: 'AMD\'s ISA manuals, "Microcode Formats"',
  concerns: (opcode, target) => isAmdgpuOpcode(opcode) && rangesOf(opcode)(target).some(Boolean),
  appliesToAssembly: true,
  isPerOperand: true,
  checkInstr(verifier) {
    const { operation, opcode, target } = verifier;
    const { explicit } = operation;
    for (let position = 0; position < explicit.length; position++) {
      const operand = explicit[position]!;
      if (operand.kind !== 'immediate' || operand.value === 0) continue;
      const range = rangesOf(opcode)(target)[position];
      if (!range || (operand.value >= range[0] && operand.value <= range[1])) continue;
      const claim = `${verifier.slotOf(position)} holds ${range[0]} to ${range[1]}`;
      if (opcode.isDS && operand.value < 0 && operand.value >= -(range[1] + 1) / 2) {
        // Older versions of llc printed large offsets like this.
        const same = Number(operand.value) + range[1] + 1;
        const fixes = (): Fix[] => [verifier.fix(`Write '${same}'`, (fix) => fix.setOperand(operand, same))];
        verifier.report(operand, `${verifier.slotOf(position)} is unsigned, so ${operand.value} acts as ${same}`, {
          severity: 'info',
          fixes,
        });
        continue;
      }
      const dependsOnGpu = verifier.slotName(position) === 'offset' && !opcode.isDS;
      verifier.report(operand, (gpus) => `${claim}${dependsOnGpu ? ` on ${gpus}` : ''}, not ${operand.value}`);
    }
  },
});

/** A frame index may stand for an address or a source, until frame lowering replaces it. */
const TAKES_FRAME_INDEX = /^(?:|v?addr|src\d|imm|simm16|callee)$/;

const modifiersOf = perOpcode(({ operands }) =>
  operands.flatMap(({ name, type }, position) => {
    const isModifier =
      type === 'input-mods' ||
      type === 'kimm16' ||
      name === 'swz' ||
      (type === 'immediate' && !TAKES_FRAME_INDEX.test(name));
    return isModifier ? [position] : [];
  }),
);

const nonImmediate = defineRule({
  code: 'verify/non-immediate',
  severity: 'warning',
  certainty: 'documented',
  explanation:
    'A modifier or field holds a register, a frame index or a symbol, and llc reads its raw bits as a number. ' +
    'Often a source and its modifiers, which come first, are in the wrong order.',
  source: 'SIInstrInfo::verifyInstruction',
  concerns: (opcode) => isAmdgpuOpcode(opcode) && modifiersOf(opcode).length > 0,
  appliesToAssembly: true,
  isPerOperand: true,
  checkInstr(verifier) {
    const { operation, opcode } = verifier;
    const positions = modifiersOf(opcode);
    for (let at = 0; at < positions.length; at++) {
      const position = positions[at]!;
      const operand = operation.explicit[position]!;
      if (isNumeric(operand) || (isFrameIndex(operand) && opcode.isSpill)) continue;
      const source = verifier.slotName(position).endsWith('_modifiers') ? operation.explicit[position + 1] : undefined;
      const fixes = (): Fix[] =>
        source?.kind === 'immediate'
          ? verifier.fixIfValid('Swap the source and its modifiers', (fix) =>
              fix.setOperand(operand, source).setOperand(source, operand),
            )
          : [];
      verifier.report(operand, `${verifier.slotOf(position)} must be an immediate, not ${verifier.nameOf(operand)}`, {
        fixes,
      });
    }
  },
});

export const IMMEDIATE_RULES: readonly InstrCheck[] = [immediateWidth, nonImmediate];

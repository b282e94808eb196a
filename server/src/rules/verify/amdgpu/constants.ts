// Literals, and the one or two scalar values that a vector instruction can read.
import { isRegisterOperand, type MachineOperand, type PhysicalOperand } from '../../../mir/operand.ts';
import { isInlineConstant } from '../../../target/inline-constants.ts';
import { is64BitShift } from '../../../target/name-patterns.ts';
import { oneOf } from '../../../target/names.ts';
import { anyKnownGpu } from '../../availability.ts';
import { defineRule } from '../../define.ts';
import type { InstrVerifier, InstrCheck } from '../../operation/verifier.ts';
import { counted, listOf } from '../../../support/wording.ts';
import { legalizing, movingOut } from '../operands/rewrites.ts';
import { isFrameIndex, perOpcode, positionsOf } from '../operands/slots.ts';

const INLINE_VALUES = '-16 to 64, or the bits of ±0.5, ±1, ±2 or ±4';

const sourcesOf = perOpcode((opcode) =>
  positionsOf(opcode, 'imm', 'src0', 'src1', 'src2', 'src0X', 'vsrc1X', 'src0Y', 'vsrc1Y'),
);

/** Neither a register nor an inline constant. A frame index is still to become one or the other. */
export function isLiteral({ operation, opcode, target }: InstrVerifier, position: number): boolean {
  const operand = operation.explicit[position]!;
  if (operand.kind === 'immediate') return !isInlineConstant(operand.value, opcode.operands[position]!.type, target);
  return (
    !isRegisterOperand(operand) && !isFrameIndex(operand) && operand.kind !== 'subreg' && operand.kind !== 'mnemonic'
  );
}

const inlineOnlyPositions = perOpcode(({ operands }) =>
  operands.flatMap(({ type }, position) => (/^(?:reg-inline|inline-split)/.test(type) ? [position] : [])),
);

const literalNotAllowed = defineRule({
  code: 'verify/literal-not-allowed',
  source: 'SIInstrInfo::verifyInstruction',
  explanation:
    `A VOP3 instruction takes no literal before gfx10, and some operands never do. Inline constants are free: ${INLINE_VALUES}, and from gfx8 of 1/(2π). ` +
    'The fix uses the `_e32` encoding or a register.',
  concerns: (opcode) => inlineOnlyPositions(opcode).length > 0,
  appliesToAssembly: true,
  isPerOperand: true,
  checkInstr(verifier) {
    for (const position of inlineOnlyPositions(verifier.opcode)) {
      const operand = verifier.operation.explicit[position]!;
      if (!isLiteral(verifier, position) && !isFrameIndex(operand)) continue;
      const message = `${verifier.slotOf(position)} takes no literal, and ${verifier.nameOf(operand)} is not an inline constant (${INLINE_VALUES})`;
      verifier.report(operand, message, { fixes: () => movingOut(verifier, position) });
    }
  },
});

const vop3Literal: InstrCheck = {
  rules: [literalNotAllowed],
  concerns: ({ isVOP3, isVALU }, target) => isVALU && isVOP3 && !target.has('vop3-literal'),
  isPerOperand: true,
  checkInstr(verifier) {
    for (const position of sourcesOf(verifier.opcode)) {
      if (!isLiteral(verifier, position)) continue;
      const operand = verifier.operation.explicit[position]!;
      const reason = `${verifier.nameOf(operand)} is not an inline constant (${INLINE_VALUES})`;
      const { name } = verifier.opcode;
      verifier.report(operand, (gpus) => `${name} takes no literal on ${gpus}, and ${reason}`, {
        fixes: () => legalizing(verifier, position),
      });
    }
  },
};

const tooManyLiterals = defineRule({
  code: 'verify/too-many-literals',
  source: 'SIInstrInfo::verifyInstruction',
  explanation:
    'An instruction has room for one literal, which several sources may share. The fix moves one into a register.',
  concerns: (opcode) => (opcode.isVALU || opcode.isSOP2 || opcode.isSOPC) && sourcesOf(opcode).length > 1,
  appliesToAssembly: true,
  checkInstr(verifier) {
    const { operation, opcode } = verifier;
    let first: MachineOperand | undefined;
    for (const position of sourcesOf(opcode)) {
      const operand = operation.explicit[position]!;
      if (!isLiteral(verifier, position) || verifier.isReported(operand)) continue;
      if (!opcode.isVALU && opcode.operands[position]!.name === 'imm') continue;
      if (!first) first = operand;
      else if (verifier.nameOf(first) !== verifier.nameOf(operand)) {
        const message = `${opcode.name} has room for one literal, and needs both ${verifier.nameOf(first)} and ${verifier.nameOf(operand)}`;
        verifier.report(operand, message, { fixes: () => movingOut(verifier, position) });
      }
    }
  },
});

/** llc's limit forgets the gfx12 spelling of one shift. */
const isOverlookedShift = oneOf(
  'V_LSHLREV_B64_pseudo_e32 V_LSHLREV_B64_pseudo_e64 V_LSHLREV_B64_pseudo_dpp V_LSHLREV_B64_pseudo_e64_dpp',
);

const constantBus = defineRule({
  code: 'verify/constant-bus',
  source: 'SIInstrInfo::verifyInstruction',
  explanation:
    'A vector instruction reads one scalar value before gfx10 and two from then on, but a 64-bit shift always one. Distinct SGPRs, a literal, ' +
    'and an implicit VCC or M0 count. llc counts two parts of one virtual register as one value; that is a warning. The fix moves a value into a VGPR.',
  appliesTo: anyKnownGpu,
  concerns: (opcode) => opcode.isVALU && sourcesOf(opcode).length > 0,
  appliesToAssembly: true,
  checkInstr(verifier) {
    const { opcode, target } = verifier;
    const sources = sourcesOf(opcode);
    const implicit = implicitScalar(verifier);
    let count = implicit ? 1 : 0;
    for (let at = 0; at < sources.length; at++) if (usesBus(verifier, sources[at]!)) count++;
    if (count > 1 && (count > 2 || target.generation < 10 || is64BitShift(opcode))) checkBus(verifier, implicit);
  },
});

function usesBus(verifier: InstrVerifier, position: number): boolean {
  const operand = verifier.operation.explicit[position]!;
  if (operand.kind === 'virtual') return verifier.fileOf(operand) === 'scalar';
  if (operand.kind !== 'physical') return isLiteral(verifier, position);
  const { file, bits, family } = operand.register;
  return file === 'scalar' && (bits === 32 || bits === 64) && !family.startsWith('sgpr_null');
}

/** llc counts only the first. */
function implicitScalar({ operation: { reads } }: InstrVerifier): PhysicalOperand | undefined {
  for (let at = 0; at < reads.length; at++) {
    const operand = reads[at]!;
    const { family, name } = operand.register;
    if (operand.isImplicit && (family === 'vcc' || name === 'm0' || name === 'flat_scr')) return operand;
  }
  return undefined;
}

function checkBus(verifier: InstrVerifier, implicit: PhysicalOperand | undefined): void {
  const { operation, opcode, target, isa } = verifier;
  const [isWideShift, isOverlooked] = [is64BitShift(opcode), isOverlookedShift(opcode)];
  const isWriteLane = opcode.name === 'V_WRITELANE_B32';
  const values = new Map<string, number>();
  for (const position of sourcesOf(opcode)) {
    const operand = operation.explicit[position]!;
    const isM0 = operand.kind === 'physical' && operand.register === isa.special.m0;
    if (!usesBus(verifier, position) || verifier.isReported(operand) || (isWriteLane && isM0)) continue;
    values.set(verifier.nameOf(operand), position);
  }
  const operands = Array.from(values.values(), (position) => operation.explicit[position]!);
  const isShared = operands.some(
    (operand) => operand.kind === 'physical' && implicit?.register.overlaps(operand.register),
  );
  const extra = implicit && !isShared && !isWriteLane ? [`the implicit ${implicit.register.toString()}`] : [];
  const names = [...values.keys(), ...extra];
  const limit = target.generation < 10 || isWideShift ? 1 : 2;
  if (names.length <= limit) return;

  const countedByLlc =
    new Set(operands.map((operand) => (operand.kind === 'virtual' ? operand.name : operand))).size + extra.length;
  const position =
    [...values.values()].findLast((each) => verifier.slotClass(each)?.hasVGPRs) ?? [...values.values()].at(-1)!;
  verifier.report(
    operation.explicit[position]!,
    (gpus) =>
      `${opcode.name} can read ${counted(limit, 'scalar value')} on ${gpus}, and this reads ${names.length}: ${listOf(names)}`,
    {
      severity: countedByLlc > (isOverlooked ? 2 : limit) ? 'error' : 'warning',
      fixes: () =>
        names.length === limit + 1 && verifier.slotClass(position)?.hasVGPRs ? movingOut(verifier, position) : [],
    },
  );
}

const packedConstant: InstrCheck = {
  rules: [literalNotAllowed],
  concerns: ({ operands }) => operands.some(({ type }) => type === 'inline-c-av64-pseudo'),
  checkInstr(verifier) {
    if (isLiteral(verifier, 1))
      verifier.report(verifier.operation.explicit[1]!, `Each half must be an inline constant (${INLINE_VALUES})`, {
        severity: 'warning',
      });
  },
};

export const CONSTANT_RULES: readonly InstrCheck[] = [
  literalNotAllowed,
  vop3Literal,
  packedConstant,
  tooManyLiterals,
  constantBus,
];

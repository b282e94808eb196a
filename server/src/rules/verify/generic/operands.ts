// What the operands of a generic instruction must be, and which of them share a type.
import type { MachineOperand } from '../../../mir/operand.ts';
import { getOrCreate } from '../../../support/get-or-create.ts';
import { oneOf, type ByOpcode } from '../../../target/names.ts';
import { isSameType } from '../../../mir/generic-type.ts';
import { defineRule } from '../../define.ts';
import type { InstrVerifier } from '../../operation/verifier.ts';
import { converting, isCommonGeneric, isScalar, retyping, typedOf, type Typed } from './typed.ts';
import { integerConstant } from '../../../mir/build-mi.ts';
import { writingOperand } from '../../operation/syntax-fixes.ts';

interface Expectation {
  readonly what: string;
  readonly accepts: (operand: MachineOperand) => boolean;
}

const ofKind = (kind: MachineOperand['kind'], what: string): Expectation => ({
  what,
  accepts: (operand) => operand.kind === kind,
});
const inRange = (low: number, high: number): Expectation => ({
  what: high === Infinity ? `a number from ${low} up` : `a number from ${low} to ${high}`,
  accepts: (operand) => operand.kind === 'immediate' && operand.value >= low && operand.value <= high,
});
const NUMBER = ofKind('immediate', 'a number');
const BLOCK = ofKind('block', 'a block');
const JUMP_TABLE = ofKind('jump-table', 'a jump table');
const [FLAG, POSITIVE] = [inRange(0, 1), inRange(1, Infinity)];

/** By opcode and position. */
const EXPECTED: ByOpcode<Readonly<Record<number, Expectation>>> = {
  G_CONSTANT: { 1: ofKind('integer-constant', "a typed integer such as 'i32 1'") },
  G_FCONSTANT: { 1: ofKind('float-constant', "a typed number such as 'float 1.0'") },
  G_CONSTANT_POOL: { 1: ofKind('const', 'an entry of the constant pool') },
  G_BR: { 0: BLOCK },
  G_BRCOND: { 1: BLOCK },
  G_JUMP_TABLE: { 1: JUMP_TABLE },
  G_BRJT: { 1: JUMP_TABLE },
  G_ASSERT_SEXT: { 2: POSITIVE },
  G_ASSERT_ZEXT: { 2: POSITIVE },
  G_ASSERT_ALIGN: { 2: POSITIVE },
  G_SEXT_INREG: { 2: POSITIVE },
  G_EXTRACT: { 2: NUMBER },
  G_INSERT: { 3: NUMBER },
  G_EXTRACT_SUBVECTOR: { 2: NUMBER },
  G_INSERT_SUBVECTOR: { 3: NUMBER },
  G_DYN_STACKALLOC: { 2: NUMBER },
  G_IS_FPCLASS: { 2: inRange(0, 1023) },
  G_PREFETCH: { 1: FLAG, 2: inRange(0, 3), 3: FLAG },
  G_MEMCPY: { 3: FLAG },
  G_MEMMOVE: { 3: FLAG },
  G_MEMSET: { 3: FLAG },
  G_BZERO: { 2: FLAG },
  G_UBSANTRAP: { 0: inRange(-128, 127) },
  G_SHUFFLE_VECTOR: {
    3: { what: 'a shufflemask', accepts: (operand) => operand.kind === 'form' && operand.name === 'shufflemask' },
  },
};

function isTypedSlot(type: string | undefined): type is string {
  return type !== undefined && type.startsWith('generic-') && type !== 'generic-imm';
}

export const genericOperand = defineRule({
  code: 'verify/generic-operand',
  explanation:
    'An operand of a `G_` opcode is of the wrong kind or out of range. Values must be registers with a type: a ' +
    'number goes through `G_CONSTANT`.',
  concerns: isCommonGeneric,
  isStructural: true,
  checkInstr(verifier) {
    const { opcode, operation } = verifier;
    const { explicit, opcodeWord } = operation;
    if (explicit.length < opcode.operands.length && !opcode.isPhi) {
      return verifier.report(opcodeWord, `${opcode.name} needs at least ${opcode.operands.length} operands`);
    }
    explicit.forEach((operand, position) => {
      const expected = EXPECTED[opcode.name]?.[position];
      if (expected && !expected.accepts(operand)) {
        const result =
          opcode.name === 'G_CONSTANT' && operand.kind === 'immediate' ? typedOf(verifier, explicit[0]) : undefined;
        const typed = result && integerConstant(result.bits, operation.textOf(operand));
        return verifier.report(operand, `${opcode.name} needs ${expected.what} here`, {
          fixes: () => (typed ? [writingOperand(verifier, operand, typed)] : []),
        });
      }
      const isList = isMergeLike(opcode) || opcode.name === 'G_UNMERGE_VALUES';
      if (!isList && !isTypedSlot(opcode.operands[position]?.type) && !(opcode.isPhi && operand.kind === 'virtual'))
        return;
      if (operand.kind !== 'virtual')
        return verifier.report(operand, `${opcode.name} needs a register with a type here`);
      const { type, className, isUncertain } = verifier.registerOf(operand);
      if (type === undefined && !isUncertain && verifier.isa.registerClass(className ?? '_')) {
        verifier.report(
          operand,
          `${opcode.name} needs a type on %${operand.name}, which has only the class ${className}`,
        );
      }
    });
  },
});

export const genericTypeMismatch = defineRule({
  code: 'verify/generic-type-mismatch',
  explanation:
    'The operands of a `G_` opcode that share a type, such as all three of `G_ADD` or the inputs and result of ' +
    '`G_PHI`, have different ones. The fix extends or truncates a source, or changes the type of the result.',
  concerns: isCommonGeneric,
  isStructural: true,
  checkInstr(verifier) {
    const groups = new Map<string, Typed[]>();
    verifier.operation.explicit.forEach((operand, position) => {
      const [group, typed] = [typeGroupOf(verifier, position), typedOf(verifier, operand)];
      if (group && typed) getOrCreate(groups, group, () => []).push(typed);
    });
    for (const group of groups.values()) {
      const [first, second] = group;
      const odd = group.find((each) => !isSameType(each, first!));
      if (!odd) continue;
      // Where all the sources agree, the result is reported.
      const isResultWrong =
        first!.operand.isDef && group.length > 2 && group.slice(1).every((each) => isSameType(each, second!));
      const [wrong, model] = isResultWrong ? [first!, second!] : [odd, first!];
      const canConvert = isScalar(wrong) && isScalar(model) && !verifier.opcode.isPhi;
      verifier.report(
        wrong.operand,
        `${verifier.opcode.name} needs ${wrong.label} to have the type of ${model.label}`,
        {
          fixes: () =>
            wrong.operand.isDef
              ? retyping(verifier, wrong, model.text)
              : canConvert
                ? (wrong.bits > model.bits ? (['G_TRUNC'] as const) : (['G_ZEXT', 'G_SEXT'] as const)).flatMap((name) =>
                    converting(verifier, wrong, name, model.text),
                  )
                : [],
        },
      );
    }
  },
});

const isMergeLike = oneOf('G_MERGE_VALUES G_BUILD_VECTOR G_BUILD_VECTOR_TRUNC G_CONCAT_VECTORS');

function typeGroupOf({ opcode, operation }: InstrVerifier, position: number): string | undefined {
  if (opcode.isPhi) return 'all';
  if (opcode.name === 'G_UNMERGE_VALUES') return position < operation.explicit.length - 1 ? 'results' : undefined;
  const type = opcode.operands[isMergeLike(opcode) ? Math.min(position, 1) : position]?.type;
  return isTypedSlot(type) ? type : undefined;
}

export const genericIntrinsic = defineRule({
  code: 'verify/generic-intrinsic',
  explanation:
    'The four `G_INTRINSIC` opcodes say whether the intrinsic touches memory and whether it is convergent, and that ' +
    'must be true of it. The fix picks the right one.',
  concerns: oneOf(
    'G_INTRINSIC G_INTRINSIC_W_SIDE_EFFECTS G_INTRINSIC_CONVERGENT G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS',
  ),
  checkInstr(verifier) {
    const { opcode, operation, isa } = verifier;
    const named = operation.explicit.find((operand) => !operation.isBeforeOpcode(operand));
    if (named?.kind !== 'form' || named.name !== 'intrinsic') {
      return verifier.report(
        named ?? operation.opcodeWord,
        `The first source of ${opcode.name} must be 'intrinsic(@name)'`,
      );
    }
    const name = named.argument.text.trim().replace(/^@/, '');
    const intrinsic = isa.intrinsic(name);
    if (!intrinsic) return;
    const { isConvergent, hasSideEffects } = intrinsic;
    const right = `G_INTRINSIC${isConvergent ? '_CONVERGENT' : ''}${hasSideEffects ? '_W_SIDE_EFFECTS' : ''}` as const;
    if (right === opcode.name) return;
    const facts = `${isConvergent ? 'is' : 'is not'} convergent and has ${hasSideEffects ? '' : 'no '}side effects`;
    verifier.report(operation.opcodeWord, `${name} ${facts}, so it needs ${right}`, {
      fixes: () => [verifier.fix(`Use ${right}`, (fix) => fix.setOpcode(right))],
    });
  },
});

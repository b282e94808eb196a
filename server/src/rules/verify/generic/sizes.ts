// The sizes and shapes that each generic opcode asks of its types.
import type { InstrPart } from '../../../mir/operand.ts';
import type { OpcodeName } from '../../../target/names.ts';
import type { Fix } from '../../../fixes/fix.ts';
import { isSameElement } from '../../../mir/generic-type.ts';
import { defineRule } from '../../define.ts';
import type { InstrVerifier } from '../../operation/verifier.ts';
import { byOpcode, isScalar, retyping, type Shape, type Typed } from './typed.ts';
import { integerConstant } from '../../../mir/build-mi.ts';
import { writingOperand } from '../../operation/syntax-fixes.ts';

const FLOAT_BITS: Readonly<Record<string, number>> = {
  half: 16,
  bfloat: 16,
  float: 32,
  double: 64,
  x86_fp80: 80,
  fp128: 128,
  ppc_fp128: 128,
};
/** The type of an index into a vector on AMDGPU. */
const INDEX_BITS = 32;

/** Reports unless `holds`, with the opcode's name before `message`. Gives `holds`, so that demands can be chained. */
function demand(
  verifier: InstrVerifier,
  holds: boolean,
  at: InstrPart,
  message: () => string,
  fixes?: () => Fix[],
): boolean {
  if (!holds) verifier.report(at, `${verifier.opcode.name} ${message()}`, { fixes });
  return holds;
}

function sameLanes(verifier: InstrVerifier, a: Typed, b: Typed): boolean {
  return demand(
    verifier,
    a.count === b.count,
    b.operand,
    () => `needs as many elements in ${b.label} as in ${a.label}`,
  );
}

function isVector(verifier: InstrVerifier, type: Typed, wanted = true): boolean {
  return demand(
    verifier,
    (type.count !== undefined) === wanted,
    type.operand,
    () => `${wanted ? 'needs' : 'cannot take'} a vector, and ${type.label} is ${wanted ? 'not one' : 'one'}`,
  );
}

function sameElements(verifier: InstrVerifier, a: Typed, b: Typed): boolean {
  return demand(verifier, isSameElement(a, b), b.operand, () => `needs the elements of ${a.label} in ${b.label}`);
}

function otherOpcode(verifier: InstrVerifier, ...names: readonly OpcodeName[]): Fix[] {
  return names.flatMap((name) => verifier.fixIfValid(`Use ${name}`, (fix) => fix.setOpcode(name)));
}

function addsUp(verifier: InstrVerifier, whole: Typed, parts: readonly Typed[]): boolean {
  const total = parts.length * parts[0]!.bits;
  const message = (): string =>
    `has ${parts.length} × ${parts[0]!.text}, which is ${total} bits, but ${whole.label} has ${whole.bits}`;
  const fixes = (): Fix[] => (whole.operand.isDef && isScalar(whole) ? retyping(verifier, whole, `s${total}`) : []);
  return demand(verifier, total === whole.bits, whole.operand, message, fixes);
}

const resize =
  (isWidening: boolean): Shape =>
  (verifier, [to, from]) => {
    const isRight = isWidening ? to!.elementBits > from!.elementBits : to!.elementBits < from!.elementBits;
    const message = (): string =>
      `needs a result ${isWidening ? 'wider' : 'narrower'} than ${from!.label}, not ${to!.text}`;
    const floats: OpcodeName[] = ['G_FPEXT', 'G_FPTRUNC'];
    const others = floats.some((name) => name === verifier.opcode.name)
      ? floats
      : (['G_TRUNC', 'G_ZEXT', 'G_SEXT'] as const);
    if (sameLanes(verifier, to!, from!))
      demand(verifier, isRight, to!.operand, message, () => otherOpcode(verifier, 'COPY', ...others));
  };

const constant: Shape = (verifier, [result]) => {
  const value = verifier.operation.explicit[1];
  if (!isVector(verifier, result!, false) || (value?.kind !== 'integer-constant' && value?.kind !== 'float-constant'))
    return;
  const isInteger = value.kind === 'integer-constant';
  const bits = (isInteger ? Number(value.type.slice(1)) : FLOAT_BITS[value.type]) || result!.bits;
  const fixes = (): Fix[] => [
    ...(isInteger && /\d/.test(value.literal)
      ? [writingOperand(verifier, value, integerConstant(result!.bits, value.literal))]
      : []),
    ...retyping(verifier, result!, `s${bits}`),
  ];
  demand(verifier, bits === result!.bits, value, () => `has a constant of ${bits} bits for ${result!.label}`, fixes);
};

const narrowField: Shape = (verifier, [, source]) => {
  const [width, bits] = [verifier.operation.immediate(2) ?? 0, source!.elementBits];
  demand(
    verifier,
    width < bits,
    verifier.operation.explicit[2]!,
    () => `needs a width below the ${bits} bits of ${source!.label}`,
  );
};

function fitsAtOffset(verifier: InstrVerifier, whole: Typed, part: Typed): void {
  const offset = verifier.operation.explicit.at(-1)!;
  const end = part.bits + (offset.kind === 'immediate' ? Number(offset.value) : 0);
  if (
    demand(
      verifier,
      part.bits < whole.bits,
      part.operand,
      () => `needs ${part.label} to be smaller than ${whole.label}`,
    )
  ) {
    demand(verifier, end <= whole.bits, offset, () => `reaches bit ${end}, past the end of ${whole.label}`);
  }
}

function fitsAsSubvector(verifier: InstrVerifier, whole: Typed, part: Typed): void {
  const index = verifier.operation.explicit.at(-1)!;
  if (!isVector(verifier, whole) || !isVector(verifier, part) || !sameElements(verifier, whole, part)) return;
  const first = index.kind === 'immediate' ? Number(index.value) : 0;
  const fits = first >= 0 && first % part.count! === 0 && first + part.count! <= whole.count!;
  demand(
    verifier,
    fits,
    index,
    () => `needs an index that is a multiple of ${part.count} and keeps ${part.label} within ${whole.label}`,
  );
}

function indexes(verifier: InstrVerifier, vector: Typed, element: Typed, index: Typed): void {
  if (isVector(verifier, vector) && isVector(verifier, element, false)) {
    demand(
      verifier,
      index.bits === INDEX_BITS,
      index.operand,
      () => `needs an index of ${INDEX_BITS} bits, not ${index.label}`,
    );
  }
}

const shuffle: Shape = (verifier, [result, source]) => {
  const mask = verifier.operation.explicit[3]!;
  if (
    mask.kind !== 'form' ||
    !isVector(verifier, source!) ||
    !isVector(verifier, result!) ||
    !sameElements(verifier, source!, result!)
  )
    return;
  const picks = mask.argument.text.split(',').map(Number);
  if (
    demand(verifier, picks.length === result!.count, mask, () => `picks ${picks.length} elements for ${result!.label}`)
  ) {
    const count = 2 * source!.count!;
    demand(verifier, !picks.some((pick) => pick >= count), mask, () => `can pick only from elements 0 to ${count - 1}`);
  }
};

const MERGE_LIKE: readonly OpcodeName[] = [
  'G_MERGE_VALUES',
  'G_BUILD_VECTOR',
  'G_CONCAT_VECTORS',
  'G_BUILD_VECTOR_TRUNC',
];

/** Each of the merge-like opcodes is for one pairing of vectors and scalars. */
const gather =
  (
    makesVector: boolean,
    takesVectors: boolean,
    rest: (verifier: InstrVerifier, whole: Typed, parts: Typed[]) => void,
  ): Shape =>
  (verifier, [whole, ...parts]) => {
    const isRight = (whole!.count !== undefined) === makesVector && (parts[0]!.count !== undefined) === takesVectors;
    const message = (): string =>
      `makes a ${makesVector ? 'vector' : 'scalar'} of ${takesVectors ? 'vectors' : 'scalars'}, not ${whole!.text} of ${parts[0]!.text}`;
    if (demand(verifier, isRight, whole!.operand, message, () => otherOpcode(verifier, ...MERGE_LIKE)))
      rest(verifier, whole!, parts);
  };

function fillsElements(verifier: InstrVerifier, whole: Typed, parts: readonly Typed[]): boolean {
  const count = parts.length * (parts[0]!.count ?? 1);
  return demand(verifier, count === whole.count, whole.operand, () => `is given ${count} elements for ${whole.label}`);
}

const unmerge: Shape = (verifier, types) => {
  const [parts, whole] = [types.slice(0, -1), types.at(-1)!];
  const isOfPointers = whole.addressSpace !== undefined;
  if (
    parts[0]!.count !== undefined &&
    !(isVector(verifier, whole) && (isOfPointers || sameElements(verifier, parts[0]!, whole)))
  )
    return;
  addsUp(verifier, whole, parts);
};

const bitcast: Shape = (verifier, [to, from]) => {
  if (
    demand(
      verifier,
      to!.bits === from!.bits,
      to!.operand,
      () => `cannot change the size, from ${from!.label} to ${to!.text}`,
    )
  ) {
    demand(
      verifier,
      to!.text !== from!.text,
      to!.operand,
      () => `must change the type of ${from!.label}`,
      () => otherOpcode(verifier, 'COPY'),
    );
  }
};

const reduction: Shape = (verifier, [to]) => isVector(verifier, to!, false);

export const genericSize = defineRule({
  code: 'verify/generic-size',
  explanation:
    'The sizes or shapes of the types do not suit the `G_` opcode: an extension that does not widen, parts that do not ' +
    'add up to the whole, a constant of another width, a vector where a scalar belongs. The fix picks the matching ' +
    'opcode or type.',
  ...byOpcode({
    'CONSTANT FCONSTANT': constant,
    'SEXT ZEXT ANYEXT FPEXT': resize(true),
    'TRUNC TRUNC_SSAT_S TRUNC_SSAT_U TRUNC_USAT_U FPTRUNC': resize(false),
    'SEXT_INREG ASSERT_SEXT ASSERT_ZEXT': narrowField,
    BITCAST: bitcast,
    'INTTOPTR PTRTOINT ADDRSPACE_CAST IS_FPCLASS ICMP FCMP LROUND LLROUND': (verifier, [to, from]) =>
      sameLanes(verifier, to!, from!),
    'SCMP UCMP': (verifier, [to, from]) =>
      sameLanes(verifier, to!, from!) &&
      demand(verifier, to!.elementBits > 1, to!.operand, () => 'needs a result of at least 2 bits'),
    PTRMASK: (verifier, [to, , mask]) => sameLanes(verifier, to!, mask!),
    SELECT: (verifier, [to, condition]) => condition!.count === undefined || sameLanes(verifier, to!, condition!),
    'SHL LSHR ASHR ROTL ROTR': (verifier, [, value, amount]) => isVector(verifier, amount!, value!.count !== undefined),
    'SBFX UBFX': (verifier, [to]) => isVector(verifier, to!, false),
    BSWAP: (verifier, [to]) =>
      demand(verifier, to!.elementBits % 16 === 0, to!.operand, () => `needs a multiple of 16 bits, not ${to!.text}`),
    MERGE_VALUES: gather(false, false, addsUp),
    BUILD_VECTOR: gather(
      true,
      false,
      (verifier, whole, parts) => sameElements(verifier, whole, parts[0]!) && fillsElements(verifier, whole, parts),
    ),
    BUILD_VECTOR_TRUNC: gather(true, false, (verifier, whole, [part]) =>
      demand(
        verifier,
        part!.bits > whole.elementBits,
        part!.operand,
        () => `needs sources wider than the elements of ${whole.label}`,
      ),
    ),
    CONCAT_VECTORS: gather(
      true,
      true,
      (verifier, whole, parts) =>
        demand(verifier, parts.length > 1, parts[0]!.operand, () => 'needs at least two sources') &&
        fillsElements(verifier, whole, parts),
    ),
    UNMERGE_VALUES: unmerge,
    EXTRACT: (verifier, [part, whole]) => fitsAtOffset(verifier, whole!, part!),
    INSERT: (verifier, [whole, , part]) => fitsAtOffset(verifier, whole!, part!),
    EXTRACT_SUBVECTOR: (verifier, [part, whole]) => fitsAsSubvector(verifier, whole!, part!),
    INSERT_SUBVECTOR: (verifier, [whole, , part]) => fitsAsSubvector(verifier, whole!, part!),
    EXTRACT_VECTOR_ELT: (verifier, [element, vector, index]) => indexes(verifier, vector!, element!, index!),
    INSERT_VECTOR_ELT: (verifier, [vector, , element, index]) => indexes(verifier, vector!, element!, index!),
    SHUFFLE_VECTOR: shuffle,
    'VECREDUCE_SEQ_FADD VECREDUCE_SEQ_FMUL': (verifier, [to, start, vector]) =>
      isVector(verifier, to!, false) && isVector(verifier, start!, false) && isVector(verifier, vector!),
    'VECREDUCE_ADD VECREDUCE_MUL VECREDUCE_AND VECREDUCE_OR VECREDUCE_XOR': reduction,
    'VECREDUCE_SMAX VECREDUCE_SMIN VECREDUCE_UMAX VECREDUCE_UMIN VECREDUCE_FADD VECREDUCE_FMUL': reduction,
    'VECREDUCE_FMAX VECREDUCE_FMIN VECREDUCE_FMAXIMUM VECREDUCE_FMINIMUM': reduction,
  }),
});

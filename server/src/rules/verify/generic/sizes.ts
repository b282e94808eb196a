// The sizes and shapes that each generic opcode asks of its types.
import type { Span } from '../../../text/source.ts';
import { defineRule } from '../../define.ts';
import { rewrite } from '../../operation/mends.ts';
import type { Mend } from '../../operation/rule.ts';
import type { Subject } from '../../operation/subject.ts';
import { byOpcode, isScalar, retyping, type Shape, type Typed } from './typed.ts';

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
function demand(subject: Subject, holds: boolean, at: Span, message: () => string, mends?: () => Mend[]): boolean {
  if (!holds) subject.report(at, `${subject.opcode.name} ${message()}`, { mends: mends?.() });
  return holds;
}

function sameLanes(subject: Subject, a: Typed, b: Typed): boolean {
  return demand(subject, a.count === b.count, b.operand, () => `needs as many elements in ${b.label} as in ${a.label}`);
}

function isVector(subject: Subject, type: Typed, wanted = true): boolean {
  return demand(
    subject,
    (type.count !== undefined) === wanted,
    type.operand,
    () => `${wanted ? 'needs' : 'cannot take'} a vector, and ${type.label} is ${wanted ? 'none' : 'one'}`,
  );
}

function sameElements(subject: Subject, a: Typed, b: Typed): boolean {
  return demand(
    subject,
    a.elementText === b.elementText,
    b.operand,
    () => `needs the elements of ${a.label} in ${b.label}`,
  );
}

function otherOpcode(subject: Subject, ...names: readonly string[]): Mend[] {
  return names.flatMap((name) => subject.tried(`Use ${name}`, [subject.operation.opcodeWord, name]));
}

function addsUp(subject: Subject, whole: Typed, parts: readonly Typed[]): boolean {
  const total = parts.length * parts[0]!.bits;
  const message = (): string =>
    `has ${parts.length} × ${parts[0]!.text}, which is ${total} bits, but ${whole.label} has ${whole.bits}`;
  const mends = (): Mend[] => (whole.operand.isDef && isScalar(whole) ? retyping(whole, `s${total}`) : []);
  return demand(subject, total === whole.bits, whole.operand, message, mends);
}

const resize =
  (isWidening: boolean): Shape =>
  (subject, [to, from]) => {
    const isRight = isWidening ? to!.elementBits > from!.elementBits : to!.elementBits < from!.elementBits;
    const message = (): string =>
      `needs a result ${isWidening ? 'wider' : 'narrower'} than ${from!.label}, not ${to!.text}`;
    const others = subject.opcode.name.startsWith('G_FP') ? ['G_FPEXT', 'G_FPTRUNC'] : ['G_TRUNC', 'G_ZEXT', 'G_SEXT'];
    if (sameLanes(subject, to!, from!))
      demand(subject, isRight, to!.operand, message, () => otherOpcode(subject, 'COPY', ...others));
  };

const constant: Shape = (subject, [result]) => {
  const value = subject.operation.explicit[1];
  if (!isVector(subject, result!, false) || (value?.kind !== 'integer-constant' && value?.kind !== 'float-constant'))
    return;
  const isInteger = value.kind === 'integer-constant';
  const bits = (isInteger ? Number(value.type.slice(1)) : FLOAT_BITS[value.type]) || result!.bits;
  const text = `i${result!.bits} ${value.literal}`;
  const mends = (): Mend[] => [
    ...(isInteger && /\d/.test(value.literal) ? [rewrite(`Write '${text}'`, [value, text])] : []),
    ...retyping(result!, `s${bits}`),
  ];
  demand(subject, bits === result!.bits, value, () => `has a constant of ${bits} bits for ${result!.label}`, mends);
};

const narrowField: Shape = (subject, [, source]) => {
  const [width, bits] = [subject.operation.immediate(2) ?? 0, source!.elementBits];
  demand(
    subject,
    width < bits,
    subject.operation.explicit[2]!,
    () => `needs a width below the ${bits} bits of ${source!.label}`,
  );
};

function fitsAtOffset(subject: Subject, whole: Typed, part: Typed): void {
  const offset = subject.operation.explicit.at(-1)!;
  const end = part.bits + (offset.kind === 'immediate' ? Number(offset.value) : 0);
  if (
    demand(subject, part.bits < whole.bits, part.operand, () => `needs ${part.label} to be smaller than ${whole.label}`)
  ) {
    demand(subject, end <= whole.bits, offset, () => `reaches bit ${end}, past the end of ${whole.label}`);
  }
}

function fitsAsSubvector(subject: Subject, whole: Typed, part: Typed): void {
  const index = subject.operation.explicit.at(-1)!;
  if (!isVector(subject, whole) || !isVector(subject, part) || !sameElements(subject, whole, part)) return;
  const first = index.kind === 'immediate' ? Number(index.value) : 0;
  const fits = first >= 0 && first % part.count! === 0 && first + part.count! <= whole.count!;
  demand(
    subject,
    fits,
    index,
    () => `needs an index that is a multiple of ${part.count} and keeps ${part.label} within ${whole.label}`,
  );
}

function indexes(subject: Subject, vector: Typed, element: Typed, index: Typed): void {
  if (isVector(subject, vector) && isVector(subject, element, false)) {
    demand(
      subject,
      index.bits === INDEX_BITS,
      index.operand,
      () => `needs an index of ${INDEX_BITS} bits, not ${index.label}`,
    );
  }
}

const shuffle: Shape = (subject, [result, source]) => {
  const mask = subject.operation.explicit[3]!;
  if (
    mask.kind !== 'form' ||
    !isVector(subject, source!) ||
    !isVector(subject, result!) ||
    !sameElements(subject, source!, result!)
  )
    return;
  const picks = mask.argument.text.split(',').map(Number);
  if (
    demand(subject, picks.length === result!.count, mask, () => `picks ${picks.length} elements for ${result!.label}`)
  ) {
    const count = 2 * source!.count!;
    demand(subject, !picks.some((pick) => pick >= count), mask, () => `can pick only from elements 0 to ${count - 1}`);
  }
};

const GATHERERS = ['G_MERGE_VALUES', 'G_BUILD_VECTOR', 'G_CONCAT_VECTORS', 'G_BUILD_VECTOR_TRUNC'];

/** Each of the gathering opcodes is for one pairing of vectors and scalars. */
const gather =
  (
    makesVector: boolean,
    takesVectors: boolean,
    rest: (subject: Subject, whole: Typed, parts: Typed[]) => void,
  ): Shape =>
  (subject, [whole, ...parts]) => {
    const isRight = (whole!.count !== undefined) === makesVector && (parts[0]!.count !== undefined) === takesVectors;
    const message = (): string =>
      `makes a ${makesVector ? 'vector' : 'scalar'} of ${takesVectors ? 'vectors' : 'scalars'}, not ${whole!.text} of ${parts[0]!.text}`;
    if (demand(subject, isRight, whole!.operand, message, () => otherOpcode(subject, ...GATHERERS)))
      rest(subject, whole!, parts);
  };

function fillsElements(subject: Subject, whole: Typed, parts: readonly Typed[]): boolean {
  const count = parts.length * (parts[0]!.count ?? 1);
  return demand(subject, count === whole.count, whole.operand, () => `is given ${count} elements for ${whole.label}`);
}

const unmerge: Shape = (subject, types) => {
  const [parts, whole] = [types.slice(0, -1), types.at(-1)!];
  const isOfPointers = whole.addressSpace !== undefined;
  if (
    parts[0]!.count !== undefined &&
    !(isVector(subject, whole) && (isOfPointers || sameElements(subject, parts[0]!, whole)))
  )
    return;
  addsUp(subject, whole, parts);
};

const bitcast: Shape = (subject, [to, from]) => {
  if (
    demand(
      subject,
      to!.bits === from!.bits,
      to!.operand,
      () => `cannot change the size, from ${from!.label} to ${to!.text}`,
    )
  ) {
    demand(
      subject,
      to!.text !== from!.text,
      to!.operand,
      () => `must change the type of ${from!.label}`,
      () => otherOpcode(subject, 'COPY'),
    );
  }
};

const reduction: Shape = (subject, [to]) => isVector(subject, to!, false);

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
    'INTTOPTR PTRTOINT ADDRSPACE_CAST IS_FPCLASS ICMP FCMP LROUND LLROUND': (subject, [to, from]) =>
      sameLanes(subject, to!, from!),
    'SCMP UCMP': (subject, [to, from]) =>
      sameLanes(subject, to!, from!) &&
      demand(subject, to!.elementBits > 1, to!.operand, () => 'needs a result of at least 2 bits'),
    PTRMASK: (subject, [to, , mask]) => sameLanes(subject, to!, mask!),
    SELECT: (subject, [to, condition]) => condition!.count === undefined || sameLanes(subject, to!, condition!),
    'SHL LSHR ASHR ROTL ROTR': (subject, [, value, amount]) => isVector(subject, amount!, value!.count !== undefined),
    'SBFX UBFX': (subject, [to]) => isVector(subject, to!, false),
    BSWAP: (subject, [to]) =>
      demand(subject, to!.elementBits % 16 === 0, to!.operand, () => `needs a multiple of 16 bits, not ${to!.text}`),
    MERGE_VALUES: gather(false, false, addsUp),
    BUILD_VECTOR: gather(
      true,
      false,
      (subject, whole, parts) => sameElements(subject, whole, parts[0]!) && fillsElements(subject, whole, parts),
    ),
    BUILD_VECTOR_TRUNC: gather(true, false, (subject, whole, [part]) =>
      demand(
        subject,
        part!.bits > whole.elementBits,
        part!.operand,
        () => `needs sources wider than the elements of ${whole.label}`,
      ),
    ),
    CONCAT_VECTORS: gather(
      true,
      true,
      (subject, whole, parts) =>
        demand(subject, parts.length > 1, parts[0]!.operand, () => 'needs at least two sources') &&
        fillsElements(subject, whole, parts),
    ),
    UNMERGE_VALUES: unmerge,
    EXTRACT: (subject, [part, whole]) => fitsAtOffset(subject, whole!, part!),
    INSERT: (subject, [whole, , part]) => fitsAtOffset(subject, whole!, part!),
    EXTRACT_SUBVECTOR: (subject, [part, whole]) => fitsAsSubvector(subject, whole!, part!),
    INSERT_SUBVECTOR: (subject, [whole, , part]) => fitsAsSubvector(subject, whole!, part!),
    EXTRACT_VECTOR_ELT: (subject, [element, vector, index]) => indexes(subject, vector!, element!, index!),
    INSERT_VECTOR_ELT: (subject, [vector, , element, index]) => indexes(subject, vector!, element!, index!),
    SHUFFLE_VECTOR: shuffle,
    'VECREDUCE_SEQ_FADD VECREDUCE_SEQ_FMUL': (subject, [to, start, vector]) =>
      isVector(subject, to!, false) && isVector(subject, start!, false) && isVector(subject, vector!),
    'VECREDUCE_ADD VECREDUCE_MUL VECREDUCE_AND VECREDUCE_OR VECREDUCE_XOR': reduction,
    'VECREDUCE_SMAX VECREDUCE_SMIN VECREDUCE_UMAX VECREDUCE_UMIN VECREDUCE_FADD VECREDUCE_FMUL': reduction,
    'VECREDUCE_FMAX VECREDUCE_FMIN VECREDUCE_FMAXIMUM VECREDUCE_FMINIMUM': reduction,
  }),
});

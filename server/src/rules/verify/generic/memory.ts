// Pointers and memory operands of generic instructions.
import { indexBitsOf, parseType } from '../../../mir/generic-type.ts';
import { defineRule } from '../../define.ts';
import { insertion, rewrite } from '../../operation/mends.ts';
import type { Mend } from '../../operation/rule.ts';
import type { Subject } from '../../operation/subject.ts';
import { byOpcode, converting, isPointer, isScalar, type Shape, type Typed } from './typed.ts';

/** Reports the first of `types` that holds pointers when it must not, or the other way round. */
function holdsPointers(subject: Subject, wanted: boolean, ...types: readonly (Typed | undefined)[]): boolean {
  const wrong = types.find((type) => (type!.addressSpace !== undefined) !== wanted);
  const need = wanted ? 'needs a pointer, not' : 'cannot take the pointer';
  if (wrong) subject.report(wrong.operand, `${subject.opcode.name} ${need} ${wrong.label}`);
  return !wrong;
}

function addresses(subject: Subject, ...types: readonly (Typed | undefined)[]): void {
  const wrong = types.find((type) => !isPointer(type!));
  if (!wrong) return;
  const space = subject.operation.memory[0]?.addressSpace ?? 0;
  subject.report(wrong.operand, `The address of ${subject.opcode.name} must be a pointer, not ${wrong.label}`, {
    mends: isScalar(wrong) ? converting(wrong, 'G_INTTOPTR', `p${space}`) : [],
  });
}

const pointerAdd: Shape = (subject, [, base, offset]) => {
  if (!holdsPointers(subject, true, base) || !holdsPointers(subject, false, offset)) return;
  const bits = indexBitsOf(base!.addressSpace!);
  if (offset!.elementBits === bits) return;
  subject.report(offset!.operand, `An offset to ${base!.label} needs ${bits} bits, not ${offset!.text}`, {
    mends: isScalar(offset!) ? converting(offset!, offset!.bits > bits ? 'G_TRUNC' : 'G_SEXT', `s${bits}`) : [],
  });
};

const bitcast: Shape = (subject, [to, from]) => {
  if (isPointer(to!) === isPointer(from!)) return;
  const right = isPointer(to!) ? 'G_INTTOPTR' : 'G_PTRTOINT';
  subject.report(to!.operand, `G_BITCAST cannot turn ${from!.label} into ${to!.text}; that is what ${right} is for`, {
    mends: subject.tried(`Use ${right}`, [subject.operation.opcodeWord, right]),
  });
};

export const genericPointer = defineRule({
  code: 'verify/generic-pointer',
  explanation:
    'A `G_` opcode is given an integer where it needs a pointer, or the reverse, or an offset of the wrong width. The ' +
    'fix converts the value.',
  ...byOpcode({
    'LOAD SEXTLOAD ZEXTLOAD STORE': (subject, [, address]) => addresses(subject, address),
    'MEMCPY MEMCPY_INLINE MEMMOVE': (subject, [to, from]) => addresses(subject, to, from),
    'MEMSET BZERO PREFETCH BRJT': (subject, [address]) => addresses(subject, address),
    'JUMP_TABLE CONSTANT_POOL': (subject, [to]) => holdsPointers(subject, true, to),
    'INTTOPTR DYN_STACKALLOC': (subject, [to, from]) =>
      holdsPointers(subject, true, to) && holdsPointers(subject, false, from),
    PTRTOINT: (subject, [to, from]) => holdsPointers(subject, true, from) && holdsPointers(subject, false, to),
    PTRMASK: (subject, [to, , mask]) => holdsPointers(subject, true, to) && holdsPointers(subject, false, mask),
    PTR_ADD: pointerAdd,
    BITCAST: bitcast,
    ADDRSPACE_CAST(subject, [to, from]) {
      if (!holdsPointers(subject, true, to, from) || to!.addressSpace !== from!.addressSpace) return;
      subject.report(to!.operand, `G_ADDRSPACE_CAST must change the address space of ${from!.label}`, {
        mends: subject.tried('Use COPY', [subject.operation.opcodeWord, 'COPY']),
      });
    },
    'SEXT ZEXT ANYEXT FPEXT TRUNC TRUNC_SSAT_S TRUNC_SSAT_U TRUNC_USAT_U FPTRUNC SCMP UCMP IS_FPCLASS LROUND LLROUND': (
      subject,
      [to, from],
    ) => holdsPointers(subject, false, to, from),
  }),
});

const bytesOf = (bits: number): number => Math.ceil(bits / 8);

const access: Shape = (subject, [value, address]) => {
  const { opcode, operation } = subject;
  const [memory, second] = operation.memory;
  const isStore = opcode.name === 'G_STORE';
  const isExtending = !isStore && opcode.name !== 'G_LOAD';
  if (!memory) {
    const text = `(${isStore ? 'store' : 'load'} (${isExtending ? 's8' : value!.text}), addrspace ${address!.addressSpace})`;
    const mends: Mend[] = [rewrite(`Add ':: ${text}'`, insertion(operation.end, ` :: ${text}`))];
    return subject.report(operation.opcodeWord, `${opcode.name} needs a memory operand`, { mends });
  }
  if (second) return subject.report(second, `${opcode.name} takes exactly one memory operand`);
  const { bits, ordering = '' } = memory;
  if (bits !== undefined && (isExtending ? bits >= value!.bits : bytesOf(bits) > bytesOf(value!.bits))) {
    const limit = isExtending ? 'must be narrower than' : 'cannot be wider than';
    return subject.report(memory, `The ${bits} bits that ${opcode.name} accesses ${limit} ${value!.label}`, {
      mends: isExtending ? subject.tried('Use G_LOAD', [operation.opcodeWord, 'G_LOAD']) : [],
    });
  }
  const accessed = parseType(memory.size.text);
  const hasRange = opcode.name === 'G_LOAD' && memory.metadata.some(({ name }) => name === 'range');
  if (
    hasRange &&
    accessed &&
    (accessed.addressSpace !== undefined ||
      isScalar(accessed) !== isScalar(value!) ||
      (value!.count ?? accessed.count) !== accessed.count)
  ) {
    return subject.report(memory, `A !range needs integers of the same shape in memory and in ${value!.label}`);
  }
  if (ordering === 'acq_rel' || ordering === (isStore ? 'acquire' : 'release')) {
    subject.report(memory, `An atomic ${isStore ? 'store' : 'load'} cannot have the ordering ${ordering}`);
  }
};

const bulk =
  (...directions: readonly ('stores' | 'loads')[]): Shape =>
  (subject, types) => {
    const { memory, opcodeWord } = subject.operation;
    const { name } = subject.opcode;
    const isInOrder = directions.every(
      (direction, index) => memory[index]?.[direction] && memory[index].loads !== memory[index].stores,
    );
    if (!isInOrder || memory.length !== directions.length) {
      const wanted =
        directions.length > 1 ? 'two memory operands, a store and then a load' : 'one memory operand, a store';
      return subject.report(opcodeWord, `${name} needs ${wanted}`);
    }
    const [store, load = store] = memory;
    if (store!.bits !== undefined && load!.bits !== undefined && bytesOf(store!.bits) !== bytesOf(load!.bits)) {
      return subject.report(load!, `${name} loads ${load!.bits} bits but stores ${store!.bits}`);
    }
    // A named pointer brings its own address space.
    const index = memory.findIndex((each, at) => !each.pointer && each.addressSpace !== types[at]!.addressSpace);
    if (index >= 0)
      subject.report(memory[index]!, `This memory operand is not in the address space of ${types[index]!.label}`);
  };

export const genericMemoryOperand = defineRule({
  code: 'verify/generic-memory-operand',
  explanation:
    'A generic load or store needs exactly one memory operand, no wider than its value and narrower for an extending ' +
    'load. The fix adds one.',
  ...byOpcode({
    'LOAD SEXTLOAD ZEXTLOAD STORE': access,
    'MEMCPY MEMCPY_INLINE MEMMOVE': bulk('stores', 'loads'),
    'MEMSET BZERO': bulk('stores'),
  }),
});

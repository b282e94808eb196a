// Pointers and memory operands of generic instructions.
import type { Fix } from '../../../fixes/fix.ts';
import { indexBitsOf, parseType } from '../../../mir/generic-type.ts';
import { defineRule } from '../../define.ts';
import type { InstrVerifier } from '../../operation/verifier.ts';
import { byOpcode, converting, isPointer, isScalar, type Shape, type Typed } from './typed.ts';
import { memOperand } from '../../../mir/build-mi.ts';
import { addingMemOperand } from '../../operation/syntax-fixes.ts';

/** Reports the first of `types` that holds pointers when it must not, or the other way round. */
function holdsPointers(verifier: InstrVerifier, wanted: boolean, ...types: readonly (Typed | undefined)[]): boolean {
  const wrong = types.find((type) => (type!.addressSpace !== undefined) !== wanted);
  const need = wanted ? 'needs a pointer, not' : 'cannot take the pointer';
  if (wrong) verifier.report(wrong.operand, `${verifier.opcode.name} ${need} ${wrong.label}`);
  return !wrong;
}

function addresses(verifier: InstrVerifier, ...types: readonly (Typed | undefined)[]): void {
  const wrong = types.find((type) => !isPointer(type!));
  if (!wrong) return;
  const space = verifier.operation.memory[0]?.addressSpace ?? 0;
  verifier.report(wrong.operand, `The address of ${verifier.opcode.name} must be a pointer, not ${wrong.label}`, {
    fixes: () => (isScalar(wrong) ? converting(verifier, wrong, 'G_INTTOPTR', `p${space}`) : []),
  });
}

const pointerAdd: Shape = (verifier, [, base, offset]) => {
  if (!holdsPointers(verifier, true, base) || !holdsPointers(verifier, false, offset)) return;
  const bits = indexBitsOf(base!.addressSpace!);
  if (offset!.elementBits === bits) return;
  verifier.report(offset!.operand, `An offset to ${base!.label} needs ${bits} bits, not ${offset!.text}`, {
    fixes: () =>
      isScalar(offset!) ? converting(verifier, offset!, offset!.bits > bits ? 'G_TRUNC' : 'G_SEXT', `s${bits}`) : [],
  });
};

const bitcast: Shape = (verifier, [to, from]) => {
  if (isPointer(to!) === isPointer(from!)) return;
  const right = isPointer(to!) ? 'G_INTTOPTR' : 'G_PTRTOINT';
  verifier.report(to!.operand, `G_BITCAST cannot turn ${from!.label} into ${to!.text}; that is what ${right} is for`, {
    fixes: () => verifier.fixIfValid(`Use ${right}`, (fix) => fix.setOpcode(right)),
  });
};

export const genericPointer = defineRule({
  code: 'verify/generic-pointer',
  explanation:
    'A `G_` opcode is given an integer where it needs a pointer, or the reverse, or an offset of the wrong width. The ' +
    'fix converts the value.',
  ...byOpcode({
    'LOAD SEXTLOAD ZEXTLOAD STORE': (verifier, [, address]) => addresses(verifier, address),
    'MEMCPY MEMCPY_INLINE MEMMOVE': (verifier, [to, from]) => addresses(verifier, to, from),
    'MEMSET BZERO PREFETCH BRJT': (verifier, [address]) => addresses(verifier, address),
    'JUMP_TABLE CONSTANT_POOL': (verifier, [to]) => holdsPointers(verifier, true, to),
    'INTTOPTR DYN_STACKALLOC': (verifier, [to, from]) =>
      holdsPointers(verifier, true, to) && holdsPointers(verifier, false, from),
    PTRTOINT: (verifier, [to, from]) => holdsPointers(verifier, true, from) && holdsPointers(verifier, false, to),
    PTRMASK: (verifier, [to, , mask]) => holdsPointers(verifier, true, to) && holdsPointers(verifier, false, mask),
    PTR_ADD: pointerAdd,
    BITCAST: bitcast,
    ADDRSPACE_CAST(verifier, [to, from]) {
      if (!holdsPointers(verifier, true, to, from) || to!.addressSpace !== from!.addressSpace) return;
      verifier.report(to!.operand, `G_ADDRSPACE_CAST must change the address space of ${from!.label}`, {
        fixes: () => verifier.fixIfValid('Use COPY', (fix) => fix.setOpcode('COPY')),
      });
    },
    'SEXT ZEXT ANYEXT FPEXT TRUNC TRUNC_SSAT_S TRUNC_SSAT_U TRUNC_USAT_U FPTRUNC SCMP UCMP IS_FPCLASS LROUND LLROUND': (
      verifier,
      [to, from],
    ) => holdsPointers(verifier, false, to, from),
  }),
});

const bytesOf = (bits: number): number => Math.ceil(bits / 8);

const access: Shape = (verifier, [value, address]) => {
  const { opcode, operation } = verifier;
  const [memory, second] = operation.memory;
  const isStore = opcode.name === 'G_STORE';
  const isExtending = !isStore && opcode.name !== 'G_LOAD';
  if (!memory) {
    const parts = { loads: !isStore, stores: isStore, addressSpace: address!.addressSpace };
    const fixes = (): Fix[] => [addingMemOperand(verifier, memOperand(isExtending ? 's8' : value!.text, parts))];
    return verifier.report(operation.opcodeWord, `${opcode.name} needs a memory operand`, { fixes });
  }
  if (second) return verifier.report(second, `${opcode.name} takes exactly one memory operand`);
  const { bits, ordering = '' } = memory;
  if (bits !== undefined && (isExtending ? bits >= value!.bits : bytesOf(bits) > bytesOf(value!.bits))) {
    const limit = isExtending ? 'must be narrower than' : 'cannot be wider than';
    return verifier.report(memory, `The ${bits} bits that ${opcode.name} accesses ${limit} ${value!.label}`, {
      fixes: () => (isExtending ? verifier.fixIfValid('Use G_LOAD', (fix) => fix.setOpcode('G_LOAD')) : []),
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
    return verifier.report(memory, `A !range needs integers of the same shape in memory and in ${value!.label}`);
  }
  if (ordering === 'acq_rel' || ordering === (isStore ? 'acquire' : 'release')) {
    verifier.report(memory, `An atomic ${isStore ? 'store' : 'load'} cannot have the ordering ${ordering}`);
  }
};

const bulk =
  (...directions: readonly ('stores' | 'loads')[]): Shape =>
  (verifier, types) => {
    const { memory, opcodeWord } = verifier.operation;
    const { name } = verifier.opcode;
    const isInOrder = directions.every(
      (direction, index) => memory[index]?.[direction] && memory[index].loads !== memory[index].stores,
    );
    if (!isInOrder || memory.length !== directions.length) {
      const wanted =
        directions.length > 1 ? 'two memory operands, a store and then a load' : 'one memory operand, a store';
      return verifier.report(opcodeWord, `${name} needs ${wanted}`);
    }
    const [store, load = store] = memory;
    if (store!.bits !== undefined && load!.bits !== undefined && bytesOf(store!.bits) !== bytesOf(load!.bits)) {
      return verifier.report(load!, `${name} loads ${load!.bits} bits but stores ${store!.bits}`);
    }
    // A named pointer brings its own address space.
    const index = memory.findIndex((each, at) => !each.pointer && each.addressSpace !== types[at]!.addressSpace);
    if (index >= 0)
      verifier.report(memory[index]!, `This memory operand is not in the address space of ${types[index]!.label}`);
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

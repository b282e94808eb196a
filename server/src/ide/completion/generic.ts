// The default operands of the `G_` opcodes. The tables say which operands share a type, but not what it may be.
import { isGenericAtomicRmw, isGenericReduction } from '../../target/name-patterns.ts';
import { oneOf } from '../../target/names.ts';
import type { Opcode } from '../../target/opcode.ts';

export interface GenericOperands {
  /** Types. */
  readonly results: readonly string[];
  /** A type stands for a register, `block` for a block, and anything else for itself. */
  readonly sources: readonly string[];
  /** With its `::`, or empty. */
  readonly memory: string;
}

const [V2, V4] = ['<2 x s32>', '<4 x s32>'];
const [LOAD, STORE] = ['(load (s32), addrspace 1)', '(store (s32), addrspace 1)'];
const ATOMIC = '(load store seq_cst (s32), addrspace 1)';

/** The first that fits holds. For the others, every register is an s32 and every number 0. */
const FORMS: readonly (readonly [fits: (opcode: Opcode) => boolean, form: string])[] = [
  [oneOf('G_CONSTANT'), 's32 = i32 0'],
  [oneOf('G_FCONSTANT'), 's32 = float 0.0'],
  [oneOf('G_VSCALE'), 's32 = i32 1'],
  [oneOf('G_STEP_VECTOR'), '<vscale x 2 x s32> = i32 1'],
  [oneOf('G_SPLAT_VECTOR'), '<vscale x 2 x s32> = s32'],
  [oneOf('G_SEXT G_ZEXT G_ANYEXT G_FPEXT'), 's64 = s32'],
  [oneOf('G_TRUNC G_FPTRUNC G_TRUNC_SSAT_S G_TRUNC_SSAT_U G_TRUNC_USAT_U'), 's32 = s64'],
  [oneOf('G_SEXT_INREG G_ASSERT_SEXT G_ASSERT_ZEXT G_ASSERT_ALIGN'), 's32 = s32, 8'],
  [oneOf('G_BITCAST'), '<2 x s16> = s32'],
  [oneOf('G_INTTOPTR'), 'p1 = s64'],
  [oneOf('G_PTRTOINT'), 's64 = p1'],
  [oneOf('G_ADDRSPACE_CAST'), 'p0 = p1'],
  [oneOf('G_PTR_ADD G_PTRMASK'), 'p1 = p1, s64'],
  [oneOf('G_DYN_STACKALLOC'), 'p5 = s32, 4'],
  [oneOf('G_ICMP'), 's1 = intpred(eq), s32, s32'],
  [oneOf('G_FCMP'), 's1 = floatpred(oeq), s32, s32'],
  [oneOf('G_IS_FPCLASS'), 's1 = s32, 3'],
  [oneOf('G_SELECT'), 's32 = s1, s32, s32'],
  [oneOf('G_SADDO G_SSUBO G_SMULO G_UADDO G_USUBO G_UMULO'), 's32, s1 = s32, s32'],
  [oneOf('G_SADDE G_SSUBE G_UADDE G_USUBE'), 's32, s1 = s32, s32, s1'],
  [oneOf('G_AMDGPU_MAD_I64_I32 G_AMDGPU_MAD_U64_U32'), 's64, s1 = s32, s32, s64'],
  [oneOf('G_BR'), ' = block'],
  [oneOf('G_BRCOND'), ' = s1, block'],
  [oneOf('G_LOAD'), `s32 = p1 :: ${LOAD}`],
  [oneOf('G_SEXTLOAD G_ZEXTLOAD'), 's32 = p1 :: (load (s8), addrspace 1)'],
  [oneOf('G_STORE'), ` = s32, p1 :: ${STORE}`],
  [isGenericAtomicRmw, `s32 = p1, s32 :: ${ATOMIC}`],
  [oneOf('G_ATOMIC_CMPXCHG'), `s32 = p1, s32, s32 :: ${ATOMIC}`],
  [oneOf('G_ATOMIC_CMPXCHG_WITH_SUCCESS'), `s32, s1 = p1, s32, s32 :: ${ATOMIC}`],
  [oneOf('G_MEMCPY G_MEMMOVE'), ` = p1, p1, s64, 0 :: ${STORE}, ${LOAD}`],
  [oneOf('G_MEMCPY_INLINE'), ` = p1, p1, s64 :: ${STORE}, ${LOAD}`],
  [oneOf('G_MEMSET'), ` = p1, s8, s64, 0 :: ${STORE}`],
  [oneOf('G_BZERO'), ` = p1, s64, 0 :: ${STORE}`],
  [oneOf('G_PREFETCH'), ' = p1, 0, 0, 0'],
  [oneOf('G_MERGE_VALUES'), 's64 = s32, s32'],
  [oneOf('G_UNMERGE_VALUES'), 's32, s32 = s64'],
  [oneOf('G_BUILD_VECTOR'), `${V2} = s32, s32`],
  [oneOf('G_BUILD_VECTOR_TRUNC'), '<2 x s16> = s32, s32'],
  [oneOf('G_CONCAT_VECTORS'), `${V4} = ${V2}, ${V2}`],
  [oneOf('G_EXTRACT'), 's32 = s64, 0'],
  [oneOf('G_INSERT'), 's64 = s64, s32, 0'],
  [oneOf('G_EXTRACT_SUBVECTOR'), `${V2} = ${V4}, 0`],
  [oneOf('G_INSERT_SUBVECTOR'), `${V4} = ${V4}, ${V2}, 0`],
  [oneOf('G_EXTRACT_VECTOR_ELT'), `s32 = ${V2}, s32`],
  [oneOf('G_INSERT_VECTOR_ELT'), `${V2} = ${V2}, s32, s32`],
  [oneOf('G_SHUFFLE_VECTOR'), `${V2} = ${V2}, ${V2}, shufflemask(0,2)`],
  [oneOf('G_VECTOR_COMPRESS'), `${V2} = ${V2}, <2 x s1>, ${V2}`],
  [oneOf('G_VECREDUCE_SEQ_FADD G_VECREDUCE_SEQ_FMUL'), `s32 = s32, ${V2}`],
  [isGenericReduction, `s32 = ${V2}`],
  [oneOf('G_INTRINSIC'), 's32 = intrinsic(@llvm.amdgcn.workitem.id.x)'],
  [oneOf('G_INTRINSIC_W_SIDE_EFFECTS'), 's64 = intrinsic(@llvm.amdgcn.s.memtime)'],
  [oneOf('G_INTRINSIC_CONVERGENT'), 's32 = intrinsic(@llvm.amdgcn.readfirstlane), s32'],
  [oneOf('G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS'), ' = intrinsic(@llvm.amdgcn.s.barrier)'],
];

export function genericOperandsOf(opcode: Opcode): GenericOperands {
  const { operands, defCount } = opcode;
  const form = FORMS.find(([fits]) => fits(opcode))?.[1];
  if (form === undefined) {
    const all = operands.map(({ type }, position) => (position < defCount || /^generic-\d/.test(type) ? 's32' : '0'));
    return { results: all.slice(0, defCount), sources: all.slice(defCount), memory: '' };
  }
  const [results, sources, memory] = form.split(/ = | :: /);
  return {
    results: results ? results.split(', ') : [],
    sources: sources!.split(', '),
    memory: memory ? ` :: ${memory}` : '',
  };
}

export function isType(operand: string): boolean {
  return /^(?:[sp]\d|<)/.test(operand);
}

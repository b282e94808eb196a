// The default operands of the `G_` opcodes. The tables say which operands share a type, but not what it may be.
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

/** By the name without `G_`; the first that fits holds. For the others, every register is an s32 and every number 0. */
const FORMS: readonly (readonly [names: string, form: string])[] = [
  ['CONSTANT', 's32 = i32 0'],
  ['FCONSTANT', 's32 = float 0.0'],
  ['VSCALE', 's32 = i32 1'],
  ['STEP_VECTOR', '<vscale x 2 x s32> = i32 1'],
  ['SPLAT_VECTOR', '<vscale x 2 x s32> = s32'],
  ['(S|Z|ANY|FP)EXT', 's64 = s32'],
  ['(FP)?TRUNC(_[SU]SAT_[SU])?', 's32 = s64'],
  ['SEXT_INREG|ASSERT_.*', 's32 = s32, 8'],
  ['BITCAST', '<2 x s16> = s32'],
  ['INTTOPTR', 'p1 = s64'],
  ['PTRTOINT', 's64 = p1'],
  ['ADDRSPACE_CAST', 'p0 = p1'],
  ['PTR_ADD|PTRMASK', 'p1 = p1, s64'],
  ['DYN_STACKALLOC', 'p5 = s32, 4'],
  ['ICMP', 's1 = intpred(eq), s32, s32'],
  ['FCMP', 's1 = floatpred(oeq), s32, s32'],
  ['IS_FPCLASS', 's1 = s32, 3'],
  ['SELECT', 's32 = s1, s32, s32'],
  ['[SU](ADD|SUB|MUL)O', 's32, s1 = s32, s32'],
  ['[SU](ADD|SUB)E', 's32, s1 = s32, s32, s1'],
  ['AMDGPU_MAD_.*', 's64, s1 = s32, s32, s64'],
  ['BR', ' = block'],
  ['BRCOND', ' = s1, block'],
  ['LOAD', `s32 = p1 :: ${LOAD}`],
  ['[SZ]EXTLOAD', 's32 = p1 :: (load (s8), addrspace 1)'],
  ['STORE', ` = s32, p1 :: ${STORE}`],
  ['ATOMICRMW_.*', `s32 = p1, s32 :: ${ATOMIC}`],
  ['ATOMIC_CMPXCHG', `s32 = p1, s32, s32 :: ${ATOMIC}`],
  ['ATOMIC_CMPXCHG_WITH_SUCCESS', `s32, s1 = p1, s32, s32 :: ${ATOMIC}`],
  ['MEMCPY|MEMMOVE', ` = p1, p1, s64, 0 :: ${STORE}, ${LOAD}`],
  ['MEMCPY_INLINE', ` = p1, p1, s64 :: ${STORE}, ${LOAD}`],
  ['MEMSET', ` = p1, s8, s64, 0 :: ${STORE}`],
  ['BZERO', ` = p1, s64, 0 :: ${STORE}`],
  ['PREFETCH', ' = p1, 0, 0, 0'],
  ['MERGE_VALUES', 's64 = s32, s32'],
  ['UNMERGE_VALUES', 's32, s32 = s64'],
  ['BUILD_VECTOR', `${V2} = s32, s32`],
  ['BUILD_VECTOR_TRUNC', '<2 x s16> = s32, s32'],
  ['CONCAT_VECTORS', `${V4} = ${V2}, ${V2}`],
  ['EXTRACT', 's32 = s64, 0'],
  ['INSERT', 's64 = s64, s32, 0'],
  ['EXTRACT_SUBVECTOR', `${V2} = ${V4}, 0`],
  ['INSERT_SUBVECTOR', `${V4} = ${V4}, ${V2}, 0`],
  ['EXTRACT_VECTOR_ELT', `s32 = ${V2}, s32`],
  ['INSERT_VECTOR_ELT', `${V2} = ${V2}, s32, s32`],
  ['SHUFFLE_VECTOR', `${V2} = ${V2}, ${V2}, shufflemask(0,2)`],
  ['VECTOR_COMPRESS', `${V2} = ${V2}, <2 x s1>, ${V2}`],
  ['VECREDUCE_SEQ_.*', `s32 = s32, ${V2}`],
  ['VECREDUCE_.*', `s32 = ${V2}`],
  ['INTRINSIC', 's32 = intrinsic(@llvm.amdgcn.workitem.id.x)'],
  ['INTRINSIC_W_SIDE_EFFECTS', 's64 = intrinsic(@llvm.amdgcn.s.memtime)'],
  ['INTRINSIC_CONVERGENT', 's32 = intrinsic(@llvm.amdgcn.readfirstlane), s32'],
  ['INTRINSIC_CONVERGENT_W_SIDE_EFFECTS', ' = intrinsic(@llvm.amdgcn.s.barrier)'],
];

let patterns: readonly RegExp[] | undefined;

export function genericOperandsOf({ name, operands, defCount }: Opcode): GenericOperands {
  patterns ??= FORMS.map(([names]) => new RegExp(`^G_(?:${names})$`));
  const form = FORMS[patterns.findIndex((pattern) => pattern.test(name))]?.[1];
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

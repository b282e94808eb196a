// The spellings of MIR that only some releases read. The parser reads them all.
import type { ByOpcode, OpcodeName } from '../target/names.ts';
import { isIn, type Lifetime } from './lifetime.ts';

export const SPELLINGS = {
  /** `%vgpr0` for `$vgpr0`. */
  percentRegisters: { until: 7 },
  /** `savePoint: '%bb.1'`, where later releases have a list. */
  singleSavePoint: { until: 22 },
  /** `S_WAITCNT .Lgkmcnt_0`, and `regdef:VGPR_32` in INLINEASM. llc prints only these, and still reads numbers. */
  operandsInWords: { since: 23 },
  /** `i32`, `f32` and `bf16` beside `s32`. */
  integerAndFloatTypes: { since: 23 },
  /** `amdgpu9.42-amd-amdhsa`. */
  amdgpuTriple: { since: 23 },
} as const satisfies Record<string, Lifetime>;

const words = (text: string, lifetime: Lifetime = {}): [string, Lifetime][] =>
  text.split(/\s+/).map((word) => [word, lifetime]);

/** What may stand before an opcode. */
export const INSTRUCTION_FLAGS: ReadonlyMap<string, Lifetime> = new Map([
  ...words(`frame-setup frame-destroy nnan ninf nsz arcp contract afn reassoc nuw nsw nusw exact nofpexcept
            unpredictable noconvergent nneg disjoint samesign inbounds`),
  ...words('lr-split', { since: 23 }),
]);

export function instructionFlagsOf(major: number): string[] {
  return [...INSTRUCTION_FLAGS].filter(([, lifetime]) => isIn(major, lifetime)).map(([flag]) => flag);
}

/** What may stand before `load` or `store` without quotes. */
export const MEMORY_FLAGS = ['volatile', 'non-temporal', 'dereferenceable', 'invariant'];

/** By the earlier name. */
export const RENAMED_OPCODES: ByOpcode<OpcodeName> = {
  G_CTLZ_ZERO_UNDEF: 'G_CTLZ_ZERO_POISON',
  G_CTTZ_ZERO_UNDEF: 'G_CTTZ_ZERO_POISON',
  TENSOR_LOAD_TO_LDS: 'TENSOR_LOAD_TO_LDS_d4',
  TENSOR_LOAD_TO_LDS_D2: 'TENSOR_LOAD_TO_LDS_d2',
  TENSOR_STORE_FROM_LDS: 'TENSOR_STORE_FROM_LDS_d4',
  TENSOR_STORE_FROM_LDS_D2: 'TENSOR_STORE_FROM_LDS_d2',
};

/** Features, attributes and options of llc that only some releases have, for GPUs that all of them have. */
export const OPTION_NAMES: Readonly<Record<string, Lifetime>> = {
  tgsplit: { until: 23 },
  allocate1_5xvgprs: { until: 23 },
  'amdgpu-sgpr-hazard-wait': { until: 23 },
  'amdgpu-tg-split': { since: 23 },
};

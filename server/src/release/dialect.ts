// The spellings of MIR that only some releases read. The parser reads them all.
import type { Lifetime } from './lifetime.ts';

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

/** Features, attributes and options of llc that only some releases have, for GPUs that all of them have. */
export const OPTION_NAMES: Readonly<Record<string, Lifetime>> = {
  tgsplit: { until: 23 },
  allocate1_5xvgprs: { until: 23 },
  'amdgpu-sgpr-hazard-wait': { until: 23 },
  'amdgpu-tg-split': { since: 23 },
};

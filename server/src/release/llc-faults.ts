// Where llc differs from the hardware. A model asks for a fault by name, and only to follow that llc.
import type { FeatureName } from '../target/names.ts';
import type { Target } from '../target/target.ts';
import { isIn, LATEST, type Lifetime } from './lifetime.ts';

/**
 * `until: LATEST` means that every release has it. Where leaving a fault out asks for less than llc does, `source` shows
 * llc to be over-cautious.
 */
export const LLC_FAULTS = {
  'waitcnt-counts-lds-dma-on-lgkmcnt': {
    until: 23,
    what: 'A GLOBAL_LOAD_LDS counts on lgkmcnt as well as on vmcnt.',
    source: 'LLVM pull request 179305',
  },
  'waitcnt-misses-buffer-wbl2': {
    until: 23,
    what: 'BUFFER_WBL2 does not count on vmcnt.',
    source: 'LLVM pull request 178316',
  },
  'waitcnt-misses-buffer-inv': {
    until: LATEST,
    what: 'BUFFER_INV does not count on vmcnt.',
    source: 'LLVM pull request 220694',
  },
  'waitcnt-ignores-xcnt-drains': {
    until: 23,
    what: 'It waits for xcnt again after a branch, a call, a barrier or a message.',
    source: 'LLVM pull requests 198823 and 188527',
  },
  'waitcnt-widens-every-d16-access': {
    until: 23,
    what: 'Any access to half of a VGPR waits for the other half, not only that of a VALU.',
    source: 'LLVM pull request 194477',
  },
  'waitcnt-skips-older-async-marks': {
    until: LATEST,
    what: 'WAIT_ASYNCMARK waits for the copies of one mark, and forgets those of the marks before it.',
  },
  'waitcnt-misses-lds-dma-without-memoperand': {
    until: LATEST,
    what: 'An LDS access without memory operands does not wait for a DMA load.',
  },
  'waitcnt-ignores-auto-waitcnt': {
    until: LATEST,
    what: 'It waits again after a barrier that has waited by itself.',
    source: 'The definition of auto-waitcnt-before-barrier in AMDGPU.td',
  },
  'waitcnt-entry-by-header': {
    until: LATEST,
    what: 'A function is callable unless isEntryFunction is set, whatever its IR says.',
  },
  'waitcnt-misses-valu-sources': {
    until: LATEST,
    what: 'In expert scheduling mode, a load may overwrite a VGPR that a VALU instruction has yet to read.',
    source: 'LLVM pull request 201619',
  },
  'waitcnt-any-wait-implies-vm-vsrc': {
    until: LATEST,
    what: 'In expert scheduling mode, a wait for any memory counter stands for one on vm_vsrc at the same place, and only there.',
    source: 'LLVM pull requests 178711 and 212481',
  },
  'waitcnt-takes-lds-dma-for-valu': {
    until: 23,
    what: 'In expert scheduling mode, a copy between memory and LDS counts on va_vdst and not on vm_vsrc.',
    source: 'LLVM pull request 203292',
  },
  'waitcnt-counts-vop3px2-once': {
    until: 23,
    what: 'A scaled WMMA counts once on va_vdst, and not twice.',
    source: 'LLVM pull request 196353',
  },
  'waitcnt-emits-bvhcnt-on-gfx13': {
    since: 23,
    until: LATEST,
    what: 'It waits for bvhcnt on gfx13, where its assembler has no such instruction.',
  },
  'sgpr-wait-forgets-salu-vcc-write': {
    until: LATEST,
    what: 'An SALU read of VCC after a VALU write forgets an SALU write on another path.',
  },
} satisfies Record<string, Lifetime & { readonly what: string; readonly source?: string }>;

export type LlcFault = keyof typeof LLC_FAULTS;

export function hasFault(major: number, fault: LlcFault): boolean {
  return isIn(major, LLC_FAULTS[fault]);
}

/** For a correction that is itself in doubt. It then holds only where the file's own llc has it too. */
export function hasFaultInFile(major: number, { isa }: Target, fault: LlcFault): boolean {
  return hasFault(Math.min(major, isa.major), fault);
}

/** A fault of post-RA-hazard-rec. model/hazards/llc.ts applies it. */
export interface HazardFault extends Lifetime {
  readonly what: string;
  /** The hazards that it affects. Without the list, all. */
  readonly hazards?: readonly string[];
  readonly except?: readonly string[];
  /** It is only on GPUs with this feature. */
  readonly feature?: FeatureName;
  /** How far back llc looks, by hazard. */
  readonly windows?: Readonly<Record<string, number>>;
}

export const HAZARD_FAULTS = {
  'enters-block-once': {
    until: LATEST,
    what: 'The search enters each block once, so a long path can hide a shorter one. It believes any S_NOP immediate.',
    except: ['trans-result-use', 'lds-vmem-across-branch', 'valu-partial-forwarding', 'mask-read-then-sgpr-write'],
  },
  'fixed-window': {
    until: LATEST,
    what: 'One look-ahead serves several hazards, and a result that fills it ends the search for the other operands.',
    windows: {
      'mfma-srcab-after-mfma-write': 18,
      'mfma-srcc-after-mfma-write': 18,
      'mfma-srcc-after-accvgpr-write': 18,
      'mfma-srcab-after-accvgpr-write': 18,
      'accvgpr-read-after-accvgpr-write': 18,
      'accvgpr-write-after-accvgpr-write': 18,
    },
  },
  'short-mfma-window': {
    until: LATEST,
    what: 'The look-ahead is 19 wait states, and gfx950 needs up to 20.',
    feature: 'gfx90a-insts',
    windows: {
      'mfma-srcab-after-mfma-write': 19,
      'mfma-srcc-after-mfma-write': 19,
      'read-after-mfma-write': 19,
      'write-after-mfma-write': 19,
      'read-after-dot-write': 19,
      'write-after-dot-write': 19,
    },
  },
  'takes-last-mfma': {
    until: LATEST,
    what: 'The distance needed is that of the last MFMA that the search passed, related or not.',
    feature: 'gfx90a-insts',
    hazards: ['mfma-srcab-after-mfma-write', 'mfma-srcc-after-mfma-write'],
  },
  'takes-nearest-wmma': {
    since: 23,
    until: LATEST,
    what: 'The search ends at the nearest WMMA that any operand meets, so a short one can hide an earlier long one.',
    hazards: ['wmma-coexecution-wmma', 'wmma-coexecution-valu'],
  },
  'takes-first-wmma-class': {
    until: 23,
    windows: { 'wmma-coexecution-wmma': 9, 'wmma-coexecution-valu': 8 },
    what: 'It tries one class of WMMA after another, and stops at the first in range. We take that for the least need.',
    hazards: ['wmma-coexecution-wmma', 'wmma-coexecution-valu'],
  },
  'short-clause-window': {
    until: LATEST,
    what: 'An XNACK clause is followed for 5 instructions, or 19 in a function that uses $agpr0. Empty inline assembly and a bundled meta instruction end it.',
    shortest: 5,
    longest: 19,
  },
  'skips-headerless-bundle': {
    until: LATEST,
    what: 'In a bundle without a BUNDLE header, only the first member is checked.',
  },
  'skips-m0-consumer': {
    until: LATEST,
    what: 'A memory instruction that has an M0 hazard check gets no further check.',
    hazards: ['mem-after-accvgpr-read', 'mem-after-valu-write-and-accvgpr'],
  },
  'skips-bundled-memory': {
    until: LATEST,
    what: 'The check runs only in a function that has both LDS and vector memory accesses outside bundles.',
    hazards: ['lds-vmem-across-branch'],
  },
  'merges-past-inline-asm': {
    until: LATEST,
    what: 'The wait is merged into that of a later write, even past inline assembly that reads an SGPR.',
    hazards: ['mask-read-then-sgpr-write'],
  },
} as const satisfies Record<string, HazardFault & Record<string, unknown>>;

// The numbers in instructions' operands, as LLVM's SIDefines.h and AMDGPUAddrSpace.h have them.

/** SISrcMods: the bits of a `srcN_modifiers` operand. */
export const SrcMods = { neg: 1, abs: 2, negHi: 2, opSel: 4, opSelHi: 8, dstOpSel: 8, sext: 16 } as const;

/** By the value of `omod`. */
export const OMODS = ['mul:1', 'mul:2', 'mul:4', 'div:2'];

/** SdwaSel and DstUnused, by their values. */
export const SDWA_SELECTORS = ['BYTE_0', 'BYTE_1', 'BYTE_2', 'BYTE_3', 'WORD_0', 'WORD_1', 'DWORD'];
export const SDWA_UNUSED = ['UNUSED_PAD', 'UNUSED_SEXT', 'UNUSED_PRESERVE'];
export const SDWA_DWORD = SDWA_SELECTORS.indexOf('DWORD');
export const SDWA_PRESERVE = SDWA_UNUSED.indexOf('UNUSED_PRESERVE');

/** The bits of `cpol`. gfx12 has the temporal hint and the scope in the place of the first five. */
export const CPol = {
  glc: 1,
  slc: 2,
  dlc: 4,
  swzBeforeGfx12: 8,
  scc: 16,
  th: 7,
  scope: 24,
  nv: 32,
  swz: 64,
  scaleOffset: 2048,
} as const;

/** The ids that rules ask about; immediates/hwreg.ts has all, with their GPUs. */
export const Hwreg = { mode: 1, status: 2, trapsts: 3, statePriv: 4, schedMode: 26 } as const;

/** From gfx11. */
export const MSG_DEALLOC_VGPRS = 3;

export const AddressSpace = {
  flat: 0,
  global: 1,
  region: 2,
  local: 3,
  constant: 4,
  private: 5,
  bufferResource: 8,
} as const;

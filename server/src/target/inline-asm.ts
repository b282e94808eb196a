// The numbers in an INLINEASM's operands.

export const ASM_EFFECTS: Readonly<Record<string, number>> = {
  sideeffect: 1,
  mayload: 8,
  maystore: 16,
  isconvergent: 32,
  alignstack: 2,
  unwind: 64,
  attdialect: 0,
  inteldialect: 4,
};

/** By the low three bits of a flag word. */
export const ASM_KINDS = [undefined, 'reguse', 'regdef', 'regdef-ec', 'clobber', 'imm', 'mem', 'func'];

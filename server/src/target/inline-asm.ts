// The numbers in an INLINEASM's operands.

export const ASM_EFFECTS = {
  sideeffect: 1,
  mayload: 8,
  maystore: 16,
  isconvergent: 32,
  alignstack: 2,
  unwind: 64,
  attdialect: 0,
  inteldialect: 4,
} as const;

export type AsmEffect = keyof typeof ASM_EFFECTS;

/** By the low three bits of a flag word. */
const ASM_KINDS = [undefined, 'reguse', 'regdef', 'regdef-ec', 'clobber', 'imm', 'mem', 'func'];

/** As InlineAsm::Flag. The next flag word follows its operands. */
export interface AsmFlag {
  readonly kind: string | undefined;
  readonly operandCount: number;
  readonly isTied: boolean;
  /** The group that it is tied to, a memory constraint, or a register class. */
  readonly data: number;
}

export function decodeAsmFlag(word: number): AsmFlag {
  const [operandCount, data] = [(word >> 3) & 0x1fff, (word >>> 16) & 0x7fff];
  return { kind: ASM_KINDS[word & 7], operandCount, isTied: word >>> 31 === 1, data };
}

export function encodeAsmFlag({ kind, operandCount, isTied, data }: AsmFlag): number {
  return ASM_KINDS.indexOf(kind) + (operandCount << 3) + data * 2 ** 16 + (isTied ? 2 ** 31 : 0);
}

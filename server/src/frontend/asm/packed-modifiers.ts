// op_sel, op_sel_hi, neg_lo and neg_hi are lists with a bit for each source, and are kept in `srcN_modifiers`.
import type { Opcode } from '../../target/opcode.ts';
import { SrcMods } from '../../target/si-defines.ts';

/** Where one entry of a list is kept. The position is -1 for a source without modifiers. */
export interface PackedBit {
  readonly position: number;
  readonly bit: number;
}

const BITS: Readonly<Record<string, number>> = {
  'op_sel:': SrcMods.opSel,
  'op_sel_hi:': SrcMods.opSelHi,
  'neg_lo:': SrcMods.neg,
  'neg_hi:': SrcMods.negHi,
};

export function isPackedKeyword(keyword: string): boolean {
  return Object.hasOwn(BITS, keyword);
}

export function packedBitsOf(opcode: Opcode, keyword: string): PackedBit[] {
  const bit = BITS[keyword]!;
  const has = (source: number): boolean =>
    opcode.operandIndex(`src${source}`) >= 0 || opcode.operandIndex(`src${source}_modifiers`) >= 0;
  const count = opcode.isWMMA || opcode.isSWMMAC || has(2) ? 3 : has(1) ? 2 : 1;
  const bits = Array.from({ length: count }, (_, at) => ({ position: opcode.operandIndex(`src${at}_modifiers`), bit }));
  // The last entry chooses the half of the result.
  const hasResultEntry =
    keyword === 'op_sel:' && opcode.hasVOP3OpSel && opcode.defCount > 0 && !opcode.isVOP3P && !opcode.isMAI;
  return hasResultEntry ? [...bits, { position: bits[0]!.position, bit: SrcMods.dstOpSel }] : bits;
}

/** Packed math reads the high halves unless told otherwise. */
export function isOnByDefault(opcode: Opcode, keyword: string): boolean {
  return keyword === 'op_sel_hi:' && opcode.isPacked;
}

// The values that the immediate fields of an encoding can hold, as MIR writes them.
import { hasLiteralOffset, isAnyWait } from './name-patterns.ts';
import type { Opcode, OperandInfo } from './opcode.ts';
import type { Target } from './target.ts';

export type FieldRange = readonly [least: number, most: number];

const unsigned = (bits: number): FieldRange => [0, 2 ** bits - 1];
const signed = (bits: number): FieldRange => [-(2 ** (bits - 1)), 2 ** (bits - 1) - 1];
/** A bit pattern may be written either way. */
const pattern = (bits: number): FieldRange => [-(2 ** (bits - 1)), 2 ** bits - 1];
/** A mask made by inverting another has ones in all the bits above its field, as Triton's `S_WAITCNT -49164` does. */
const mask = (bits: number): FieldRange => [-(2 ** bits), 2 ** bits - 1];

/** One-bit fields are left out: llc prints them as 0, 1 or -1, and takes any number but 0 as set. */
const WIDTHS: Readonly<Record<string, number>> = {
  offset0: 8,
  offset1: 8,
  dpp8: 24,
  dmask: 4,
  en: 4,
  tgt: 6,
  omod: 2,
  dst_unused: 2,
  cbsz: 3,
  abid: 4,
  blgp: 3,
  attr: 6,
  attrchan: 2,
  waitvdst: 4,
  waitexp: 3,
  byte_sel: 2,
  format: 7,
};

/** Undefined where any value may stand, or a later pass makes it fit. */
export function fieldRange(opcode: Opcode, { name, type }: OperandInfo, target: Target): FieldRange | undefined {
  if (/^(?:reg-imm|kimm).*(?:32|16)$/.test(type) && !/v2\w+32$/.test(type)) return pattern(32);
  const range = namedRange(opcode, name, target);
  return range && opcode.isPseudo && target.encoding(opcode) === opcode ? undefined : range;
}

function namedRange(opcode: Opcode, name: string, target: Target): FieldRange | undefined {
  if (name === 'offset') return offsetRange(opcode, target);
  if (name === 'simm16' && opcode.isSOPP) return isAnyWait(opcode) ? mask(16) : pattern(16);
  if (name === 'row_mask' || name === 'bank_mask') return mask(4);
  return name in WIDTHS ? unsigned(WIDTHS[name]!) : undefined;
}

function offsetRange(opcode: Opcode, { generation }: Target): FieldRange | undefined {
  if (opcode.isDS) return opcode.name === 'DS_SWIZZLE_B32' ? pattern(16) : unsigned(16);
  if (opcode.isMUBUF || opcode.isMTBUF) return unsigned(generation >= 12 ? 23 : 12);
  if (opcode.isFLAT) {
    const bits = generation >= 12 ? 24 : generation === 10 ? 12 : 13;
    return opcode.isFlatGlobal || opcode.isFlatScratch || generation >= 12 ? signed(bits) : unsigned(bits - 1);
  }
  if (!opcode.isSMEM) return undefined;
  // Before gfx8 the offset counts dwords, and gfx7 has a form with a literal.
  if (generation < 8) return hasLiteralOffset(opcode) ? pattern(32) : unsigned(8);
  if (generation >= 12) return opcode.isBufferSMEM ? unsigned(23) : signed(24);
  return generation === 8 || opcode.isBufferSMEM ? unsigned(20) : signed(21);
}

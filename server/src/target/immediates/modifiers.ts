import { isCndmask } from '../name-patterns.ts';
import type { Opcode } from '../opcode.ts';
import { SrcMods } from '../si-defines.ts';
import { namesOfBits } from './named-numbers.ts';

/** The `srcN_modifiers` operand. Empty when the source is read as it is. */
export function formatSourceModifiers(opcode: Opcode, source: string, value: number): string {
  const has = (operand: string): boolean => opcode.operandIndex(operand) >= 0;
  const hasHalves = has('neg_lo') || has('neg_hi');
  const takesSign = !opcode.isSDWA || !isIntegerSource(opcode, source);
  const words = namesOfBits(value, [
    takesSign && (hasHalves ? 'neg_lo' : 'neg'),
    takesSign && (hasHalves && has('neg_hi') ? 'neg_hi' : 'abs'),
    'op_sel',
    // Outside VOP3P, the first source's modifiers also choose the half of the result.
    !opcode.isVOP3P && source === 'src0' && 'dst op_sel',
    'sext',
  ]);
  if (!opcode.isVOP3P) return words.join(' ');
  const isHigh = (value & SrcMods.opSelHi) !== 0;
  // Packed instructions read the high half by default; for the mixed-precision ones the bit means f16.
  if (has('op_sel_hi') ? isHigh !== opcode.isPacked : isHigh && opcode.isMAI) words.push(`op_sel_hi:${Number(isHigh)}`);
  return words.join(' ');
}

/** V_CNDMASK has integer operands, yet takes the modifiers of floats. */
function isIntegerSource(opcode: Opcode, source: string): boolean {
  const type = opcode.operands[opcode.operandIndex(source)]?.type ?? '';
  return type.includes('int') && !isCndmask(opcode);
}

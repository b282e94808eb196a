// Numbers in source operands. Their values are as in MIR: the bits of the operand's type, sign-extended from 32.
import type { Integer } from '../../mir/operand.ts';
import { formatFloatOperand } from '../../target/immediates/float.ts';
import { hex } from '../../target/immediates/named-numbers.ts';
import { isInlineConstant } from '../../target/inline-constants.ts';
import type { Target } from '../../target/target.ts';
import { bitsOfDouble, integerOf } from './expression.ts';

/** By `OperandInfo.type`. */
export function isSourceType(type: string): boolean {
  return type.startsWith('reg-') || type.startsWith('kimm') || type.startsWith('inline-');
}

export function bitsOfFloat(value: number, type: string): Integer {
  if (type.endsWith('64')) return integerOf(bitsOfDouble(value));
  if (type.includes('bf16')) return narrowed(value, 8, 7);
  if (type.includes('fp16') || type === 'kimm16') return narrowed(value, 5, 10);
  return new Int32Array(Float32Array.of(value).buffer)[0]!;
}

/** Rounds to nearest even, except for bfloat's 1/(2π), whose inline constant is truncated. */
function narrowed(value: number, exponentBits: number, fractionBits: number): number {
  const size = Math.abs(value);
  if (exponentBits === 8 && size.toFixed(4) === '0.1592') return 0x3e22;
  const bias = 2 ** (exponentBits - 1) - 1;
  const exponent = Math.max(Math.floor(Math.log2(size)), 1 - bias);
  const scaled = size / 2 ** (exponent - fractionBits);
  const fraction = Math.round(scaled) - Number(scaled % 2 === 0.5);
  const bits = Math.min((exponent + bias - 1) * 2 ** fractionBits + fraction, (2 * bias + 1) * 2 ** fractionBits);
  return (value < 0 || Object.is(value, -0) ? 0x8000 : 0) | (Number.isFinite(size) ? bits : 0);
}

export function bitsOfInteger(value: Integer, type: string, target: Target): Integer {
  if (typeof value !== 'number' || value > 0xffffffff || value < -0x80000000) return value;
  if (!type.endsWith('64')) return value | 0;
  // The 32-bit literal of a double is its high half.
  const isDouble = type.endsWith('fp64') || type === 'kimm64';
  return isDouble && !isInlineConstant(value, type, target) ? integerOf(BigInt(value) << 32n) : value;
}

export function printConstant(value: Integer, type: string, target: Target): string {
  const bits = BigInt(value);
  const isWide = type.endsWith('64');
  if (isInlineConstant(value, type, target)) {
    const small = BigInt.asIntN(isWide ? 64 : /(?<!v2\w+)16$/.test(type) ? 16 : 32, bits);
    const float = formatFloatOperand(type.replace('int16', 'int32'), bits);
    if (small >= -16n && small <= 64n) return String(small);
    if (float && !float.startsWith('<')) return float.replace(/^0\.159\d{0,2}$/, '0.15915494');
  }
  if (!isWide) return hex(BigInt.asUintN(/(?<!v2\w+)16$/.test(type) ? 16 : 32, bits));
  const isDouble = type.endsWith('fp64') || type === 'kimm64';
  if (isDouble && bits > 0n && bits >> 32n === 0n && target.has('64-bit-literals')) return `lit64(${hex(bits)})`;
  return hex(BigInt.asUintN(64, bits) >> (isDouble && BigInt.asUintN(32, bits) === 0n ? 32n : 0n));
}

// The values that a source operand holds for free. Any other takes a literal word after the instruction.
import type { Target } from './target.ts';

/** ±0.5, ±1, ±2 and ±4, then 1/(2π). */
const HALF = [0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118];
const BFLOAT = [0x3f00, 0xbf00, 0x3f80, 0xbf80, 0x4000, 0xc000, 0x4080, 0xc080, 0x3e22];
const SINGLE = [...BFLOAT.slice(0, -1).map((high) => high * 0x10000), 0x3e22f983];
const DOUBLE = [
  ...[0x3fe0n, 0xbfe0n, 0x3ff0n, 0xbff0n, 0x4000n, 0xc000n, 0x4010n, 0xc010n].map((high) => high << 48n),
  0x3fc45f306dc9c882n,
];

/** `type` is an `OperandInfo.type`. A value in a slot that is not a source is part of the encoding, and so free too. */
export function isInlineConstant(value: number | bigint, type: string, target: Target): boolean {
  if (type.startsWith('kimm') || type.includes('noinline')) return false;
  if (typeof value === 'number' && value >= 0 && value <= 64 && !type.endsWith('splat')) return true;
  const wide = BigInt.asIntN(64, BigInt(value));
  const low = Number(BigInt.asUintN(32, wide));
  const isAmong = <T>(patterns: readonly T[], bits: T): boolean =>
    patterns.includes(bits) && (bits !== patterns.at(-1) || target.has('inv-2pi-inline-imm'));
  const is32 = (bits: number, patterns = SINGLE): boolean => isSmall(bits | 0) || isAmong(patterns, bits);
  const is16 = (patterns: readonly number[]): boolean =>
    wide >= -0x8000 && wide <= 0xffff && (isSmall((low << 16) >> 16) || isAmong(patterns, low & 0xffff));

  switch (type.slice(type.lastIndexOf('-') + 1)) {
    case 'int32':
    case 'fp32':
    case 'v2int32':
    case 'v2fp32':
    case 'v2int16':
      return is32(low);
    case 'int64':
    case 'fp64':
    case 'v2int64':
    case 'v2fp64':
      return isSmall(wide) || isAmong(DOUBLE, BigInt.asUintN(64, wide));
    case 'int16':
      return isSmall(wide);
    case 'fp16':
      return is16(HALF);
    case 'bf16':
      return is16(BFLOAT);
    case 'v2fp16':
      return is32(low, HALF);
    case 'v2bf16':
      return is32(low, BFLOAT);
    case 'splat':
      return target.generation < 11 ? is32(low, HALF) : low >>> 16 === (low & 0xffff) && is32(low & 0xffff, HALF);
    case 'pseudo':
      return is32(low) && is32(Number(BigInt.asUintN(32, wide >> 32n)));
    default:
      return true;
  }
}

function isSmall(value: number | bigint): boolean {
  return value >= -16 && value <= 64;
}

// MIR writes a floating-point immediate as the integer that has its bits.

const FORMATS = {
  fp16: { exponentBits: 5, fractionBits: 10 },
  bf16: { exponentBits: 8, fractionBits: 7 },
  fp32: { exponentBits: 8, fractionBits: 23 },
} as const;

export type FloatFormat = keyof typeof FORMATS | 'fp64';

/** The floats that need no literal. The assembler prints them as floats in integer operands too. */
const INLINE_CONSTANTS = /^(?:-?(?:0\.5|1\.0|2\.0|4\.0)|0\.15915494(?:309189532)?)$/;

/** By the operand's type in the tables. Undefined where the value is an integer. */
export function formatFloatOperand(type: string, value: bigint): string | undefined {
  // These are inline integers even in a float operand.
  if (value >= -16n && value <= 64n) return undefined;
  const [, isPair, format] = /(v2)?(fp16|bf16|fp32|fp64|int32|int64)/.exec(type.replace('kimm', 'fp')) ?? [];
  if (!format) return undefined;
  if (format === 'int32' || format === 'int64') {
    const bits = format === 'int32' ? 32 : 64;
    const text = fits(value, bits) ? formatFloat(`fp${bits}`, value) : '';
    return INLINE_CONSTANTS.test(text) ? text : undefined;
  }
  const element = format as FloatFormat;
  const bits = Number(format.slice(2));
  if (isPair && bits === 16 && BigInt.asUintN(32, value) >> 16n !== 0n) {
    return fits(value, 32) ? `<${formatFloat(element, value)}, ${formatFloat(element, value >> 16n)}>` : undefined;
  }
  // A 64-bit float operand takes a 32-bit literal as its high half.
  if (bits === 64 && value > 0n && value >> 32n === 0n) return formatFloat(element, value << 32n);
  return fits(value, bits) ? formatFloat(element, value) : undefined;
}

/** The shortest decimal that gives the same bits. Bits beyond the format are ignored. */
export function formatFloat(format: FloatFormat, bits: bigint): string {
  if (format === 'fp64') return spell(new Float64Array(BigUint64Array.of(BigInt.asUintN(64, bits)).buffer)[0]!);
  const { exponentBits, fractionBits } = FORMATS[format];
  const field = (shift: number, width: number): number => Number(BigInt.asUintN(width, bits >> BigInt(shift)));
  const [fraction, exponent] = [field(0, fractionBits), field(fractionBits, exponentBits)];
  const sign = field(fractionBits + exponentBits, 1) ? -1 : 1;
  if (exponent === 2 ** exponentBits - 1) return spell(fraction ? NaN : sign * Infinity);

  const unit = 2 ** (Math.max(exponent, 1) - (2 ** (exponentBits - 1) - 1) - fractionBits);
  const exact = (exponent ? 2 ** fractionBits + fraction : fraction) * unit;
  if (Number.isInteger(exact) && exact < 1e10) return spell(sign * exact);
  // Below a power of two, floats are twice as dense.
  const tolerance = unit / (fraction === 0 ? 4 : 2);
  for (let digits = 1; ; digits++) {
    const rounded = Number(exact.toPrecision(digits));
    if (Math.abs(rounded - exact) < tolerance) return spell(sign * rounded);
  }
}

function fits(value: bigint, bits: number): boolean {
  return BigInt.asIntN(bits, value) === value || BigInt.asUintN(bits, value) === value;
}

function spell(value: number): string {
  if (Number.isNaN(value)) return 'nan';
  if (!Number.isFinite(value)) return value > 0 ? 'inf' : '-inf';
  if (Object.is(value, -0)) return '-0.0';
  const size = Math.abs(value);
  const text = size >= 1e10 || (size > 0 && size < 1e-4) ? value.toExponential() : String(value);
  return text.includes('.') ? text : text.replace(/e|$/, '.0$&');
}

// Byte offsets as a constant plus multiples of IR values, after BasicAA's LinearExpression.
import { lowestBitOf, type KnownBits } from './known-bits.ts';

export interface VariableIndex {
  /** Equal for two that have the same value. */
  readonly key: string;
  /** The IR value. */
  readonly name: string;
  readonly scale: bigint;
  readonly bits: KnownBits;
  /** The multiplication by the scale does not wrap as a signed number. */
  readonly isNsw: boolean;
  /** Nor as an unsigned one, and neither does the sum: the index only leads away from the base. */
  readonly isNuw: boolean;
  /** It extends a narrower `key + constant` that may wrap, so the constant could not be taken out. */
  readonly narrow?: { readonly key: string; readonly constant: bigint; readonly width: number };
}

export interface LinearExpression {
  readonly constant: bigint;
  readonly indices: readonly VariableIndex[];
}

export function constantOf(constant: bigint): LinearExpression {
  return { constant, indices: [] };
}

export function sum(a: LinearExpression, b: LinearExpression): LinearExpression {
  const indices = new Map(a.indices.map((index) => [index.key, index]));
  for (const index of b.indices) {
    const same = indices.get(index.key);
    const merged = same ? { ...index, scale: same.scale + index.scale, isNsw: false, isNuw: false } : index;
    if (merged.scale === 0n) indices.delete(index.key);
    else indices.set(index.key, merged);
  }
  return { constant: a.constant + b.constant, indices: [...indices.values()] };
}

export function scaled(of: LinearExpression, factor: bigint, isNsw = true, isNuw = true): LinearExpression {
  if (factor === 0n) return constantOf(0n);
  const indices = of.indices.map((index) => ({
    ...index,
    scale: index.scale * factor,
    isNsw: index.isNsw && isNsw,
    isNuw: index.isNuw && isNuw,
  }));
  return { constant: of.constant * factor, indices };
}

/** Whether `size` bytes at `distance` always miss the `otherSize` bytes at 0. Addresses wrap at `width` bits. */
export function isDisjoint(distance: LinearExpression, size: bigint, otherSize: bigint, width: number): boolean {
  const space = 1n << BigInt(width);
  const misses = (least: bigint, spread: bigint, modulus: bigint): boolean => {
    const start = ((least % modulus) + modulus) % modulus;
    return start >= otherSize && start + spread + size <= modulus;
  };
  let [least, spread, divisor] = [distance.constant, 0n, 0n];
  for (const { scale, bits, isNsw, isNuw } of distance.indices) {
    const magnitude = abs(scale);
    const step = magnitude * lowestBitOf(bits.maybe);
    divisor = gcd(divisor, isNsw ? step : lowestBitOf(step));
    // No object fills half of its address space.
    const isCapped = isNuw && magnitude * bits.maybe >= space / 2n;
    const [low, high] = isCapped ? [0n, space / 2n] : [magnitude * bits.one, magnitude * bits.maybe];
    least += scale > 0n ? low : -high;
    spread += high - low;
  }
  if (misses(least, spread, space) || (divisor > 0n && misses(distance.constant, 0n, divisor))) return true;
  const gap = leastGapOf(distance.indices) - abs(distance.constant);
  return gap >= size && gap >= otherSize;
}

/** `zext(x + 1)` and `zext(x)` are at least 1 apart, whether the sum wraps or not. */
function leastGapOf(indices: readonly VariableIndex[]): bigint {
  const [a, b] = indices;
  if (indices.length !== 2 || !a?.narrow || a.narrow.key !== b?.narrow?.key || a.scale !== -b.scale) return 0n;
  return abs(BigInt.asIntN(a.narrow.width, a.narrow.constant - b.narrow.constant) * a.scale);
}

function abs(value: bigint): bigint {
  return value < 0n ? -value : value;
}

function gcd(a: bigint, b: bigint): bigint {
  while (b !== 0n) [a, b] = [b, a % b];
  return a;
}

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
    const merged = same ? merge(same, index) : index;
    if (merged.scale === 0n) indices.delete(index.key);
    else indices.set(index.key, merged);
  }
  return { constant: a.constant + b.constant, indices: [...indices.values()] };
}

function merge(a: VariableIndex, b: VariableIndex): VariableIndex {
  const scale = a.scale + b.scale;
  const isNuw = (a.isNuw && b.isNuw) || [a, b].some((part) => part.isNuw && abs(scale) <= abs(part.scale));
  return { ...b, scale, isNsw: false, isNuw };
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
  let [least, spread, residue, divisor] = [distance.constant, 0n, distance.constant, 0n];
  const capped = new Set<boolean>();
  for (const { scale, bits, isNsw, isNuw } of distance.indices) {
    const magnitude = abs(scale);
    const lowestUnknown = lowestBitOf(bits.maybe & ~bits.one);
    residue += scale * (bits.one & (lowestUnknown - 1n));
    divisor = gcd(divisor, isNsw ? magnitude * lowestUnknown : lowestBitOf(magnitude * lowestUnknown));
    let [low, high] = [magnitude * bits.one, magnitude * bits.maybe];
    if (isNuw && high >= space / 2n) {
      // No object fills half of its address space, however many indices lead into it.
      if (low >= space / 2n) low = 0n;
      high = capped.has(scale > 0n) ? low : space / 2n;
      capped.add(scale > 0n);
    }
    least += scale > 0n ? low : -high;
    spread += high - low;
  }
  if (misses(least, spread, space) || (divisor > 0n && misses(residue, 0n, divisor))) return true;
  const gap = leastGapOf(distance.indices) - abs(distance.constant);
  return gap >= size && gap >= otherSize;
}

/** The least magnitude of the indices' sum. */
function leastGapOf(indices: readonly VariableIndex[]): bigint {
  const [a, b] = indices;
  if (a && !b) return a.isNsw && a.bits.one !== 0n ? abs(a.scale) : 0n;
  // `zext(x + 1)` and `zext(x)` are at least 1 apart, whether the sum wraps or not.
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

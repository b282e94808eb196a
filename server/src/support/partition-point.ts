/** The index of the first item that fails `isBefore`. All that pass it must stand at the front. */
export function partitionPoint<T>(items: readonly T[], isBefore: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isBefore(items[middle]!)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A walk in order asks for values that are this close to the last. */
const NEAR = 4;

/** How many of the sorted numbers are at most `value`. It is quickest when that is `guess`, or a few more. */
export function countUpTo(sorted: ArrayLike<number>, value: number, guess = 0): number {
  let low = guess > 0 && sorted[guess - 1]! > value ? 0 : guess;
  for (let high = sorted.length, near = low + NEAR; low < high;) {
    const middle = low < near ? low : (low + high) >> 1;
    if (sorted[middle]! <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

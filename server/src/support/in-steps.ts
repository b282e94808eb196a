/** Long work. Its caller may do other things at each `yield`, or stop. */
export type Steps<Result = void> = Generator<void, Result>;

/** Few enough that a step takes about a millisecond where an item takes some microseconds. */
export const ITEMS_PER_STEP = 256;

export function* forEachInSteps<T>(items: readonly T[], visit: (item: T, at: number) => void): Steps {
  for (let start = 0; start < items.length; start += ITEMS_PER_STEP) {
    if (start > 0) yield;
    const end = Math.min(items.length, start + ITEMS_PER_STEP);
    for (let at = start; at < end; at++) visit(items[at]!, at);
  }
}

import { PerformanceObserver } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';

const MEGABYTE = 2 ** 20;
/** A major collection slows a dozen edits, so the old generation gets this much room in any case. */
const FREE_SIZE = 160 * MEGABYTE;
/** Beyond that, its growth between two major collections. */
const LEAST_GROWTH = 36 * MEGABYTE;
/** Of its size. With less, a file that needs hundreds of megabytes would open slowly; the most is V8's own. */
const [LEAST_PERCENT, MOST_PERCENT] = [30, 300];

/** Sets V8 up for a process that reads a file once, and then takes many small edits. */
export function tuneForEdits(): void {
  // All that opening a file makes survives. V8 would conclude that the same code's objects are old after each edit too.
  setFlagsFromString('--no-allocation-site-pretenuring');
  // An edit takes paths that opening a file did not. Inlined code would be thrown away and compiled again for each.
  setFlagsFromString('--no-turbo-inlining');
  limitGrowth();
  new PerformanceObserver(limitGrowth).observe({ type: 'gc' });
}

/** Left alone, V8 lets the heap grow to four times what is live. It takes a limit only as a share. */
function limitGrowth(): void {
  const old = getHeapSpaceStatistics().filter(({ space_name: name }) => !name.startsWith('new_'));
  const used = old.reduce((sum, space) => sum + space.space_used_size, 0);
  const percent = Math.round((100 * Math.max(FREE_SIZE - used, LEAST_GROWTH)) / used);
  setFlagsFromString(`--heap-growing-percent=${Math.max(LEAST_PERCENT, Math.min(percent, MOST_PERCENT))}`);
}

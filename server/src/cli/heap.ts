// Whether a file fits into V8's heap. When the main thread runs out of it, V8 ends the process with a stack trace.
import { Refusal } from './command.ts';

export const MIB = 2 ** 20;
/** The most that a byte of usual input takes, in one long function of assembly. */
export const MEMORY_PER_BYTE = 64;
/** What a byte takes in the text and its lines alone. */
const LEAST_MEMORY_PER_BYTE = 3;

/** Such a file gets a worker even alone, since a worker's end can be reported. */
export function mayFillHeap(size: number): boolean {
  // A small file would notice the loading of node:v8.
  return size > MIB && size * MEMORY_PER_BYTE > heapLimit();
}

/** One string that is too large for the heap ends the process even in a worker. */
export function requireTextFits(size: number): void {
  if (size > MIB && size * LEAST_MEMORY_PER_BYTE > heapLimit()) throw outOfMemory();
}

export function outOfMemory(): Refusal {
  const more = 2 ** (Math.round(Math.log2(heapLimit() / MIB)) + 1);
  return new Refusal(
    `out of memory; cut it down to the functions that you need, or set NODE_OPTIONS=--max-old-space-size=${more}`,
  );
}

function heapLimit(): number {
  return process.getBuiltinModule('node:v8').getHeapStatistics().heap_size_limit;
}

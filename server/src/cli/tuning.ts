/** About 6,000 instructions of assembly, whose lines are short. */
const LARGE_FILE = 2 ** 18;

/**
 * A run is over before V8's most inlined code has repaid its compilation. Small files go without: the saved bytecode
 * is made with one, and fits only unchanged flags.
 */
export function tuneFor(text: string): void {
  // Loading node:v8 loads all of Node's streams, which a small file would notice.
  if (text.length > LARGE_FILE)
    process.getBuiltinModule('node:v8').setFlagsFromString('--max-inlined-bytecode-size-cumulative=100');
}

/** Beyond this much input for each worker, inlined code repays its compilation. */
const LONG_RUN = 2 ** 24;

/** Each worker compiles its own code, on cores that are all busy, and small files make much code warm and little hot. */
export function tuneForWorkers(sizes: readonly number[], workers: number): void {
  const total = sizes.reduce((sum, size) => sum + size, 0);
  if (total < sizes.length * LARGE_FILE && total < workers * LONG_RUN)
    process.getBuiltinModule('node:v8').setFlagsFromString('--no-turbo-inlining');
}

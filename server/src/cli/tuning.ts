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

// How many worker threads a command uses.
import { Refusal } from './command.ts';
import { MEMORY_PER_BYTE, MIB } from './heap.ts';

/** Less input does not repay a worker's start, its own tables and its own compiled code. */
const INPUT_PER_WORKER = MIB / 2;
const MEMORY_OF_IDLE_WORKER = 150 * MIB;

/** For `parseArgs`. */
export const JOBS_OPTION = { jobs: { type: 'string', short: 'j' } } as const;

export function jobsOf(text: string | undefined): number | undefined {
  if (text !== undefined && !/^[1-9]\d*$/.test(text))
    throw new Refusal(`--jobs: '${text}' is not a whole number from 1; leave it out to use all cores`);
  return text === undefined ? undefined : Number(text);
}

interface Machine {
  readonly cores: number;
  readonly memory: number;
}

/** How many of the files with these sizes to work on at a time. The largest must fit into half of the memory together. */
export function concurrencyFor(sizes: readonly number[], jobs: number | undefined, machine = thisMachine): number {
  const largestFirst = sizes.toSorted((a, b) => b - a);
  const besideLargest = largestFirst.slice(1).reduce((sum, size) => sum + size, 0);
  const useful = 1 + Math.floor(besideLargest / INPUT_PER_WORKER);
  if (useful === 1) return 1;
  const { cores, memory } = machine();
  let used = 0;
  const fitting = largestFirst
    .slice(0, Math.min(useful, jobs ?? cores))
    .filter((size) => (used += MEMORY_OF_IDLE_WORKER + size * MEMORY_PER_BYTE) <= memory / 2);
  return Math.max(1, fitting.length);
}

function thisMachine(): Machine {
  // Importing it would slow the start of every run.
  const os = process.getBuiltinModule('node:os');
  // A container may have less than its host.
  return { cores: os.availableParallelism(), memory: Math.min(os.totalmem(), process.constrainedMemory() || Infinity) };
}

import { spawnSync } from 'node:child_process';
import { CLI } from '../../test/support/cli.ts';

export const quantile = (values: readonly number[], share: number) =>
  values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))]!;

export async function timed(action: () => unknown): Promise<number> {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

/** The median time of each command. They take turns, so that a busy moment of the machine hits all alike. */
export async function race(rounds: number, ...commands: (readonly string[])[]): Promise<number[]> {
  const times = commands.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, command] of commands.entries()) times[index]!.push(await timed(() => run(command)));
  }
  return times.map((each) => quantile(each, 0.5));
}

export function run([program, ...args]: readonly string[]) {
  const done = spawnSync(program!, args, { encoding: 'utf8', maxBuffer: 2 ** 30 });
  if (done.error || done.status! > 1) throw done.error ?? new Error(done.stderr);
  return done;
}

export const checking = (path: string, ...nodeFlags: string[]) => [
  process.execPath,
  ...nodeFlags,
  CLI,
  'check',
  '--format=json',
  '--stage=final',
  path,
];

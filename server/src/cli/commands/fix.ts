import type { Stats } from 'node:fs';
import { parseArgs } from 'node:util';
import { EXIT, reasonOf, Refusal } from '../command.ts';
import { forEachInput } from '../each-input.ts';
import { JOBS_OPTION, jobsOf } from '../jobs.ts';
import { Options, SETTING_OPTIONS } from '../options.ts';
import { replaceFile } from '../replace-file.ts';
import { print, tell } from '../terminal.ts';

export async function run(args: string[]): Promise<number> {
  const options = { ...SETTING_OPTIONS, ...JOBS_OPTION, stdout: { type: 'boolean' } } as const;
  const { values, positionals: paths } = parseArgs({ args, options, allowPositionals: true });
  const work = { task: 'fix', paths, chosen: new Options(values, paths[0]), jobs: jobsOf(values.jobs) } as const;
  const failures = await forEachInput(work, async ({ path, text, isChanged, summary }, stats) => {
    const isPrinted = values.stdout === true || !stats;
    if (isPrinted) await print(text);
    else if (isChanged) await save(path, text, stats);
    tell(`${path}: ${summary}`);
    return isChanged && !isPrinted ? 'wrote' : undefined;
  });
  return failures.length > 0 ? EXIT.failed : EXIT.clean;
}

async function save(path: string, text: string, stats: Stats): Promise<void> {
  if (!stats.isFile()) throw new Refusal('it is not a regular file; use --stdout');
  try {
    await replaceFile(path, text, stats);
  } catch (error) {
    throw new Refusal(`left as it was: ${reasonOf(error)}`);
  }
}

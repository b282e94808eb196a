import { parseArgs } from 'node:util';
import { forEachInput } from '../each-input.ts';
import { JOBS_OPTION, jobsOf } from '../jobs.ts';
import { Options, SETTING_OPTIONS } from '../options.ts';
import { FORMAT_OPTION, Report } from '../report.ts';

export async function run(args: string[]): Promise<number> {
  const options = { ...SETTING_OPTIONS, ...FORMAT_OPTION, ...JOBS_OPTION };
  const { values, positionals: paths } = parseArgs({ args, options, allowPositionals: true });
  const chosen = new Options(values, paths[0]);
  const report = new Report(values.format, chosen.flags);
  const failures = await forEachInput({ task: 'check', paths, chosen, jobs: jobsOf(values.jobs) }, async (file) => {
    await report.add(file);
    return report.isSettled ? 'stop' : undefined;
  });
  return report.finish(failures);
}

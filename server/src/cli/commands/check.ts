import { parseArgs } from 'node:util';
import { forEachInput } from '../inputs.ts';
import { Options, SETTING_OPTIONS } from '../options.ts';
import { FORMAT_OPTION, Report } from '../report.ts';
import { tell } from '../terminal.ts';
import { tuneFor } from '../tuning.ts';

export async function run(args: string[]): Promise<number> {
  const options = { ...SETTING_OPTIONS, ...FORMAT_OPTION };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const chosen = new Options(values, positionals[0]);
  const report = new Report(values.format, chosen.flags);
  const failures = await forEachInput(positionals, chosen.isExcluded, async ({ path, text }) => {
    tuneFor(text);
    const document = chosen.open(path, text);
    // An empty file, as a failed llc run leaves, must not look like one that passed.
    const { functions, foreignness } = document.outline;
    if (functions.length === 0 && !foreignness) tell(`amdgpu-mir: ${path}: it holds no machine function`);
    await report.add({ path, lines: document.source.lines, diagnostics: document.diagnostics() });
    return report.isSettled ? 'stop' : undefined;
  });
  return report.finish(failures);
}

import { parseArgs } from 'node:util';
import { withoutRecording } from '../../analysis/check-cache.ts';
import { forEachInput } from '../inputs.ts';
import { Options, SETTING_OPTIONS } from '../options.ts';
import { FORMAT_OPTION, Report } from '../report.ts';
import { tuneFor } from '../tuning.ts';
import { requireUnderstood } from '../understood.ts';

export async function run(args: string[]): Promise<number> {
  const options = { ...SETTING_OPTIONS, ...FORMAT_OPTION };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const chosen = new Options(values, positionals[0]);
  const report = new Report(values.format, chosen.flags);
  const failures = await forEachInput(positionals, chosen.isExcluded, async (input) => {
    const { path, text } = input;
    tuneFor(text);
    const document = chosen.open(path, text);
    document.freesFunctions = true;
    requireUnderstood(document, input);
    const diagnostics = withoutRecording(() => document.diagnostics());
    await report.add({ path, lines: document.source.lines, diagnostics, llvm: document.release.major });
    return report.isSettled ? 'stop' : undefined;
  });
  return report.finish(failures);
}

import { parseArgs } from 'node:util';
import { forEachInput, type Input } from '../inputs.ts';
import { Options, SETTING_OPTIONS } from '../options.ts';
import { FORMAT_OPTION, Report } from '../report.ts';
import { checkedFileOf, type CheckedFile } from '../reporters/reporter.ts';
import { tuneFor } from '../tuning.ts';
import { openUnderstood } from '../understood.ts';

export async function run(args: string[]): Promise<number> {
  const options = { ...SETTING_OPTIONS, ...FORMAT_OPTION };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const chosen = new Options(values, positionals[0]);
  const report = new Report(values.format, chosen.flags);
  const failures = await forEachInput(positionals, chosen.isExcluded, async (input) => {
    await report.add(checkFile(input, chosen));
    return report.isSettled ? 'stop' : undefined;
  });
  return report.finish(failures);
}

function checkFile(input: Input, chosen: Options): CheckedFile {
  tuneFor(input.text);
  const document = openUnderstood(input, chosen);
  return checkedFileOf(input.path, document.checkOnce(), document.mir.source);
}

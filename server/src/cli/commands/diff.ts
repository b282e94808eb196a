import { parseArgs } from 'node:util';
import { Refusal } from '../command.ts';
import { withInput } from '../inputs.ts';
import { Options, SETTING_OPTIONS } from '../options.ts';
import { FORMAT_OPTION, Report } from '../report.ts';
import { checkedFileOf } from '../reporters/reporter.ts';
import { openUnderstood } from '../understood.ts';

export async function run(args: string[]): Promise<number> {
  const options = { ...SETTING_OPTIONS, ...FORMAT_OPTION };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const [before, after] = positionals;
  if (before === undefined || after === undefined || positionals.length > 2) {
    throw new Refusal('diff takes two files: BEFORE and AFTER');
  }
  if (before === '-' && after === '-') throw new Refusal('only one of the two files can be standard input');
  const chosen = new Options(values, after);
  const report = new Report(values.format, chosen.flags);

  const document = await withInput(after, (input) => openUnderstood(input, chosen));
  const result = await withInput(before, ({ text }) => document.diff(text));
  await report.add(checkedFileOf(after, result, document.mir.source));
  return report.finish([]);
}

import { parseArgs } from 'node:util';
import { Baseline } from '../../workspace/baseline.ts';
import { whyNoBaseline } from '../../workspace/results.ts';
import { Refusal } from '../command.ts';
import { Options, SETTING_OPTIONS } from '../options.ts';
import { FORMAT_OPTION, Report } from '../report.ts';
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

  const earlier = await openUnderstood(before, chosen);
  const document = await openUnderstood(after, chosen);
  const cause = whyNoBaseline(earlier);
  if (cause) throw new Refusal(`${before}: ${cause}`);
  const diagnostics = new Baseline(earlier.source).diff(document);
  await report.add({ path: after, lines: document.source.lines, diagnostics, llvm: document.release.major });
  return report.finish([]);
}

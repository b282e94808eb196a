import { parseArgs } from 'node:util';
import type { FunctionCost } from '@amdgpu-mir/shared';
import { differenceOf } from '../../workspace/cost.ts';
import { choiceProblem } from '../../workspace/settings.ts';
import { EXIT, Refusal } from '../command.ts';
import { withInput } from '../inputs.ts';
import { COST_OPTIONS, Options, SETTING_OPTIONS } from '../options.ts';
import { FORMAT_OPTION } from '../report.ts';
import { costAsText } from '../reporters/cost.ts';
import { print } from '../terminal.ts';
import { openUnderstood } from '../understood.ts';

export async function run(args: string[]): Promise<number> {
  const options = { ...SETTING_OPTIONS, ...COST_OPTIONS, ...FORMAT_OPTION };
  const { values, positionals: paths } = parseArgs({ args, options, allowPositionals: true });
  if (paths.length < 1 || paths.length > 2) throw new Refusal('cost takes one file, or two to compare: FILE [AFTER]');
  if (paths[0] === '-' && paths[1] === '-') throw new Refusal('only one of the two files can be standard input');
  const problem = choiceProblem(values.format, ['text', 'json']);
  if (problem) throw new Refusal(`--format: ${problem}`);
  const chosen = new Options(values, paths.at(-1));

  const files: { path: string; functions: FunctionCost[] }[] = [];
  let latencies = { vmem: 0, lds: 0, smem: 0 };
  for (const path of paths) {
    const cost = await withInput(path, (input) => openUnderstood(input, chosen).cost('--mcpu'));
    files.push({ path, functions: cost.functions });
    ({ latencies } = cost);
  }
  const [before, after] = files;
  const difference = after && differenceOf(before!.functions, after.functions);
  const isJson = values.format === 'json';
  await print(
    isJson
      ? `${JSON.stringify({ latencies, files, difference }, null, 2)}\n`
      : costAsText(files, difference, latencies),
  );
  return files.every(({ functions }) => functions.every(({ complete }) => complete)) ? EXIT.clean : EXIT.problems;
}

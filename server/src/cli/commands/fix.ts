import { parseArgs } from 'node:util';
import type { FixResult } from '@amdgpu-mir/shared';
import { EXIT, reasonOf, Refusal } from '../command.ts';
import { forEachInput, type Input } from '../inputs.ts';
import { Options, SETTING_OPTIONS } from '../options.ts';
import { replaceFile } from '../replace-file.ts';
import { Tally } from '../reporters/tally.ts';
import { print, tell } from '../terminal.ts';
import { openUnderstood } from '../understood.ts';

export async function run(args: string[]): Promise<number> {
  const options = { ...SETTING_OPTIONS, stdout: { type: 'boolean' } } as const;
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const chosen = new Options(values, positionals[0]);
  // A project's `only` narrows what is reported. It is not a request for fixes that change the meaning.
  const isPlain = !chosen.flags.only?.length;
  const failures = await forEachInput(positionals, chosen.isExcluded, async (input) => {
    const result = openUnderstood(input, chosen).fix(isPlain ? 'safe' : 'all');
    if (values.stdout || !input.stats) await print(result.text);
    else if (result.text !== input.text) await save(input, result.text);
    tell(`${input.path}: ${outcomeOf(result, isPlain)}`);
  });
  return failures.length > 0 ? EXIT.failed : EXIT.clean;
}

async function save({ path, stats }: Input, text: string): Promise<void> {
  if (!stats?.isFile()) throw new Refusal('it is not a regular file; use --stdout');
  try {
    await replaceFile(path, text, stats);
  } catch (error) {
    throw new Refusal(`left as it was: ${reasonOf(error)}`);
  }
}

function outcomeOf({ applied, leftAlone, diagnostics: left }: FixResult, isPlain: boolean): string {
  if (leftAlone) return `left alone: ${leftAlone}; name what to fix with --only`;
  const done = applied === 0 ? 'no fix applied' : `applied ${applied} ${applied === 1 ? 'fix' : 'fixes'}`;
  if (left.length === 0) return `${done}; nothing is left`;
  const fixable = new Set(left.filter(({ fixes }) => fixes.length > 0).map(({ code }) => code));
  const offer = fixable.size > 0 && isPlain;
  const rest = `${done}; left: ${new Tally().add(left).toString()}`;
  return offer ? `${rest}; more fixes with --only=${[...fixable].join()}` : rest;
}

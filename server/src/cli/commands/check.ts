import { parseArgs } from 'node:util';
import { Isa } from '../../isa/isa.ts';
import { MirDocument } from '../../workspace/document.ts';
import { forEachInput } from '../inputs.ts';
import { readTables } from '../installation.ts';
import { SETTING_OPTIONS, settingsOf } from '../options.ts';
import { FORMAT_OPTION, Report } from '../report.ts';
import { tell } from '../terminal.ts';

export async function run(args: string[]): Promise<number> {
  const options = { ...SETTING_OPTIONS, ...FORMAT_OPTION };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const isa = new Isa(readTables());
  const settings = settingsOf(values, isa);
  const report = new Report(values.format, settings);
  const failures = await forEachInput(positionals, async ({ path, text }) => {
    const document = new MirDocument(text, isa, settings);
    // An empty file, as a failed llc run leaves, must not look like one that passed.
    if (document.outline.functions.length === 0) tell(`amdgpu-mir: ${path}: it holds no machine function`);
    await report.add({ path, lines: document.source.lines, diagnostics: document.diagnostics() });
    return report.isSettled ? 'stop' : undefined;
  });
  return report.finish(failures);
}

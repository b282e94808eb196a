import { parseArgs } from 'node:util';
import { listOf } from '../../support/wording.ts';
import type { MirDocument } from '../../workspace/document.ts';
import { changesOf, describeChanges } from '../../workspace/log/changes.ts';
import { extractTest } from '../../workspace/log/extract.ts';
import type { PassDump } from '../../workspace/log/history.ts';
import { choiceProblem } from '../../workspace/settings.ts';
import { EXIT, Refusal } from '../command.ts';
import { withInput } from '../inputs.ts';
import { Options, SETTING_OPTIONS } from '../options.ts';
import { FORMAT_OPTION } from '../report.ts';
import { paint, print, printable } from '../terminal.ts';
import { openUnderstood } from '../understood.ts';

type History = readonly PassDump[];

export async function run(args: string[]): Promise<number> {
  const own = { function: { type: 'string' }, changed: { type: 'boolean' }, extract: { type: 'string' } } as const;
  const options = { ...SETTING_OPTIONS, ...FORMAT_OPTION, ...own };
  const { values, positionals } = parseArgs({ args, options, allowPositionals: true });
  const [path] = positionals;
  if (path === undefined || positionals.length > 1) throw new Refusal('passes takes one log');
  const problem = choiceProblem(values.format, ['text', 'json']);
  if (problem) throw new Refusal(`--format: ${problem}`);
  const chosen = new Options(values, path);
  const document = await withInput(path, (input) => openUnderstood(input, chosen).mir);
  document.chooseRelease();

  const all = document.passDumps.filter(({ index }) => index === 0).map(({ history }) => history);
  if (all.length === 0) throw new Refusal(`${path}: it has no dump of a pass; llc's -print-after-all writes them`);
  const histories = all.filter(([first]) => (values.function ?? first!.name) === first!.name);
  if (histories.length === 0)
    throw new Refusal(`${path}: it has no function '${values.function}', only ${listOf(namesOf(all))}`);

  const isListed = (dump: PassDump): boolean => !values.changed || dump.outcome?.isChanged === true;
  if (values.extract !== undefined) await print(extracted(document, histories, values.extract));
  else if (values.format === 'json') {
    const functions = histories.map((history) => ({
      name: history[0]!.name,
      passes: history.filter(isListed).map(toJson),
    }));
    await print(`${JSON.stringify({ files: [{ path, functions }] }, null, 2)}\n`);
  } else await print(histories.map((history) => asText(history[0]!.name, history.filter(isListed))).join('\n'));
  return EXIT.clean;
}

function namesOf(histories: readonly History[]): string[] {
  return [...new Set(histories.map(([first]) => first!.name))];
}

/** `wanted` is a pass, or a line of the log. */
function extracted(document: MirDocument, histories: readonly History[], wanted: string): string {
  const line = Number(wanted) - 1;
  const dumps = histories
    .flat()
    .filter(({ placed, banner, start, end }) => placed && (banner.pass === wanted || (start <= line && line < end)));
  if (dumps.length === 0) throw new Refusal(`--extract: '${wanted}' names no dump of machine code`);
  if (dumps.length > 1) {
    const places = dumps.slice(0, 10).map(({ name, start }) => `${start + 1} (${name})`);
    throw new Refusal(`--extract: ${dumps.length} dumps are of ${wanted}; give a line, such as ${places.join(', ')}`);
  }
  const result = extractTest(document, dumps[0]!);
  if ('refusal' in result) throw new Refusal(`--extract: ${result.refusal}`);
  return result.text;
}

function toJson(dump: PassDump): object {
  const { banner, bannerLine, placed, outcome } = dump;
  return {
    pass: banner.pass,
    when: banner.isBefore ? 'before' : 'after',
    kind: placed ? 'machine' : 'ir',
    line: bannerLine + 1,
    changed: outcome?.isChanged ?? null,
    ...(outcome && changesOf(outcome)),
  };
}

function asText(name: string, dumps: History): string {
  const width = dumps.reduce((widest, { title }) => Math.max(widest, title.length), 0);
  const rows = dumps.map((dump) => {
    const { bannerLine, placed, title, isPartial, outcome, previous } = dump;
    const isChanged = outcome?.isChanged;
    const note = isPartial ? 'a loop or region' : isChanged ? describeChanges(outcome!) : previous ? '' : 'first dump';
    const cells = [
      String(bannerLine + 1).padStart(8),
      isChanged ? '*' : ' ',
      placed ? 'MIR' : 'IR ',
      title.padEnd(width),
      note,
    ];
    const row = printable(cells.join('  ').trimEnd());
    return isChanged === false ? paint('dim', row) : row;
  });
  return `${[paint('bold', printable(name)), ...rows].join('\n')}\n`;
}

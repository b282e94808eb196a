// Renames in lit tests that pass, and runs them again: `npm run check:rename -- [--every=N] FILE...`.
// Of the RUN lines, only the options of a plain `llc | FileCheck` that are listed here are used. No shell runs.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { mentionsOfKind, type Mention } from '../../server/src/ide/mentions.ts';
import { finish } from '../../server/src/workspace/steps.ts';
import type { NameKind } from '../../server/src/frontend/mir/names.ts';
import { rename } from '../../server/src/ide/rename.ts';
import { isFileCheck, optionValues, parseRunLines, type ShellCommand } from '../../server/src/frontend/mir/lit.ts';
import type { MirDocument } from '../../server/src/workspace/document.ts';
import { Random } from '../../test/reliability/inputs.ts';
import { open } from '../../test/support/analyse.ts';
import { FILECHECK, LLC, run } from '../llvm.mjs';

const LLC_OPTIONS =
  'mtriple march mcpu mattr run-pass passes start-before start-after stop-before stop-after global-isel-abort'.split(
    ' ',
  );
const LLC_FLAGS = /^--?(?:O\d|global-isel|verify-machineinstrs|simplify-mir|regbankselect-\w+|amdgpu-[\w-]+=\w+)$/;
const isNumber = ({ text }: Mention): boolean => /^\d+$/.test(text);
const RENAMES: readonly [title: string, kind: NameKind, suits: (mention: Mention) => boolean, name: string][] = [
  ['function', 'global', ({ isDefinition }) => isDefinition, 'renamed'],
  ['name of the IR', 'ir', (mention) => !isNumber(mention), 'renamed'],
  ['block number', 'block', isNumber, '977'],
  ['register, number to number', 'virtual', isNumber, '9777'],
  ['register, number to word', 'virtual', isNumber, 'renamed'],
  ['register, word to word', 'virtual', (mention) => !isNumber(mention), 'renamed'],
  ['register, word to number', 'virtual', (mention) => !isNumber(mention), '9777'],
];

const { values, positionals } = parseArgs({
  options: { every: { type: 'string', default: '1' } },
  allowPositionals: true,
});
const folder = mkdtempSync(join(tmpdir(), 'mir-rename-'));
const random = new Random(1);
const counts = new Map(RENAMES.map(([title]) => [title, { passes: 0, warns: 0, refused: 0, fails: 0 }]));

for (const path of positionals.filter((_, index) => index % Number(values.every) === 0)) {
  const document = open(readFileSync(path, 'utf8'));
  const run = runOf(document);
  if (!run?.(document.source.toString())) continue;
  const placed = random.pick(document.outline.functions);
  for (const [title, kind, suits, name] of RENAMES) {
    const mentions = finish(mentionsOfKind(document, placed, kind)).filter(suits);
    if (mentions.length === 0) continue;
    const { line, bare, text } = random.pick(mentions);
    const result = rename(document, { line, character: bare.start }, name);
    const count = counts.get(title)!;
    if ('refusal' in result) {
      count.refused++;
      console.log(`${path}:${line + 1}: refused: ${result.refusal}`);
    } else if (result.warning) count.warns++;
    else if (run(document.source.applyEdits(result.edits).toString())) count.passes++;
    else {
      count.fails++;
      process.exitCode = 1;
      console.log(`${path}:${line + 1}: fails after ${text} becomes ${name}`);
    }
  }
}
rmSync(folder, { recursive: true });
console.table(Object.fromEntries(counts));

/** Says whether a text passes the test's first `llc | FileCheck`. */
function runOf({ outline }: MirDocument): ((text: string) => boolean) | undefined {
  const [llc, check] =
    parseRunLines(outline.runComments).find(
      ({ commands: [first, second] }) => first?.words[0]!.text === 'llc' && second?.isPiped && isFileCheck(second),
    )?.commands ?? [];
  if (!llc || !check || outline.functions.length === 0) return undefined;
  const options = (command: ShellCommand, names: readonly string[]): string[] =>
    names.flatMap((name) => optionValues(command, name).map(({ text }) => `-${name}=${text}`));
  const flags = llc.words.map(({ text }) => text).filter((text) => LLC_FLAGS.test(text));
  const file = join(folder, 'test.mir');
  return (text) => {
    writeFileSync(file, text);
    const { status, stdout } = run(LLC, [...options(llc, LLC_OPTIONS), ...flags, file, '-o', '-']);
    const prefixes = options(check, ['check-prefix', 'check-prefixes']);
    return status === 0 && run(FILECHECK, [...prefixes, file], stdout).status === 0;
  };
}

// The long form of test/meaning: holds moves, fixes and `diff` against the interpreter, on random and on real functions.
// Usage: tsx tools/stress/meaning.ts [--seed N] [--random N] [--functions N] [--tries N] [--mcpu GPU] [--save FOLDER] [FILE_OR_FOLDER...]
// It tries --random generated functions of each kind and --functions from each file. --save keeps both versions of a failure.
// A file's GPU is that of its RUN line, or else in its name, or else --mcpu.
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { seeded } from '../../test/meaning/mutations.ts';
import { PROGRAMS } from '../../test/meaning/programs.ts';
import { describeFault, Results, Trial } from '../../test/meaning/properties.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: 'string', default: '1' },
    random: { type: 'string', default: '200' },
    functions: { type: 'string', default: '6' },
    tries: { type: 'string', default: '30' },
    mcpu: { type: 'string', default: 'gfx942' },
    save: { type: 'string' },
  },
});
const random = seeded(Number(values.seed));
const results = new Results();
const files = positionals.flatMap((path) =>
  statSync(path).isDirectory()
    ? readdirSync(path)
        .filter((name) => /\.(?:mir|txt)$/.test(name))
        .map((name) => join(path, name))
    : [path],
);

/** Each with the module, less the bodies of its other functions. */
function sampleOf(file: string): string[] {
  const text = readFileSync(file, 'utf8');
  const gpu = /gfx\w+/.exec(basename(file))?.[0] ?? values.mcpu;
  const run = /^# RUN: .*-mcpu=.*/m.exec(text)?.[0] ?? `# RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=${gpu} %s`;
  const parts = text.split(/^(?=---)/m);
  const module = (parts.find((part) => part.startsWith('--- |')) ?? '').split(/^(?= *define )/m);
  const functions = parts.filter((part) => /^name:/m.test(part) && /^body:/m.test(part));
  return Array.from({ length: Math.min(functions.length, Number(values.functions)) }, () => {
    const [chosen] = functions.splice(random(functions.length), 1);
    const name = `@${/^name: +(.*)/m.exec(chosen!)![1]}(`;
    const ir = module.map((part) =>
      /^ *define /.test(part) && !part.split('\n', 1)[0]!.includes(name)
        ? part.replace(/\{\n[^]*?^ *\}/m, '{ unreachable }')
        : part,
    );
    return `${run}\n${ir.join('')}${chosen}`;
  });
}

function tryOut(source: string, text: string, tries: number): void {
  const known = results.faults.length;
  const trial = new Trial(text, random, results);
  trial.moves(tries);
  trial.clustering();
  trial.fixes(Math.ceil(tries / 3), 4);
  trial.diffs(2 * tries);
  results.count('function');
  const fault = results.faults[known];
  if (!fault) return;
  console.log(`${source}: ${describeFault(fault)}\n`);
  if (values.save === undefined) return;
  mkdirSync(values.save, { recursive: true });
  for (const version of ['before', 'after'] as const)
    writeFileSync(join(values.save, `${source}.${known}.${version}.mir`), fault[version]);
}

for (const [kind, make] of Object.entries(PROGRAMS)) {
  for (let count = 0; count < Number(values.random); count++) tryOut(kind, make(random), 10);
}
for (const file of files) for (const text of sampleOf(file)) tryOut(basename(file), text, Number(values.tries));
for (const [property, count] of [...results.counts].sort(([a], [b]) => a.localeCompare(b))) {
  console.log(
    `${property}: ${count} tried, ${results.faults.filter((fault) => fault.property === property).length} wrong`,
  );
}
if (results.faults.length > 0 || results.counts.size === 0) process.exitCode = 1;

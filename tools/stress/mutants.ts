// Measures the strength of the tests: breaks one random condition or distance at a time, and sees whether they fail.
// usage: npm run mutants -- [--seed N] [--count N] [--only N,N...] [TEST_FILE...]
// It edits the source in place and puts it back, so run it in a checkout that nothing else is using.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { Random } from '../../test/reliability/inputs.ts';

const FOLDERS = ['mir', 'analysis', 'model', 'fixes', 'rules'].map((name) => `server/src/${name}`);
const MUTATIONS: readonly [RegExp, (found: string) => string][] = [
  [/ === /, () => ' !== '],
  [/ !== /, () => ' === '],
  [/ && /, () => ' || '],
  [/ >= /, () => ' < '],
  [/(?<=needs: )\d+/, (count) => String(Number(count) - 1)],
];
const LOOP_LIMIT_MS = 15 * 60 * 1000;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: 'string', default: '1' },
    count: { type: 'string', default: '30' },
    only: { type: 'string' },
  },
});

function passes(): boolean {
  const files = positionals.length > 0 ? positionals : ['test/**/*.test.ts'];
  const mocha = ['--no-config', '--node-option', 'import=tsx', '--timeout', '120000', '--bail', ...files];
  const run = (command: string, args: string[]) =>
    spawnSync(command, args, { stdio: 'ignore', timeout: LOOP_LIMIT_MS });
  // Only the whole suite starts the built command line.
  if (positionals.length === 0) run('npm', ['run', 'build']);
  return run('node_modules/.bin/mocha', mocha).status === 0;
}

const places = FOLDERS.flatMap((folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => `${folder}/${name}`),
)
  .filter((path) => path.endsWith('.ts'))
  .sort((a, b) => (a < b ? -1 : 1))
  .flatMap((path) =>
    readFileSync(path, 'utf8')
      .split('\n')
      .flatMap((line, index) =>
        /^\s*(\/\/|\/?\*)/.test(line)
          ? []
          : MUTATIONS.filter(([pattern]) => pattern.test(line)).map(([pattern, change]) => ({
              path,
              index,
              broken: line.replace(pattern, change),
            })),
      ),
  );

if (!passes()) throw new Error('The tests fail with nothing broken.');
const random = new Random(Number(values.seed));
const chosen = Array.from({ length: Number(values.count) }, (_, number) => ({ number, ...random.pick(places) })).filter(
  ({ number }) => values.only?.split(',').includes(String(number)) ?? true,
);
let caught = 0;
for (const { number, path, index, broken } of chosen) {
  const text = readFileSync(path, 'utf8');
  writeFileSync(path, text.split('\n').with(index, broken).join('\n'));
  try {
    const isCaught = !passes();
    if (isCaught) caught++;
    console.log(`${number} ${isCaught ? 'caught' : 'MISSED'} ${path}:${index + 1}: ${broken.trim()}`);
  } finally {
    writeFileSync(path, text);
  }
}
console.log(`mutants: ${caught} of ${chosen.length} caught`);
process.exitCode = caught === chosen.length ? 0 : 1;

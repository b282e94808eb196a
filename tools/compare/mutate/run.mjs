// Changes one line in each of many real functions, and compares our verdict with llc's.
// usage: npm run mutate -- [--count N] [--seed N] [--keep FOLDER] FILE_OR_FOLDER...
// --keep saves the mutants on which the two differ, and llc's results for the next run.
import { createHash } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { mirFiles } from '../../../test/conformance/lib/mir-text.mjs';
import { diagnose } from '../../../test/support/analyse.ts';
import { llcOnMir } from '../../llvm.mjs';
import { mutationsWith, seededRandom } from './mutations.mjs';
import { specimensOf } from './specimens.mjs';

const REQUIRED_AGREEMENT = 0.99;
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    count: { type: 'string', default: '5000' },
    seed: { type: 'string', default: '1' },
    keep: { type: 'string' },
  },
});
if (positionals.length === 0) {
  console.error('usage: npm run mutate -- [--count N] [--seed N] [--keep FOLDER] FILE_OR_FOLDER...');
  process.exit(2);
}

const random = seededRandom(Number(options.seed));
const log = options.keep && join(options.keep, 'verdicts.jsonl');
if (options.keep) mkdirSync(options.keep, { recursive: true });
const verdicts = new Map(
  log && existsSync(log)
    ? readFileSync(log, 'utf8')
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line))
    : [],
);

/** llc's first complaint, or '' when it accepts the text. */
function complaintOf(text, flags) {
  const key = createHash('sha1').update(text).digest('hex');
  if (verdicts.has(key)) return verdicts.get(key);
  const { status, stderr } = llcOnMir([...flags, '-run-pass=none', '-verify-machineinstrs', '-filetype=null'], text);
  const complaint =
    status === 0 ? '' : (/(?:error: (?:\S+ )?|Bad machine code: )([^*\n]*)/.exec(stderr)?.[1].trim() ?? 'llc crashes');
  if (log) appendFileSync(log, `${JSON.stringify([key, complaint])}\n`);
  return complaint;
}

function mutate({ head, body }) {
  const mutations = Object.entries(mutationsWith(random, body));
  for (;;) {
    const [kind, change] = mutations[Math.floor(random() * mutations.length)];
    for (let attempt = 0; attempt < 20; attempt++) {
      const index = Math.floor(random() * body.length);
      const line = change(body[index]);
      if (line !== undefined && line !== body[index])
        return { kind, old: body[index], line, text: `${head}${body.with(index, line).join('\n')}\n...\n` };
    }
  }
}

const specimens = mirFiles(positionals)
  .flatMap(specimensOf)
  .map((specimen) => ({ specimen, rank: random() }))
  .sort((a, b) => a.rank - b.rank)
  .slice(0, Number(options.count));
const kinds = new Map();
let [refused, wrong] = [0, 0];
for (const [number, { specimen }] of specimens.entries()) {
  const { kind, old, line, text } = mutate(specimen);
  const complaint = complaintOf(text, specimen.flags);
  const error = diagnose(text, { llvm: '22' }).find(
    ({ severity, code }) => severity === 'error' || code === 'verify/internal-error',
  );
  if (complaint) refused++;
  if (Boolean(complaint) === Boolean(error) && error?.code !== 'verify/internal-error') continue;
  wrong++;
  const label = error ? `false error: ${error.code}` : `missed: ${complaint.replace(/'[^']*'|\d+/g, '_')}`;
  const example = `#${number} ${basename(specimen.file)} ${specimen.name}, ${kind}\n      - ${old.trim()}\n      + ${line.trim()}`;
  kinds.set(label, [...(kinds.get(label) ?? []), example]);
  if (options.keep) writeFileSync(join(options.keep, `${number}.mir`), text);
}

for (const [label, examples] of [...kinds].sort(([, a], [, b]) => b.length - a.length)) {
  console.log(`${examples.length} ${label}\n    ${examples.slice(0, 3).join('\n    ')}`);
}
const agreement = 1 - wrong / specimens.length;
console.log(
  `${specimens.length} mutants, of which llc refuses ${refused}; we differ on ${wrong}: ${(100 * agreement).toFixed(2)}% agree`,
);
process.exit(agreement >= REQUIRED_AGREEMENT ? 0 : 1);

// The long form of test/reliability/fuzz.test.ts. Each input is made from its own seed, so a failure can be run alone.
// Every --edit-every seeds, a file of the tests or of a FOLDER is also edited, and compared with a fresh document.
// usage: npm run fuzz -- [--from SEED] [--count N] [--serve-every N] [--edit-every N] [--only mir|assembly|edits] [FOLDER...]
import { parseArgs } from 'node:util';
import { mutatedAssembly } from '../../test/reliability/assembly-inputs.ts';
import { assertEditable, editableFilesIn, sampleOf } from '../../test/reliability/edit-session.ts';
import { mutatedFile, Random, seedsFrom } from '../../test/reliability/inputs.ts';
import { assertAnalysable, assertServable } from '../../test/reliability/invariants.ts';
import { CASES } from '../../test/support/hazard-cases.ts';
import { Client } from '../../test/support/lsp.ts';

const EDIT_ROUNDS = 20;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    from: { type: 'string', default: '0' },
    count: { type: 'string', default: '1000000' },
    'serve-every': { type: 'string', default: '100' },
    'edit-every': { type: 'string', default: '500' },
    only: { type: 'string' },
  },
});
const [from, count, serveEvery] = [values.from, values.count, values['serve-every']].map(Number);
const editEvery = values.only === 'edits' ? 1 : values.only ? NaN : Number(values['edit-every']);
const seeds = values.only === 'edits' ? [] : seedsFrom(positionals);
const editable = [decodeURIComponent(CASES.pathname), ...positionals].map(editableFilesIn);
const client = await Client.start();
const kinds = new Set<string>();
let [failures, slowest] = [0, 0];

async function attempt(seed: number, input: string, run: () => unknown) {
  try {
    await run();
  } catch (error) {
    failures++;
    const { message } = error as Error;
    const kind = message.split('\n', 1)[0].replace(/\d+/g, '');
    if (kinds.size < kinds.add(kind).size) console.log(`seed ${seed}: ${message.slice(0, 4000)}\n${input}\n`);
  }
}

for (let seed = from; seed < from + count; seed++) {
  const random = new Random(seed);
  // Three divides no usual --serve-every, so both languages are served.
  const isAssembly = values.only ? values.only === 'assembly' : seed % 3 === 2;
  if (seed % editEvery === 0) {
    const own = new Random(seed);
    const path = own.pick(own.pick(editable));
    const sample = sampleOf(path, own);
    if (sample) await attempt(seed, path, () => assertEditable(sample, own, EDIT_ROUNDS));
  }
  if (values.only === 'edits') continue;
  const text = isAssembly ? mutatedAssembly(random) : mutatedFile(seeds, random);
  const start = performance.now();
  await attempt(seed, text, async () => {
    assertAnalysable(text);
    if (seed % serveEvery === 0) await assertServable(client, text, random);
  });
  slowest = Math.max(slowest, performance.now() - start);
  if ((seed + 1) % 100_000 === 0) console.error(`${seed + 1 - from} inputs, ${failures} failures`);
}
await client.stop();
const speed = slowest > 0 ? `; the slowest took ${slowest.toFixed(0)} ms` : '';
console.log(`fuzz: ${count} inputs, ${failures} failures of ${kinds.size} kinds${speed}`);
process.exitCode = failures > 0 ? 1 : 0;

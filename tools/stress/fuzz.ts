// The long form of test/reliability/fuzz.test.ts. Each input is made from its own seed, so a failure can be run alone.
// usage: npm run fuzz -- [--from SEED] [--count N] [--serve-every N] [--only mir|assembly] [FOLDER_OF_MIR_FILES...]
import { parseArgs } from 'node:util';
import { mutatedAssembly } from '../../test/reliability/assembly-inputs.ts';
import { mutatedFile, Random, seedsFrom } from '../../test/reliability/inputs.ts';
import { assertAnalysable, assertServable } from '../../test/reliability/invariants.ts';
import { Client } from '../../test/support/lsp.ts';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    from: { type: 'string', default: '0' },
    count: { type: 'string', default: '1000000' },
    'serve-every': { type: 'string', default: '100' },
    only: { type: 'string' },
  },
});
const [from, count, serveEvery] = [values.from, values.count, values['serve-every']].map(Number);
const seeds = seedsFrom(positionals);
const client = await Client.start();
const kinds = new Set<string>();
let [failures, slowest] = [0, 0];

for (let seed = from; seed < from + count; seed++) {
  const random = new Random(seed);
  // Three divides no usual --serve-every, so both languages are served.
  const isAssembly = values.only ? values.only === 'assembly' : seed % 3 === 2;
  const text = isAssembly ? mutatedAssembly(random) : mutatedFile(seeds, random);
  const start = performance.now();
  try {
    assertAnalysable(text);
    if (seed % serveEvery === 0) await assertServable(client, text, random);
  } catch (error) {
    failures++;
    const [message] = (error as Error).message.split('\n');
    if (kinds.size < kinds.add(message.replace(/\d+/g, '')).size) console.log(`seed ${seed}: ${message}\n${text}\n`);
  }
  slowest = Math.max(slowest, performance.now() - start);
  if ((seed + 1) % 100_000 === 0) console.error(`${seed + 1 - from} inputs, ${failures} failures`);
}
await client.stop();
console.log(
  `fuzz: ${count} inputs, ${failures} failures of ${kinds.size} kinds; the slowest took ${slowest.toFixed(0)} ms`,
);
process.exitCode = failures > 0 ? 1 : 0;

import { Client } from '../support/lsp.ts';
import { mutatedFile, Random, seedsFrom } from './inputs.ts';
import { assertAnalysable, assertServable } from './invariants.ts';

describe('truncated, spliced and mutated files', () => {
  it('never make a check throw, or give a range outside the text', () => {
    const seeds = seedsFrom();
    for (let seed = 0; seed < 3000; seed++) assertAnalysable(mutatedFile(seeds, new Random(seed)));
  });

  it('get an answer to every request, at any position', async () => {
    const [seeds, client] = [seedsFrom(), await Client.start()];
    try {
      for (let seed = 0; seed < 150; seed++) {
        const random = new Random(seed);
        await assertServable(client, mutatedFile(seeds, random), random);
      }
    } finally {
      await client.stop();
    }
  });
});

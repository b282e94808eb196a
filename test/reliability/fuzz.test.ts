import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { mir, open } from '../support/analyse.ts';
import { Client } from '../support/lsp.ts';
import { ASSEMBLY_SEEDS, mutatedAssembly } from './assembly-inputs.ts';
import { assertEditable, sampleOf } from './edit-session.ts';
import { mutatedFile, Random, seedsFrom } from './inputs.ts';
import { assertAnalysable, assertServable } from './invariants.ts';

describe('truncated, spliced and mutated files', () => {
  it('never make a check throw, or give a range outside the text', () => {
    const seeds = seedsFrom();
    for (let seed = 0; seed < 3000; seed++) assertAnalysable(mutatedFile(seeds, new Random(seed)));
  });

  it('do neither as assembly', () => {
    for (const text of ASSEMBLY_SEEDS) {
      const document = open(text);
      assert.ok(document.contextOf(document.outline.functions[0]).fn.info.isAssembly);
      assert.deepEqual(
        document
          .diagnostics()
          .filter(({ severity }) => severity === 'error')
          .map(({ message }) => message),
        [],
      );
    }
    for (let seed = 0; seed < 500; seed++) assertAnalysable(mutatedAssembly(new Random(seed)));
  });

  it('get an answer to every request, at any position', async () => {
    const [seeds, client] = [seedsFrom(), await Client.start()];
    try {
      for (let seed = 0; seed < 150; seed++) {
        const random = new Random(seed);
        await assertServable(client, mutatedFile(seeds, random), random);
        if (seed % 3 === 0) await assertServable(client, mutatedAssembly(random), random);
      }
    } finally {
      await client.stop();
    }
  });
});

describe('a document that is edited, and asked in any order, answers as a fresh one', () => {
  for (const name of [
    'cases/triton/matmul-gfx942.txt',
    'cases/triton/matmul-gfx942.amdgcn',
    'cases/hazards/gcn-gfx950.mir',
  ]) {
    it(name, () => {
      const random = new Random(1);
      assertEditable(sampleOf(fileURLToPath(new URL(`../${name}`, import.meta.url)), random)!, random, 8);
    });
  }
});

describe('rare shapes, which only a long run makes', () => {
  const files = {
    'a dead branch to no block': mir('bb.0:\nS_BRANCH %bb.1\nS_CBRANCH_EXECNZ 0, implicit $exec\nbb.1:\nS_ENDPGM 0'),
    'an old header with a key of every object': mir('%vgpr0 = IMPLICIT_DEF', { header: 'constructor: 1' }),
    'a live register without parts': mir(
      'bb.0:\nS_CBRANCH_SCC1 %bb.1, implicit undef $scc\nS_NOP 0, implicit $private_rsrc_reg\nbb.1:',
      { header: 'tracksRegLiveness: true' },
    ),
    'a dump of IR above MIR': `*** IR Dump After Module Verifier (verify) ***\ndefine\n${mir('S_ENDPGM 0')}`,
    'inline assembly that has no string yet': mir('INLINEASM\nS_ENDPGM 0'),
    'a wait that a combined one absorbs': mir('S_WAIT_LOADCNT 0\nSI_RETURN', { mcpu: 'gfx1200' }),
  };
  for (const [name, text] of Object.entries(files)) it(name, () => assertAnalysable(text));
});

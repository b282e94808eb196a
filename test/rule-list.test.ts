import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { HAZARD_RULES } from '../server/src/model/hazards/index.ts';
import { DEFINED_RULES } from '../server/src/rules/define.ts';
import { ALL_RULES } from '../server/src/rules/index.ts';

describe('the list of rules', () => {
  const importAll = async (path: string) => {
    const folder = new URL(`../server/src/${path}/`, import.meta.url);
    for (const name of readdirSync(folder, { recursive: true }))
      if (name.endsWith('.ts')) await import(new URL(name, folder).href);
  };
  const codesOf = (rules) => rules.map(({ code }) => code).sort();

  it('has every rule that any file declares, once', async () => {
    await importAll('rules');
    assert.deepEqual(codesOf(ALL_RULES), [...new Set(codesOf(DEFINED_RULES))]);
  });

  it('has every hazard that any file declares, with a source', async () => {
    await importAll('model/hazards');
    const listed = ALL_RULES.filter(({ code, source }) => code.startsWith('hazard/') && source !== '');
    assert.deepEqual(
      codesOf(listed),
      // The last is the code that any hazard gets when its producer is an MFMA in inline assembly.
      [...HAZARD_RULES.map(({ name }) => `hazard/${name}`), 'hazard/mfma-in-inline-asm'].sort(),
      'A hazard needs `recognizer` or `source`, and its file an import in model/hazards/index.ts.',
    );
  });
});

import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { DEFINED_RULES } from '../server/src/rules/define.ts';
import { ALL_RULES } from '../server/src/rules/index.ts';

describe('the list of rules', () => {
  it('has every rule that any file declares, once', async () => {
    const folder = new URL('../server/src/rules/', import.meta.url);
    for (const name of readdirSync(folder, { recursive: true }))
      if (name.endsWith('.ts')) await import(new URL(name, folder).href);
    const codesOf = (rules) => rules.map(({ code }) => code).sort();
    assert.deepEqual(codesOf(ALL_RULES), [...new Set(codesOf(DEFINED_RULES))]);
  });
});

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describeRule } from '../server/src/ide/rule-reference.ts';
import { ALL_RULES } from '../server/src/rules/index.ts';
import { rulePages } from '../tools/docs/rule-pages.ts';
import { releases } from './support/isa.ts';

describe('the rule reference', () => {
  it('is what the rules generate', () => {
    for (const [path, text] of rulePages(releases)) {
      const committed = readFileSync(path, 'utf8').replaceAll('\r\n', '\n');
      assert.ok(committed === text, `${path} is out of date: run \`npm run docs\``);
    }
  });

  it("derives a rule's GPUs from the tables, with the mode that they need", () => {
    const gpusOf = (appliesTo) => new Map(describeRule({ ...ALL_RULES[0]!, appliesTo }, releases).facts).get('GPUs');
    assert.equal(gpusOf(undefined), 'all');
    assert.equal(
      gpusOf((target) => target.has('gfx90a-insts')),
      'gfx90a, gfx942, gfx950, gfx9-4-generic',
    );
    assert.match(
      gpusOf((target) => target.generation === 11 && target.waveSize === 64)!,
      /^gfx1100, .*gfx11-generic with -mattr=\+wavefrontsize64$/,
    );
  });
});

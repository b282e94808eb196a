// Checks the rules on each row of docs/hardware.md. rule-pages.test.ts compares the page with the rows.
import assert from 'node:assert/strict';
import { HAZARD_RULES } from '../../server/src/model/hazards/index.ts';
import { SECTIONS } from '../../tools/docs/hardware-rows/index.ts';
import { hardwarePage, NOT_ASKED } from '../../tools/docs/hardware-rows/page.ts';
import { probesOf, waitStatesIn } from '../../tools/docs/hardware-rows/row.ts';
import { diagnose, fixed } from '../support/analyse.ts';

const page = hardwarePage().join('\n');
const codesOf = (text: string, settings = {}) => diagnose(text, settings).map(({ code }) => code);

for (const { title, rows } of SECTIONS) {
  describe(`the rows of ${title}`, () => {
    it('are reported by their rules, with the wait states of the source, and those are not spare', () => {
      for (const row of rows) {
        const { what, rules = [], note } = row;
        const probes = probesOf(row);
        assert.ok(probes.length > 0 || note, `${what}: no rule and no reason`);
        const reported = probes.flatMap(({ text, needs, ours = needs }) => {
          const codes = codesOf(text).filter((code) => rules.includes(code));
          assert.equal(codes.length > 0, ours !== 0, `${what}: ${codes.length} findings in\n${text}`);
          if (needs === undefined) return codes;
          const padded = fixed(text, { only: ['hazard'] });
          assert.equal(waitStatesIn(padded), ours, `${what}:\n${padded}`);
          assert.ok(ours === needs || (ours > needs && note), `${what}: we differ from the source`);
          if (ours > 0) assert.deepEqual(codesOf(padded, { only: ['spare/nop'] }), [], `${what}:\n${padded}`);
          return codes;
        });
        assert.deepEqual([...new Set(reported)].sort(), [...rules].sort(), what);
      }
    });
  });
}

describe('the page of rows', () => {
  it("has llc's answers to the rows as they are now", () => {
    const stale = page.split('\n').filter((line) => line.includes(NOT_ASKED));
    assert.deepEqual(stale, [], 'run `npm run record:hardware`');
  });
});

describe('a hazard rule that llc does not have', () => {
  const later = HAZARD_RULES.filter(({ recognizer, name }) => !recognizer && name !== 'mfma-in-inline-asm');

  for (const { name, unconfirmed } of later) {
    const code = `hazard/${name}`;
    it(`${code} is on the page, is left out of a release's rules, and keeps its NOPs`, () => {
      assert.ok(page.includes(`[${name}](`));
      const [{ text }] = probesOf({ what: name, rules: [code] });
      for (const rules of ['llvm-22', 'llvm-23']) assert.ok(!codesOf(text, { rules }).includes(code), rules);
      const padded = fixed(text, { only: ['hazard'] });
      for (const rules of ['latest', 'llvm-22'])
        assert.deepEqual(codesOf(padded, { only: ['spare'], rules }), [], rules);
      if (unconfirmed && !unconfirmed.gpus) assert.ok(codesOf(fixed(text)).includes(code), 'a plain fix applied it');
    });
  }
});

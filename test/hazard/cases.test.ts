import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { isIn } from '../../server/src/release/lifetime.ts';
import { ALL_RULES } from '../../server/src/rules/index.ts';
import { diagnose, fixed } from '../support/analyse.ts';
import { changes, digests, RECORDING, runsIn } from '../support/hazard-cases.ts';

describe('the hazard cases', () => {
  const recording = JSON.parse(readFileSync(RECORDING, 'utf8'));
  const runs = runsIn('hazards');

  for (const { name, text, settings } of runs) {
    it(`${name}: fix inserts what llc 22 does, and a second fix nothing`, () => {
      const once = fixed(text, { ...settings, rules: 'llvm-22' });
      assert.deepEqual(changes(text, once), recording[name]);
      assert.equal(fixed(once, { ...settings, rules: 'llvm-22' }), once);
    });
  }

  it('have every rule that llc 22 is said to have, and none is said to be a fault of llc', () => {
    const found = runs.flatMap(({ text, settings }) => diagnose(text, { ...settings, rules: 'llvm-22' }));
    const rules = ALL_RULES.filter((rule) => /^(?:hazard|sgpr-wait)\//.test(rule.code) && isIn(22, rule));
    assert.deepEqual(
      new Set(found.map(({ code }) => code)),
      new Set(rules.map(({ code }) => code)),
      "A hazard that names a `recognizer` function needs a case with llc's recorded answer. If llc 22 lacks it, " +
        'give it `since`, or cite it by `source` alone; see docs/hazards.md.',
    );
    assert.deepEqual(
      found.filter(({ message }) => message.includes('llc 22')).map((each) => each.function),
      [],
    );
  });
});

describe('where llc 22 is wrong', () => {
  const total = (digest: string) => digest.split(' ').reduce((sum, word) => sum + (Number(word) || 0), 0);
  const count = (digest: string, opcode: string) => digest.split(' ').filter((word) => word.startsWith(opcode)).length;

  for (const { name, text, settings: ofRun } of runsIn('beyond-llc')) {
    const settings = { ...ofRun, llvm: '22' as const };
    for (const [, answer, fn] of text.matchAll(/^# Right answer: (.*)\n[^]*?^name: +(\S+)/gm)) {
      it(`${name} ${fn}: ${answer.slice(0, 50)}`, () => {
        const [before, after] = [text, fixed(text, settings)].map((version) => digests(version)[fn]);
        const found = diagnose(text, settings).filter((diagnostic) => diagnostic.function === fn);
        if (answer === 'nothing.') return assert.deepEqual(found, []);

        const code = /\(([a-z\d-]+)[,)]/.exec(answer)?.[1];
        assert.ok(
          found.length > 0 &&
            (fn.startsWith('permlane_mend') || !code || found.some((each) => each.code.endsWith(code))),
        );
        const [, waitStates] = /^(\d+) more wait state/.exec(answer) ?? [];
        const [, vectorNops] = /^(\d+) V_NOP/.exec(answer) ?? [];
        const [wait] = /S_WAITCNT_DEPCTR \d+/.exec(answer) ?? [];
        if (waitStates) assert.equal(total(after) - total(before), Number(waitStates));
        if (vectorNops) assert.equal(count(after, 'V_NOP') - count(before, 'V_NOP'), Number(vectorNops));
        if (wait) assert.ok(after.includes(wait.replace(' ', ':')), after);
        assert.match(found.map(({ message }) => message).join('\n'), /llc 22 (?:misses|inserts too little)/);
      });
    }
  }
});

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { isIn } from '../../server/src/release/lifetime.ts';
import { ALL_RULES } from '../../server/src/rules/index.ts';
import { diagnose, fixed } from '../support/analyse.ts';
import { changes, digests, recordingOf, runsIn } from '../support/hazard-cases.ts';

const recorded = (major: number) => JSON.parse(readFileSync(recordingOf(major), 'utf8'));

for (const major of [22, 23]) {
  describe(`the hazard cases in LLVM ${major}`, () => {
    const recording = recorded(major);
    const runs = runsIn('hazards', major).filter(({ name, isRelative }) => !isRelative || name in recording);
    const asLlc = (settings) => ({ ...settings, rules: `llvm-${major}` });

    for (const { name, text, settings } of runs) {
      it(`${name}: fix inserts what llc does, and a second fix nothing`, () => {
        const once = fixed(text, asLlc(settings));
        assert.deepEqual(changes(text, once, major), recording[name]);
        assert.equal(fixed(once, asLlc(settings)), once);
      });
    }

    it('have every rule that llc is said to have, and none is said to be a fault of llc', () => {
      const found = runs.flatMap(({ text, settings }) => diagnose(text, asLlc(settings)));
      const rules = ALL_RULES.filter((rule) => /^(?:hazard|sgpr-wait)\//.test(rule.code) && isIn(major, rule));
      assert.deepEqual(
        new Set(found.map(({ code }) => code)),
        new Set(rules.map(({ code }) => code)),
        "A hazard that names a `recognizer` function needs a case with llc's recorded answer. If that llc lacks it, " +
          'give it `since`, or cite it by `source` alone; see docs/adding-rules.md.',
      );
      assert.deepEqual(
        found.filter(({ message }) => message.includes(`llc ${major}`)).map((each) => each.function),
        [],
      );
    });
  });
}

describe('where llc 22 is wrong', () => {
  const total = (digest: string) => digest.split(' ').reduce((sum, word) => sum + (Number(word) || 0), 0);
  const count = (digest: string, opcode: string) => digest.split(' ').filter((word) => word.startsWith(opcode)).length;

  for (const { name, text, settings } of runsIn('beyond-llc')) {
    for (const [, answer, fn] of text.matchAll(/^# Right answer: (.*)\n[^]*?^name: +(\S+)/gm)) {
      it(`${name} ${fn}: ${answer.slice(0, 50)}`, () => {
        const [before, after] = [text, fixed(text, settings)].map((version) => digests(version)[fn]);
        const found = diagnose(text, settings).filter((diagnostic) => diagnostic.function === fn);
        if (answer === 'nothing.') return assert.deepEqual(found, []);

        const code = /\(([a-z\d-]+)[,)]/.exec(answer)?.[1];
        assert.ok(
          found.length > 0 &&
            (fn.startsWith('permlane_fix') || !code || found.some((each) => each.code.endsWith(code))),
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

describe('the remark that llc 23 misses a hazard', () => {
  const recording = recorded(23);

  for (const { name, text, settings } of runsIn('beyond-llc', 23)) {
    it(`${name}: is made exactly where it does`, () => {
      const ours = changes(text, fixed(text, settings), 23);
      const remarks = diagnose(text, settings).filter(({ message }) => message.includes('. llc 23 '));
      assert.deepEqual(
        // A fix that only changes an operand does not show in a digest.
        new Set(remarks.map((each) => each.function!).filter((fn) => fn in ours)),
        new Set(Object.keys(ours).filter((fn) => ours[fn] !== recording[name][fn])),
      );
    });
  }
});

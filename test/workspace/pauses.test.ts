import assert from 'node:assert/strict';
import fc from 'fast-check';
import { pressureOf } from '../../server/src/analysis/pressure.ts';
import { virtualRegistersOf } from '../../server/src/analysis/virtual-registers.ts';
import { mayPause, pausingBy, resumable } from '../../server/src/support/resumable.ts';
import { SHAPES } from '../../tools/bench/inputs.ts';
import { open } from '../support/analyse.ts';
import { longFile } from '../support/edited.ts';
import { plain } from '../support/plain.ts';

/** Takes at most `most` steps, by a clock on which each part of the work takes `msPerPart`. */
function take(steps, most: number, msPerPart: number) {
  let [time, count, step] = [0, 0, undefined];
  const now = () => (time += msPerPart);
  for (; count < most && !step?.done; count++) step = pausingBy(now, () => steps.next());
  return { ...step, count };
}

describe('work that pauses', () => {
  it('does each cached part once, and few of them in a step', () => {
    const done = new Set();
    const steps = resumable(() => {
      for (let part = 0; part < 100; part++) {
        if (done.has(part)) continue;
        mayPause(part);
        done.add(part);
      }
      return 'result';
    });
    assert.deepEqual(take(steps, Infinity, 1), { done: true, value: 'result', count: 10 });
  });

  it('ends though nothing is cached, in at most three times the time', () => {
    let parts = 0;
    const steps = resumable(() => {
      for (let part = 0; part < 1000; part++, parts++) mayPause(part);
    });
    assert.equal(take(steps, 100, 1).done, true);
    assert.ok(parts < 3000);
  });
});

describe('an analysis that pauses, and that edits cut short, gives what a fresh one does', () => {
  const BROKEN = ['', '    $vgpr0 = V_MOV_B32_e32 0', '    $vgpr0 = ', '  bb.900:', '    /* open', '    */'];
  const TEXTS = {
    ...Object.fromEntries(['gfx942', 'gfx1200'].map((mcpu) => [mcpu, () => longFile(mcpu, '', 1).text])),
    ...Object.fromEntries(
      ['finished-blocks.mir', 'virtual-instructions.mir', 'assembly-instructions.s', 'log-passes.log'].map((name) => [
        name,
        () => SHAPES[name](16),
      ]),
    ),
  };
  for (const [name, textOf] of Object.entries(TEXTS)) {
    it(`on ${name}`, () => {
      const text = textOf();
      const line = fc.oneof(fc.constantFrom(...text.split('\n')), fc.constantFrom(...BROKEN));
      const changes = fc.array(fc.tuple(fc.noBias(fc.nat(9999)), line), { minLength: 1, maxLength: 3 });
      const round = fc.record({ changes, steps: fc.noBias(fc.nat(60)), isCut: fc.boolean() });
      const property = fc.property(fc.array(round, { minLength: 5, maxLength: 5 }), (rounds) => {
        const document = open(text);
        for (const [index, { changes: own, steps, isCut }] of rounds.entries()) {
          const analysis = document.analyse();
          const isDone = take(analysis, steps, 100).done;
          for (const [at, added] of own) {
            const first = 8 + (at % (document.source.lines.length - 12));
            document.source = document.source.replaceLines(first, first + 1, `${added}\n`);
          }
          if (isCut && index < rounds.length - 1) continue;
          const { value } = take(isDone ? document.analyse() : analysis, Infinity, 100);
          assert.deepEqual(plain(value), plain(open(document.source.toString()).diagnostics()));
        }
      });
      fc.assert(property, { seed: 3, numRuns: Number(process.env.EDIT_RUNS ?? 2), endOnFailure: true });
    });
  }

  it('in liveness and pressure too', () => {
    const countsOf = ({ fn }) =>
      fn.instructions.map(({ block, index }) => Object.values(pressureOf(fn).after(block, index)).join());
    const contextIn = (document) => document.contextOf(document.outline.functions[0]);
    const document = open(SHAPES['virtual-instructions.mir'](40));
    pressureOf(contextIn(document).fn);
    for (let steps = 1; steps < 6; steps++) {
      const [first, last] = [20 * steps, 900 - 20 * steps];
      const lines = document.source.lines
        .slice(first, last)
        .map((line) => line.replace(/vreg_\d+/, `vreg_${64 << (steps % 2)}`));
      document.source = document.source.replaceLines(first, last, `${lines.join('\n')}\n  bb.${steps}:\n`);
      const { fn } = contextIn(document);
      assert.equal(
        take(
          resumable(() => pressureOf(fn)),
          steps,
          100,
        ).done,
        false,
      );
      assert.deepEqual(countsOf({ fn }), countsOf(contextIn(open(document.source.toString()))));
    }
  });

  it('in the first index of virtual registers too', () => {
    const fnOf = (document) => document.contextOf(document.outline.functions[0]).fn;
    const summaryOf = (fn) =>
      virtualRegistersOf(fn)
        .values()
        .map(({ name, className, defCount, isDeclared, uses }) => [name, className, defCount, isDeclared, uses.length]);
    for (const steps of [1, 2]) {
      const document = open(SHAPES['virtual-instructions.mir'](4));
      const fn = fnOf(document);
      assert.equal(
        take(
          resumable(() => virtualRegistersOf(fn)),
          steps,
          15,
        ).done,
        false,
      );
      const line = document.source.lines.findLastIndex((text) => /^ +%\d+.* = /.test(text));
      document.source = document.source.replaceLines(line, line + 1, '    %new:vgpr_32 = IMPLICIT_DEF\n');
      assert.deepEqual(summaryOf(fnOf(document)), summaryOf(fnOf(open(document.source.toString()))));
    }
  });

  it('and a longer function takes more steps, not longer ones', () => {
    const countOf = (copies) => take(open(SHAPES['finished-instructions.mir'](copies)).analyse(), Infinity, 2).count;
    assert.ok(countOf(64) > 2 * countOf(8));
  });
});

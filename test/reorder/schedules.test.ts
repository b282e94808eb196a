import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { SourceText } from '../../server/src/text/source.ts';
import { Baseline } from '../../server/src/workspace/baseline.ts';
import { fixed, open } from '../support/analyse.ts';

const CASES = new URL('../cases/', import.meta.url);
const read = (path: string) => readFileSync(new URL(path, CASES), 'utf8');
const problems = (baseline: Baseline, after: string) =>
  baseline.diff(open(after)).filter(({ severity }) => severity === 'warning' || severity === 'error');

describe('diff on the schedule', () => {
  for (const name of readdirSync(new URL('schedules', CASES)).filter((each) => each.endsWith('.after.mir'))) {
    const after = read(`schedules/${name}`);
    const isSame = after.includes('# MEANING: same');
    it(`${name} ${isSame ? 'passes' : 'fails'}`, () => {
      const before = read(`schedules/${name.replace('.after', '.before')}`);
      assert.equal(problems(new Baseline(SourceText.of(before)), after).length === 0, isSame);
    });
  }
});

describe('a merge', () => {
  it('lifts no write above the undef write of another part', () => {
    const text = read('schedules/merge-passes-undef-part.mir');
    assert.equal(fixed(text, { only: ['merge'] }), text);
    assert.match(fixed(text.replace('undef %3', '%3'), { only: ['merge'] }), /DS_READ2_B32/);
  });
});

describe('deleting one S_WAITCNT of a Triton dump', () => {
  // The waits that pass have no LDS access and no DMA load to cover on any path.
  for (const [name, passing] of [
    ['matmul-gfx942', []],
    ['attention-gfx942', []],
    ['matmul-async-gfx950', [0, 2]],
  ] as const) {
    it(`fails for each of ${name} that covers something`, () => {
      const lines = read(`triton/${name}.txt`).split('\n');
      const baseline = new Baseline(SourceText.of(lines.join('\n')));
      const waits = lines.flatMap((line, at) => (line.includes('S_WAITCNT') ? [at] : []));
      const verdicts = waits.map((at) => problems(baseline, lines.toSpliced(at, 1).join('\n')).map(({ code }) => code));
      assert.ok(waits.length >= 5);
      assert.deepEqual(
        verdicts,
        waits.map((_, at) => (passing.includes(at as never) ? [] : ['order/wait-weakened'])),
      );
    });
  }
});

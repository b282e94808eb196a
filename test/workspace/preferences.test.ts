import assert from 'node:assert/strict';
import { diagnose, fixed, mir } from '../support/analyse.ts';
import { folderWith } from '../support/cli.ts';
import { DPP, WRITE } from '../support/samples.ts';

const CODE = 'hazard/dpp-after-vgpr-write';
const PAIR = `${WRITE}\n${DPP}`;
const two = (first: string, header = '') =>
  mir(first, { header }) + mir(PAIR, { mcpu: undefined }).replace('example', 'second');
const owners = (text: string) => diagnose(text).map((diagnostic) => diagnostic.function);

describe('a silencing comment', () => {
  it('covers its own line, or the line below', () => {
    assert.deepEqual(owners(two(`${PAIR} ; amdgpu-mir: ignore ${CODE}\n${PAIR}`)), ['example', 'second']);
    assert.deepEqual(owners(two(`${WRITE}\n; amdgpu-mir: ignore spare, hazard as the test wants\n${DPP}`)), ['second']);
    assert.deepEqual(owners(two(`${WRITE} ; amdgpu-mir: ignore hazard\n${DPP}`)), ['example', 'second']);
  });

  it('covers its function or the file, and only what it names', () => {
    assert.deepEqual(owners(two(`${PAIR}\n${PAIR}`, '# amdgpu-mir: ignore-function dpp-after-vgpr-write')), ['second']);
    assert.deepEqual(owners(`# amdgpu-mir: ignore-function hazard\n${two(PAIR)}`), ['second']);
    assert.deepEqual(owners(`${two(PAIR)}# amdgpu-mir: ignore-file hazard\n`), []);
    assert.deepEqual(owners(`# amdgpu-mir: ignore-file waitcnt\n${two(PAIR)}`), ['example', 'second']);
  });

  it('keeps `fix` away', () => {
    const text = mir(`${PAIR} ; amdgpu-mir: ignore hazard`);
    assert.equal(fixed(text), text);
  });
});

describe('the severity setting', () => {
  const severities = (severity) => diagnose(mir(PAIR), { severity }).map((diagnostic) => diagnostic.severity);

  it('goes by the code before the group', () => {
    assert.deepEqual(severities({ hazard: 'off' }), []);
    assert.deepEqual(severities({ hazard: 'off', [CODE]: 'error' }), ['error']);
  });

  it('is a flag that decides the exit status', () => {
    const { run } = folderWith({ 'a.mir': mir(PAIR) });
    const statuses = ['spare=off', `spare=off,${CODE}=info`, 'hazard=loud', 'nothing=off'].map(
      (levels) => run('check', `--severity=${levels}`, 'a.mir').status,
    );
    assert.deepEqual(statuses, [1, 0, 2, 2]);
  });
});

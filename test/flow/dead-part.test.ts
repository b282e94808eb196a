import assert from 'node:assert/strict';
import { diagnose, mir } from '../support/analyse.ts';

const codesOf = (first: string, second: string, read: string) =>
  diagnose(
    mir(
      `${first}undef %0.sub1:sreg_64 = S_MOV_B32 1\n${second}%0.sub0:sreg_64 = S_MOV_B32 2\nS_ENDPGM 0, implicit ${read}`,
      { header: 'tracksRegLiveness: true' },
    ),
  ).map(({ severity, code }) => `${severity} ${code}`);

describe("'dead' on a write of a part", () => {
  it('is reported when that part is read', () => {
    assert.deepEqual(codesOf('dead ', '', '%0'), ['warning flow/def-does-not-dominate']);
    assert.deepEqual(codesOf('', 'dead ', '%0.sub0'), ['warning flow/def-does-not-dominate']);
  });

  it('is right when only other parts are', () => {
    assert.deepEqual(codesOf('dead ', '', '%0.sub0'), []);
    assert.deepEqual(codesOf('', 'dead ', '%0.sub1'), []);
  });
});

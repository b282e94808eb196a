import assert from 'node:assert/strict';
import { DEFAULT_SETTINGS } from '@amdgpu-mir/shared';
import { checkedFileOf } from '../../server/src/cli/reporters/reporter.ts';
import { sarifReporter } from '../../server/src/cli/reporters/sarif.ts';
import { ApiDocument } from '../../server/src/workspace/api-document.ts';
import { mir } from '../support/analyse.ts';
import { releases } from '../support/isa.ts';
import { DPP, WRITE } from '../support/samples.ts';

function runOf(text: string) {
  const reporter = sarifReporter();
  const document = new ApiDocument(text, { releases, settings: { ...DEFAULT_SETTINGS, only: ['hazard'] } });
  const file = structuredClone(checkedFileOf('a.mir', document.check(), document.mir.source));
  return JSON.parse([...reporter.file(file)].join('') + reporter.end([])).runs[0];
}

describe('SARIF', () => {
  const text = mir(`${WRITE}\n${DPP}\nS_NOP 7\n${WRITE}\n${DPP}`);
  const fingerprints = (each: string) =>
    runOf(each).results.map(({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash);

  it('has fingerprints that tell equal lines apart, and stay when lines shift', () => {
    assert.equal(new Set(fingerprints(text)).size, 2);
    assert.deepEqual(fingerprints(`\n\n${text.replace('S_NOP 7', 'S_NOP 7\n    S_NOP 7')}`), fingerprints(text));
    assert.notDeepEqual(fingerprints(text.replace('example', 'other')), fingerprints(text));
  });

  it('describes each rule in one sentence', () => {
    const [{ shortDescription, fullDescription }] = runOf(text).tool.driver.rules;
    assert.match(shortDescription.text, /^[^.]+\.$/);
    assert.ok(fullDescription.text.startsWith(shortDescription.text));
  });
});

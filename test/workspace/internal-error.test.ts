import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { DEFAULT_SETTINGS } from '@amdgpu-mir/shared';
import { VirtualOperands } from '../../server/src/analysis/virtual-operands.ts';
import { ALL_CHECKS } from '../../server/src/rules/index.ts';
import { SourceText } from '../../server/src/text/source.ts';
import { MirDocument } from '../../server/src/workspace/document.ts';
import { Predictor } from '../../server/src/workspace/lit/predictor.ts';
import { mir, open } from '../support/analyse.ts';
import { releases } from '../support/isa.ts';
import { DPP, DPP_CODE, WRITE } from '../support/samples.ts';

const codesOf = (document) => document.diagnostics().map(({ code }) => code);

describe('an internal error is reported, not thrown,', () => {
  it('when a check fails to list its fixes', () => {
    const { rules } = ALL_CHECKS.functionChecks[0];
    const rule = { ...rules[0], needs: undefined };
    const run = ({ fn, report }) =>
      report(rule, {
        range: fn.instructions[0].range(),
        message: 'A finding',
        get fixes() {
          return assert.fail('on purpose');
        },
      });
    const checks = { ...ALL_CHECKS, functionChecks: [{ rules: [rule], run }, ...ALL_CHECKS.functionChecks] };
    const document = new MirDocument(mir(`${WRITE}\n${DPP}`), releases, DEFAULT_SETTINGS, checks);
    assert.deepEqual(codesOf(document), [rule.code, DPP_CODE]);
    const [{ title }, ...others] = document.diagnostics()[0].fixes;
    assert.deepEqual([/^Internal error in the fix of \S+ \(on purpose\)/.test(title), others], [true, []]);
  });

  it('when an analysis fails in the midst of an update, and the next version does not build on it', () => {
    const textOf = (second: string, last: string) =>
      mir(`%0:vgpr_32 = IMPLICIT_DEF\n${second} = IMPLICIT_DEF\n${last}`, { header: 'isSSA: true' });
    const document = open(textOf('%1:vgpr_32', 'S_NOP 0'));
    assert.deepEqual(codesOf(document), []);
    const broken = mock.method(VirtualOperands.prototype, 'summarize', () => assert.fail('on purpose'), { times: 1 });
    document.source = SourceText.of(textOf('%0:vgpr_32', 'S_NOP 0'));
    assert.ok(codesOf(document).includes('verify/internal-error'));
    broken.mock.restore();
    document.source = SourceText.of(textOf('%0:vgpr_32', 'S_NOP 1'));
    const fresh = codesOf(open(document.source.toString()));
    assert.notDeepEqual(fresh, []);
    assert.deepEqual(codesOf(document), fresh);
  });

  it("when the prediction of a lit test's output fails", () => {
    const text = `# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=post-RA-hazard-rec -o - %s | FileCheck %s
---
name: f
body: |
  bb.0:
    ; CHECK: S_BRANCH
    S_ENDPGM 0
...
`;
    const [failure] = open(text).diagnostics();
    assert.equal(failure.code, 'lit/check-fails');
    const update = failure.fixes.at(-1);
    const broken = mock.method(Predictor.prototype, 'predictionOf', () => assert.fail('on purpose'));
    assert.throws(update.edits, { code: 'ERR_FIX_FAILED', message: /the fix of lit\/check-fails \(on purpose\)/ });
    broken.mock.restore();

    const original = Object.getOwnPropertyDescriptor(Predictor.prototype, 'resultsOf');
    Predictor.prototype.resultsOf = () => assert.fail('on purpose');
    try {
      const [only, ...others] = open(text).diagnostics();
      assert.deepEqual([only.code, others], ['verify/internal-error', []]);
      assert.match(only.message, /^Internal error in the lit checks \(on purpose\)/);
    } finally {
      Object.defineProperty(Predictor.prototype, 'resultsOf', original);
    }
  });
});

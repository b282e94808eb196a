import assert from 'node:assert/strict';
import { virtualRegistersOf } from '../../server/src/analysis/virtual-registers.ts';
import { asMir } from '../../server/src/frontend/mir/mir-function.ts';
import { SourceText } from '../../server/src/text/source.ts';
import { mir, open } from '../support/analyse.ts';
import { DPP, DPP_CODE, WRITE } from '../support/samples.ts';

describe('a superseded function', () => {
  const before = mir(`${WRITE}\n${DPP}\nS_ENDPGM 0`);
  const edits = { patched: 'S_SETPRIO 0', 'built again': 'S_BRANCH %bb.1\n  bb.1:' };

  for (const [how, added] of Object.entries(edits)) {
    it(`throws when used, once the next version is ${how}`, () => {
      const document = open(before);
      const current = () => document.contextOf(document.outline.functions[0]).fn;
      const old = current();
      virtualRegistersOf(old);
      document.source = SourceText.of(before.replace(WRITE, `${added}\n    ${WRITE}`));
      assert.equal(current().instructions.length, 4);
      const uses = [() => old.blocks, () => old.lines, () => asMir(old).bodyLines, () => virtualRegistersOf(old)];
      for (const use of uses) assert.throws(use, /superseded/);
    });
  }
});

describe('a fix that is kept across an edit', () => {
  it('throws, where it would have put its S_NOP in the wrong place', () => {
    const before = mir(`${WRITE}\n${DPP}\nS_ENDPGM 0`);
    const document = open(before);
    const [fix] = document.diagnostics().find(({ code }) => code === DPP_CODE).fixes;
    assert.match(fix.edits()[0].newText, /S_NOP/);
    document.source = SourceText.of(before.replace(WRITE, `S_SETPRIO 0\n    ${WRITE}`));
    document.diagnostics();
    assert.throws(() => fix.edits(), /superseded/);
  });

  it('throws too when it would not have asked the function for anything', () => {
    const before = mir('S_NOOP 0\n$vgpr0 = V_MOV_B32_e32 0\nS_ENDPGM 0');
    const document = open(before);
    const fixes = document.diagnostics().flatMap((each) => each.fixes);
    assert.ok(fixes.length >= 2);
    document.source = SourceText.of(before.replace('S_NOOP', 'S_SETPRIO 0\n    S_NOOP'));
    document.diagnostics();
    for (const fix of fixes) assert.throws(() => fix.edits(), /superseded/);
  });
});

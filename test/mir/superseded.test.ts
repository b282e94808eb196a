import assert from 'node:assert/strict';
import { virtualRegistersOf } from '../../server/src/analysis/virtual-registers.ts';
import { asMir } from '../../server/src/frontend/mir/mir-function.ts';
import { SourceText } from '../../server/src/text/source.ts';
import { mir, open } from '../support/analyse.ts';
import { DPP, WRITE } from '../support/samples.ts';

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

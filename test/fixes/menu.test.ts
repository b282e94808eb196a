import assert from 'node:assert/strict';
import { fixMenu } from '../../server/src/ide/fix-menu.ts';
import { readExamples } from '../fixtures/format.mjs';
import { mir, open } from '../support/analyse.ts';

function titlesOf(text: string) {
  const document = open(text);
  return fixMenu(document.diagnostics(), document.source).map(({ title }) => title);
}

describe('the menu of quick-fixes', () => {
  it('names the register', () => {
    const body = '$vgpr0 = V_ADD_F32_e32 $vgpr1, $vgpr2, implicit $mode, implicit $exec\nS_ENDPGM 0';
    assert.deepEqual(
      titlesOf(mir(body, { header: 'tracksRegLiveness: true' })).filter((title) => title.includes('undef')),
      ["Mark this read of $vgpr1 'undef'", "Mark this read of $vgpr2 'undef'"],
    );
  });

  it('holds once what several findings ask for', () => {
    const body = `
      bb.0:
        %0:sreg_32 = S_MOV_B32 1
        S_NOP 0, implicit killed %0
        S_NOP 0, implicit %0
      bb.1:
        S_ENDPGM 0, implicit %0`;
    assert.deepEqual(titlesOf(mir(body, { header: 'tracksRegLiveness: true' })), ["Drop 'killed' from %0"]);
  });

  it("has no two titles alike, and loses no fix, with any rule's example twice in the selection", () => {
    for (const [code, { text }] of Object.entries(readExamples())) {
      const document = open(text + text.slice(text.indexOf('---\nname')).replace('name: example', 'name: second'));
      const found = document.diagnostics();
      const menu = fixMenu(found, document.source);
      assert.equal(new Set(menu.map(({ title }) => title)).size, menu.length, code);
      const editsOf = (fixes) => new Set(fixes.map((fix) => JSON.stringify(fix.edits())));
      assert.deepEqual(editsOf(menu.map(({ fix }) => fix)), editsOf(found.flatMap(({ fixes }) => fixes)), code);
    }
  });
});

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

for (const file of ['language-configuration.json', 'code-configuration.json']) {
  describe(`the word pattern of ${file}`, () => {
    const { wordPattern } = JSON.parse(readFileSync(new URL(`../../syntaxes/${file}`, import.meta.url), 'utf8'));
    const words = (line: string) => line.match(new RegExp(wordPattern, 'g'))?.join(' ');

    it('keeps registers, blocks and flags whole', () => {
      assert.equal(words('$vgpr0 = PHI %12, %bb.1, implicit-def $scc'), '$vgpr0 PHI %12 %bb.1 implicit-def $scc');
      assert.equal(words('bb.3.for.body (%ir-block.4):'), 'bb.3.for.body %ir-block.4');
    });

    it('parts a register from its subregister and class', () => {
      assert.equal(words('%12.sub0:vreg_64 = COPY -1'), '%12 sub0 vreg_64 COPY -1');
    });
  });
}

import assert from 'node:assert/strict';
import { baselineOfExample } from '../server/src/ide/rule-reference.ts';
import { fileOfExample } from '../server/src/rules/example.ts';
import { ALL_RULES } from '../server/src/rules/index.ts';
import { diagnose, open } from './support/analyse.ts';

describe('the documented example of', () => {
  for (const { code, example } of ALL_RULES) {
    if (!example) continue;
    it(`${code} draws it, and each fix mends it without a new error`, () => {
      const document = open(fileOfExample(example));
      const before = baselineOfExample(example, document.isa)?.compare(document) ?? document.diagnostics();
      const found = before.filter((diagnostic) => diagnostic.code === code);
      assert.notEqual(found.length, 0, `got only: ${before.map((each) => each.code).join(', ')}`);
      for (const fix of found[0]!.fixes) {
        const after = diagnose(document.source.applyEdits(fix.edits()).toString());
        assert.ok(after.filter((each) => each.code === code).length < found.length, fix.title);
        const isNewError = (each) => each.severity === 'error' && !before.some((old) => old.code === each.code);
        assert.deepEqual(
          after.filter(isNewError).map((each) => each.message),
          [],
          fix.title,
        );
      }
    });
  }

  it('every rule has a code of its own', () => {
    assert.equal(new Set(ALL_RULES.map(({ code }) => code)).size, ALL_RULES.length);
  });
});

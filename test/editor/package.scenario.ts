import assert from 'node:assert/strict';
import { linksIn } from '../install/links.ts';

describe('the packaged extension', () => {
  it('has the pages that its pages link to', () => {
    const links = linksIn('out/extension');
    assert.ok(links.some(({ link }) => link === '../test/fixtures/README.md'));
    // The .vsix has these two under lower-case names.
    const isRenamed = (link: string) => /^(?:\.\.\/)*(?:README|CHANGELOG)\.md/.test(link);
    assert.deepEqual(
      links.filter(({ link, isDead }) => isDead || isRenamed(link)),
      [],
    );
  });
});

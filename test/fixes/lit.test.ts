import assert from 'node:assert/strict';
import { whyLeftAlone } from '../../server/src/workspace/fix-all.ts';
import { fixed, open } from '../support/analyse.ts';
import { folderWith } from '../support/cli.ts';
import { Client, FULL_CAPABILITIES } from '../support/lsp.ts';
import { DPP, DPP_CODE, HAZARD, withNops } from '../support/samples.ts';

const TEST = HAZARD.replace('-o -', '-o - | FileCheck %s');

describe('a lit test', () => {
  it('is known by FileCheck, `not` or XFAIL', () => {
    const reasons = [HAZARD, TEST, HAZARD.replace('llc', 'not --crash llc'), `# XFAIL: *\n${HAZARD}`].map(
      (text) => whyLeftAlone(open(text))?.split(',')[0],
    );
    const failure = 'its RUN lines expect a failure';
    assert.deepEqual(reasons, [undefined, 'its RUN lines use FileCheck', failure, failure]);
  });

  it('has no safe fix', () => assert.equal(fixed(TEST), TEST));

  it('is left alone by a plain `fix`, which says why, and fixed with --only', () => {
    const { run } = folderWith({ 'a.mir': TEST });
    const plain = run('fix', '--stdout', 'a.mir');
    assert.deepEqual([plain.status, plain.stdout], [0, TEST]);
    assert.match(plain.stderr, /left alone: its RUN lines use FileCheck/);
    assert.equal(run('fix', '--stdout', '--only=hazard', 'a.mir').stdout, withNops(TEST));
  });

  it('is left alone on save, with one message, and keeps its quick-fixes', async () => {
    const codeAction = { ...FULL_CAPABILITIES.textDocument.codeAction, disabledSupport: true };
    const textDocument = { ...FULL_CAPABILITIES.textDocument, codeAction };
    const client = await Client.start({ capabilities: { ...FULL_CAPABILITIES, textDocument } });
    try {
      const file = client.open(TEST);
      const onSave = () => file.codeActions(DPP, { only: ['source.fixAll'] });
      const [[action]] = [await onSave(), await onSave()];
      assert.match(action.disabled.reason, /use FileCheck/);
      const messages = client.received.filter(({ method }) => method === 'window/showMessage');
      assert.deepEqual(
        messages.map(({ params }) => params.message),
        [action.disabled.reason],
      );
      const [fix, all] = await file.codeActions(DPP, { only: ['quickfix'] });
      assert.equal(all.title, `Fix all ${DPP_CODE} in this file`);
      await file.apply(fix);
      assert.equal(file.text, withNops(TEST));
    } finally {
      await client.stop();
    }
  });
});

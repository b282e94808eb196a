import assert from 'node:assert/strict';
import { CHOOSE_GPU_COMMAND } from '@amdgpu-mir/shared';
import { LSPErrorCodes } from 'vscode-languageserver';
import { ACTION_LITERALS, Client, rangeOf } from '../support/lsp.ts';
import { CLEAN, DPP, DPP_CODE, HAZARD, hazards, withNops, NO_GPU, PENDING } from '../support/samples.ts';

const fixAllOf = (actions) => actions.find(({ title }) => title.startsWith('Fix all'));

describe('code actions', () => {
  let client: Client;
  before(async () => (client = await Client.start({ initializationOptions: { commands: [CHOOSE_GPU_COMMAND] } })));
  after(() => client.stop());

  it('offer the fix on its line, and give the edit later, for that version', async () => {
    const file = client.open(HAZARD);
    assert.deepEqual(await file.codeActions('S_ENDPGM', { only: ['quickfix'] }), []);
    const [action] = await file.codeActions(DPP);
    assert.deepEqual([action.kind, action.isPreferred, action.edit], ['quickfix', true, undefined]);
    assert.deepEqual(action.diagnostics, await file.diagnostics());
    const resolved = await client.request('codeAction/resolve', action);
    assert.deepEqual(resolved.edit.documentChanges[0].textDocument, { uri: file.uri, version: 1 });
    await file.apply(resolved);
    assert.deepEqual([file.text, await file.diagnostics()], [CLEAN, []]);
  });

  it('are refused after an edit', async () => {
    const file = client.open(HAZARD);
    const [action] = await file.codeActions(DPP);
    file.replace('---', '\n---');
    await assert.rejects(file.apply(action), { code: LSPErrorCodes.ContentModified });
  });

  it('fix a whole file with small edits in its own line ends', async () => {
    const text = hazards(2).replaceAll('\n', '\r\n');
    const file = client.open(text);
    const [action, ...others] = await file.codeActions('name', { only: ['source.fixAll'] });
    assert.deepEqual([action.kind, others], ['source.fixAll', []]);
    await client.request('codeAction/resolve', action);
    assert.equal((await file.diagnostics()).length, 2);
    const nopAbove = (line: number) => ({ range: rangeOf(line, 0), newText: '    S_NOP 1\r\n' });
    assert.deepEqual(await file.apply(action), [nopAbove(6), nopAbove(8)]);
  });

  it('fix all hints of one code, which source.fixAll leaves', async () => {
    const file = client.open(PENDING);
    assert.deepEqual(await file.apply((await file.codeActions(DPP, { only: ['source'] }))[0]), []);
    const action = fixAllOf(await file.codeActions(DPP));
    assert.equal(action.title, `Fix all ${DPP_CODE} in this file`);
    await file.apply(action);
    assert.equal(file.text, withNops(PENDING));
  });

  it('offer the choice of a GPU', async () => {
    const file = client.open(NO_GPU);
    const [{ command }] = await file.codeActions('example');
    assert.deepEqual([command.command, command.arguments], [CHOOSE_GPU_COMMAND, [file.uri]]);
  });

  describe('for a client that announces only action literals', () => {
    let plain: Client;
    before(
      async () => (plain = await Client.start({ capabilities: { textDocument: { codeAction: ACTION_LITERALS } } })),
    );
    after(() => plain.stop());

    it('carry plain changes, and fix all only when the user asks', async () => {
      const file = plain.open(hazards(2));
      assert.equal(fixAllOf(await file.codeActions(DPP, { triggerKind: 2 })), undefined);
      const action = fixAllOf(await file.codeActions(DPP));
      assert.deepEqual(Object.keys(action.edit), ['changes']);
      await file.apply(action);
      assert.equal(file.text, withNops(hazards(2)));
    });

    it('name no command', async () => {
      assert.deepEqual(await plain.open(NO_GPU).codeActions('example', { only: ['quickfix'] }), []);
    });
  });
});

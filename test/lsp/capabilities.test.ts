import assert from 'node:assert/strict';
import { ErrorCodes } from 'vscode-languageserver';
import { LIST_GPUS } from '@amdgpu-mir/shared';
import { fixed, mir } from '../support/analyse.ts';
import { Client } from '../support/lsp.ts';
import { at, useServer } from './reading.ts';

const HAZARD = mir(
  '$vgpr1 = V_MOV_B32_e32 0, implicit $exec\n$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, 273, 15, 15, 0, implicit $exec',
);

describe('a client that declares only workspace/applyEdit', () => {
  const server = useServer({ workspace: { applyEdit: true } });

  it('gets hovers as plain text', async () => {
    const { contents } = (await server.ask('hover', at(HAZARD, 'V_MOV‸_B32_dpp'))).result;
    assert.equal(contents.kind, 'plaintext');
    assert.match(contents.value, /^V_MOV_B32_dpp · [^]*\n {2}vdst \| vgpr_32/);
    assert.doesNotMatch(contents.value, /[`*\\]|---/);
  });

  it('gets parameters by their text', async () => {
    const { signatures } = (await server.ask('signatureHelp', at(HAZARD, '_e32 ‸0'))).result;
    const [first, second] = signatures[0].parameters;
    assert.deepEqual([first.label, second.label], ['vdst', 'src0']);
    assert.match(first.documentation, /^vgpr_32/);
  });

  it('gets diagnostics without the optional fields', async () => {
    const file = server.client.open(HAZARD);
    const [found] = await file.diagnostics();
    assert.deepEqual(Object.keys(found).sort(), ['code', 'message', 'range', 'severity', 'source']);
    assert.equal((await server.client.next('textDocument/publishDiagnostics')).version, undefined);
  });

  it('gets commands for actions, which apply their edits', async () => {
    const { client } = server;
    const file = client.open(HAZARD);
    const actions = await file.codeActions('$vgpr0 = ');
    assert.equal(client.capabilities.codeActionProvider, true);
    for (const action of actions) {
      assert.deepEqual(Object.keys(action).sort(), ['arguments', 'command', 'title']);
      assert.ok(client.capabilities.executeCommandProvider.commands.includes(action.command));
    }
    await client.request('workspace/executeCommand', actions[0]);
    await file.apply(await client.next('workspace/applyEdit'));
    assert.equal(file.text, fixed(HAZARD));
    await assert.rejects(client.request('workspace/executeCommand', actions[0]), /has changed/);
  });

  it('lines a typed label up with the one above', async () => {
    const typed = (text: string) => server.ask('onTypeFormatting', text, { ch: ':', options: {} });
    const whole = mir('bb.0:\nS_NOP 0\nbb.1:\nS_ENDPGM 0');
    const { file, result } = await typed(whole.replace('bb.1:', '  bb.1:‸'));
    await file.apply({ edit: { changes: { [file.uri]: result } } });
    assert.equal(file.text, whole);
    assert.deepEqual((await typed(at(whole, 'bb.0:‸'))).result, []);
    assert.deepEqual((await typed(whole.replace('S_NOP 0', '; bb.1:‸'))).result, []);
  });
});

describe("the server's life", () => {
  it('refuses requests before initialize, a second initialize, and requests after shutdown', async () => {
    const client = new Client();
    const exited = new Promise((resolve) => client.server.once('exit', resolve));
    const params = { processId: null, rootUri: null, capabilities: { textDocument: { diagnostic: {} } } };
    client.connection.listen();
    try {
      const early = client.open(HAZARD);
      await assert.rejects(early.diagnostics(), { code: ErrorCodes.ServerNotInitialized });
      await assert.rejects(client.request('shutdown'), { code: ErrorCodes.ServerNotInitialized });
      await client.request('initialize', params);
      assert.deepEqual(await early.diagnostics(), []);
      await assert.rejects(client.request('initialize', params), { code: ErrorCodes.InvalidRequest });
      await client.request('shutdown');
      await assert.rejects(client.request(LIST_GPUS), { code: ErrorCodes.InvalidRequest });
      await assert.rejects(client.request('shutdown'), { code: ErrorCodes.InvalidRequest });
    } finally {
      client.notify('exit', {});
    }
    assert.equal(await exited, 0);
    client.connection.dispose();
  });
});

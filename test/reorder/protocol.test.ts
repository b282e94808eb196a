import assert from 'node:assert/strict';
import { GET_MOVE, REORDER_ACTIONS, REORDER_COMMANDS, SET_BASELINE } from '@amdgpu-mir/shared';
import { ACTION_LITERALS, Client, FULL_CAPABILITIES } from '../support/lsp.ts';
import { bodyOf, done, exp, file, valu } from './support.ts';

const [write, other, read] = [valu('%0:vgpr_32'), valu('%1:vgpr_32'), valu('%2:vgpr_32', '%0')];
const AUTOMATIC = { triggerKind: 2 };

describe('reordering over the protocol', () => {
  let client: Client;
  before(async () => {
    const { textDocument } = FULL_CAPABILITIES;
    const codeAction = { ...textDocument.codeAction, disabledSupport: true };
    client = await Client.start({
      capabilities: { ...FULL_CAPABILITIES, textDocument: { ...textDocument, codeAction } },
    });
  });
  after(() => client.stop());

  const execute = (command) => client.request('workspace/executeCommand', command);
  const action = async (open, needle: string, kind: string) => (await open.codeActions(needle, { only: [kind] }))[0];
  const orderCodes = async (open) =>
    (await open.diagnostics()).map(({ code }) => code).filter((code) => code.startsWith('order/'));

  it('moves an instruction until a dependence forbids it, and then gives the reason', async () => {
    const open = client.open(file([write, other, read]));
    await open.apply(await action(open, read, REORDER_ACTIONS.up));
    assert.deepEqual(bodyOf(open.text), [write, read, other]);
    const refused = await action(open, read, REORDER_ACTIONS.up);
    assert.equal(
      refused.disabled.reason,
      'Cannot move up: this instruction reads %0, which V_MOV_B32_e32 on line 6 writes',
    );
    await open.apply(await action(open, read, REORDER_ACTIONS.down));
    assert.equal(open.text, file([write, other, read]));
  });

  it('refuses a move that was offered for an older text', async () => {
    const open = client.open(file([write, other, read]));
    const offered = await action(open, read, REORDER_ACTIONS.up);
    open.replace(other, valu('%0:vgpr_32', '1'));
    await assert.rejects(open.apply(offered));
  });

  it('answers a move with its version, and with a selection of only the lines that moved', async () => {
    const open = client.open(file([write, other, '; on the last', valu('%3:vgpr_32')]));
    const lines = (first: number, end: number) => ({
      start: { line: first, character: 0 },
      end: { line: end, character: 0 },
    });
    const answer = await client.request(GET_MOVE, { uri: open.uri, selection: lines(5, 8), direction: 'down' });
    assert.deepEqual([answer.version, answer.selection], [1, lines(7, 9)]);
  });

  it('takes a baseline that the client kept', async () => {
    const open = client.open(file([read, write]));
    client.notify(SET_BASELINE, { uri: open.uri, text: file([write, read]) });
    assert.deepEqual(await orderCodes(open), ['order/register-dependence']);
    client.notify(SET_BASELINE, { uri: open.uri, text: null });
    assert.deepEqual(await orderCodes(open), []);
  });

  it('takes one that comes before its file opens, and drops it when the file closes', async () => {
    const uri = 'untitled:early';
    client.notify(SET_BASELINE, { uri, text: file([write, read]) });
    assert.deepEqual(await orderCodes(client.open(file([read, write]), uri)), ['order/register-dependence']);
    client.notify('textDocument/didClose', { textDocument: { uri } });
    assert.deepEqual(await orderCodes(client.open(file([read, write]), uri)), []);
  });

  it('lights no bulb for a move, but does for exports that can be clustered', async () => {
    assert.deepEqual(await client.open(file([write, other, read])).codeActions(other, AUTOMATIC), []);
    const open = client.open(file([exp(32), valu('$vgpr1'), done(12)]));
    const actions = await open.codeActions('EXP 32', AUTOMATIC);
    await open.apply(actions.find(({ kind }) => kind === REORDER_ACTIONS.clusterExports));
    assert.deepEqual(bodyOf(open.text), [valu('$vgpr1'), done(12), exp(32)]);
  });

  it('tells how far an instruction can move, as data and as a message', async () => {
    const open = client.open(file([write, other, read]));
    const reach = await execute({ command: REORDER_COMMANDS.reach, arguments: [open.uri, 7] });
    assert.deepEqual([reach.up.steps, reach.up.obstacle, reach.down.steps], [1, 5, 0]);
    assert.equal(await execute({ command: REORDER_COMMANDS.reach, arguments: [open.uri, 0] }), null);
    await execute((await action(open, read, REORDER_ACTIONS.reach)).command);
    assert.match(
      (await client.next('window/showMessage')).message,
      /^It can move up past 1 instruction, to line 7; .* It cannot move down/,
    );
  });

  it('checks edits against a pinned baseline until it is unpinned', async () => {
    const open = client.open(file([write, read]));
    assert.equal(await action(open, write, REORDER_ACTIONS.unpin), undefined);
    await execute((await action(open, write, REORDER_ACTIONS.pin)).command);
    assert.deepEqual(await orderCodes(open), []);
    open.change({ text: file([read, write]) });
    assert.deepEqual(await orderCodes(open), ['order/register-dependence']);
    assert.deepEqual(await orderCodes(client.open(file([read, write]))), []);

    const previousResultId = (await open.request('textDocument/diagnostic')).resultId;
    await execute((await action(open, write, REORDER_ACTIONS.unpin)).command);
    assert.equal((await open.request('textDocument/diagnostic', { previousResultId })).kind, 'full');
    assert.deepEqual(await orderCodes(open), []);
  });

  it('announces its commands, and refuses one for a file that is not open', async () => {
    const { commands } = client.capabilities.executeCommandProvider;
    for (const command of Object.values(REORDER_COMMANDS)) assert.ok(commands.includes(command), command);
    await assert.rejects(execute({ command: REORDER_COMMANDS.pin, arguments: ['file:///none.mir'] }), /open file/);
  });

  it('offers a plain client only the moves that are legal, with their edits', async () => {
    const plain = await Client.start({ capabilities: { textDocument: { codeAction: ACTION_LITERALS } } });
    const open = plain.open(file([write, read, other]));
    const moves = (await open.codeActions(read)).filter(({ title }) => title.startsWith('Move'));
    await plain.stop();
    assert.deepEqual(
      moves.map(({ title, edit }) => [title, edit !== undefined]),
      [['Move instruction down', true]],
    );
  });
});

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { LIST_GPUS, SET_BASELINE, SET_FILE_SETTINGS } from '@amdgpu-mir/shared';
import { CancellationTokenSource, DiagnosticTag, LSPErrorCodes } from 'vscode-languageserver';
import { toLspDiagnostics } from '../../server/src/lsp/convert.ts';
import { diagnose } from '../support/analyse.ts';
import { ACTION_LITERALS, Client, FULL_CAPABILITIES } from '../support/lsp.ts';
import { CLEAN, DPP, DPP_CODE, HAZARD, hazards, manyFunctions, NO_GPU, WRITE } from '../support/samples.ts';

const codesOf = (items) => items.map(({ code }) => code);

describe('the server', () => {
  let client: Client;
  afterEach(async () => assert.equal(await client.stop(), 0));

  it('answers pulls with the producer and a link that opens', async () => {
    client = await Client.start();
    const file = client.open(HAZARD);
    const [{ code, severity, range, relatedInformation, codeDescription }] = await file.diagnostics();
    const { location } = relatedInformation[0];
    assert.deepEqual([code, severity, range.start.line], [DPP_CODE, 2, 6]);
    assert.deepEqual([location.uri, location.range.start.line], [file.uri, 5]);
    assert.match(readFileSync(new URL(codeDescription.href), 'utf8'), /^# hazard\/dpp-after-vgpr-write\n[^]*GPUs/);
    assert.ok(!client.received.some(({ method }) => method === 'textDocument/publishDiagnostics'));
  });

  it('answers "unchanged" until an edit', async () => {
    client = await Client.start();
    const file = client.open(CLEAN);
    const { resultId: previousResultId } = await file.request('textDocument/diagnostic');
    assert.equal((await file.request('textDocument/diagnostic', { previousResultId })).kind, 'unchanged');
    file.replace('    S_NOP 1\n', '');
    assert.deepEqual(codesOf((await file.request('textDocument/diagnostic', { previousResultId })).items), [DPP_CODE]);
    file.close();
    assert.deepEqual(await file.diagnostics(), []);
  });

  it('pushes to a client without pulls, once for a burst of edits, and clears on close', async () => {
    client = await Client.start({ capabilities: { textDocument: { publishDiagnostics: { versionSupport: true } } } });
    const pushed = async () => {
      const { version, diagnostics } = await client.next('textDocument/publishDiagnostics');
      return [version, codesOf(diagnostics)];
    };
    const file = client.open(CLEAN);
    assert.deepEqual(await pushed(), [1, []]);
    file.replace('S_NOP 1', 'S_NO');
    file.replace('S_NO', 'S_NOP 0');
    assert.deepEqual(await pushed(), [3, [DPP_CODE]]);
    file.close();
    assert.deepEqual(await pushed(), [undefined, []]);
  });

  it('shows the worst thousand, and says how many are left out', async () => {
    client = await Client.start();
    const [notice, ...shown] = await client.open(hazards(1200).replace('S_ENDPGM 0', 'S_NO_SUCH')).diagnostics();
    assert.match(notice.message, /201 more are left out/);
    assert.deepEqual([shown.length, shown.at(-1).code], [1000, 'syntax/unknown-opcode']);
  });

  it('also says how many findings of a pinned baseline are left out', async () => {
    client = await Client.start();
    const file = client.open(CLEAN.replace('    S_ENDPGM', `${'    $sgpr0 = S_MOV_B32 0\n'.repeat(510)}$&`));
    client.notify(SET_BASELINE, { uri: file.uri, text: CLEAN });
    const [notice, ...shown] = await file.diagnostics();
    assert.equal(notice.message, 'The worst 500 findings are shown and 10 more are left out');
    assert.deepEqual(codesOf(shown), Array(500).fill('order/instruction-added'));
  });

  it('answers other requests during long work, which can be cancelled', async () => {
    client = await Client.start({ capabilities: { textDocument: { diagnostic: {}, codeAction: ACTION_LITERALS } } });
    const file = client.open(manyFunctions(20000, `${WRITE}\n${DPP}`));
    const source = new CancellationTokenSource();
    const long = file.request('textDocument/diagnostic', {}, source.token);
    assert.match((await file.codeActions('$vgpr0 = V_MOV_B32_dpp', { triggerKind: 2 }))[0].title, /S_NOP/);
    assert.ok((await client.request(LIST_GPUS)).includes('gfx942'));
    source.cancel();
    await assert.rejects(long, { code: LSPErrorCodes.RequestCancelled });
  });

  it('reports the progress of long work, and ends it when the file closes', async () => {
    client = await Client.start();
    const file = client.open(manyFunctions(100000, `${WRITE}\n${DPP}`));
    const long = assert.rejects(file.diagnostics(), { code: LSPErrorCodes.ContentModified });
    assert.equal((await client.next('$/progress')).value.title, 'Checking 1.mir');
    file.close();
    await long;
    while ((await client.next('$/progress')).value.kind !== 'end');
  });

  it('ranks settings: initialization options, pushed, asked for, chosen for the file', async () => {
    client = await Client.start({ initializationOptions: { amdgpuMir: { mcpu: 'gfx900' } } });
    const file = client.open(NO_GPU);
    const gpuOf = async (each) => /gfx\w+/.exec((await each.diagnostics())[0].message)![0];
    assert.equal(await gpuOf(file), 'gfx900');
    client.notify('workspace/didChangeConfiguration', { settings: { amdgpuMir: { mcpu: 'gfx906' } } });
    await client.next('workspace/diagnostic/refresh');
    assert.equal(await gpuOf(file), 'gfx906');
    client.settings = { mcpu: 'gfx908', stage: null };
    client.notify('workspace/didChangeConfiguration', { settings: null });
    assert.equal(await gpuOf(file), 'gfx908');
    client.notify(SET_FILE_SETTINGS, { uri: file.uri, settings: { mcpu: 'gfx90a' } });
    assert.deepEqual([await gpuOf(file), await gpuOf(client.open(NO_GPU))], ['gfx90a', 'gfx908']);
  });

  it('says in the file that a chosen GPU is unknown', async () => {
    client = await Client.start({ initializationOptions: { amdgpuMir: { mcpu: 'gfx9000' } } });
    assert.deepEqual(codesOf(await client.open(HAZARD).diagnostics()), ['verify/unknown-gpu']);
  });

  it('reads a text that starts with a byte order mark', async () => {
    client = await Client.start();
    assert.deepEqual(codesOf(await client.open(`\uFEFF${HAZARD}`).diagnostics()), [DPP_CODE]);
    assert.deepEqual(codesOf(await client.open(`\uFEFF${NO_GPU}`).diagnostics()), ['verify/no-gpu']);
  });

  it('warns once of a bad setting, and uses the others', async () => {
    client = await Client.start();
    client.settings = { only: 'hazard', defaultMcpu: 'gfx900' };
    for (const file of [client.open(NO_GPU), client.open(NO_GPU)]) {
      assert.deepEqual(codesOf(await file.diagnostics()), [DPP_CODE]);
    }
    const warnings = client.received.filter(({ method }) => method === 'window/showMessage');
    assert.deepEqual(
      warnings.map(({ params }) => params.message),
      ["The setting amdgpuMir.only is ignored: 'hazard' is not a list of groups and codes."],
    );
  });
});

describe('a diagnostic', () => {
  it('is tagged only when its code can go', () => {
    const [found] = diagnose(HAZARD);
    const converted = toLspDiagnostics([found, Object.assign({}, found, { isUnnecessary: true })], '', {
      client: { capabilities: FULL_CAPABILITIES },
      host: { rulePages: 'file:///rules' },
    });
    assert.deepEqual(
      converted.map(({ tags }) => tags),
      [undefined, [DiagnosticTag.Unnecessary]],
    );
  });
});

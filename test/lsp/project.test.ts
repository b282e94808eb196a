import assert from 'node:assert/strict';
import { rmSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { GET_ASSUMPTIONS, SET_FILE_SETTINGS, SETTINGS_FILE } from '@amdgpu-mir/shared';
import { folderWith } from '../support/cli.ts';
import { Client, FULL_CAPABILITIES } from '../support/lsp.ts';
import { HAZARD, NO_GPU } from '../support/samples.ts';

describe("the server's settings", () => {
  let client: Client;
  afterEach(() => client.stop());
  const assumed = ({ uri }) => client.request(GET_ASSUMPTIONS, { uri, line: 0 });
  const warning = async () => (await client.next('window/showMessage')).message;
  const project = (files) => {
    const { path } = folderWith(files);
    return { path, uri: (name: string) => pathToFileURL(path(name)).href };
  };

  it("come from the project's file, over the editor's and under the user's choice, and follow its changes", async () => {
    const { path, uri } = project({ [SETTINGS_FILE]: '{"defaultMcpu": "gfx90a", "exclude": ["out/"]}' });
    client = await Client.start();
    client.settings = { defaultMcpu: 'gfx908' };
    const [file, excluded] = [client.open(NO_GPU, uri('sub/a.mir')), client.open(HAZARD, uri('out/b.mir'))];
    const gpu = async () => (await assumed(file)).gpus.map(({ name, reason }) => `${name}: ${reason}`)[0];
    assert.equal(await gpu(), `gfx90a: it is the default in ${path(SETTINGS_FILE)}`);
    assert.deepEqual(await excluded.diagnostics(), []);
    assert.match((await assumed(excluded)).notes[0], /excludes this file/);

    writeFileSync(path(SETTINGS_FILE), '{"defaultMcpu": "gfx942", "stag": "final"}');
    assert.match(await warning(), /unknown setting 'stag'\. Did you mean stage\?/);
    assert.match(await gpu(), /^gfx942/);
    assert.equal((await excluded.diagnostics()).length, 1);

    rmSync(path(SETTINGS_FILE));
    while (!(await gpu()).startsWith('gfx908')) await client.next('workspace/diagnostic/refresh');
    client.notify(SET_FILE_SETTINGS, { uri: file.uri, settings: { mcpu: 'gfx900' } });
    assert.equal(await gpu(), 'gfx900: it is chosen for this file');
  });

  it('lose only the bad entry of severity', async () => {
    client = await Client.start();
    client.settings = { severity: { spare: 'quiet', hazard: 'error' } };
    assert.equal((await client.open(HAZARD).diagnostics())[0].severity, 1);
    assert.match(await warning(), /amdgpuMir\.severity\["spare"\] is ignored: 'quiet' is not/);
  });

  it("start a relative path at the file's own workspace folder, or else at rootUri", async () => {
    const { path, uri } = project({});
    client = await Client.start({
      rootUri: uri('root'),
      workspaceFolders: ['one', 'two', 'two/inner'].map((name) => ({ name, uri: uri(name) })),
      capabilities: { ...FULL_CAPABILITIES, workspace: { ...FULL_CAPABILITIES.workspace, workspaceFolders: true } },
    });
    client.settings = { tables: 'own.txt' };
    for (const [file, folder] of [
      ['two/a.mir', 'two'],
      ['two/inner/a.mir', 'two/inner'],
      ['twofold/a.mir', 'root'],
    ]) {
      client.open(HAZARD, uri(file));
      assert.ok((await warning()).includes(path(`${folder}/own.txt`)), file);
    }
    const added = [{ name: 'twofold', uri: uri('twofold') }];
    client.notify('workspace/didChangeWorkspaceFolders', { event: { added, removed: [] } });
    assert.ok((await warning()).includes(path('twofold/own.txt')));
  });

  it('take no tables from the file of a workspace that is not trusted', async () => {
    const { uri } = project({ [SETTINGS_FILE]: '{"tables": "own.txt", "defaultMcpu": "gfx90a"}' });
    client = await Client.start({ initializationOptions: { isWorkspaceTrusted: false } });
    assert.equal((await assumed(client.open(NO_GPU, uri('a.mir')))).gpus[0].name, 'gfx90a');
    assert.match(await warning(), /tables in .* is ignored: the workspace is not trusted/);
    assert.ok(!client.received.some(({ method }) => method === 'window/showMessage'));
  });
});

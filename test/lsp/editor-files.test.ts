import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { GET_ASSUMPTIONS, READ_FILE, SETTINGS_FILE } from '@amdgpu-mir/shared';
import { folderWith } from '../support/cli.ts';
import { Client } from '../support/lsp.ts';
import { NO_GPU } from '../support/samples.ts';

const ROOT = 'vscode-vfs://github%2B7b/owner/a%20repo';
const GFX90A = '{"defaultMcpu": "gfx90a", "stage": "final"}';
const kernel = (name: string) => `.include "${name}"\nk:\n  ds_read_b32 v1, v0\n  use\n  s_endpgm\n`;
const MACRO = '.macro use\nv_add_f32 v2, v1, v1\n.endm\n';

describe('a project that only the editor can read', () => {
  let client: Client;
  let asked: string[];
  afterEach(() => client.stop());
  /** `files` has a text, or else the editor's answer, for each path below the root. */
  const start = async (files, root = ROOT, options = {}) => {
    asked = [];
    client = await Client.start({
      workspaceFolders: [{ name: 'repo', uri: root }],
      initializationOptions: { readsFiles: true, ...options },
    });
    client.connection.onRequest(READ_FILE, ({ uri }) => {
      asked.push(uri);
      const file = files[decodeURIComponent(uri.slice(root.length).replace(/^\//, ''))] ?? null;
      return typeof file === 'string' ? { size: file.length, text: file } : file;
    });
  };
  const assumed = ({ uri }) => client.request(GET_ASSUMPTIONS, { uri, line: 0 });
  const gpuOf = async (uri: string) => (await assumed(client.open(NO_GPU, uri))).gpus[0]?.name;
  const codesOf = async (file) => (await file.diagnostics()).map(({ code }) => code);
  const change = (name: string) =>
    client.notify('workspace/didChangeWatchedFiles', { changes: [{ uri: `${ROOT}/${name}`, type: 2 }] });

  it('gives its settings to its files and to their versions under other schemes', async () => {
    const overrides = [{ files: ['rdna/'], defaultMcpu: 'gfx1100' }];
    await start({ [SETTINGS_FILE]: JSON.stringify({ defaultMcpu: 'gfx90a', overrides }) });
    assert.equal(await gpuOf(`${ROOT}/src/a.mir`), 'gfx90a');
    for (const start of ['pr://github%2B7b', 'review://github', 'git:', 'untitled:'])
      assert.equal(await gpuOf(`${start}/owner/a%20repo/rdna/a.mir?%7B%22ref%22%3A1%7D`), 'gfx1100', start);
    for (const uri of ['untitled:Untitled-1', 'vscode-vfs://github/owner/other/a.mir', 'https://localhost/a.mir'])
      assert.equal(await gpuOf(uri), undefined, uri);
    assert.deepEqual(
      asked.toSorted(),
      ['', 'rdna/', 'src/'].map((folder) => `${ROOT}/${folder}${SETTINGS_FILE}`),
    );
  });

  it('may be the whole file system', async () => {
    await start({ [SETTINGS_FILE]: GFX90A, 'a.inc': MACRO }, 'memfs:/');
    assert.deepEqual(await codesOf(client.open(kernel('a.inc'), 'memfs:/src/k.s')), ['waitcnt/result-read']);
  });

  it("leaves a git version of a file on the disk to the disk's project", async () => {
    const { path } = folderWith({ [SETTINGS_FILE]: GFX90A });
    await start({}, pathToFileURL(path('.')).href);
    assert.equal(await gpuOf(`git:${pathToFileURL(path('a.mir')).pathname}?HEAD`), 'gfx90a');
    assert.deepEqual(asked, []);
  });

  it('has its nested includes in the first answer, and follows their changes', async () => {
    const files = { [SETTINGS_FILE]: GFX90A, 'inc/a #1.inc': '.include "b.inc"', 'inc/b.inc': MACRO };
    await start(files);
    const file = client.open(kernel('inc/a #1.inc'), `${ROOT}/src/k.s`);
    assert.deepEqual(await codesOf(file), ['waitcnt/result-read']);
    files['inc/b.inc'] = MACRO.replace('v_add', 's_waitcnt lgkmcnt(0)\nv_add');
    change('inc');
    while ((await codesOf(file)).length > 0) await client.next('workspace/diagnostic/refresh');
    files[SETTINGS_FILE] = '{"defaultMcpu": "gfx908"}';
    change(SETTINGS_FILE);
    while ((await assumed(file)).gpus[0].name !== 'gfx908') await client.next('workspace/diagnostic/refresh');
  });

  it('says why an include is not read, and asks for nothing outside the workspace', async () => {
    await start({
      [SETTINGS_FILE]: GFX90A,
      link: { isSymbolicLink: true },
      'link/a.inc': MACRO,
      'locked.inc': { error: 'no permission' },
      folder: {},
    });
    const causes = {
      'link/a.inc': /symbolic link/,
      'locked.inc': /no permission/,
      folder: /not a regular file/,
      'none.inc': /no such file/,
      '../other/a.inc': /no such file/,
      '/owner/other/a.inc': /no such file/,
    };
    for (const [name, cause] of Object.entries(causes))
      assert.match((await client.open(kernel(name), `${ROOT}/k.s`).diagnostics())[0].message, cause, name);
    assert.ok(asked.every((uri) => uri.startsWith(`${ROOT}/`)));
  });

  it('has its own tables, if it is trusted and they lie within it', async () => {
    const files = {
      [SETTINGS_FILE]: '{"tables": "own.txt", "defaultMcpu": "gfx90a"}',
      'own.txt': readFileSync('server/tables/llvm-22.txt', 'latin1'),
      [`far/${SETTINGS_FILE}`]: '{"tables": "../../own.txt"}',
    };
    await start(files);
    assert.match(JSON.stringify(await assumed(client.open(NO_GPU, `${ROOT}/a.mir`))), /22.*tables/);
    client.open(NO_GPU, `${ROOT}/far/a.mir`);
    assert.match((await client.next('window/showMessage')).message, /own\.txt is outside the open folders/);
    await client.stop();
    await start(files, ROOT, { isWorkspaceTrusted: false });
    assert.equal(await gpuOf(`${ROOT}/a.mir`), 'gfx90a');
    assert.deepEqual(asked, [`${ROOT}/${SETTINGS_FILE}`]);
  });
});

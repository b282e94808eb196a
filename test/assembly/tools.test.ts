import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { folderWith } from '../support/cli.ts';
import { Client } from '../support/lsp.ts';

const KERNEL =
  '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\n.include "regs.inc"\nk:\n  ds_read_b32 v[x], v0\n  v_mov_b32 v2, v1\n  s_endpgm\n';

describe('assembly in the tools', () => {
  it("is found in a folder, beside another target's, and reported as SARIF", () => {
    const example = readFileSync(new URL('../../examples/row-sum.s', import.meta.url));
    const { run } = folderWith({
      'a/k.S': KERNEL,
      'a/regs.inc': 'x = 1',
      'x86.s': '.text\nmain: ret\n',
      'row-sum.s': example,
    });
    const { status, stdout } = run('check', '--format=sarif', '.');
    const results = JSON.parse(stdout).runs[0].results.map(
      ({ ruleId, locations: [{ physicalLocation }] }) => `${physicalLocation.artifactLocation.uri} ${ruleId}`,
    );
    assert.equal(status, 1);
    assert.deepEqual(results, [
      'a/k.S waitcnt/result-read',
      'row-sum.s waitcnt/result-read',
      'row-sum.s hazard/dpp-after-vgpr-write',
    ]);
  });

  it('is checked and fixed by the server, which follows an included file', async () => {
    const { path } = folderWith({ 'regs.inc': 'x = 1' });
    const client = await Client.start();
    try {
      const file = client.open(KERNEL, pathToFileURL(path('k.s')).href);
      const codes = async () => (await file.diagnostics()).map(({ code }) => code);
      assert.deepEqual(await codes(), ['waitcnt/result-read']);
      const [action] = await file.codeActions('v1\n', { only: ['quickfix'] });
      await file.apply(action);
      assert.equal(file.text, KERNEL.replace('  v_mov', '  s_waitcnt lgkmcnt(0)\n  v_mov'));
      file.replace('  s_waitcnt lgkmcnt(0)\n', '');
      assert.deepEqual(await codes(), ['waitcnt/result-read']);
      writeFileSync(path('regs.inc'), 'x = 3');
      while ((await codes()).length > 0) await new Promise((resolve) => setTimeout(resolve, 100));
    } finally {
      await client.stop();
    }
  });
});

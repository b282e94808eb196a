import assert from 'node:assert/strict';
import { SETTINGS_FILE } from '@amdgpu-mir/shared';
import { CLEAN, NO_GPU } from '../support/samples.ts';
import { eventually } from './driver/editor.ts';
import { webScenario } from './driver/scenario.ts';

const FILES = {
  [SETTINGS_FILE]: '{"defaultMcpu": "gfx90a", "stage": "final"}',
  'dpp.mir': NO_GPU,
  'kernel.amdgcn': '.include "inc/use.inc"\nk:\n  ds_read_b32 v1, v0\n  use\n  s_endpgm\n',
  'inc/use.inc': '.macro use\n  v_add_f32 v2, v1, v1\n.endm\n',
};
const PULL_REQUEST = {
  base: CLEAN.slice(CLEAN.indexOf('---')),
  head: NO_GPU,
  settings: '{"defaultMcpu": "gfx942", "stage": "final"}',
};
const HAZARD = /^warning: .*DPP.*gfx90a/;

describe('the extension in a browser', () => {
  webScenario('a worker checks a virtual workspace and its pull request', FILES, PULL_REQUEST, async (editor) => {
    const { page } = editor;
    const [requested, answeredLocally] = [new Set<string>(), new Set<string>()];
    page.on('request', (request) => requested.add(request.url()));
    // A webview's files have addresses of another host, for which VS Code's service worker answers.
    page.on('response', (response) => response.fromServiceWorker() && answeredLocally.add(response.url()));

    await editor.open('dpp.mir');
    await editor.expectProblems(HAZARD);
    await editor.expectStatus(/gfx90a wave64 · final/);

    // The hover that is shown must have left the server's worker.
    const names = await Promise.all(page.workers().map((each) => each.evaluate(() => self.name).catch(() => '')));
    const worker = page.workers()[names.findIndex((name) => name.includes('AMDGPU MIR server'))];
    const sent = await worker.evaluateHandle(`{
      const [sent, post] = [[], self.postMessage.bind(self)];
      self.postMessage = (message) => post((sent.push(message), message));
      sent;
    }`);
    await editor.expectHover('V_MOV_B32_dpp', /dpp_ctrl/);
    assert.match(JSON.stringify(await sent.jsonValue()), /"contents".*dpp_ctrl/);
    await editor.screenshot('web-hover');

    await editor.applyQuickFix('V_MOV_B32_dpp', /S_NOP/);
    await editor.expectShown('S_NOP 1');
    await editor.expectProblems();
    await editor.press('Control+z');
    await editor.expectProblems(HAZARD);

    const graph = await editor.showGraph();
    await graph.locator('.block.warning').waitFor();
    await editor.screenshot('web-graph');
    await editor.runCommand('View: Close Editors in Other Groups');
    await page.locator('.markers-panel a', { hasText: 'hazard/dpp-after-vgpr-write' }).click();
    await graph.locator('h1', { hasText: 'hazard/dpp-after-vgpr-write' }).waitFor();
    await editor.screenshot('web-rule-page');

    await editor.open('kernel.amdgcn');
    await editor.expectProblems(HAZARD, /^warning: .*v1.*lgkmcnt/);

    await editor.runCommand('Check Out the Pull Request');
    await editor.expectProblems(/^warning: .*DPP.*gfx942/);
    await editor.screenshot('web-all-changes');
    await editor.runCommand('Review One File');
    await page.locator('.markers-panel .monaco-list-row', { hasText: 'a.mir' }).first().waitFor();
    await editor.runCommand('AMDGPU MIR: Choose GPU for This File');
    await editor.pick('GPU for This File', 'gfx900');
    await editor.expectProblems(/^warning: .*DPP.*gfx900/);
    await editor.runCommand('AMDGPU MIR: Restart Server');
    await eventually(() => assert.ok(!page.workers().includes(worker)));
    await editor.expectHover('V_MOV_B32_dpp', /dpp_ctrl/);
    await editor.expectProblems(/^warning: .*DPP.*gfx900/);

    const isForeign = (url: string) => url.startsWith('http') && new URL(url).host !== new URL(page.url()).host;
    assert.ok([...requested].some((url) => url.endsWith('/graph.js')));
    assert.deepEqual(
      [...requested].filter((url) => isForeign(url) && !answeredLocally.has(url)),
      [],
    );
  });
});

import assert from 'node:assert/strict';
import { mir } from '../support/analyse.ts';
import { eventually } from './driver/editor.ts';
import { scenario } from './driver/scenario.ts';

describe('writing in VS Code', () => {
  scenario('suggestions come unasked, a label outdents, and long hints stay whole', async (editor) => {
    const { page } = editor;
    const suggestion = (label: string) => page.locator('.suggest-widget:visible .monaco-list-row', { hasText: label });
    const dpp = '$vgpr0 = V_ADD_F32_dpp $vgpr0, 3, $vgpr1, 3, $vgpr2, 27, 3, 5, 1, implicit $mode, implicit $exec';
    await editor.open('typed.mir', mir(`${dpp}\nS_WAITCNT 0`));
    await editor.expectShown('lgkmcnt(0)');
    await editor.expectShown('bank_mask:0x5');

    await editor.goTo(7);
    await editor.press('End');
    await page.keyboard.type('\nbb.1:', { delay: 100 });
    await editor.expectText(/\n {2}bb\.1:\n/);

    await editor.goTo(3);
    await editor.press('End');
    await page.keyboard.type('\ntracksR', { delay: 100 });
    await suggestion('tracksRegLiveness').waitFor();
    await editor.press('Escape');
    await editor.press('Control+End');
    await page.keyboard.type('fun', { delay: 100 });
    await suggestion('function').first().waitFor();
  });

  scenario("a rule's page is rendered, the graph outlives a reload, and a diff lists one side", async (editor) => {
    const { page } = editor;
    const frame = page.frameLocator('iframe.webview').frameLocator('#active-frame');
    await editor.open('loop.mir');
    await editor.expectProblems(/DPP/);
    await page.locator('.markers-panel a', { hasText: 'hazard/dpp-after-vgpr-write' }).click();
    await frame.locator('h1', { hasText: 'hazard/dpp-after-vgpr-write' }).waitFor();
    await editor.screenshot('rule-page');
    await editor.runCommand('View: Close All Editors');

    await editor.open('loop.mir');
    await editor.showGraph();
    await editor.reload();
    await eventually(async () => assert.equal(await frame.locator('.block').count(), 6));
    await editor.screenshot('graph-after-reload');

    await editor.goTo(9);
    await page.keyboard.insertText('    S_NOP 1\n');
    await editor.runCommand('File: Compare Active File with Saved');
    // The hint shows that the server has read the old side.
    await page.locator('.monaco-diff-editor .view-line', { hasText: 'lgkmcnt(0)' }).nth(1).waitFor();
    await editor.expectProblems();
  });
});

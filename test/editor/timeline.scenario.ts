import assert from 'node:assert/strict';
import { readCase } from '../cost/support.ts';
import { eventually } from './driver/editor.ts';
import { scenario } from './driver/scenario.ts';

const forGfx942 = (name: string) => `# RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 %s\n${readCase(name)}`;

describe('cost in VS Code', () => {
  scenario("a loop's lens opens the timeline, which jumps, and follows the cursor and edits", async (editor) => {
    await editor.open('matmul.mir', forGfx942('cost/matmul-gfx942-loads-sunk.txt'));
    await editor.goTo(2031);
    await editor.page.locator('.codelens-decoration a', { hasText: 'Model: 1236 cycles' }).click();
    const view = editor.page.frameLocator('iframe.webview').frameLocator('#active-frame');
    const expectHeader = (text: RegExp) =>
      eventually(async () => assert.match(await view.locator('header').innerText(), text));
    await expectHeader(/Loop bb\.5 of matmul[^]*1236 cycles/);

    await view.locator('.link:has(.stall)', { hasText: 'vmcnt(2)' }).click();
    await editor.expectCursor(2089);
    await editor.expectShown('stall 768');
    await editor.screenshot('timeline-sunk-dark');
    await editor.applyQuickFix(undefined, /Move 4 instructions/);
    await expectHeader(/\b896 cycles/);
    await editor.goTo(1830);
    await expectHeader(/Block bb\.0 of matmul/);

    await editor.open('attention.mir', forGfx942('triton/attention-gfx942.txt'));
    await editor.goTo(4033);
    await expectHeader(/Loop bb\.4 of attention/);
    await editor.screenshot('timeline-attention-dark');
    editor.writeSettings({ 'workbench.colorTheme': 'Default Light Modern' });
    await view.locator('body.vscode-light').waitFor();
    await editor.screenshot('timeline-attention-light');
  });
});

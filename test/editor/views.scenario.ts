import assert from 'node:assert/strict';
import { mir } from '../support/analyse.ts';
import { eventually } from './driver/editor.ts';
import { scenario } from './driver/scenario.ts';

describe('reading in VS Code', () => {
  scenario('inlay hints and a hover explain the numbers', async (editor) => {
    await editor.open('loop.mir');
    await editor.expectShown('lgkmcnt(0)');
    await editor.expectShown('row_shr:1');
    await editor.expectHover('V_MOV_B32_dpp', /dpp_ctrl[^]*dpp-after-vgpr-write/);
  });

  scenario('the status bar shows and changes the target', async (editor) => {
    await editor.open('loop.mir');
    await editor.expectStatus(/gfx900 wave64 · final/);
    await editor.status.click();
    await editor.pick('Assume for This File', 'Choose a GPU…');
    await editor.pick('GPU for This File', 'gfx1030');
    await editor.expectStatus(/gfx1030 wave32/);
    await editor.status.click();
    await editor.pick('Assume for This File', 'Wave64');
    await editor.expectStatus(/gfx1030 wave64/);
    await editor.status.click();
    await editor.pick('Assume for This File', 'Forget these choices');
    await editor.expectStatus(/gfx900 wave64/);
  });

  scenario('the graph marks findings, jumps, and follows the cursor and edits', async (editor) => {
    await editor.open('loop.mir');
    const graph = await editor.showGraph();
    const labels = (selector: string) => graph.locator(`${selector} .label`).allTextContents();
    await eventually(async () => assert.deepEqual(await labels('.block.warning'), ['bb.1']));
    assert.deepEqual(await labels('.unreachable'), ['bb.5']);
    assert.equal(await graph.locator('.edge.back').count(), 1);
    assert.deepEqual([await graph.locator('h1').textContent(), await graph.locator('img').count()], ['<img src=x>', 0]);

    await graph.locator('.block.warning').click();
    await editor.expectCursor(9);
    await eventually(async () => assert.deepEqual(await labels('.block.on-path'), ['bb.1', 'bb.2']));
    assert.deepEqual(await labels('.current'), ['bb.1']);
    await editor.screenshot('graph-dark');

    await editor.press('Control+Shift+Enter');
    await editor.page.keyboard.insertText('S_NOP 0');
    await eventually(async () => assert.deepEqual(await labels('.block.warning'), []));
    await editor.press('Control+z');
    editor.writeSettings({ 'workbench.colorTheme': 'Default Light Modern' });
    await graph.locator('body.vscode-light').waitFor();
  });

  scenario('the graph stays usable at 500 blocks', async (editor) => {
    const blocks = Array.from({ length: 499 }, (_, at) => {
      const target = at % 10 === 9 ? at - 8 : Math.min(at + 2 + (at % 3), 499);
      return `bb.${at}:\nS_CBRANCH_SCC1 %bb.${target}, implicit $scc`;
    });
    await editor.open('large.mir', mir(`${blocks.join('\n')}\nbb.499:\nS_ENDPGM 0`));
    const graph = await editor.showGraph();
    await eventually(async () => assert.equal(await graph.locator('.block').count(), 500));
    await editor.goTo(804);
    await eventually(async () => assert.equal(await graph.locator('.current .label').textContent(), 'bb.399'));
  });
});

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { file, lineOf, valu } from '../reorder/support.ts';
import { eventually } from './driver/editor.ts';
import { scenario } from './driver/scenario.ts';

describe('reordering in VS Code', () => {
  scenario('each press of a burst moves one place, and no line is lost', async (editor) => {
    const others = Array.from({ length: 13 }, (_, at) => valu(`$vgpr${at + 1}`, `${at + 1}`));
    const own = ['; travels', valu('$vgpr0', '0')];
    const textWith = (group: string[], place: number, rest = others) =>
      file([...rest.toSpliced(place, 0, ...group), 'S_ENDPGM 0']);
    const burst = async (key: string, count: number, gap: number) => {
      await editor.page.keyboard.down('Alt');
      // A key that goes down again without coming up is a repeat.
      for (let left = count; left > 0; left--) await editor.page.keyboard.down(key).then(() => setTimeout(gap));
      for (const each of [key, 'Alt']) await editor.page.keyboard.up(each);
    };
    await editor.open('burst.mir', textWith(own, 0));
    await editor.goTo(lineOf(textWith(own, 0), own[1]) + 1);
    await editor.status.waitFor();
    let place = 0;
    for (const [steps, gap] of [
      [13, 0],
      [-5, 10],
      [4, 30],
      [-5, 60],
      [2, 100],
      [-3, 180],
      [-6, 5],
    ]) {
      await burst(steps > 0 ? 'j' : 'k', Math.abs(steps), gap);
      await editor.expectText(textWith(own, (place += steps)));
    }
    await editor.press('Alt+k');
    await editor.page
      .locator('.monaco-editor-overlaymessage', { hasText: 'Cannot move up: the block starts' })
      .waitFor();

    for (const key of ['Home', 'Home', 'Shift+ArrowDown', 'Shift+ArrowDown']) await editor.press(key);
    await burst('j', 5, 10);
    await editor.expectText(textWith([...own, others[0]], 5, others.slice(1)));
    await burst('k', 2, 10);
    const settled = textWith([...own, others[0]], 3, others.slice(1));
    await editor.expectText(settled);

    // VS Code's own move of lines changes the text under ours. The order is then open; the lines are not.
    for (let round = 0; round < 3; round++)
      for (const key of ['Alt+j', 'Alt+ArrowDown', 'Alt+k', 'Alt+ArrowUp']) await editor.press(key);
    await editor.applyQuickFix('S_ENDPGM', /Pin as baseline/);
    await editor.pin.waitFor();
    await editor.press('Control+End');
    await editor.page.keyboard.insertText('# end');
    await editor.expectText(/# end$/);
    const sorted = (text: string) =>
      text
        .split('\n')
        .map((line) => line.trim())
        .sort();
    assert.deepEqual(sorted(readFileSync(join(editor.folder, 'burst.mir'), 'utf8')), sorted(`${settled}# end`));
  });

  scenario("a pin on Triton's dump outlives a restart and a reload, and its finding is fixed", async (editor) => {
    const text = readFileSync('test/cases/triton/matmul-gfx942.txt', 'utf8');
    const read = lineOf(text, '%346:vreg_64_align2 = DS_READ_B64') + 1;
    const reversed = editor.page.locator('.markers-panel .monaco-list-row', { hasText: /now comes before/ }).first();
    await editor.open('matmul.txt', text);
    await editor.status.waitFor();
    await editor.runCommand('AMDGPU MIR: Choose GPU for This File');
    await editor.pick('GPU for This File', 'gfx942');
    await editor.expectStatus(/gfx942 wave64/);
    await editor.runCommand('AMDGPU MIR: Pin as Baseline');
    await editor.goTo(read - 1);
    await editor.press('Alt+k');
    await editor.expectCursor(read - 2);
    await editor.press('Alt+j');
    await editor.expectCursor(read - 1);
    await editor.press('Alt+ArrowDown');
    await editor.expectText(/DS_READ_B64_gfx9 %345.*\n *%345:/);
    await editor.runCommand('Problems: Focus on Problems View');
    await reversed.waitFor();

    await editor.reload();
    await editor.pin.waitFor();
    await reversed.waitFor();
    await editor.screenshot('triton-pinned');
    await editor.runCommand('AMDGPU MIR: Restart Server');
    await editor.goTo(read - 1);
    // Findings that arrive while the menu is open close it.
    await reversed.waitFor();
    await editor.applyQuickFix(undefined, /Move the definition/);
    await editor.expectText(text);
    await editor.expectProblems();
    // Only a finding that is new tells the new server's pin from the old one's.
    await editor.goTo(read);
    await editor.press('Alt+ArrowUp');
    await reversed.waitFor();
    await editor.pin.click();
    await editor.pick('Baseline of This File', 'Unpin');
    await eventually(async () => assert.deepEqual([await reversed.count(), await editor.pin.isVisible()], [0, false]));
  });
});

import { readFileSync } from 'node:fs';
import { scenario } from './driver/scenario.ts';

describe('a new user in VS Code', () => {
  scenario('writes a gfx942 MFMA hazard test from nothing', async (editor) => {
    await editor.open('new.mir');
    await editor.complete('te', 'test');
    for (const key of ['Tab', 'Tab', 'Tab']) await editor.press(key);
    await editor.complete('V_MFMA_F32_16X16X16F16_v', 'V_MFMA_F32_16X16X16F16_vgprcd_e64');
    await editor.screenshot('new-test-signature');
    await editor.press('Escape');
    await editor.press('Escape');
    await editor.press('Control+Enter');
    await editor.complete('V_MOV_B32_e3', 'V_MOV_B32_e32');
    await editor.page.keyboard.type('$vgpr20');
    await editor.expectText(/\n {4}\$vgpr20 = V_MOV_B32_e32 \$vgpr1, implicit \$exec\n {4}S_ENDPGM 0\n/);
    // In a test that runs FileCheck on the hazard pass, the hazard is there on purpose.
    await editor.expectProblems(/^info: V_MOV_B32_e32 needs 7 wait states .* on gfx942/);
  });

  scenario('reorders the loop of a matrix multiplication, and repairs it', async (editor) => {
    const text = readFileSync('examples/gemm.mir', 'utf8');
    const wait = text.split('\n').indexOf('    S_WAITCNT 49535') + 1;
    await editor.open('gemm.mir', text);
    await editor.goTo(wait - 1);
    await editor.expectStatus(/gfx942 wave64 · final/);
    await editor.runCommand('AMDGPU MIR: Pin as Baseline');
    await editor.pin.waitFor();
    await editor.press('Alt+ArrowUp');
    await editor.expectProblems(/^warning: .*needs lgkmcnt\(0\).*allows 1/);
    await editor.showGraph();
    await editor.goTo(wait + 1);
    await editor.runCommand('View: Toggle Primary Side Bar Visibility');
    await editor.runCommand('View: Toggle Word Wrap');
    await editor.goTo(wait + 1);
    await editor.expectSquiggle('warning');
    await editor.expectShown('lgkmcnt(1)');
    await editor.screenshot('gemm-broken');
    await editor.applyQuickFix(undefined, /Wait for lgkmcnt\(0\)/);
    await editor.expectProblems();
  });
});

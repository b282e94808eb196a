import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { scenario } from './driver/scenario.ts';

describe('assembly in VS Code', () => {
  scenario('a kernel is claimed by its text, and MIR is shown as assembly', async (editor) => {
    copyFileSync('examples/row-sum.s', join(editor.folder, 'row-sum.s'));
    await editor.open('x86.s', 'main:\n\tmovl $1, %eax\n\tret\n');
    await editor.expectLanguage('Plain Text');

    await editor.open('row-sum.s');
    await editor.expectLanguage('AMDGPU Assembly');
    await editor.expectStatus(/gfx942 wave64/);
    await editor.expectSquiggle('warning');
    await editor.expectHover('s_waitcnt', /s\[4:7\] from s_load_dwordx4 on line 16/);
    await editor.screenshot('assembly-hover');

    await editor.open('loop.mir');
    await editor.expectStatus(/gfx900/);
    await editor.goTo(9);
    await editor.runCommand('AMDGPU MIR: Show Assembly');
    await editor.expectShown('v_mov_b32_dpp v0, v1 row_shr:1');
  });
});

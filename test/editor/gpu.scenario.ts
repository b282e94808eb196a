import { cpSync, mkdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { scenario } from './driver/scenario.ts';

describe('the GPU in VS Code', () => {
  scenario('a chosen GPU replaces the RUN line and outlives a restart', async (editor) => {
    await editor.open('dpp.mir');
    await editor.expectProblems(/gfx900/);
    await editor.runCommand('AMDGPU MIR: Choose GPU for This File');
    await editor.pick('GPU for This File', 'gfx906');
    await editor.expectProblems(/gfx906/);

    await editor.runCommand('AMDGPU MIR: Restart Server');
    // Only an answer to this edit tells the new server's findings from the old one's.
    await editor.clickToken('V_MOV_B32_e32');
    await editor.press('Control+Enter');
    await editor.page.keyboard.insertText('S_NOP 0');
    await editor.expectProblems(/gfx906.* 1$/);

    await editor.runCommand('AMDGPU MIR: Choose GPU for This File');
    await editor.pick('GPU for This File', 'Follow the RUN lines');
    await editor.expectProblems(/gfx900/);
  });

  scenario('a typed target ID outlives a reload, and stays with its file', async (editor) => {
    const path = (...names: string[]) => join(editor.folder, ...names);
    await editor.open('dpp.mir');
    await editor.expectStatus(/gfx900/);
    await editor.runCommand('AMDGPU MIR: Choose GPU for This File');
    await editor.pick('GPU for This File', 'gfx942:sramecc+:xnack-');
    await editor.expectStatus(/gfx942/);
    await editor.reload();
    await editor.expectStatus(/gfx942/);

    await editor.rename('dpp.mir', 'renamed.mir');
    cpSync(path('renamed.mir'), path('dpp.mir'));
    await editor.open('dpp.mir');
    await editor.expectStatus(/gfx900/);
    await editor.open('renamed.mir');
    await editor.expectStatus(/gfx942/);

    // Behind the editor's back, as by git mv.
    await editor.runCommand('View: Close All Editors');
    mkdirSync(path('old'));
    renameSync(path('renamed.mir'), path('old', 'moved.mir'));
    await editor.page.getByRole('treeitem', { name: 'old', exact: true }).click();
    await editor.open('moved.mir');
    await editor.rename('old', 'new');
    await editor.page.locator('.monaco-editor[data-uri$="/new/moved.mir"]').waitFor();
    await editor.expectProblems(/gfx942/);
  });

  scenario('a change of settings reaches the open file', async (editor) => {
    await editor.open('dpp.mir');
    await editor.expectProblems(/gfx900/);
    editor.writeSettings({ 'amdgpuMir.mcpu': 'gfx908' });
    await editor.expectProblems(/gfx908/);
  });
});

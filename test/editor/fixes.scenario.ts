import { file } from '../reorder/support.ts';
import { scenario } from './driver/scenario.ts';

// Each ends with an undo: a server that had died would also show no problem.
describe('quick-fixes in VS Code', () => {
  scenario('an S_NOP fixes a DPP hazard', async (editor) => {
    const hazard = /^warning: .*DPP.*2 wait states.*gfx900/;
    await editor.open('dpp.mir');
    await editor.expectProblems(hazard);
    await editor.expectSquiggle('warning');
    await editor.applyQuickFix('V_MOV_B32_dpp', /S_NOP/);
    await editor.expectText(/\n {4}S_NOP 1\n {4}\$vgpr0 = V_MOV_B32_dpp .* ; swap neighbours\n/);
    await editor.expectProblems();
    await editor.screenshot('dpp.mir-fixed');
    await editor.press('Control+z');
    await editor.expectProblems(hazard);
  });

  scenario('fix-on-save fixes a hazard, and leaves one that is silenced', async (editor) => {
    editor.writeSettings({ 'editor.codeActionsOnSave': { 'source.fixAll': 'explicit' } });
    const [dpp, write] = [
      '$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, 177, 15, 15, 0, implicit $exec',
      '$vgpr1 = V_MOV_B32_e32 0, implicit $exec',
    ];
    const silenced = [write, '; amdgpu-mir: ignore hazard', '; on purpose', dpp];
    const text = (...rest: string[]) =>
      `# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -start-after=post-RA-hazard-rec %s\n${file([...silenced, ...rest, 'S_ENDPGM 0'])}`;
    await editor.open('silenced.mir', text(write, dpp));
    await editor.expectProblems(/^warning: .*DPP/);
    await editor.goTo(1);
    await editor.expectText(text(write, 'S_NOP 1', dpp));
    await editor.expectProblems();
  });

  scenario('an edge split fixes a mask that does not dominate', async (editor) => {
    const error = /^error: .*mask %2/;
    await editor.open('split-edge.mir');
    await editor.expectProblems(error);
    await editor.expectSquiggle('error');
    await editor.applyQuickFix('SI_END_CF', /^\s*Split the edge/);
    await editor.expectText(/SI_IF %1, %bb\.4,/);
    await editor.expectProblems();
    await editor.screenshot('split-edge.mir-fixed');
    await editor.press('Control+z');
    await editor.expectProblems(error);
  });
});

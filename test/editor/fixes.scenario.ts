import { scenario } from './driver/scenario.ts';

// Each ends with an undo: a server that had died would also show no problem.
describe('quick-fixes in VS Code', () => {
  scenario('an S_NOP mends a DPP hazard', async (editor) => {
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

  scenario('an edge split mends a mask that does not dominate', async (editor) => {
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

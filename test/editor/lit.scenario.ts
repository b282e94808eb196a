import { readFileSync } from 'node:fs';
import { scenario } from './driver/scenario.ts';

describe('lit tests in VS Code', () => {
  scenario('a CHECK line that will fail is reported, and the action writes the right ones', async (editor) => {
    const test = readFileSync('test/cases/lit/new-hazard-test.mir', 'utf8');
    await editor.open('new-hazard-test.mir', test.replace('S_NOP 0', 'S_NOP 3'));
    await editor.expectProblems(/^warning: This check will fail on gfx942.*S_NOP 0/, /^info: .*no CHECK line expects/);
    await editor.expectHover('V_RCP_F32_e32', /v_rcp_f32/i);
    await editor.applyQuickFix('$vgpr0', /Update the CHECK lines of trans_then_valu/);
    await editor.expectText(/bb\.0:\n {4}; GCN-LABEL: name: trans_then_valu\n.*V_RCP.*\n {4}; GCN-NEXT: S_NOP 0\n/);
    await editor.expectProblems(/^info: .*expected by CHECK on line 9/);
    await editor.screenshot('new-hazard-test.mir-written');
  });
});

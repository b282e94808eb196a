import { BARRIER, lineIn, LOAD, log, STORE, WAIT } from '../support/pass-log.ts';
import { scenario } from './driver/scenario.ts';

describe('a log of passes in VS Code', () => {
  scenario('the commands lead to the pass that deleted a wait', async (editor) => {
    const rest = [STORE, 'S_WAITCNT 49279', BARRIER];
    const text = log({
      postmisched: [LOAD, STORE, BARRIER],
      'si-insert-waitcnts': [LOAD, WAIT, ...rest],
      'si-mode-register': [LOAD, WAIT, ...rest],
      'si-pre-emit-peephole': [LOAD, ...rest],
      'branch-relaxation': [LOAD, ...rest],
    });
    const told = (message: string) => editor.page.locator('.notification-toast', { hasText: message }).waitFor();
    await editor.open('llc.mir', text);
    await editor.expectProblems(/first appears after si-pre-emit-peephole/);

    await editor.goTo(lineIn(text, 'si-mode-register', WAIT) + 1);
    await editor.runCommand('AMDGPU MIR: Go to the Pass That Introduced This Instruction');
    await editor.expectCursor(lineIn(text, 'si-insert-waitcnts', WAIT) + 1);
    await told('Introduced by si-insert-waitcnts');
    await editor.runCommand('AMDGPU MIR: Go to the Pass That Removed This Instruction');
    await editor.expectCursor(lineIn(text, 'si-pre-emit-peephole', STORE) + 1);

    await editor.runCommand('AMDGPU MIR: Show What This Pass Changed');
    await editor.page.locator('.tab', { hasText: 'k: si-pre-emit-peephole' }).waitFor();
    await editor.page.locator('.monaco-diff-editor .line-delete').first().waitFor();
    await editor.expectProblems(/first appears after si-pre-emit-peephole/);
    await editor.screenshot('what a pass changed');

    await editor.open('llc.mir');
    await editor.goTo(lineIn(text, 'si-mode-register', WAIT) + 1);
    await editor.runCommand('AMDGPU MIR: Extract This Dump as a Test');
    await editor.expectShown('-run-pass=si-pre-emit-peephole');
    await editor.expectLanguage('AMDGPU MIR');
  });
});

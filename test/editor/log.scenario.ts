import { eventually } from './driver/editor.ts';
import { scenario } from './driver/scenario.ts';

describe("the server's log in VS Code", () => {
  scenario('the log opens and says that the server runs', async (editor) => {
    await editor.open('dpp.mir');
    await editor.expectProblems(/DPP/);
    // VS Code learns of a new channel some time after it is made.
    await eventually(async () => {
      await editor.runCommand('AMDGPU MIR: Show Server Log');
      await editor.page.locator('.panel .view-line', { hasText: /server\sis\srunning/ }).waitFor({ timeout: 5000 });
    });
  });
});

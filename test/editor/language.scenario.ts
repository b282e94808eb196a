import { scenario } from './driver/scenario.ts';

describe('the language in VS Code', () => {
  scenario('each layer is commented out with its own sign', async (editor) => {
    await editor.open('dpp.mir');
    await editor.page.locator('.statusbar-item', { hasText: 'Restricted Mode' }).waitFor();
    await editor.clickToken('S_ENDPGM');
    await editor.press('Control+/');
    await editor.expectText(/^ {4}; S_ENDPGM 0$/m);
    await editor.clickToken('tracksRegLiveness');
    await editor.press('Control+/');
    await editor.expectText(/^# tracksRegLiveness: true$/m);
  });

  scenario('a pass log is recognised by its first lines', async (editor) => {
    await editor.open('passes.log');
    await editor.expectLanguage('AMDGPU MIR');
    await editor.clickToken('V_AND_B32_e32');
  });
});

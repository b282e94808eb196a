import { cpSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Browser, BrowserContext } from 'playwright-core';
import { launchChromium } from './chromium.ts';
import { startCodeServer } from './code-server.ts';
import { Editor, PATIENCE_MS } from './editor.ts';

const home = mkdtempSync(join(tmpdir(), 'mir-editor-'));
let codeServer: Awaited<ReturnType<typeof startCodeServer>>;
let browser: Browser;
/** One for all windows, so that VS Code's scripts are loaded and compiled once. */
let context: BrowserContext;

before(async () => {
  codeServer = await startCodeServer(home, resolve('amdgpu-mir.vsix'));
  browser = await launchChromium();
  context = await browser.newContext({ viewport: { width: 1400, height: 1100 } });
  context.setDefaultTimeout(PATIENCE_MS);
});

after(async () => {
  await browser?.close();
  await codeServer?.stop();
  rmSync(home, { recursive: true, force: true, maxRetries: 5 });
});

/** A test in a window of its own, on a fresh copy of ../files. It leaves a screenshot, also when it fails. */
export function scenario(title: string, steps: (editor: Editor) => Promise<void>) {
  it(title, async () => {
    const folder = mkdtempSync(join(home, 'files-'));
    cpSync(new URL('../files', import.meta.url), folder, { recursive: true });
    mkdirSync(join(folder, '.vscode'));
    const editor = new Editor(await context.newPage(), folder);
    try {
      await editor.page.goto(`${codeServer.url}/?folder=${encodeURIComponent(folder)}`);
      await steps(editor);
    } finally {
      await editor.screenshot(title);
      await editor.page.close();
    }
  });
}

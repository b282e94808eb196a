import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createVSIX } from '@vscode/vsce';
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

type Steps = (editor: Editor) => Promise<void>;

/** It leaves a screenshot, also when it fails. */
async function inWindow(title: string, folder: string, steps: Steps) {
  const editor = new Editor(await context.newPage(), folder);
  try {
    await editor.page.goto(`${codeServer.url}/?folder=${encodeURIComponent(folder)}`, { waitUntil: 'commit' });
    await steps(editor);
  } finally {
    await editor.screenshot(title);
    await editor.page.close();
  }
}

/** A test in a window of its own, on a fresh copy of ../files. */
export function scenario(title: string, steps: Steps) {
  it(title, async () => {
    const folder = mkdtempSync(join(home, 'files-'));
    cpSync(new URL('../files', import.meta.url), folder, { recursive: true });
    mkdirSync(join(folder, '.vscode'));
    await inWindow(title, folder, steps);
  });
}

/**
 * A test with the extension in the browser's extension host, on a virtual workspace that ../repository serves.
 * Its pull request has a file's `base` and `head`, and new `settings`.
 */
export function webScenario(
  title: string,
  files: Record<string, string>,
  pullRequest: Record<'base' | 'head' | 'settings', string>,
  steps: Steps,
) {
  it(title, async () => {
    const cwd = mkdtempSync(join(home, 'repository-'));
    cpSync(new URL('../repository', import.meta.url), cwd, { recursive: true });
    const byPath = Object.fromEntries(Object.entries(files).map(([name, text]) => [`/owner/repo/${name}`, text]));
    const script = join(cwd, 'extension.js');
    writeFileSync(
      script,
      `const FILES = ${JSON.stringify({ ...byPath, ...pullRequest })};\n${readFileSync(script, 'utf8')}`,
    );
    const packagePath = `${cwd}.vsix`;
    await createVSIX({ cwd, packagePath, dependencies: false, allowMissingRepository: true, skipLicense: true });
    codeServer.install(packagePath);
    codeServer.setUserSettings({ 'remote.extensionKind': { 'amdgpu-mir.amdgpu-mir': ['web'] } });
    try {
      await inWindow(title, 'vscode-vfs://github/owner/repo', steps);
    } finally {
      codeServer.setUserSettings({});
    }
  });
}

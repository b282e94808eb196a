import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import type { Page } from 'playwright-core';

const SCREENSHOTS = 'out/screenshots';
/** Only a failing test waits this long. */
export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 120_000);
/** For one try at a step that is repeated, because VS Code drops keys that come before it is ready. */
const ATTEMPT = { timeout: 10_000 };

/** Repeats the step until it no longer throws. */
export async function eventually<T>(step: () => Promise<T> | T): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await step();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await setTimeout(200);
    }
  }
}

/** One VS Code window, used as a person would. Each method waits for what it needs to see, never for a time. */
export class Editor {
  readonly page: Page;
  readonly folder: string;
  private file = '';

  constructor(page: Page, folder: string) {
    this.page = page;
    this.folder = folder;
  }

  get status() {
    return this.page.locator('.statusbar-item[id$="assumptions"]');
  }

  get pin() {
    return this.page.locator('.statusbar-item[id$="baseline"]');
  }

  /** With `text`, it makes the file first. */
  async open(file: string, text?: string) {
    this.file = file;
    if (text !== undefined) writeFileSync(join(this.folder, file), text);
    await eventually(async () => {
      await this.page.getByRole('treeitem', { name: file, exact: true }).dblclick(ATTEMPT);
      await this.firstLineOf(file).waitFor(ATTEMPT);
    });
  }

  /** Saves the open file, and waits until its text on disk matches, or is this string. */
  async expectText(expected: RegExp | string) {
    await eventually(async () => {
      await this.page.keyboard.press('Control+s');
      const text = readFileSync(join(this.folder, this.file), 'utf8');
      if (typeof expected === 'string') assert.equal(text, expected);
      else assert.match(text, expected);
    });
  }

  async expectLanguage(name: string) {
    await this.page.locator('[id="status.editor.mode"]', { hasText: name }).waitFor();
  }

  /** Waits until the Problems panel lists exactly these, each as "severity: message". */
  async expectProblems(...expected: RegExp[]) {
    const panel = this.page.locator('.markers-panel');
    if (!(await panel.isVisible())) await this.runCommand('Problems: Focus on Problems View');
    await panel.waitFor();
    await eventually(async () => {
      const problems = await panel.locator('.monaco-list-row[aria-level="2"]:visible').evaluateAll((rows) =>
        rows.map((row) => {
          const severity = /codicon-(error|warning|info)/.exec(row.innerHTML)?.[1];
          return `${severity}: ${row.querySelector('.marker-message')?.textContent}`;
        }),
      );
      assert.equal(problems.length, expected.length, `The panel lists ${JSON.stringify(problems)}`);
      expected.forEach((pattern, i) => assert.match(problems[i], pattern));
    });
  }

  async expectStatus(text: RegExp) {
    await this.status.filter({ hasText: text }).waitFor();
  }

  /** Among the lines, which take in the inlay hints. */
  async expectShown(text: string) {
    await this.page.locator('.editor-instance .view-line', { hasText: text }).first().waitFor();
  }

  async expectCursor(line: number) {
    await this.page.locator('[id="status.editor.selection"]', { hasText: `Ln ${line},` }).waitFor();
  }

  async expectHover(token: string, text: RegExp) {
    await eventually(async () => {
      await this.clickToken(token);
      await this.runCommand('Show or Focus Hover');
      await this.page.locator('.monaco-hover:visible', { hasText: text }).waitFor(ATTEMPT);
    });
  }

  async goTo(line: number) {
    await eventually(async () => {
      await this.press('Control+1');
      await this.press('Control+g');
      await this.page.locator('.quick-input-widget:visible input').first().fill(`:${line}`, ATTEMPT);
      await this.press('Enter');
      await this.page.locator('[id="status.editor.selection"]', { hasText: `Ln ${line},` }).waitFor(ATTEMPT);
    });
  }

  /** Types, and accepts the first suggestion once it is this one. */
  async complete(typed: string, label: string) {
    await this.page.keyboard.type(typed);
    await eventually(async () => {
      const first = this.page.locator('.suggest-widget:visible .monaco-list-row.focused', { hasText: label });
      if (!(await first.isVisible())) await this.press('Control+Space');
      await first.waitFor(ATTEMPT);
    });
    await this.screenshot(`completion-${label}`);
    await this.press('Enter');
  }

  async showGraph() {
    await this.runCommand('AMDGPU MIR: Show Control-Flow Graph');
    const graph = this.page.frameLocator('iframe.webview').frameLocator('#active-frame');
    await graph.locator('.block').first().waitFor();
    return graph;
  }

  async expectSquiggle(severity: 'error' | 'warning') {
    await this.page.locator(`.squiggly-${severity}`).first().waitFor({ state: 'attached' });
  }

  /** Puts the cursor in the first highlighted token that is exactly this text; so it also waits for the grammar. */
  async clickToken(text: string) {
    await this.page.locator('.editor-instance .view-line').getByText(text, { exact: true }).first().click();
  }

  /** Without a token, at the cursor. */
  async applyQuickFix(token: string | undefined, title: RegExp) {
    const rows = this.page.locator('.action-widget .monaco-list-row.action');
    await eventually(async () => {
      await this.press('Escape');
      if (token) await this.clickToken(token);
      await this.press('Control+.');
      await rows.filter({ hasText: title }).first().waitFor(ATTEMPT);
      // An overlay takes the clicks on this menu.
      const focused = rows.and(this.page.locator('.focused')).filter({ hasText: title });
      for (let left = await rows.count(); left > 0 && !(await focused.count()); left--) await this.press('ArrowDown');
      await focused.waitFor(ATTEMPT);
    });
    await this.screenshot(`${this.file}-quick-fix`);
    await this.press('Enter');
  }

  async runCommand(title: string) {
    await eventually(async () => {
      await this.press('Escape');
      await this.press('F1');
      await this.choose(`>${title}`, title);
    });
  }

  /** Answers the quick pick that has this title. */
  async pick(title: string, label: string) {
    await this.page.locator('.quick-input-title', { hasText: title }).waitFor();
    await eventually(() => this.choose(label, label));
  }

  /** Of a file or a folder, in the Explorer. */
  async rename(name: string, newName: string) {
    const input = this.page.locator('.explorer-folders-view input');
    await eventually(async () => {
      await this.page.getByRole('treeitem', { name, exact: true }).click(ATTEMPT);
      await this.press('F2');
      await input.fill(newName, ATTEMPT);
    });
    await this.press('Enter');
    await this.page.getByRole('treeitem', { name: newName, exact: true }).waitFor();
  }

  async reload() {
    await Promise.all([this.page.waitForEvent('load'), this.runCommand('Developer: Reload Window')]);
    await this.firstLineOf(this.file).waitFor();
  }

  /** Replaces the folder's settings. */
  writeSettings(settings: object) {
    writeFileSync(join(this.folder, '.vscode', 'settings.json'), JSON.stringify(settings));
  }

  async press(keys: string) {
    await this.page.keyboard.press(keys);
  }

  async screenshot(name: string) {
    await this.page.screenshot({ path: join(SCREENSHOTS, `${name.replace(/[^\w.]+/g, '-')}.png`) });
  }

  private firstLineOf(file: string) {
    return this.page.locator(`.monaco-editor[data-uri$="/${file}"] .view-line`).first();
  }

  private async choose(typed: string, label: string) {
    const widget = this.page.locator('.quick-input-widget');
    await widget.locator('.quick-input-box input').fill(typed, ATTEMPT);
    await widget.locator('.monaco-list-row').getByText(label, { exact: true }).first().click(ATTEMPT);
  }
}

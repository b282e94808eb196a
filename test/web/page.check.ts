// The static page in Chromium: run `npm run build:web` first.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Browser, Page } from 'playwright-core';
import { launchChromium } from '../editor/driver/chromium.ts';

const PAGE = 'out/web/index.html';
const MARKUP = '<img src=x>';

const statusIs = (page: Page, text: string) => page.locator('#status', { hasText: text }).waitFor();

async function paste(page: Page, text: string) {
  await page.locator('.cm-content').press('ControlOrMeta+a');
  await page.locator('.cm-content').evaluate((editor, pasted) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', pasted);
    editor.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
  }, text);
}

describe('the static page', () => {
  const served: string[] = [];
  const server = createServer((request, response) => {
    served.push(request.url!);
    response.setHeader('content-type', 'text/html').end(readFileSync(PAGE));
  });
  let browser: Browser;

  before(async () => {
    await once(server.listen(0, '127.0.0.1'), 'listening');
    browser = await launchChromium();
  });
  after(async () => {
    await browser?.close();
    server.close();
  });

  it('checks, fixes and costs pasted code, and requests nothing', async () => {
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
    const page = await browser.newPage({ viewport: { width: 1400, height: 800 } });
    const [requested, errors]: string[][] = [[], []];
    page.context().on('request', (request) => requested.push(request.url()));
    page.on('pageerror', ({ message }) => errors.push(message));
    page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
    await page.goto(url);
    await statusIs(page, 'Paste your code');

    const mir = readFileSync('examples/row-sum.mir', 'utf8').replace('row_sum', `'${MARKUP}'`);
    await paste(page, `\uFEFF${mir.replaceAll('\n', '\r\n')}`);
    await statusIs(page, '2 findings');
    assert.equal(await page.locator('#cost h2').textContent(), `${MARKUP} on gfx900`);
    assert.equal(await page.locator('aside img').count(), 0);
    await page.locator('.cm-lintRange').first().waitFor();
    await page.locator('#findings li', { hasText: 'hazard/dpp-after-vgpr-write' }).locator('> button').first().click();
    await statusIs(page, '1 finding,');
    assert.match(await page.locator('.cm-content').innerText(), /S_NOP 1\n.*V_MOV_B32_dpp/);
    await page.click('#fix');
    await statusIs(page, 'No problems');

    await page.fill('#mcpu', 'gfx9999');
    await statusIs(page, "Not checked: unknown GPU 'gfx9999'");
    await page.fill('#mcpu', '');
    await paste(page, 'hello');
    await statusIs(page, "Not checked: it is not LLVM's Machine IR");
    await paste(page, readFileSync('examples/row-sum.s', 'utf8'));
    await page.locator('#cost h2', { hasText: 'row_sum on gfx942' }).waitFor();
    assert.match(await page.locator('#findings').innerText(), /waitcnt\/result-read/);
    await page.screenshot({ path: 'out/screenshots/web.png' });
    assert.deepEqual(errors, []);
    assert.deepEqual(
      requested.filter((each) => !/^(blob|data):/.test(each)),
      [url],
    );

    // The policy refuses even the page's own server, in the worker too.
    for (const scope of [page, page.workers()[0]] as Page[])
      assert.equal(
        await scope.evaluate(
          (own) =>
            fetch(own).then(
              () => 'sent',
              () => 'refused',
            ),
          url,
        ),
        'refused',
      );
    assert.deepEqual(served, ['/']);
  });

  it('works from the disk', async () => {
    const page = await browser.newPage();
    await page.goto(pathToFileURL(resolve(PAGE)).href);
    await page.getByRole('button', { name: 'GEMM' }).click();
    await page.locator('#cost', { hasText: 'cycles a trip' }).waitFor();
  });
});

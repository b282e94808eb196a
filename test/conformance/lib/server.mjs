// A client of the built language server, for the two scripts that time it. Linux only: the figures come from /proc.
import { spawn } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { createMessageConnection } from 'vscode-jsonrpc/node';
import { productScript } from './product.mjs';

export const range = (line, character, endLine = line, endCharacter = character) => ({
  start: { line, character },
  end: { line: endLine, character: endCharacter },
});

/** An initialized server, for one file that is not open yet. */
export async function startServer(file, capabilities, nodeFlags = []) {
  const child = spawn(process.execPath, [...nodeFlags, productScript(), 'lsp', '--stdio'], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  child.on('exit', (code, signal) => {
    if (!child.killed) throw new Error(`the server ended: ${code ?? signal}`);
  });
  const connection = createMessageConnection(child.stdout, child.stdin);
  connection.onRequest((_, params) => params?.items?.map(() => null) ?? null);
  connection.listen();
  const request = (method, params) => connection.sendRequest(method, params);
  const notify = (method, params) => void connection.sendNotification(method, params);
  await request('initialize', { processId: process.pid, rootUri: null, capabilities });
  notify('initialized', {});

  const uri = pathToFileURL(file).href;
  const proc = (name) => readFileSync(`/proc/${child.pid}/${name}`, 'utf8');
  let version = 1;
  return {
    uri,
    pid: child.pid,
    request,
    open: (text) => notify('textDocument/didOpen', { textDocument: { uri, languageId: 'amdgpu-mir', version, text } }),
    replaceLines: (line, count, replacement) =>
      notify('textDocument/didChange', {
        textDocument: { uri, version: ++version },
        contentChanges: [
          { range: range(line, 0, line + count, 0), text: replacement.map((each) => `${each}\n`).join('') },
        ],
      }),
    cpuMilliseconds: () =>
      readdirSync(`/proc/${child.pid}/task`).reduce(
        (sum, task) => sum + proc(`task/${task}/schedstat`).split(' ')[0] / 1e6,
        0,
      ),
    peakMegabytes: () => proc('status').match(/VmHWM:\s+(\d+)/)[1] / 1024,
    stop: () => child.kill(),
  };
}

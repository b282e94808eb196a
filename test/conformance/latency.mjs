#!/usr/bin/env node
// Times the server and `check` beside llc on one hazard-free file that holds S_NOPs. See README.md.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { runLines } from './lib/mir-text.mjs';
import { llc, product, productScript } from './lib/programs.mjs';

const [file, editBar = '100', coldBar = '1'] = process.argv.slice(2);
const text = readFileSync(file, 'utf8');
const uri = pathToFileURL(file).href;
const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))];

async function timed(action) {
  const start = performance.now();
  const result = await action();
  return { ms: performance.now() - start, result };
}

function connect(server) {
  const waiting = new Map();
  let buffer = Buffer.alloc(0);
  let nextId = 0;
  const send = (message) => {
    const body = JSON.stringify({ jsonrpc: '2.0', ...message });
    server.stdin.write(`Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
  };
  server.stdout.on('data', (chunk) => {
    buffer = Buffer.concat([buffer, chunk]);
    for (let end; (end = buffer.indexOf('\r\n\r\n')) >= 0;) {
      const stop = end + 4 + Number(buffer.toString('ascii', 0, end).match(/Content-Length: (\d+)/)[1]);
      if (buffer.length < stop) return;
      const message = JSON.parse(buffer.toString('utf8', end + 4, stop));
      buffer = buffer.subarray(stop);
      if (!message.method) waiting.get(message.id)(message);
      else if ('id' in message) send({ id: message.id, result: message.params?.items?.map(() => null) ?? null });
    }
  });
  return {
    notify: (method, params) => send({ method, params }),
    request: (method, params) =>
      new Promise((resolve, reject) => {
        waiting.set(++nextId, ({ result, error }) =>
          error ? reject(new Error(`${method}: ${error.message}`)) : resolve(result),
        );
        send({ id: nextId, method, params });
      }),
  };
}

const script = productScript();
const llcTimes = [];
const checkTimes = [];
for (let round = 0; round < 3; round++) {
  const reference = await timed(() => llc(runLines(text)[0], 'post-RA-hazard-rec', text, ['-verify-machineinstrs']));
  const ours = await timed(() => product(['check', '--format=json', '--stage=final', file]));
  if (reference.result.status !== 0 || ours.result.status > 1)
    throw new Error(reference.result.stderr + ours.result.stderr);
  llcTimes.push(reference.ms);
  checkTimes.push(ours.ms);
}

const server = spawn(process.execPath, [script, 'lsp', '--stdio'], { stdio: ['pipe', 'pipe', 'inherit'] });
const { notify, request } = connect(server);
await request('initialize', {
  processId: process.pid,
  rootUri: null,
  capabilities: { textDocument: { diagnostic: {} } },
});
notify('initialized', {});
const hazards = async () =>
  (await request('textDocument/diagnostic', { textDocument: { uri } })).items.filter(({ code }) =>
    String(code).startsWith('hazard/'),
  ).length;

let version = 1;
const open = await timed(() => {
  notify('textDocument/didOpen', { textDocument: { uri, languageId: 'amdgpu-mir', version, text } });
  return hazards();
});
const edit = (line, endLine, newText) =>
  timed(() => {
    const range = { start: { line, character: 0 }, end: { line: endLine, character: 0 } };
    notify('textDocument/didChange', {
      textDocument: { uri, version: ++version },
      contentChanges: [{ range, text: newText }],
    });
    return hazards();
  });

// Each edit deletes an S_NOP or puts it back, so a stale or skipped analysis shows in the count.
const lines = text.split('\n');
const nops = lines.flatMap((line, index) => (/^ {4}S_NOP /.test(line) ? [index] : []));
if (nops.length === 0) throw new Error(`${file} holds no S_NOP`);
const ROUNDS = 60;
const editTimes = [];
let noticed = 0;
let restored = 0;
for (let round = 0; round < ROUNDS; round++) {
  const line = nops[Math.floor((round * nops.length) / ROUNDS)];
  const deleted = await edit(line, line + 1, '');
  const back = await edit(line, line, `${lines[line]}\n`);
  editTimes.push(deleted.ms, back.ms);
  if (deleted.result > open.result) noticed++;
  if (back.result === open.result) restored++;
}
const peak = readFileSync(`/proc/${server.pid}/status`, 'utf8').match(/VmHWM:\s+(\d+)/)[1] / 1024;
server.kill();

const [llcMs, checkMs, p50, p95] = [
  quantile(llcTimes, 0.5),
  quantile(checkTimes, 0.5),
  quantile(editTimes, 0.5),
  quantile(editTimes, 0.95),
];
console.log(
  `${lines.length} lines: llc ${llcMs.toFixed(0)} ms, check ${checkMs.toFixed(0)} ms, open ${open.ms.toFixed(0)} ms, edit p50 ${p50.toFixed(1)} ms, p95 ${p95.toFixed(1)} ms`,
);
console.log(
  `edit p95 ${(llcMs / p95).toFixed(0)}x faster than llc, check ${(checkMs / llcMs).toFixed(2)}x llc's time, ${peak.toFixed(0)} MB, noticed ${noticed}/${ROUNDS}, restored ${restored}/${ROUNDS}`,
);
process.exit(
  llcMs / p95 >= editBar && checkMs / llcMs <= coldBar && noticed >= 0.8 * ROUNDS && restored === ROUNDS ? 0 : 1,
);

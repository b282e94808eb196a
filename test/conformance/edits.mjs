#!/usr/bin/env node
// Drives the server through each kind of edit in a file's largest function, with the requests that VS Code sends
// after an edit, and compares with llc-22 on the same file. Linux only (CPU time comes from /proc).
//
//   edits.mjs FILE.mir [--times 10] [--rounds 10] [--kinds label,branch] [--pin no|yes|both] [--requests]
//
// Each round makes an edit and takes it back: two samples. "diag" is the wall time from the edit to fresh diagnostics;
// "all" to the last follow-up answer; "cpu" is the server's user+system time for "all". "llc/diag" and "llc/all"
// divide llc's median wall time by our p95: above 1 we are faster. --requests adds the mean CPU time of each request.
import { spawn, spawnSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { LLC, productScript } from './lib/programs.mjs';

const {
  values: options,
  positionals: [file],
} = parseArgs({
  allowPositionals: true,
  options: {
    rounds: { type: 'string', default: '10' },
    kinds: { type: 'string' },
    pin: { type: 'string', default: 'both' },
    times: { type: 'string', default: '10' },
    requests: { type: 'boolean' },
    'llc-runs': { type: 'string', default: '3' },
  },
});
if (!file)
  throw new Error('usage: edits.mjs FILE.mir [--times N] [--rounds N] [--kinds A,B] [--pin no|yes|both] [--requests]');
const text = readFileSync(file, 'utf8');
const lines = text.split('\n');
const uri = pathToFileURL(file).href;
const textDocument = { uri };
const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
const range = (line, character, endLine = line, endCharacter = character) => ({
  start: { line, character },
  end: { line: endLine, character: endCharacter },
});

// The largest function, and places in it.
const bodies = lines
  .flatMap((line, index) => (line.startsWith('body:') ? [index] : []))
  .map((start) => {
    let end = start + 1;
    while (end < lines.length && !/^(\.\.\.|---)/.test(lines[end])) end++;
    return { start, end };
  });
const body = bodies.reduce((a, b) => (b.end - b.start > a.end - a.start ? b : a));
const nameLine = lines.findLastIndex((line, index) => index < body.start && line.startsWith('name:'));
const where = (pattern, start = body.start, end = body.end) =>
  lines.flatMap((line, index) => (index >= start && index < end && pattern.test(line) ? [index] : []));
const isVirtual = where(/^ +(\w+ )*%\d+\S* = /).length > 0;
const PLAIN = /^ {4}(\w+ )*[$%]\S+.* = (V_|DS_|GLOBAL_|S_(?!CBRANCH|BRANCH))[^{]*$/;
const plain = where(PLAIN);
const pairs = plain.filter((line) => PLAIN.test(lines[line + 1]));
const irEnd = /^--- \|/m.test(text) ? lines.findIndex((line) => line === '...') : 0;

/** Each kind: its places, and for a place [number of lines replaced, their replacement]. */
const KINDS = {
  'delete-line': [plain, () => [1, []]],
  'half-typed': [plain, (line) => [0, [lines[line].slice(0, lines[line].indexOf(' = ') + 8)]]],
  'swap-lines': [pairs, (line) => [2, [lines[line + 1], lines[line]]]],
  comment: [plain, (line) => [1, [`${lines[line]} ; note`]]],
  label: [plain, () => [0, ['  bb.99999:']]],
  branch: [
    where(/^ +S_CBRANCH_(SCC[01]|VCCN?Z|EXECN?Z) /),
    (line) => [
      1,
      [
        lines[line].replace(
          /SCC0|SCC1|(VCC|EXEC)N?Z/,
          (old) =>
            ({ SCC0: 'SCC1', SCC1: 'SCC0', VCCZ: 'VCCNZ', VCCNZ: 'VCCZ', EXECZ: 'EXECNZ', EXECNZ: 'EXECZ' })[old],
        ),
      ],
    ],
  ],
  successors: [where(/^ +successors: /), () => [1, []]],
  liveins: [where(/^ +liveins: \$/), (line) => [1, [`${lines[line]}, $sgpr90`]]],
  bundle: [pairs, (line) => [2, ['    BUNDLE {', `  ${lines[line]}`, `  ${lines[line + 1]}`, '    }']]],
  header: [
    where(/^(alignment|tracksRegLiveness):/, nameLine, body.start).slice(0, 1),
    (line) => [1, [lines[line].replace(/(alignment: +)\d+/, '$1256').replace(/true$/, 'true # note')]],
  ],
  'registers-list': [
    where(/^ {2}- \{ id: \d+, class: vgpr_32,/, nameLine, body.start),
    (line) => [1, [lines[line].replace('vgpr_32', 'av_32')]],
  ],
  ir: [where(/^ {4}%\S+ = /, 0, irEnd), (line) => [1, [`${lines[line]} ; note`]]],
  'run-line': [
    where(/^# ?RUN: .*llc /, 0, nameLine).slice(0, 1),
    (line) => [1, [lines[line].replace('llc ', 'llc -O3 ')]],
  ],
};

// llc: what a user would otherwise run to check the file.
const mcpu = text.match(/-mcpu[= ](\S+)/)?.[1] ?? text.match(/"target-cpu"="(\w+)"/)?.[1] ?? 'gfx942';
const triple = text.match(/-mtriple[= ](\S+)/)?.[1] ?? 'amdgcn-amd-amdhsa';
const llcArgs = [
  `-mtriple=${triple}`,
  `-mcpu=${mcpu}`,
  `-run-pass=${isVirtual ? 'none' : 'post-RA-hazard-rec'}`,
  '-verify-machineinstrs',
  file,
  '-o',
  '/dev/null',
];
const childCpu = () =>
  readFileSync('/proc/self/stat', 'utf8')
    .split(') ')[1]
    .split(' ')
    .slice(13, 15)
    .reduce((sum, ticks) => sum + 10 * ticks, 0);
const llcRuns = Array.from({ length: Number(options['llc-runs']) }, () => {
  const [start, cpu] = [performance.now(), childCpu()];
  const { status, stderr, error } = spawnSync(LLC, llcArgs, { encoding: 'utf8' });
  if (status !== 0) throw new Error(`${LLC}: ${error ?? stderr.slice(0, 400)}`);
  return { wall: performance.now() - start, cpu: childCpu() - cpu };
});
const llc = {
  wall: quantile(
    llcRuns.map(({ wall }) => wall),
    0.5,
  ),
  cpu: quantile(
    llcRuns.map(({ cpu }) => cpu),
    0.5,
  ),
};

const server = spawn(process.execPath, ['--max-old-space-size=3072', productScript(), 'lsp', '--stdio'], {
  stdio: ['pipe', 'pipe', 'inherit'],
});
server.on('exit', (code, signal) => {
  if (!server.killed) throw new Error(`the server ended: ${code ?? signal}`);
});
const serverCpu = () =>
  readdirSync(`/proc/${server.pid}/task`).reduce(
    (sum, task) => sum + readFileSync(`/proc/${server.pid}/task/${task}/schedstat`, 'utf8').split(' ')[0] / 1e6,
    0,
  );
const waiting = new Map();
let [buffer, nextId, version] = [Buffer.alloc(0), 0, 1];
const send = (message) => {
  const json = JSON.stringify({ jsonrpc: '2.0', ...message });
  server.stdin.write(`Content-Length: ${Buffer.byteLength(json)}\r\n\r\n${json}`);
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
const notify = (method, params) => send({ method, params });
const request = (method, params) =>
  new Promise((resolve, reject) => {
    waiting.set(++nextId, ({ result, error }) =>
      error ? reject(new Error(`${method}: ${error.message}`)) : resolve(result),
    );
    send({ id: nextId, method, params });
  });

await request('initialize', {
  processId: process.pid,
  rootUri: null,
  capabilities: {
    workspace: { configuration: true, diagnostics: { refreshSupport: true } },
    window: { showDocument: { support: true } },
    textDocument: {
      diagnostic: {},
      semanticTokens: { requests: { range: true, full: { delta: true } } },
      documentSymbol: { hierarchicalDocumentSymbolSupport: true },
      foldingRange: { rangeLimit: 5000, lineFoldingOnly: true },
      codeAction: { resolveSupport: { properties: ['edit'] }, disabledSupport: true },
    },
  },
});
notify('initialized', {});

/** The diagnostics, then what VS Code asks for with 60 lines on the screen. One at a time, so that each can be timed. */
async function settle(line) {
  const [start, cpu, parts] = [performance.now(), serverCpu(), {}];
  const ask = async (name, method, params) => {
    const before = options.requests ? serverCpu() : 0;
    const result = await request(method, params);
    parts[name] = options.requests ? serverCpu() - before : 0;
    return result;
  };
  const screen = range(Math.max(0, line - 30), 0, line + 30, 0);
  const { items } = await ask('diag', 'textDocument/diagnostic', { textDocument });
  const diag = performance.now() - start;
  const diagCpu = serverCpu() - cpu;
  await ask('highlight', 'textDocument/documentHighlight', {
    textDocument,
    position: { line, character: Math.max(0, lines[line].search(/[$%]/)) + 1 },
  });
  await ask('status', 'amdgpuMir/assumptions', { uri, line });
  await ask('tokens', 'textDocument/semanticTokens/range', { textDocument, range: screen });
  await ask('inlay', 'textDocument/inlayHint', { textDocument, range: screen });
  await ask('actions', 'textDocument/codeAction', {
    textDocument,
    range: range(line, 4),
    context: { diagnostics: [], triggerKind: 2 },
  });
  const lenses = await ask('lens', 'textDocument/codeLens', { textDocument });
  const lens = lenses.find(
    (each) => each.range.start.line >= screen.start.line && each.range.start.line < screen.end.line,
  );
  if (lens) await ask('lensResolve', 'codeLens/resolve', lens);
  await ask('folding', 'textDocument/foldingRange', { textDocument });
  await ask('outline', 'textDocument/documentSymbol', { textDocument });
  return { diag, diagCpu, all: performance.now() - start, cpu: serverCpu() - cpu, parts, count: items.length };
}
function edit(line, count, replacement) {
  const change = { range: range(line, 0, line + count, 0), text: replacement.map((each) => `${each}\n`).join('') };
  notify('textDocument/didChange', { textDocument: { uri, version: ++version }, contentChanges: [change] });
  return settle(line);
}

notify('textDocument/didOpen', { textDocument: { uri, languageId: 'amdgpu-mir', version, text } });
const opened = await settle(nameLine);
console.log(
  `${file}: ${lines.length} lines; largest body ${body.end - body.start} lines, ${isVirtual ? 'virtual' : 'physical'} registers`,
);
console.log(
  `${LLC} ${llcArgs.slice(2, 4).join(' ')}: wall ${llc.wall.toFixed(0)} ms, cpu ${llc.cpu} ms. Open: wall ${opened.all.toFixed(0)} ms, cpu ${opened.cpu.toFixed(0)} ms`,
);
const row = (name, ...cells) =>
  console.log(
    name.padEnd(22) + cells.map((cell) => (typeof cell === 'number' ? cell.toFixed(1) : cell).padStart(10)).join(''),
  );
row(
  'kind (ms)',
  'diag p50',
  'diag p95',
  'llc/diag',
  'all p50',
  'all p95',
  'llc/all',
  'diag cpu',
  'all cpu',
  'cpu ratio',
);
let isWrong = false;
let worst = { ratio: Infinity };
for (const isPinned of { no: [false], yes: [true], both: [false, true] }[options.pin]) {
  if (isPinned) await request('workspace/executeCommand', { command: 'amdgpuMir.reorder.pin', arguments: [uri] });
  for (const [kind, [places, change]] of Object.entries(KINDS)) {
    if (options.kinds && !options.kinds.split(',').includes(kind)) continue;
    const name = `${isPinned ? 'pinned ' : ''}${kind}`;
    if (places.length === 0) {
      row(name, 'no place');
      continue;
    }
    const samples = [];
    for (let round = 0; round < options.rounds; round++) {
      const line = places[Math.floor(((round + 0.5) * places.length) / options.rounds)];
      const [count, replacement] = change(line);
      const there = await edit(line, count, replacement);
      const back = await edit(line, replacement.length, lines.slice(line, line + count));
      // Back at the pinned text nothing is compared, so that sample would flatter.
      samples.push(there, ...(isPinned ? [] : [back]));
      if (back.count !== opened.count) {
        isWrong = true;
        console.log(`${name}: ${back.count} diagnostics after the undo at line ${line + 1}, not ${opened.count}`);
      }
    }
    const at = (key, share) =>
      quantile(
        samples.map((sample) => sample[key]),
        share,
      );
    row(
      name,
      at('diag', 0.5),
      at('diag', 0.95),
      llc.wall / at('diag', 0.95),
      at('all', 0.5),
      at('all', 0.95),
      llc.wall / at('all', 0.95),
      at('diagCpu', 0.5),
      at('cpu', 0.5),
      llc.cpu / at('cpu', 0.5),
    );
    if (llc.wall / at('diag', 0.95) < worst.ratio) worst = { ratio: llc.wall / at('diag', 0.95), name };
    if (options.requests)
      console.log(
        `    cpu: ${Object.keys(samples[0].parts)
          .map(
            (part) =>
              `${part} ${(samples.reduce((sum, { parts }) => sum + (parts[part] ?? 0), 0) / samples.length).toFixed(0)}`,
          )
          .join(', ')}`,
      );
  }
}
console.log(
  `peak memory ${(readFileSync(`/proc/${server.pid}/status`, 'utf8').match(/VmHWM:\s+(\d+)/)[1] / 1024).toFixed(0)} MB`,
);
server.kill();
console.log(`slowest edit: ${worst.name}, ${worst.ratio.toFixed(1)}x as fast as llc at p95`);
process.exitCode = isWrong || worst.ratio < Number(options.times) ? 1 : 0;

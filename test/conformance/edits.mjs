#!/usr/bin/env node
// Drives the server through each kind of edit in a file's largest function, with the requests that VS Code sends
// after an edit, and compares with llc-22 on the same file. Linux only (CPU time comes from /proc).
//
//   edits.mjs FILE.mir [--times 10] [--rounds 10] [--kinds label,branch] [--pin no|yes|both] [--requests]
//
// Each round makes an edit and takes it back: two samples. "diag" is the wall time from the edit to fresh diagnostics;
// "all" to the last follow-up answer; "cpu" is the server's user+system time for "all". "llc/diag" and "llc/all"
// divide llc's median wall time by our p95: above 1 we are faster. --requests adds the mean CPU time of each request.
import { readFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { LLC, outputOf, run } from '../../tools/llvm.mjs';
import { editKinds } from './lib/edit-kinds.mjs';
import { range, startServer } from './lib/server.mjs';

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
const quantile = (samples, key, share) =>
  samples.map((sample) => sample[key]).toSorted((a, b) => a - b)[Math.ceil(share * samples.length) - 1];
const { body, nameLine, isVirtual, kinds } = editKinds(lines);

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
  outputOf(run(LLC, llcArgs));
  return { wall: performance.now() - start, cpu: childCpu() - cpu };
});
const llc = { wall: quantile(llcRuns, 'wall', 0.5), cpu: quantile(llcRuns, 'cpu', 0.5) };

const VS_CODE = {
  workspace: { configuration: true, diagnostics: { refreshSupport: true } },
  window: { showDocument: { support: true } },
  textDocument: {
    diagnostic: {},
    semanticTokens: { requests: { range: true, full: { delta: true } } },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
    foldingRange: { rangeLimit: 5000, lineFoldingOnly: true },
    codeAction: { resolveSupport: { properties: ['edit'] }, disabledSupport: true },
  },
};
const server = await startServer(file, VS_CODE, ['--max-old-space-size=3072']);
const { uri, request, cpuMilliseconds: serverCpu } = server;
const textDocument = { uri };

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
  server.replaceLines(line, count, replacement);
  return settle(line);
}

server.open(text);
const opened = await settle(nameLine);
console.log(
  `${file}: ${lines.length} lines; largest body ${body.end - body.start} lines, ${isVirtual ? 'virtual' : 'physical'} registers`,
);
console.log(
  `${LLC} ${llcArgs.slice(2, 4).join(' ')}: wall ${llc.wall.toFixed(0)} ms, cpu ${llc.cpu} ms. Open: wall ${opened.all.toFixed(0)} ms, cpu ${opened.cpu.toFixed(0)} ms`,
);
const COLUMNS = [
  'diag p50',
  'diag p95',
  'llc/diag',
  'all p50',
  'all p95',
  'llc/all',
  'diag cpu',
  'all cpu',
  'cpu ratio',
];
const row = (name, ...cells) =>
  console.log(
    name.padEnd(22) + cells.map((cell) => (typeof cell === 'number' ? cell.toFixed(1) : cell).padStart(10)).join(''),
  );
row('kind (ms)', ...COLUMNS);
let isWrong = false;
let worst = { ratio: Infinity };
for (const isPinned of { no: [false], yes: [true], both: [false, true] }[options.pin]) {
  if (isPinned) await request('workspace/executeCommand', { command: 'amdgpuMir.reorder.pin', arguments: [uri] });
  for (const [kind, [places, change]] of Object.entries(kinds)) {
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
    const at = (key, share) => quantile(samples, key, share);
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
    if (options.requests) console.log(`    cpu: ${meanOfEachRequest(samples)}`);
  }
}
console.log(`peak memory ${server.peakMegabytes().toFixed(0)} MB`);
server.stop();
console.log(`slowest edit: ${worst.name}, ${worst.ratio.toFixed(1)}x as fast as llc at p95`);
process.exitCode = isWrong || worst.ratio < Number(options.times) ? 1 : 0;

function meanOfEachRequest(samples) {
  const mean = (name) => samples.reduce((sum, { parts }) => sum + (parts[name] ?? 0), 0) / samples.length;
  return Object.keys(samples[0].parts)
    .map((name) => `${name} ${mean(name).toFixed(0)}`)
    .join(', ');
}

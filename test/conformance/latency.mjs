#!/usr/bin/env node
// Times the server and `check` beside llc on one hazard-free file that holds S_NOPs. See README.md.
import { readFileSync } from 'node:fs';
import { runPass } from './lib/llc.mjs';
import { runLines } from './lib/mir-text.mjs';
import { product } from './lib/product.mjs';
import { startServer } from './lib/server.mjs';

const [file, editBar = '100', coldBar = '1'] = process.argv.slice(2);
const text = readFileSync(file, 'utf8');
const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))];

async function timed(action) {
  const start = performance.now();
  const result = await action();
  return { ms: performance.now() - start, result };
}

const llcTimes = [];
const checkTimes = [];
for (let round = 0; round < 3; round++) {
  const reference = await timed(() =>
    runPass(runLines(text)[0], 'post-RA-hazard-rec', text, ['-verify-machineinstrs']),
  );
  const ours = await timed(() => product(['check', '--format=json', '--stage=final', file]));
  if (reference.result.status !== 0 || ours.result.status > 1)
    throw new Error(reference.result.stderr + ours.result.stderr);
  llcTimes.push(reference.ms);
  checkTimes.push(ours.ms);
}

const server = await startServer(file, { textDocument: { diagnostic: {} } });
const textDocument = { uri: server.uri };
const hazards = async () =>
  (await server.request('textDocument/diagnostic', { textDocument })).items.filter(({ code }) =>
    String(code).startsWith('hazard/'),
  ).length;

const open = await timed(() => {
  server.open(text);
  return hazards();
});
const edit = (line, count, replacement) =>
  timed(() => {
    server.replaceLines(line, count, replacement);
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
  const deleted = await edit(line, 1, []);
  const back = await edit(line, 0, [lines[line]]);
  editTimes.push(deleted.ms, back.ms);
  if (deleted.result > open.result) noticed++;
  if (back.result === open.result) restored++;
}
const peak = server.peakMegabytes();
server.stop();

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

#!/usr/bin/env node
// Deals the instructions of existing hazard cases into new straight-line functions. See README.md.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { complaintOf, runPass } from './lib/llc.mjs';
import { bodies, makeReadable, mirFiles, runLine, runLines } from './lib/mir-text.mjs';

const [out, seed, count, ...paths] = process.argv.slice(2);
if (paths.length === 0) {
  console.log('usage: shuffle.mjs OUT SEED FUNCTIONS_PER_GPU FILE_OR_FOLDER...');
  process.exit(2);
}

let state = Number(seed);
const below = (limit) => Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * limit);

const NOT_MOVABLE =
  /^(bb\.|successors:|liveins:|})|%|@|BUNDLE|\binternal\b|S_ENDPGM|S_SETPC|S_SWAPPC|S_GETPC|S_RFE|SI_RETURN|SI_CALL|SI_TCRETURN|_term\b|[{!]/;
const asInstruction = (line) => line.replace(/^<(\d+) wait states>$/, (_, states) => `S_NOP ${(states - 1) % 4}`);

const pools = new Map();
for (const file of mirFiles(paths)) {
  const text = readFileSync(file, 'utf8');
  for (const target of runLines(text).filter(({ pass }) => pass === 'post-RA-hazard-rec')) {
    const lines = [...bodies(makeReadable(runPass(target, 'none', text).stdout)).values()]
      .flat()
      .filter((line) => !NOT_MOVABLE.test(line));
    const key = `${target.mcpu}${target.mattr ?? ''}`;
    if (!pools.has(key)) pools.set(key, { target, lines: new Set() });
    for (const line of lines) pools.get(key).lines.add(asInstruction(line));
  }
}

mkdirSync(out, { recursive: true });
for (const [key, { target, lines }] of pools) {
  const pool = [...lines];
  if (pool.length < 40) continue;
  const functions = Array.from({ length: Number(count) }, (_, index) => {
    const body = Array.from({ length: 3 + below(10) }, () => `    ${pool[below(pool.length)]}\n`).join('');
    return `---\nname: shuffled_${index}\nbody: |\n  bb.0:\n${body}    S_ENDPGM 0\n...\n`;
  });
  const text = runLine(target) + functions.join('');
  const verdict = runPass(target, target.pass, text);
  if (verdict.status === 0) writeFileSync(join(out, `shuffled.${key}.mir`), text);
  else console.log(`left out ${key}: ${complaintOf(verdict).slice(0, 120)}`);
}

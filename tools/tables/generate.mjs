#!/usr/bin/env node
// Generates the instruction tables from an LLVM build. See docs/tables.md.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { format, join, parse } from 'node:path';
import { parseArgs } from 'node:util';
import { tryOpcodes } from './assembler.mjs';
import { packAssembly } from './assembly.mjs';
import { Llvm } from './llvm.mjs';
import { TableError } from './naming.mjs';
import { nameNumbers } from './opcodes.mjs';
import { packTables } from './pack.mjs';
import { packScheduling } from './scheduling.mjs';
import { decideSupport } from './support.mjs';
import { groupBy } from './writer.mjs';

const USAGE = `Usage: generate.mjs --output FILE [options]

  --output FILE          where to write the tables
  --llvm-config PROGRAM  the LLVM build to read (default: llvm-config-22)
  --cxx PROGRAM          the C++ compiler (default: $CXX, or c++)
  --cache FOLDER         keep LLVM's answers there and use them again; empty it when that LLVM is rebuilt
  --allow-gaps           warn, rather than fail, where a fact cannot be read, such as a new operand's name`;

try {
  main();
} catch (error) {
  if (!(error instanceof TableError) && !error.code) throw error;
  console.error(`error: ${error.message}`);
  process.exitCode = 1;
}

function main() {
  const { values: options } = parseArgs({
    options: {
      output: { type: 'string' },
      'llvm-config': { type: 'string', default: 'llvm-config-22' },
      cxx: { type: 'string', default: process.env.CXX ?? 'c++' },
      cache: { type: 'string' },
      'allow-gaps': { type: 'boolean' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (options.help) return console.log(USAGE);
  if (!options.output) throw new TableError(`--output is required\n\n${USAGE}`);

  const folder = options.cache ?? mkdtempSync(join(tmpdir(), 'amdgpu-mir-tables-'));
  mkdirSync(folder, { recursive: true });
  try {
    console.log('Reading LLVM. This takes a few minutes.');
    generate(new Llvm(options['llvm-config'], options.cxx, folder), options);
  } finally {
    if (!options.cache) rmSync(folder, { recursive: true });
  }
}

function generate(llvm, { output, 'allow-gaps': allowsGaps }) {
  const gaps = [];
  const complain = (gap) => gaps.push(gap);
  const records = llvm.dump().map((line) => JSON.parse(line));
  const dump = Object.fromEntries(groupBy(records, (record) => record.kind));
  const names = nameNumbers(dump.opcodes, llvm.version, complain);
  let trials = [];
  try {
    trials = tryOpcodes(llvm, dump);
  } catch (error) {
    // The made-up instructions may trip an assertion that a release build lacks.
    if (!(error instanceof TableError)) throw error;
    complain(`${error.message}, so only encodings tell which GPUs have an opcode`);
  }
  const supports = decideSupport(dump, trials);
  const sibling = (kind) => format({ ...parse(output), base: undefined, ext: `.${kind}.txt` });
  const files = new Map([
    [output, packTables(dump, names, supports, llvm.version, complain)],
    [sibling('asm'), packAssembly(llvm, dump, names, trials, supports)],
    [sibling('sched'), packScheduling(dump, llvm.version)],
  ]);

  for (const gap of gaps) console.error(`${allowsGaps ? 'warning' : 'error'}: ${gap}`);
  if (gaps.length > 0 && !allowsGaps)
    throw new TableError('no tables were written; pass --allow-gaps to do without these facts');
  for (const [path, text] of files) writeFileSync(path, text);
  console.log(`Wrote the tables of LLVM ${llvm.version} to ${[...files.keys()].join(', ')}`);
}

#!/usr/bin/env node
// Generates the instruction tables from an LLVM build. See docs/tables.md.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { TableError } from './naming.mjs';
import { packTables } from './pack.mjs';

const USAGE = `Usage: generate.mjs --output FILE [options]

  --output FILE          where to write the tables
  --llvm-config PROGRAM  the LLVM build to read (default: llvm-config-22)
  --cxx PROGRAM          the C++ compiler (default: $CXX, or c++)
  --allow-gaps           warn, rather than fail, where a fact cannot be read, such as a new operand's name`;

const SOURCES = ['dump.cpp', 'assemble.cpp'].map((name) => fileURLToPath(new URL(name, import.meta.url)));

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
      'allow-gaps': { type: 'boolean' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (options.help) return console.log(USAGE);
  if (!options.output) throw new TableError(`--output is required\n\n${USAGE}`);

  const config = (...query) => run(options['llvm-config'], query, 'name it with --llvm-config').trim().split(/\s+/);
  const [version] = config('--version');
  console.log(`Reading LLVM ${version}. This takes a few minutes.`);
  const gaps = [];
  const complain = (gap) => gaps.push(gap);
  const text = packTables(dumpLlvm(config, options.cxx, complain), version, complain);
  for (const gap of gaps) console.error(`${options['allow-gaps'] ? 'warning' : 'error'}: ${gap}`);
  if (gaps.length > 0 && !options['allow-gaps'])
    throw new TableError('no tables were written; pass --allow-gaps to do without these facts');
  writeFileSync(options.output, text);
  console.log(`Wrote the tables of LLVM ${version} to ${options.output}`);
}

function dumpLlvm(config, compiler, complain) {
  if (!config('--targets-built').includes('AMDGPU')) throw new TableError('this LLVM was built without AMDGPU');
  const directory = mkdtempSync(join(tmpdir(), 'amdgpu-mir-tables-'));
  try {
    const program = join(directory, 'dump');
    // The shared library hides the backend's own functions.
    const libraries = config('--link-static', '--ldflags', '--libs', 'amdgpu', '--system-libs');
    run(
      compiler,
      [...config('--cxxflags'), '-w', '-O1', ...SOURCES, ...libraries, '-o', program],
      'name it with --cxx',
    );
    let lines = run(program, []);
    try {
      lines += run(program, ['assemble']);
    } catch {
      // The made-up instructions may trip an assertion that a release build lacks.
      complain("this LLVM's assembler failed, so only encodings tell which GPUs have an opcode");
    }
    return lines
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line));
  } finally {
    rmSync(directory, { recursive: true });
  }
}

function run(program, programArguments, advice) {
  try {
    const stdio = ['ignore', 'pipe', 'inherit'];
    return execFileSync(program, programArguments, { encoding: 'utf8', maxBuffer: Infinity, stdio });
  } catch (error) {
    throw new TableError(error.code === 'ENOENT' ? `${program} was not found; ${advice}` : `${program} failed`);
  }
}

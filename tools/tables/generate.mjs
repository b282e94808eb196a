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
  --allow-unnamed        warn, rather than fail, about operand names, types and flags that have no anchor`;

const SOURCES = ['dump.cpp'].map((name) => fileURLToPath(new URL(name, import.meta.url)));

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
      'allow-unnamed': { type: 'boolean' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (options.help) return console.log(USAGE);
  if (!options.output) throw new TableError(`--output is required\n\n${USAGE}`);

  const config = (...query) => run(options['llvm-config'], query, 'name it with --llvm-config').trim().split(/\s+/);
  const [version] = config('--version');
  const gaps = [];
  const text = packTables(dumpLlvm(config, options.cxx), version, (gap) => gaps.push(gap));
  for (const gap of gaps) console.error(`${options['allow-unnamed'] ? 'warning' : 'error'}: ${gap}`);
  if (gaps.length > 0 && !options['allow-unnamed'])
    throw new TableError('add anchors to anchors.mjs, or pass --allow-unnamed');
  writeFileSync(options.output, text);
  console.log(`Wrote the tables of LLVM ${version} to ${options.output}`);
}

function dumpLlvm(config, compiler) {
  if (!config('--targets-built').includes('AMDGPU')) throw new TableError('this LLVM was built without AMDGPU');
  const directory = mkdtempSync(join(tmpdir(), 'amdgpu-mir-tables-'));
  try {
    const program = join(directory, 'dump');
    // The shared library hides the backend's own functions.
    const libraries = config('--link-static', '--ldflags', '--libs', 'amdgpu', '--system-libs');
    run(compiler, [...config('--cxxflags'), '-w', ...SOURCES, ...libraries, '-o', program], 'name it with --cxx');
    return run(program, [])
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

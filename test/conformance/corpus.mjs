#!/usr/bin/env node
// Compiles real GPU library code to MIR at several pipeline stages. See README.md.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { makeReadable, runLine } from './lib/mir-text.mjs';
import { LLC, llc, run } from './lib/programs.mjs';

const {
  values: options,
  positionals: [out],
} = parseArgs({
  allowPositionals: true,
  options: {
    bitcode: { type: 'string' },
    stages: { type: 'string', default: 'gisel,ssa,pre-ra,final,hazard,waitcnt' },
    every: { type: 'string', default: '200' },
    offset: { type: 'string', default: '0' },
    gpus: {
      type: 'string',
      default: 'gfx700,gfx803,gfx900,gfx908,gfx90a,gfx942,gfx950,gfx1010,gfx1030,gfx1100,gfx1151,gfx1200,gfx1250',
    },
    unroll: { type: 'string', default: '4' },
  },
});
if (!out) {
  console.log(
    'usage: corpus.mjs OUT [--every N] [--offset K] [--gpus A,B] [--stages A,B] [--unroll N] [--bitcode FILE]',
  );
  process.exit(2);
}

const TRIPLE = 'amdgcn-amd-amdhsa';
const GEMM = fileURLToPath(new URL('../../examples/gemm.cl', import.meta.url));
const GEMM_GPUS = ['gfx908', 'gfx90a', 'gfx942', 'gfx950', 'gfx1100', 'gfx1200'];

const dropEveryThirdWait = (text) => {
  let seen = 0;
  return text.replace(/^ +S_WAIT(CNT|_(LOAD|DS|KM|SAMPLE|BVH|EXP)CNT\w*) .*\n/gm, (line) =>
    seen++ % 3 === 1 ? '' : line,
  );
};

const STAGES = [
  { folder: 'clean', name: 'gisel', flags: ['-global-isel', '-stop-after=legalizer'] },
  { folder: 'clean', name: 'ssa', flags: ['-stop-before=si-load-store-opt'] },
  { folder: 'clean', name: 'unscheduled', flags: ['-stop-before=machine-scheduler'] },
  { folder: 'clean', name: 'pre-ra', flags: ['-stop-after=machine-scheduler'] },
  { folder: 'clean', name: 'final', flags: ['-stop-before=branch-relaxation'] },
  { folder: 'hazard', name: 'hazard', flags: ['-stop-before=post-RA-hazard-rec'], pass: 'post-RA-hazard-rec' },
  {
    folder: 'waitcnt',
    name: 'waitcnt',
    flags: ['-stop-after=si-insert-waitcnts'],
    pass: 'si-insert-waitcnts',
    edit: dropEveryThirdWait,
  },
].filter(({ name }) => options.stages.split(',').includes(name));

function must(done) {
  if (done.status !== 0) throw new Error(done.stderr);
  return done.stdout;
}

function emit(source, ir, mcpu) {
  for (const { folder, name, flags, pass = 'none', edit = (text) => text } of STAGES) {
    const target = { triple: TRIPLE, mcpu, pass };
    const file = join(out, folder, `${source}.${mcpu}.${name}.mir`);
    const dump = run(LLC, [`-mtriple=${TRIPLE}`, `-mcpu=${mcpu}`, ...flags, '-o', '-'], ir);
    const text = runLine(target) + edit(makeReadable(dump.stdout));
    const readBack = dump.status === 0 ? llc(target, 'none', text, ['-verify-machineinstrs']) : dump;
    if (readBack.status !== 0) {
      console.log(`left out ${file}: ${readBack.stderr.match(/(error|ERROR|Bad machine code):.*/)?.[0].slice(0, 120)}`);
      continue;
    }
    mkdirSync(join(out, folder), { recursive: true });
    writeFileSync(file, text);
  }
}

const bitcode = options.bitcode ?? must(run('dpkg', ['-L', 'libclc-22'])).match(/^.*\/amdgcn-amd-amdhsa\.bc$/m)[0];
const names = [...must(run('llvm-dis-22', [bitcode, '-o', '-'])).matchAll(/^define (?!internal)[^@]*@([\w.]+)/gm)]
  .map((match) => match[1])
  .filter((name) => !/native_\w+_f64/.test(name)) // no GPU can select these
  .filter((_, index) => index % Number(options.every) === Number(options.offset));
const library = must(run('llvm-extract-22', ['-S', ...names.map((name) => `--func=${name}`), bitcode])).replace(
  /^define (linkonce_odr|weak_odr) /gm,
  'define ',
);

for (const mcpu of options.gpus.split(',')) {
  emit('library', library, mcpu);
  if (!GEMM_GPUS.includes(mcpu)) continue;
  const clang = [
    '-x',
    'cl',
    '-cl-std=CL2.0',
    '-target',
    TRIPLE,
    '-nogpulib',
    '-O3',
    '-S',
    '-emit-llvm',
    `-mcpu=${mcpu}`,
    `-DUNROLL=${options.unroll}`,
  ];
  emit('gemm', must(run('clang-22', [...clang, GEMM, '-o', '-'])), mcpu);
}

#!/usr/bin/env node
// Compiles real GPU library code to MIR at several pipeline stages. See README.md.
import { mkdirSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { isMainThread, Worker, workerData } from 'node:worker_threads';
import { llc, outputOf, run } from '../../tools/llvm.mjs';
import { complaintOf, refusalOf } from './lib/llc.mjs';
import { dropEveryThird, makeReadable, runLine, withoutSchedMode } from './lib/mir-text.mjs';

const {
  values: options,
  positionals: [out],
} = parseArgs({
  allowPositionals: true,
  options: {
    bitcode: { type: 'string' },
    stages: { type: 'string', default: 'gisel,ssa,pre-ra,final,hazard,waitcnt,expert' },
    every: { type: 'string', default: '200' },
    offset: { type: 'string', default: '0' },
    gpus: {
      type: 'string',
      default: 'gfx700,gfx803,gfx900,gfx908,gfx90a,gfx942,gfx950,gfx1010,gfx1030,gfx1100,gfx1151,gfx1200,gfx1250',
    },
    unroll: { type: 'string', default: '4' },
    jobs: { type: 'string', default: String(availableParallelism()) },
  },
});
if (!out) {
  console.log(
    'usage: corpus.mjs OUT [--every N] [--offset K] [--gpus A,B] [--stages A,B] [--unroll N] [--bitcode FILE] [--jobs N]',
  );
  process.exit(2);
}

const TRIPLE = 'amdgcn-amd-amdhsa';
const GEMM = fileURLToPath(new URL('../../examples/gemm.cl', import.meta.url));
const GEMM_GPUS = ['gfx908', 'gfx90a', 'gfx942', 'gfx950', 'gfx1100', 'gfx1200'];

const WAIT = /^ +S_WAIT(CNT|_(LOAD|DS|KM|SAMPLE|BVH|EXP)CNT\w*) .*\n/gm;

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
    edit: (text) => dropEveryThird(WAIT, text),
  },
  {
    folder: 'expert',
    name: 'expert',
    flags: ['-stop-after=si-insert-waitcnts'],
    pass: 'si-insert-waitcnts',
    options: ['-amdgpu-expert-scheduling-mode'],
    only: /^gfx1[23]/,
    edit: (text) => dropEveryThird(/^ +S_WAITCNT_DEPCTR .*\n/gm, dropEveryThird(WAIT, withoutSchedMode(text))),
  },
].filter(({ name }) => options.stages.split(',').includes(name));

const gpus = options.gpus.split(',');
if (isMainThread) {
  const shared = { library: extractLibrary(), next: new Int32Array(new SharedArrayBuffer(4)) };
  for (let job = 0; job < Math.min(Number(options.jobs), gpus.length); job++)
    new Worker(new URL(import.meta.url), { workerData: shared, argv: process.argv.slice(2) });
} else {
  // Each worker takes the next GPU when it is free.
  for (let mcpu; (mcpu = gpus[Atomics.add(workerData.next, 0, 1)]);) {
    emit('library', workerData.library, mcpu);
    if (GEMM_GPUS.includes(mcpu)) emit('gemm', compileGemm(mcpu), mcpu);
  }
}

function emit(source, ir, mcpu) {
  for (const { folder, name, flags, pass = 'none', options = [], only = /./, edit = (text) => text } of STAGES) {
    if (!only.test(mcpu)) continue;
    const target = { triple: TRIPLE, mcpu, pass, options };
    const file = join(out, folder, `${source}.${mcpu}.${name}.mir`);
    const dump = llc([`-mtriple=${TRIPLE}`, `-mcpu=${mcpu}`, ...options, ...flags], ir);
    const text = runLine(target) + edit(makeReadable(dump.stdout));
    const refusal = dump.status === 0 ? refusalOf(target, text) : complaintOf(dump) || 'llc crashes';
    if (refusal) {
      console.log(`left out ${file}: ${refusal.slice(0, 120)}`);
      continue;
    }
    mkdirSync(join(out, folder), { recursive: true });
    writeFileSync(file, text);
  }
}

function extractLibrary() {
  const bitcode =
    options.bitcode ?? outputOf(run('dpkg', ['-L', 'libclc-22'])).match(/^.*\/amdgcn-amd-amdhsa\.bc$/m)[0];
  const names = [...outputOf(run('llvm-dis-22', [bitcode, '-o', '-'])).matchAll(/^define (?!internal)[^@]*@([\w.]+)/gm)]
    .map((match) => match[1])
    .filter((name) => !/native_\w+_f64/.test(name)) // no GPU can select these
    .filter((_, index) => index % Number(options.every) === Number(options.offset));
  return outputOf(run('llvm-extract-22', ['-S', ...names.map((name) => `--func=${name}`), bitcode])).replace(
    /^define (linkonce_odr|weak_odr) /gm,
    'define ',
  );
}

function compileGemm(mcpu) {
  const language = ['-x', 'cl', '-cl-std=CL2.0', `-DUNROLL=${options.unroll}`];
  const target = ['-target', TRIPLE, `-mcpu=${mcpu}`, '-nogpulib'];
  return outputOf(run('clang-22', [...language, ...target, '-O3', '-S', '-emit-llvm', GEMM, '-o', '-']));
}

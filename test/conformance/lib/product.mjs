// The program under test. `product` runs the built script; `npm test` gives the suites a function that runs in process.
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { run } from '../../../tools/llvm.mjs';

const { AMDGPU_MIR, RULES = 'llvm-22' } = process.env;

export const RELEASE_FLAG = `--llvm=${RULES.replace('llvm-', '')}`;
export const RELEASE_FLAGS = [`--rules=${RULES}`, ...(RULES === 'llvm-22' ? [] : [RELEASE_FLAG])];

const FIX = ['fix', '--stage=final'];

/** The `amdgpu-mir` script: $AMDGPU_MIR, or the bin of the package in the current folder. */
export function productScript() {
  const bin = existsSync('package.json') && JSON.parse(readFileSync('package.json', 'utf8')).bin?.['amdgpu-mir'];
  const script = AMDGPU_MIR ?? (bin && resolve(bin));
  if (script && existsSync(script)) return script;
  console.log('no built amdgpu-mir here: run from the project root, after `npm install`');
  process.exit(2);
}

export const product = (args) => run(process.execPath, [productScript(), ...args]);

/** Diagnostics by file path, from one `amdgpu-mir check` run. */
export function check(files, flags = [], command = product) {
  const done = command(['check', '--format=json', ...flags, ...files]);
  if (done.status !== 0 && done.status !== 1)
    throw new Error(`check exited with ${done.status}: ${done.stderr.slice(0, 300)}`);
  return new Map(JSON.parse(done.stdout).files.map((file) => [resolve(file.path), file.diagnostics]));
}

/** The exit status and the diagnostics of `check` or `diff`. */
export function report(args, command = product) {
  const { status, stdout } = command([...args, '--format=json']);
  return { status, found: status > 1 ? [] : JSON.parse(stdout).files.flatMap((file) => file.diagnostics) };
}

/** The file as finished code, fixed, is in `stdout`. */
export const fix = (file, flags, command = product) => command([...FIX, '--stdout', ...flags, file]);

/** `fix` for each job's `file` and `flags`, by job. Jobs with equal flags share a process, which fixes copies in place. */
export function fixAll(jobs) {
  const results = new Map();
  withTemporaryFolder((folder) => {
    for (const group of groupByFlags(jobs)) {
      const copies = group.map(({ file }, index) => join(folder, `${index}-${basename(file)}`));
      group.forEach(({ file }, index) => writeFileSync(copies[index], readFileSync(file)));
      const { status } = product([...FIX, ...group[0].flags, ...copies]);
      for (const [index, job] of group.entries()) {
        // A refused copy is unchanged, which could pass for the right answer. A run of its own shows the refusal.
        const result =
          status === 0 ? { stdout: readFileSync(copies[index], 'utf8'), stderr: '' } : fix(job.file, job.flags);
        results.set(job, result);
      }
    }
  });
  return results;
}

export function groupByFlags(jobs) {
  const groups = new Map();
  for (const job of jobs) groups.set(job.flags.join(' '), [...(groups.get(job.flags.join(' ')) ?? []), job]);
  return groups.values();
}

export function withTemporaryFolder(action) {
  const folder = mkdtempSync(join(tmpdir(), 'conformance-'));
  try {
    action(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

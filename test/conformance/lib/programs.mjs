// The two programs under comparison: llc, and the project's `amdgpu-mir`.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';

export const LLC = process.env.LLC ?? 'llc-22';

export function run(command, args, input) {
  const done = spawnSync(command, args, { input, encoding: 'utf8', maxBuffer: 2 ** 30 });
  if (done.error && done.error.code !== 'EPIPE') throw done.error;
  return done;
}

/** The `amdgpu-mir` script: $AMDGPU_MIR, or the bin of the package in the current folder. */
export function productScript() {
  const bin = existsSync('package.json') && JSON.parse(readFileSync('package.json', 'utf8')).bin?.['amdgpu-mir'];
  const script = process.env.AMDGPU_MIR ?? (bin && resolve(bin));
  if (script && existsSync(script)) return script;
  console.log('no built amdgpu-mir here: run from the project root, after `npm install`');
  process.exit(2);
}

export const product = (args) => run(process.execPath, [productScript(), ...args]);

export const targetFlags = ({ mcpu, mattr }) => [
  ...(mcpu ? [`--mcpu=${mcpu}`] : []),
  ...(mattr ? [`--mattr=${mattr}`] : []),
];

export const llc = (target, pass, text, more = []) =>
  run(
    LLC,
    [`-mtriple=${target.triple}`, ...targetFlags(target), `-run-pass=${pass}`, ...more, '-x', 'mir', '-o', '-'],
    text,
  );

/** Diagnostics by file path, from one `amdgpu-mir check` run. */
export function check(files, flags = []) {
  const done = product(['check', '--format=json', ...flags, ...files]);
  if (done.status !== 0 && done.status !== 1)
    throw new Error(`check exited with ${done.status}: ${done.stderr.slice(0, 300)}`);
  return new Map(JSON.parse(done.stdout).files.map((file) => [resolve(file.path), file.diagnostics]));
}

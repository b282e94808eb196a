// Runs the built command line: run `npm run build` first.
import { spawnSync, type SpawnSyncOptions } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const CLI = fileURLToPath(new URL('../../dist/cli.cjs', import.meta.url));

export const cli = (args: string[], options: SpawnSyncOptions = {}) =>
  spawnSync(process.execPath, [CLI, ...args], { maxBuffer: 2 ** 28, ...options, encoding: 'utf8' });

let root: string | undefined;

/** A temporary folder with these files, removed when the tests end. */
export function folderWith(files: Record<string, string | Uint8Array>) {
  if (!root) process.once('exit', () => rmSync(root!, { recursive: true, force: true }));
  root ??= mkdtempSync(join(tmpdir(), 'amdgpu-mir-'));
  const cwd = mkdtempSync(join(root, 'case-'));
  const path = (name: string) => join(cwd, name);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content);
  }
  return { cwd, path, run: (...args: string[]) => cli(args, { cwd }) };
}

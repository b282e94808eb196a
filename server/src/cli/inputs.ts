import {
  closeSync,
  createReadStream,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  statSync,
  type Stats,
} from 'node:fs';
import { join, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { SETTINGS_FILE, SIGNATURE_LENGTH, startsLikeAmdgpuAssembly, startsLikeAmdgpuMir } from '@amdgpu-mir/shared';
import { MAX_FILE_SIZE, TOO_LARGE } from '../workspace/limits.ts';
import { reasonOf, Refusal } from './command.ts';
import { requireTextFits } from './heap.ts';
import { tell } from './terminal.ts';

const STDIN = '-';
/** What people pass by mistake, by its first bytes. */
const BINARY_KINDS: Readonly<Record<string, string>> = {
  '1f8b': 'it is compressed with gzip; unpack it first',
  '28b52ffd': 'it is compressed with zstd; unpack it first',
  fd377a58: 'it is compressed with xz; unpack it first',
  '504b0304': 'it is a zip archive; unpack it first',
  '4243c0de': "it is LLVM bitcode, not MIR; llc's -stop-after=PASS writes MIR",
  '7f454c46': "it is an object file, not MIR; llc's -stop-after=PASS writes MIR",
};

export interface InputFile {
  /** As the user wrote it. */
  readonly path: string;
  /** False for a file that was found in a folder. */
  readonly isNamed: boolean;
}

export interface Input extends InputFile {
  readonly text: string;
}

export interface Contents {
  readonly bytes: Uint8Array;
  /** Undefined for standard input. */
  readonly stats: Stats | undefined;
}

export interface Failure {
  readonly path: string;
  readonly message: string;
}

/** The named files and the MIR files under the named folders, each once. */
export function listInputs(
  paths: readonly string[],
  isExcluded: (path: string) => boolean,
  fail: (error: unknown, path: string) => void,
): InputFile[] {
  if (paths.length === 0) throw new Refusal('no file given; name a file, a folder, or - for standard input');
  const named = paths.flatMap((path) => filesOf(path, isExcluded, fail));
  const written = new Set(paths.map((path) => resolve(path)));
  const distinct = new Map(named.map((path) => [resolve(path), path]));
  return Array.from(distinct, ([whole, path]) => ({ path, isNamed: written.has(whole) }));
}

/** For a command that names its one or two files. A refusal names the file. */
export async function withInput<Result>(path: string, use: (input: Input) => Result): Promise<Result> {
  try {
    return use({ path, isNamed: true, text: decode((await readContents(path)).bytes) });
  } catch (error) {
    throw new Refusal(`${path}: ${reasonOf(error)}`);
  }
}

export async function readContents(path: string): Promise<Contents> {
  const stats = path === STDIN ? undefined : statSync(path);
  if (stats && stats.size > MAX_FILE_SIZE) throw new Refusal(TOO_LARGE);
  const bytes = stats?.isFile() ? readFileSync(path) : await drain(stats ? createReadStream(path) : process.stdin);
  requireTextFits(bytes.length);
  return { bytes, stats };
}

/** Undefined for a stream, and for a file that `readContents` cannot find. */
export function statsOfRegularFile(path: string): Stats | undefined {
  try {
    const stats = path === STDIN ? undefined : statSync(path);
    return stats?.isFile() ? stats : undefined;
  } catch {
    return undefined;
  }
}

function filesOf(
  path: string,
  isExcluded: (path: string) => boolean,
  fail: (error: unknown, path: string) => void,
): string[] {
  const below = (folder: string): string[] => {
    try {
      return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
        if (entry.name.startsWith('.') || entry.name === 'node_modules') return [];
        if (entry.isDirectory()) return below(join(folder, entry.name));
        return isMirFile(join(folder, entry.name)) ? [join(folder, entry.name)] : [];
      });
    } catch (error) {
      fail(error, folder);
      return [];
    }
  };
  try {
    if (path === STDIN || !statSync(path).isDirectory()) return [path];
    const found = below(path).sort();
    if (found.length === 0) throw new Refusal('no .mir file or AMDGPU assembly in this folder');
    const files = found.filter((file) => !isExcluded(file));
    if (files.length === 0) throw new Refusal(`${SETTINGS_FILE} excludes every MIR file in this folder`);
    return files;
  } catch (error) {
    fail(error, path);
    return [];
  }
}

/** A .mir file, a dump named .txt as Triton's are, or AMDGPU assembly. One that cannot be read counts, so that it is reported. */
function isMirFile(path: string): boolean {
  const isMir = path.endsWith('.mir');
  if (!isMir && !/\.(?:txt|s|S|amdgcn|asm|isa|lst|dis|objdump)$/.test(path)) return false;
  try {
    // Opening a FIFO waits for a writer.
    if (statSync(path).isFile()) {
      const head = isMir ? '' : headOf(path);
      return (
        isMir ||
        (path.endsWith('.txt') && startsLikeAmdgpuMir(head)) ||
        startsLikeAmdgpuAssembly(head, path.endsWith('.txt'))
      );
    }
    if (isMir) tell(`amdgpu-mir: ${path}: skipped, since it is not a regular file`);
    return false;
  } catch (error) {
    return isMir || (error as NodeJS.ErrnoException).code !== 'ENOENT';
  }
}

function headOf(path: string): string {
  const descriptor = openSync(path, 'r');
  try {
    const head = Buffer.allocUnsafe(SIGNATURE_LENGTH);
    return head.toString('utf8', 0, readSync(descriptor, head));
  } finally {
    closeSync(descriptor);
  }
}

async function drain(stream: Readable): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_FILE_SIZE) throw new Refusal(TOO_LARGE);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function decode(bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    const start = Buffer.from(bytes.subarray(0, 4)).toString('hex');
    const kind = Object.entries(BINARY_KINDS).find(([magic]) => start.startsWith(magic));
    throw new Refusal(kind?.[1] ?? 'it is not UTF-8 text; save it as UTF-8');
  }
}

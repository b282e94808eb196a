import { createReadStream, readdirSync, readFileSync, statSync, type Stats } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Readable } from 'node:stream';
import { MAX_FILE_SIZE, TOO_LARGE } from '../workspace/limits.ts';
import { reasonOf, Refusal } from './command.ts';
import { complain, showStatus } from './terminal.ts';

const STDIN = '-';
const BYTE_ORDER_MARK = '\uFEFF';

export interface Input {
  /** As the user wrote it. */
  readonly path: string;
  readonly text: string;
  /** What stood before `text`: a byte order mark or nothing. */
  readonly mark: string;
  /** Undefined for standard input. */
  readonly stats: Stats | undefined;
}

export interface Failure {
  readonly path: string;
  readonly message: string;
}

/** Visits the named files and the .mir files under the named folders. One that fails is reported, and the rest go on. */
export async function forEachInput(
  paths: readonly string[],
  visit: (input: Input) => Promise<'stop' | void>,
): Promise<Failure[]> {
  if (paths.length === 0) throw new Refusal('no file given; name a file, a folder, or - for standard input');
  const failures: Failure[] = [];
  const fail = (error: unknown, path: string): void => {
    complain(error, path);
    failures.push({ path, message: reasonOf(error) });
  };
  const named = paths.flatMap((path) => filesOf(path, fail));
  const files = [...new Map(named.map((path) => [resolve(path), path])).values()];
  for (const [index, path] of files.entries()) {
    if (files.length > 1) showStatus(`[${index + 1}/${files.length}] ${path}`);
    try {
      if ((await visit(await readInput(path))) === 'stop') break;
    } catch (error) {
      fail(error, path);
    }
  }
  showStatus('');
  return failures;
}

export async function readInput(path: string): Promise<Input> {
  const stats = path === STDIN ? undefined : statSync(path);
  if (stats && stats.size > MAX_FILE_SIZE) throw new Refusal(TOO_LARGE);
  const bytes = stats?.isFile() ? readFileSync(path) : await drain(stats ? createReadStream(path) : process.stdin);
  const text = decode(bytes);
  const mark = text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : '';
  return { path, text: text.slice(mark.length), mark, stats };
}

function filesOf(path: string, fail: (error: unknown, path: string) => void): string[] {
  const below = (folder: string): string[] => {
    try {
      return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
        if (entry.name.startsWith('.') || entry.name === 'node_modules') return [];
        if (entry.isDirectory()) return below(join(folder, entry.name));
        return entry.name.endsWith('.mir') ? [join(folder, entry.name)] : [];
      });
    } catch (error) {
      fail(error, folder);
      return [];
    }
  };
  try {
    if (path === STDIN || !statSync(path).isDirectory()) return [path];
    const files = below(path).sort();
    if (files.length === 0) throw new Refusal('no .mir file in this folder');
    return files;
  } catch (error) {
    fail(error, path);
    return [];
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

function decode(bytes: Buffer): string {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new Refusal('it is not UTF-8 text; save it as UTF-8');
  }
}

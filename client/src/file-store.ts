// What the user chose for single files, on disk. VS Code's own storage is written late, and holds a pinned text badly.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { SetFileSettingsParams } from '@amdgpu-mir/shared';

export type Choices = SetFileSettingsParams['settings'];

export interface FileState {
  readonly choices: Choices;
  /** When the baseline was pinned, if one is. */
  readonly pinnedAt?: number;
}

interface Entry extends FileState {
  readonly uri: string;
  /** Only a file on disk has one. */
  readonly stamp?: Stamp;
  /** When the file was found missing. It may yet turn up under another name. */
  readonly lostAt?: number;
}

interface Stamp {
  readonly ino: number;
  readonly birthtimeMs: number;
  readonly ctimeMs: number;
  readonly mtimeMs: number;
}

const ENTRY = 'entry.json';
const BASELINE = 'baseline.mir';
const KEEP_LOST_MS = 30 * 24 * 60 * 60 * 1000;

/** A folder for each file, by URI. */
export class FileStore {
  private readonly root: string;

  constructor(root: string) {
    this.root = root;
  }

  /** For a file that opens: nothing if it only has an earlier file's name, and its own if it was renamed unseen. */
  find(uri: string): FileState | undefined {
    const stamp = stampOf(uri);
    const isThis = (entry: Entry): boolean =>
      entry.stamp !== undefined && stamp !== undefined && isSameFile(entry.stamp, stamp);
    const own = this.read(this.folderOf(uri));
    if (own && own.lostAt === undefined && (!own.stamp || isThis(own))) {
      this.write({ ...own, stamp });
      return own;
    }
    // An inode is used again after a delete, but a rename also keeps the time of the last write.
    const renamed = this.entries().find(
      (entry) => isThis(entry) && entry.stamp?.mtimeMs === stamp?.mtimeMs && (entry.uri === uri || !isInPlace(entry)),
    );
    if (renamed) this.move(renamed, uri);
    else if (own) this.markLost(uri);
    return renamed;
  }

  get(uri: string): FileState | undefined {
    const entry = this.read(this.folderOf(uri));
    return entry?.lostAt === undefined ? entry : undefined;
  }

  setChoices(uri: string, choices: Choices): void {
    this.write({ ...this.get(uri), uri, stamp: stampOf(uri), choices });
  }

  baselineOf(uri: string): string | null {
    return this.get(uri)?.pinnedAt === undefined ? null : readFileSync(join(this.folderOf(uri), BASELINE), 'utf8');
  }

  setBaseline(uri: string, text: string | null): void {
    if (text !== null) this.writeFile(uri, BASELINE, text);
    const pinnedAt = text === null ? undefined : Date.now();
    this.write({ choices: {}, ...this.get(uri), uri, stamp: stampOf(uri), pinnedAt });
  }

  /** For a file that is open, which stays the same to the user when a tool writes it anew, as git does. */
  noteChangeOnDisk(uri: string): void {
    const entry = this.read(this.folderOf(uri));
    if (!entry || entry.lostAt !== undefined) return;
    const stamp = stampOf(uri);
    if (stamp) this.write({ ...entry, stamp });
    else if (entry.stamp) this.markLost(uri);
  }

  /** Both are of a file, or both of a folder. */
  rename(oldUri: string, newUri: string): void {
    for (const entry of this.under(oldUri)) {
      if (entry.lostAt === undefined) this.move(entry, newUri + entry.uri.slice(oldUri.length));
    }
  }

  /** Of a file or a folder. */
  delete(uri: string): void {
    for (const entry of this.under(uri)) this.remove(entry.uri);
  }

  /** Frees the room of files that have long been gone. A drive that is not mounted today may come back. */
  prune(): void {
    for (const entry of this.entries()) {
      const lastSeen = entry.lostAt ?? statSync(join(this.folderOf(entry.uri), ENTRY)).mtimeMs;
      if (Date.now() - lastSeen > KEEP_LOST_MS && !isInPlace(entry)) this.remove(entry.uri);
    }
  }

  /** What it has passes to no new file of its name. */
  markLost(uri: string): void {
    const entry = this.read(this.folderOf(uri));
    if (entry) this.write({ lostAt: Date.now(), ...entry });
  }

  private move(entry: Entry, uri: string): void {
    if (entry.uri !== uri) {
      this.remove(uri);
      renameSync(this.folderOf(entry.uri), this.folderOf(uri));
    }
    this.write({ ...entry, uri, stamp: stampOf(uri), lostAt: undefined });
  }

  private under(uri: string): Entry[] {
    return this.entries().filter((entry) => `${entry.uri}/`.startsWith(`${uri}/`));
  }

  private entries(): Entry[] {
    return existsSync(this.root)
      ? readdirSync(this.root).flatMap((name) => this.read(join(this.root, name)) ?? [])
      : [];
  }

  private read(folder: string): Entry | undefined {
    try {
      return JSON.parse(readFileSync(join(folder, ENTRY), 'utf8')) as Entry;
    } catch {
      return undefined;
    }
  }

  private write(entry: Entry): void {
    const isPinned = entry.pinnedAt !== undefined;
    if (!isPinned && Object.values(entry.choices).every((value) => value === undefined)) return this.remove(entry.uri);
    this.writeFile(entry.uri, ENTRY, JSON.stringify(entry));
    if (!isPinned) rmSync(join(this.folderOf(entry.uri), BASELINE), { force: true });
  }

  /** Another window never reads half of it. */
  private writeFile(uri: string, name: string, text: string): void {
    const path = join(this.folderOf(uri), name);
    mkdirSync(this.folderOf(uri), { recursive: true });
    writeFileSync(`${path}.${process.pid}`, text);
    renameSync(`${path}.${process.pid}`, path);
  }

  private remove(uri: string): void {
    rmSync(this.folderOf(uri), { recursive: true, force: true });
  }

  private folderOf(uri: string): string {
    return join(this.root, createHash('sha256').update(uri).digest('hex'));
  }
}

function stampOf(uri: string): Stamp | undefined {
  try {
    const { ino, birthtimeMs, ctimeMs, mtimeMs } = statSync(fileURLToPath(uri));
    return { ino, birthtimeMs, ctimeMs, mtimeMs };
  } catch {
    return undefined;
  }
}

function isInPlace({ uri, stamp }: Entry): boolean {
  const now = stampOf(uri);
  return stamp !== undefined && now !== undefined && isSameFile(stamp, now);
}

function isSameFile(a: Stamp, b: Stamp): boolean {
  // Where the system keeps no birth time, Node gives the time of the last change in its place.
  const hasBirthTime = [a, b].some(({ birthtimeMs, ctimeMs }) => birthtimeMs !== ctimeMs);
  return a.ino === b.ino && (!hasBirthTime || a.birthtimeMs === b.birthtimeMs);
}

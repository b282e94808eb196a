// What the user chose for single files.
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
  /** When the entry was last written, as it is whenever the file opens. */
  readonly seenAt?: number;
}

export interface Stamp {
  readonly ino: number;
  readonly birthtimeMs: number;
  readonly ctimeMs: number;
  readonly mtimeMs: number;
}

/** Named texts for each URI. */
export interface Storage {
  read(uri: string, name: string): string | undefined;
  /** Those of all URIs. */
  readAll(name: string): string[];
  /** Undefined removes it. */
  write(uri: string, name: string, text: string | undefined): void;
  /** What identifies the file itself, if it is on a disk. */
  stampOf(uri: string): Stamp | undefined;
}

const ENTRY = 'entry.json';
const BASELINE = 'baseline.mir';
const KEEP_LOST_MS = 30 * 24 * 60 * 60 * 1000;

export class FileStore {
  private readonly storage: Storage;

  constructor(storage: Storage) {
    this.storage = storage;
  }

  /** For a file that opens: nothing if it only has an earlier file's name, and its own if it was renamed unseen. */
  find(uri: string): FileState | undefined {
    const stamp = this.storage.stampOf(uri);
    const isThis = (entry: Entry): boolean =>
      entry.stamp !== undefined && stamp !== undefined && isSameFile(entry.stamp, stamp);
    const own = this.read(uri);
    if (own && own.lostAt === undefined && (!own.stamp || isThis(own))) {
      this.write({ ...own, stamp });
      return own;
    }
    // An inode is used again after a delete, but a rename also keeps the time of the last write.
    const renamed = this.entries().find(
      (entry) =>
        isThis(entry) && entry.stamp?.mtimeMs === stamp?.mtimeMs && (entry.uri === uri || !this.isInPlace(entry)),
    );
    if (renamed) this.move(renamed, uri);
    else if (own) this.markLost(uri);
    return renamed;
  }

  get(uri: string): FileState | undefined {
    const entry = this.read(uri);
    return entry?.lostAt === undefined ? entry : undefined;
  }

  setChoices(uri: string, choices: Choices): void {
    this.write({ ...this.get(uri), uri, stamp: this.storage.stampOf(uri), choices });
  }

  baselineOf(uri: string): string | null {
    if (this.get(uri)?.pinnedAt === undefined) return null;
    const text = this.storage.read(uri, BASELINE);
    if (text === undefined) throw new Error('The pinned text cannot be read; pin the file again.');
    return text;
  }

  setBaseline(uri: string, text: string | null): void {
    if (text !== null) this.storage.write(uri, BASELINE, text);
    const pinnedAt = text === null ? undefined : Date.now();
    this.write({ choices: {}, ...this.get(uri), uri, stamp: this.storage.stampOf(uri), pinnedAt });
  }

  /** For a file that is open, which stays the same to the user when a tool writes it anew, as git does. */
  noteChangeOnDisk(uri: string): void {
    const entry = this.read(uri);
    if (!entry || entry.lostAt !== undefined) return;
    const stamp = this.storage.stampOf(uri);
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
      const lastSeen = entry.lostAt ?? entry.seenAt ?? Date.now();
      if (Date.now() - lastSeen > KEEP_LOST_MS && !this.isInPlace(entry)) this.remove(entry.uri);
    }
  }

  /** What it has passes to no new file of its name. */
  markLost(uri: string): void {
    const entry = this.read(uri);
    if (entry) this.write({ lostAt: Date.now(), ...entry });
  }

  private move(entry: Entry, uri: string): void {
    if (entry.uri !== uri) {
      this.storage.write(uri, BASELINE, this.storage.read(entry.uri, BASELINE));
      this.remove(entry.uri);
    }
    this.write({ ...entry, uri, stamp: this.storage.stampOf(uri), lostAt: undefined });
  }

  private under(uri: string): Entry[] {
    return this.entries().filter((entry) => `${entry.uri}/`.startsWith(`${uri}/`));
  }

  private entries(): Entry[] {
    return this.storage.readAll(ENTRY).flatMap((text) => parse(text) ?? []);
  }

  private read(uri: string): Entry | undefined {
    return parse(this.storage.read(uri, ENTRY));
  }

  private write(entry: Entry): void {
    const isPinned = entry.pinnedAt !== undefined;
    if (!isPinned && Object.values(entry.choices).every((value) => value === undefined)) return this.remove(entry.uri);
    this.storage.write(entry.uri, ENTRY, JSON.stringify({ ...entry, seenAt: Date.now() }));
    if (!isPinned) this.storage.write(entry.uri, BASELINE, undefined);
  }

  private remove(uri: string): void {
    for (const name of [ENTRY, BASELINE]) this.storage.write(uri, name, undefined);
  }

  private isInPlace({ uri, stamp }: Entry): boolean {
    const now = this.storage.stampOf(uri);
    return stamp !== undefined && now !== undefined && isSameFile(stamp, now);
  }
}

function parse(text = ''): Entry | undefined {
  try {
    return JSON.parse(text) as Entry;
  } catch {
    return undefined;
  }
}

function isSameFile(a: Stamp, b: Stamp): boolean {
  // Where the system keeps no birth time, Node gives the time of the last change in its place.
  const hasBirthTime = [a, b].some(({ birthtimeMs, ctimeMs }) => birthtimeMs !== ctimeMs);
  return a.ino === b.ino && (!hasBirthTime || a.birthtimeMs === b.birthtimeMs);
}

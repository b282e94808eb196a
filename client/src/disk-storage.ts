import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Stamp, Storage } from './file-store.ts';

/** A folder for each URI. VS Code's own storage is written late, and holds a pinned text badly. */
export class DiskStorage implements Storage {
  private readonly root: string;

  constructor(root: string) {
    this.root = root;
  }

  read(uri: string, name: string): string | undefined {
    return textOf(join(this.folderOf(uri), name));
  }

  readAll(name: string): string[] {
    const folders = existsSync(this.root) ? readdirSync(this.root) : [];
    return folders.flatMap((folder) => textOf(join(this.root, folder, name)) ?? []);
  }

  write(uri: string, name: string, text: string | undefined): void {
    const folder = this.folderOf(uri);
    const path = join(folder, name);
    if (text === undefined) {
      rmSync(path, { force: true });
      if (existsSync(folder) && readdirSync(folder).length === 0) rmSync(folder, { recursive: true, force: true });
      return;
    }
    mkdirSync(folder, { recursive: true });
    // Another window never reads half of it.
    writeFileSync(`${path}.${process.pid}`, text);
    renameSync(`${path}.${process.pid}`, path);
  }

  stampOf(uri: string): Stamp | undefined {
    try {
      const { ino, birthtimeMs, ctimeMs, mtimeMs } = statSync(fileURLToPath(uri));
      return { ino, birthtimeMs, ctimeMs, mtimeMs };
    } catch {
      return undefined;
    }
  }

  private folderOf(uri: string): string {
    return join(this.root, createHash('sha256').update(uri).digest('hex'));
  }
}

function textOf(path: string): string | undefined {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return undefined;
  }
}

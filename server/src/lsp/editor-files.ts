// Projects that only the editor can read: any in a browser, and those of a virtual workspace on the desktop.
import { READ_FILE, type FileEntry, type ReadFileParams } from '@amdgpu-mir/shared';
import type { Connection } from 'vscode-languageserver';
import { URI, Utils } from 'vscode-uri';
import type { Files } from '../project/files.ts';
import { MAX_FILE_SIZE } from '../workspace/limits.ts';

/** A path here is a scheme, an authority and a POSIX path. Unlike a URI's, its names are not escaped. */
const PATH = /^([\w+.-]{2,}):\/\/([^/]*)(\/.*)$/s;
const ABSOLUTE = /^(?:[a-z]:)?[\\/]/i;

interface Listener {
  /** What was asked for too early has come. */
  arrived(): void;
  changed(): void;
}

/**
 * A copy of what the analysis has read, since it cannot wait for the editor. It asks for nothing outside the workspace
 * folders: on a virtual file system that would be another repository or host. Other paths go to `disk`.
 */
export class EditorFiles implements Files {
  folders: readonly string[] = [];
  private readonly connection: Connection;
  private readonly disk: Files | undefined;
  private readonly listener: Listener;
  /** Null for what does not exist. */
  private readonly entries = new Map<string, FileEntry | null>();
  private readonly requests = new Map<string, Promise<void>>();
  private missed: Promise<void> | undefined;

  constructor(connection: Connection, disk: Files | undefined, listener: Listener) {
    this.connection = connection;
    this.disk = disk;
    this.listener = listener;
    connection.onDidChangeWatchedFiles(({ changes }) => {
      const changed = changes.flatMap(({ uri }) => editorPathOf(uri) ?? []);
      const stale = [...this.requests.keys()].filter((path) => changed.some((each) => this.holds(each, path)));
      if (stale.length > 0) void Promise.all(stale.map((path) => this.fetch(path))).then(() => listener.changed());
    });
  }

  /** Settles when what was asked for too early has come. Undefined if there is no such thing. */
  get arrival(): Promise<void> | undefined {
    return this.missed;
  }

  /** After it, these can be read. */
  async load(paths: readonly string[]): Promise<void> {
    const wanted = paths.filter((path) => !this.diskOf(path) && this.isInWorkspace(path));
    await Promise.all(wanted.map((path) => this.requests.get(path) ?? this.fetch(path)));
  }

  folderOf(path: string): string {
    return this.diskOf(path)?.folderOf(path) ?? changePath(path, Utils.dirname);
  }

  resolve(folder: string, name: string): string {
    const disk = ABSOLUTE.test(name) ? this.disk : this.diskOf(folder);
    return disk?.resolve(folder, name) ?? changePath(folder, (uri) => Utils.resolvePath(uri, name));
  }

  relative(folder: string, path: string): string | undefined {
    if (this.diskOf(folder) && this.diskOf(path)) return this.disk!.relative(folder, path);
    const start = folder.replace(/\/?$/, '/');
    return `${path}/`.startsWith(start) ? path.slice(start.length) : undefined;
  }

  holds(folder: string, path: string): boolean {
    return this.relative(folder, path) !== undefined;
  }

  exists(path: string): boolean {
    return this.diskOf(path)?.exists(path) ?? Boolean(this.entries.get(path));
  }

  locate(path: string, roots: readonly string[]): string | undefined {
    const disk = this.diskOf(path);
    const alike = roots.filter((root) => this.diskOf(root) === disk);
    if (disk) return disk.locate(path, alike);
    const root = alike.find((each) => this.holds(each, path));
    if (root === undefined || !this.isInWorkspace(path)) return undefined;
    const steps = [path];
    while (this.relative(root, this.folderOf(steps.at(-1)!))) steps.push(this.folderOf(steps.at(-1)!));
    if (!steps.every((step) => this.entries.has(step))) this.miss(steps);
    if (!this.exists(path)) return undefined;
    if (steps.some((step) => this.entries.get(step)?.isSymbolicLink))
      throw new Error("its path has a symbolic link, and the editor's file system does not say where that leads");
    return path;
  }

  sizeOf(path: string): number | undefined {
    return this.diskOf(path) ? this.disk!.sizeOf(path) : this.entryOf(path).size;
  }

  read(path: string, isAscii?: boolean): string {
    return this.diskOf(path)?.read(path, isAscii) ?? this.entryOf(path).text!;
  }

  diskOf(path: string): Files | undefined {
    return PATH.test(path) ? undefined : this.disk;
  }

  private isInWorkspace(path: string): boolean {
    return this.folders.some((folder) => this.holds(folder, path));
  }

  private entryOf(path: string): FileEntry {
    if (!this.isInWorkspace(path))
      throw new Error(`${path} is outside the open folders, and only those can be read here`);
    const entry = this.entries.get(path);
    if (!entry || entry.error !== undefined) throw new Error(entry?.error ?? `there is no file ${path}`);
    return entry;
  }

  private miss(paths: readonly string[]): never {
    const missed: Promise<void> = Promise.all([this.missed, this.load(paths)]).then(() => {
      if (this.missed !== missed) return;
      this.missed = undefined;
      this.listener.arrived();
    });
    this.missed = missed;
    throw new Error('the editor has not sent it yet');
  }

  /** The old entry stays until the new one has come, so what `load` promised holds. */
  private fetch(path: string): Promise<void> {
    const params: ReadFileParams = { uri: uriOf(path)!.toString(), maxSize: MAX_FILE_SIZE };
    const request: Promise<void> = this.connection
      .sendRequest<FileEntry | null>(READ_FILE, params)
      .catch((error: Error) => ({ error: error.message }))
      .then((entry) =>
        this.requests.get(path) === request ? void this.entries.set(path, entry) : this.requests.get(path),
      );
    this.requests.set(path, request);
    return request;
  }
}

export function parseUri(uri: string): URI | undefined {
  try {
    return URI.parse(uri, true);
  } catch {
    return undefined;
  }
}

export function editorPathOf(uri: string): string | undefined {
  const parsed = parseUri(uri);
  return parsed && pathOf(parsed);
}

function pathOf({ scheme, authority, path }: URI): string {
  return `${scheme}://${encodeURIComponent(authority)}${path.replace(/^\/*|\/+$/g, '').replace(/^/, '/')}`;
}

function uriOf(path: string): URI | undefined {
  const [, scheme, authority = '', rest] = PATH.exec(path) ?? [];
  return scheme ? URI.from({ scheme, authority: decodeURIComponent(authority), path: rest }) : undefined;
}

/** With neither a disk nor a workspace folder, a path starts nowhere. */
function changePath(path: string, change: (uri: URI) => URI): string {
  const uri = uriOf(path);
  return uri ? pathOf(change(uri)) : change(URI.file('/')).path;
}

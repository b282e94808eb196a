// Reads a project's files for the server, where they are not on its disk.
import { Disposable, FileSystemError, FileType, Uri, workspace } from 'vscode';
import { type BaseLanguageClient, DidChangeWatchedFilesNotification, FileChangeType } from 'vscode-languageclient';
import { type FileEntry, READ_FILE, type ReadFileParams } from '@amdgpu-mir/shared';

const MISSING = ['FileNotFound', 'FileNotADirectory'];

export function registerWorkspaceFiles(client: BaseLanguageClient): Disposable {
  /** Also those that are missing, since they may be made. */
  const asked = new Set<string>();
  let watching: Disposable | undefined;
  const tell = (changed: Uri, type: FileChangeType): void => {
    const uri = changed.toString();
    // A folder that is moved or deleted has one event for all that it holds.
    if (!client.isRunning() || ![...asked].some((each) => `${each}/`.startsWith(`${uri}/`))) return;
    void client.sendNotification(DidChangeWatchedFilesNotification.type, { changes: [{ uri, type }] });
  };
  const watch = (): Disposable => {
    const watcher = workspace.createFileSystemWatcher('**');
    watcher.onDidCreate((uri) => tell(uri, FileChangeType.Created));
    watcher.onDidChange((uri) => tell(uri, FileChangeType.Changed));
    watcher.onDidDelete((uri) => tell(uri, FileChangeType.Deleted));
    // Not every file system has events.
    const saves = workspace.onDidSaveTextDocument(({ uri }) => tell(uri, FileChangeType.Changed));
    return Disposable.from(watcher, saves);
  };
  return Disposable.from(
    client.onRequest(READ_FILE, ({ uri, maxSize }: ReadFileParams) => {
      const file = Uri.parse(uri);
      asked.add(file.toString());
      watching ??= watch();
      return entryOf(file, maxSize);
    }),
    new Disposable(() => void watching?.dispose()),
  );
}

async function entryOf(uri: Uri, maxSize: number): Promise<FileEntry | null> {
  try {
    const { type, size } = await workspace.fs.stat(uri);
    const isSymbolicLink = (type & FileType.SymbolicLink) !== 0;
    if (!(type & FileType.File)) return { isSymbolicLink };
    const text = size > maxSize ? undefined : new TextDecoder().decode(await workspace.fs.readFile(uri));
    return { size, text, isSymbolicLink };
  } catch (error) {
    return error instanceof FileSystemError && MISSING.includes(error.code)
      ? null
      : { error: (error as Error).message };
  }
}

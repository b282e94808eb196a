import { Disposable, EventEmitter, RelativePattern, type TextDocument, Uri, window, workspace } from 'vscode';
import {
  SET_BASELINE,
  SET_FILE_SETTINGS,
  type SetBaselineParams,
  type SetFileSettingsParams,
} from '@amdgpu-mir/shared';
import { LANGUAGES, onEachDocument } from './documents.ts';
import type { Choices, FileState, FileStore } from './file-store.ts';
import type { Server } from './server.ts';

/** A tool that replaces a file deletes it first. */
const REPLACE_MS = 250;

/** The choices and pins of the open files. It keeps the store in step with the files, and each server with the store. */
export class FileStates implements Disposable {
  private readonly server: Server;
  private readonly store: FileStore;
  /** Only files that have a state. */
  private readonly open = new Map<string, FileState>();
  /** They outlast a close, to see a delete that nothing on disk may show afterwards. */
  private readonly watchers = new Map<string, Disposable>();
  private readonly changed = new EventEmitter<void>();
  private readonly subscriptions: Disposable;

  readonly onDidChange = this.changed.event;

  constructor(server: Server, store: FileStore) {
    this.server = server;
    this.store = store;
    this.subscriptions = Disposable.from(
      this.changed,
      server.onDidStart(() => {
        for (const uri of this.open.keys()) this.send(uri, undefined);
        store.prune();
      }),
      onEachDocument((document) => this.load(document)),
      workspace.onDidCloseTextDocument(({ uri, isUntitled, languageId }) => {
        // The next new file takes its name.
        if (isUntitled && LANGUAGES.includes(languageId)) store.delete(uri.toString());
        this.put(uri.toString(), undefined);
      }),
      workspace.onDidRenameFiles(({ files }) => {
        for (const { oldUri, newUri } of files) store.rename(oldUri.toString(), newUri.toString());
        for (const document of workspace.textDocuments) this.load(document);
      }),
      workspace.onDidDeleteFiles(({ files }) => {
        for (const uri of files) store.delete(uri.toString());
        for (const uri of this.open.keys()) this.put(uri, store.get(uri));
      }),
    );
  }

  get(uri: string): FileState {
    return this.open.get(uri) ?? { choices: {} };
  }

  /** An undefined value takes a choice back. */
  choose(uri: string, change: Choices): void {
    this.store.setChoices(uri, { ...this.get(uri).choices, ...change });
    this.put(uri, this.store.get(uri));
  }

  /** Null unpins. */
  pin(uri: string, text: string | null): void {
    this.store.setBaseline(uri, text);
    this.put(uri, this.store.get(uri));
  }

  dispose(): void {
    this.subscriptions.dispose();
    for (const watcher of this.watchers.values()) watcher.dispose();
  }

  private load({ uri, languageId }: TextDocument): void {
    if (LANGUAGES.includes(languageId)) this.put(uri.toString(), this.store.find(uri.toString()));
  }

  private put(uri: string, state: FileState | undefined): void {
    const before = this.open.get(uri);
    if (!before && !state) return;
    if (state) this.open.set(uri, state);
    else this.open.delete(uri);
    if (!this.watchers.has(uri)) this.watchers.set(uri, this.watch(uri));
    this.send(uri, before);
    this.changed.fire();
  }

  private watch(uri: string): Disposable {
    const file = Uri.parse(uri);
    if (file.scheme !== 'file') return Disposable.from();
    // A file's name may hold the characters of a glob.
    const watcher = workspace.createFileSystemWatcher(new RelativePattern(Uri.joinPath(file, '..'), '*'));
    const look = (changed: Uri): void => {
      if (changed.toString() !== uri || !this.open.has(uri)) return;
      this.store.noteChangeOnDisk(uri);
      const state = this.store.get(uri);
      if (!state && this.get(uri).pinnedAt !== undefined)
        void window.showWarningMessage(
          `${file.path.split('/').at(-1)} is gone from the disk, so it is no longer pinned.`,
        );
      this.put(uri, state);
    };
    watcher.onDidCreate(look);
    watcher.onDidChange(look);
    watcher.onDidDelete((deleted) => {
      if (deleted.toString() !== uri) return;
      setTimeout(() => (this.open.has(uri) ? look(deleted) : this.store.markLost(uri)), REPLACE_MS);
    });
    return watcher;
  }

  /** Only what differs from the state that the server `has`: each message makes it check all files again. */
  private send(uri: string, has: FileState | undefined): void {
    const { client } = this.server;
    if (!client.isRunning()) return;
    const { choices, pinnedAt } = this.get(uri);
    const notify = (method: string, params: () => SetFileSettingsParams | SetBaselineParams): void => {
      (async () => client.sendNotification(method, params()))().catch((error: unknown) =>
        client.error(`The choices or the pin of ${uri} did not reach the server.`, error, 'force'),
      );
    };
    if (JSON.stringify(choices) !== JSON.stringify(has?.choices ?? {}))
      notify(SET_FILE_SETTINGS, () => ({ uri, settings: choices }));
    if (pinnedAt !== has?.pinnedAt)
      notify(SET_BASELINE, () => ({ uri, text: pinnedAt === undefined ? null : this.store.baselineOf(uri) }));
  }
}

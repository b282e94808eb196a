import {
  Emitter,
  MessageType,
  ShowMessageNotification,
  TextDocumentSyncKind,
  type Connection,
  type InitializeParams,
  type TextDocumentIdentifier,
  type TextDocumentItem,
} from 'vscode-languageserver';
import type { Releases } from '../release/release.ts';
import { MAX_FILE_SIZE, TOO_LARGE } from '../workspace/limits.ts';
import { Configuration } from './configuration.ts';
import type { Disk } from './host.ts';
import { nameOf, OpenDocument } from './open-document.ts';
import { isAssembly } from '../workspace/assembly.ts';

export const TEXT_SYNC = { openClose: true, change: TextDocumentSyncKind.Incremental } as const;

/** The open files, kept in step with the client's text and settings. */
export class Documents {
  readonly configuration: Configuration;
  private readonly connection: Connection;
  private readonly releases: Releases;
  private readonly byUri = new Map<string, OpenDocument>();
  private readonly edited = new Emitter<OpenDocument>();
  private readonly closed = new Emitter<OpenDocument>();
  private readonly refreshed = new Emitter<void>();

  /** A file was opened or its text changed. */
  readonly onDidEdit = this.edited.event;
  readonly onDidClose = this.closed.event;
  /** Answers may differ though no text changed, as after a change of settings. */
  readonly onDidRefresh = this.refreshed.event;

  constructor(connection: Connection, releases: Releases, client: InitializeParams, disk: Disk | undefined) {
    this.connection = connection;
    this.releases = releases;
    this.configuration = new Configuration(connection, releases, client, disk, {
      warn: (message) => this.warn(message),
      changed: () => {
        for (const document of this.all()) this.configure(document);
        this.refresh();
      },
    });
    connection.onDidOpenTextDocument(({ textDocument }) => this.open(textDocument));
    connection.onDidCloseTextDocument(({ textDocument }) => this.close(textDocument.uri));
    connection.onDidChangeTextDocument(({ textDocument: { uri, version }, contentChanges }) => {
      const document = this.byUri.get(uri);
      if (!document) return;
      document.update(contentChanges, version);
      if (document.size > MAX_FILE_SIZE) this.refuse(uri);
      else this.edited.fire(document);
    });
  }

  /** The file, once it has its settings and the files that it includes. Undefined when it is not open, or too large. */
  async get({ uri }: TextDocumentIdentifier): Promise<OpenDocument | undefined> {
    await this.byUri.get(uri)?.configured;
    const document = this.byUri.get(uri);
    // Reading the outline asks for the includes, and each of those may have its own.
    const hasAsked = document?.isReadByEditor && (!isAssembly(document.mir.source.list) || document.mir.outline);
    const arrival = hasAsked && this.configuration.files.arrival;
    return arrival ? arrival.then(() => this.get({ uri })) : document;
  }

  all(): OpenDocument[] {
    return [...this.byUri.values()];
  }

  refresh(): void {
    for (const document of this.all()) document.revise();
    this.refreshed.fire();
  }

  private open({ uri, version, text }: TextDocumentItem): void {
    if (text.length > MAX_FILE_SIZE) return this.refuse(uri);
    this.close(uri);
    const document = new OpenDocument(uri, version, text, this.releases);
    this.byUri.set(uri, document);
    this.configure(document);
    this.edited.fire(document);
  }

  private close(uri: string): void {
    const document = this.byUri.get(uri);
    if (!document) return;
    this.byUri.delete(uri);
    this.configuration.release(uri);
    document.isClosed = true;
    document.revise();
    this.closed.fire(document);
  }

  private refuse(uri: string): void {
    this.close(uri);
    this.warn(`${nameOf(uri)} is not checked: ${TOO_LARGE}.`);
  }

  private configure(document: OpenDocument): void {
    const configured: Promise<void> = this.configuration
      .settingsOf(document.uri)
      .then(({ sources, editor, isReadByEditor, ...setup }) => {
        // A later question overtook this one.
        if (document.configured !== configured) return document.configured;
        document.configure(setup);
        document.settingSources = sources;
        document.editor = editor;
        document.isReadByEditor = isReadByEditor;
        return document.revise();
      });
    document.configured = configured;
  }

  private warn(message: string): void {
    void this.connection.sendNotification(ShowMessageNotification.type, { type: MessageType.Warning, message });
  }
}

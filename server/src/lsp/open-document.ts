import { DEFAULT_EDITOR_SETTINGS, DEFAULT_SETTINGS } from '@amdgpu-mir/shared';
import type { TextDocumentContentChangeEvent } from 'vscode-languageserver';
import { TextDocument } from 'vscode-languageserver-textdocument';
import type { SettingSources } from '../ide/assumptions.ts';
import type { Releases } from '../release/release.ts';
import { SourceText } from '../text/source.ts';
import { ApiDocument } from '../workspace/api-document.ts';
import { parseUri } from './editor-files.ts';

let lastRevision = 0;

/** A file that the client has open. */
export class OpenDocument extends ApiDocument {
  readonly uri: string;
  /** The client's number for the text. */
  version: number;
  /** Changes with the text and the settings, and never repeats, even for a file that is opened again. */
  revision = ++lastRevision;
  /** In characters. */
  size: number;
  isClosed = false;
  editor = DEFAULT_EDITOR_SETTINGS;
  settingSources: SettingSources = {};
  /** Its includes come from the editor, some time after they are asked for. */
  isReadByEditor = false;
  /** Some version was checked to its end, so most of the file is read. */
  wasChecked = false;
  /** Settles once it has the file's settings. */
  configured: Promise<void> = Promise.resolve();

  constructor(uri: string, version: number, text: string, releases: Releases) {
    super('', { releases, settings: DEFAULT_SETTINGS });
    this.uri = uri;
    this.version = version;
    this.size = text.length;
    // The client's columns count a byte order mark, if it sends one.
    this.change(SourceText.of(text));
  }

  get name(): string {
    return nameOf(this.uri);
  }

  update(changes: readonly TextDocumentContentChangeEvent[], version: number): void {
    for (const change of changes) this.apply(change);
    this.version = version;
    this.revise();
  }

  revise(): void {
    this.revision = ++lastRevision;
  }

  /** Only the touched lines become one string; the whole file never does. */
  private apply(change: TextDocumentContentChangeEvent): void {
    if (!('range' in change)) {
      this.change(SourceText.of(change.text));
      this.size = change.text.length;
      return;
    }
    const { source } = this.mir;
    const { start, end } = change.range;
    // From one line earlier: a CR that ends it joins an LF that the change brings.
    const first = Math.max(0, Math.min(start.line, end.line, source.list.length - 1) - 1);
    const stop = Math.min(Math.max(start.line, end.line, 0) + 1, source.list.length);
    const before = source.textOfLines(first, stop);
    const range = { start: { ...start, line: start.line - first }, end: { ...end, line: end.line - first } };
    const after = TextDocument.update(
      TextDocument.create('', '', 0, before),
      [{ range, text: change.text }],
      1,
    ).getText();
    this.change(source.replaceLines(first, stop, after));
    this.size += after.length - before.length;
  }
}

export function nameOf(uri: string): string {
  return (parseUri(uri)?.path ?? uri).split('/').at(-1)!;
}

import { Disposable, languages, type TextEditor, window, workspace } from 'vscode';
import { type PlaceParams } from '@amdgpu-mir/shared';
import type { Server } from './server.ts';
import { isAmdgpuDocument } from './documents.ts';

const DELAY_MS = 120;

/** Asks the server about the function under the cursor whenever the answer may have changed. */
export class CursorFollower<Answer> implements Disposable {
  private readonly subscriptions: Disposable;
  private readonly ask: () => Promise<void>;
  private timer: NodeJS.Timeout | undefined;

  /** `show` gets no editor when the active one holds something else. */
  constructor(server: Server, method: string, show: (answer: Answer | null, editor: TextEditor | undefined) => void) {
    this.ask = async () => {
      const { timer } = this;
      const editor = window.activeTextEditor;
      if (!editor || !isAmdgpuDocument(editor.document) || !server.client.isRunning()) return show(null, undefined);
      const place: PlaceParams = { uri: editor.document.uri.toString(), line: editor.selection.active.line };
      const answer = await server.client.sendRequest<Answer | null>(method, place).catch(() => null);
      if (timer === this.timer) show(answer, editor);
    };
    this.subscriptions = Disposable.from(
      window.onDidChangeActiveTextEditor(() => this.refresh()),
      window.onDidChangeTextEditorSelection(() => this.refresh()),
      workspace.onDidChangeTextDocument(({ document }) => isAmdgpuDocument(document) && this.refresh()),
      workspace.onDidChangeConfiguration(() => this.refresh()),
      languages.onDidChangeDiagnostics(() => this.refresh()),
      server.onDidStart(() => this.refresh()),
    );
    this.refresh();
  }

  refresh(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.ask(), DELAY_MS);
  }

  dispose(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.subscriptions.dispose();
  }
}

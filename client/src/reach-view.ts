import { type DecorationOptions, Disposable, Range, ThemeColor, window, workspace } from 'vscode';
import { type Reach, REORDER_COMMANDS } from '@amdgpu-mir/shared';
import type { Server } from './server.ts';
import { isAmdgpuDocument } from './documents.ts';

const DELAY_MS = 60;

/** While it is on, shades the lines that the instruction under the cursor can pass, and says what stops it. */
export class ReachView {
  private readonly server: Server;
  private readonly shade = window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new ThemeColor('editor.rangeHighlightBackground'),
    overviewRulerColor: new ThemeColor('editorOverviewRuler.rangeHighlightForeground'),
  });
  // MIR lines are often wider than the window, so a border marks the line as well as the reason at its end.
  private readonly stop = window.createTextEditorDecorationType({
    isWholeLine: true,
    border: '1px dashed',
    borderColor: new ThemeColor('editorWarning.foreground'),
    after: { color: new ThemeColor('editorCodeLens.foreground'), margin: '0 0 0 2em' },
  });
  private listeners: Disposable | undefined;
  private status: Disposable | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(server: Server) {
    this.server = server;
  }

  toggle(): void {
    if (this.listeners) return this.turnOff();
    this.listeners = Disposable.from(
      window.onDidChangeTextEditorSelection(() => this.schedule()),
      window.onDidChangeActiveTextEditor(() => this.schedule()),
      workspace.onDidChangeTextDocument(({ document }) => isAmdgpuDocument(document) && this.schedule()),
    );
    this.schedule();
  }

  dispose(): void {
    this.turnOff();
    this.shade.dispose();
    this.stop.dispose();
  }

  private turnOff(): void {
    this.listeners?.dispose();
    clearTimeout(this.timer);
    this.listeners = this.timer = undefined;
    this.clear();
  }

  private clear(): void {
    this.status?.dispose();
    for (const editor of window.visibleTextEditors)
      for (const type of [this.shade, this.stop]) editor.setDecorations(type, []);
  }

  private schedule(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.draw().catch(() => this.clear()), DELAY_MS);
  }

  private async draw(): Promise<void> {
    const { timer } = this;
    const editor = window.activeTextEditor;
    if (!editor || !isAmdgpuDocument(editor.document)) return this.clear();
    const reach = await this.server.client.sendRequest<Reach | null>('workspace/executeCommand', {
      command: REORDER_COMMANDS.reach,
      arguments: [editor.document.uri.toString(), editor.selection.active.line],
    });
    // The cursor has moved on, or the view is off.
    if (timer !== this.timer) return;
    this.clear();
    if (!reach) return;
    const { up, down } = reach;
    const stops = [up, down].flatMap(({ obstacle, reason }): DecorationOptions[] =>
      obstacle === undefined
        ? []
        : [{ range: editor.document.lineAt(obstacle).range, renderOptions: { after: { contentText: reason } } }],
    );
    editor.setDecorations(this.shade, [new Range(up.line, 0, down.line, 0)]);
    editor.setDecorations(this.stop, stops);
    this.status = window.setStatusBarMessage(`Can move up ${up.steps}, down ${down.steps}`);
  }
}

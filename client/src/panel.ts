import { Disposable, Range, type TextEditor, Uri, ViewColumn, type Webview, type WebviewPanel, window } from 'vscode';
import type { ViewUpdate } from '@amdgpu-mir/shared';
import { CursorFollower } from './cursor-follower.ts';
import type { Server } from './server.ts';

export interface View {
  /** Of its script and style sheet in dist/, and after `amdgpuMir.` its view type. */
  readonly name: string;
  readonly title: string;
  /** The request whose answers it draws. */
  readonly request: string;
}

/** One panel beside the text, which follows the cursor. It outlives the extension: VS Code restores it after a reload. */
export class Panel implements Disposable {
  private readonly view: View;
  private readonly server: Server;
  private readonly folder: Uri;
  private readonly serializer: Disposable;
  private panel: WebviewPanel | undefined;

  constructor(view: View, server: Server, extension: Uri) {
    this.view = view;
    this.server = server;
    this.folder = Uri.joinPath(extension, 'dist');
    this.serializer = window.registerWebviewPanelSerializer(`amdgpuMir.${view.name}`, {
      deserializeWebviewPanel: (restored) => Promise.resolve(this.adopt(restored)),
    });
  }

  show(): void {
    if (this.panel) return this.panel.reveal(undefined, true);
    const { name, title } = this.view;
    this.adopt(
      window.createWebviewPanel(`amdgpuMir.${name}`, title, { viewColumn: ViewColumn.Beside, preserveFocus: true }),
    );
  }

  dispose(): void {
    this.serializer.dispose();
  }

  private adopt(fresh: WebviewPanel): void {
    // A restored tab that was hidden wakes only when it is shown, and the command may have opened another by then.
    this.panel?.dispose();
    this.panel = fresh;
    fresh.onDidDispose(() => this.panel === fresh && (this.panel = undefined));
    fill(fresh, this.view, this.server, this.folder);
  }
}

function fill(panel: WebviewPanel, { name, request }: View, server: Server, folder: Uri): void {
  const { webview } = panel;
  // Also for a restored panel: an update moves the extension's folder.
  webview.options = { enableScripts: true, localResourceRoots: [folder] };
  let shown: { editor: TextEditor; update: ViewUpdate<unknown> } | undefined;
  const follower = new CursorFollower(server, request, (answer, editor) => {
    // A click on the page takes the focus from the text, and the drawing must stay.
    if (!editor) return;
    shown = { editor, update: { answer, line: editor.selection.active.line } };
    void webview.postMessage(shown.update);
  });
  // The page sends the line to go to, or nothing once it has loaded.
  webview.onDidReceiveMessage((line: unknown) => {
    if (!shown) return;
    if (typeof line !== 'number') return void webview.postMessage(shown.update);
    const { document, viewColumn } = shown.editor;
    const column = document.lineAt(Math.min(line, document.lineCount - 1)).firstNonWhitespaceCharacterIndex;
    void window.showTextDocument(document, { viewColumn, selection: new Range(line, column, line, column) });
  });
  panel.onDidDispose(() => follower.dispose());
  webview.html = pageOf(webview, folder, name);
}

/** It holds nothing from the file: the script adds that as text. */
function pageOf(webview: Webview, folder: Uri, name: string): string {
  const url = (ending: string): string => webview.asWebviewUri(Uri.joinPath(folder, name + ending)).toString();
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${webview.cspSource}; style-src ${webview.cspSource}">
<link rel="stylesheet" href="${url('.css')}">
<header>
  <h1></h1>
  <button id="smaller" aria-label="Zoom out">−</button>
  <button id="larger" aria-label="Zoom in">+</button>
  <button id="fit">Fit</button>
  <p></p>
</header>
<main></main>
<script src="${url('.js')}"></script>
</html>`;
}

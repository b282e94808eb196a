import {
  commands,
  Disposable,
  Range,
  type TextEditor,
  Uri,
  ViewColumn,
  type Webview,
  type WebviewPanel,
  window,
} from 'vscode';
import { GET_GRAPH, type Graph, type GraphUpdate } from '@amdgpu-mir/shared';
import { CursorFollower } from './cursor-follower.ts';
import type { Server } from './server.ts';

const VIEW_TYPE = 'amdgpuMir.graph';

/** One panel beside the text, which shows the function under the cursor. */
export function registerGraphView(server: Server, extension: Uri): Disposable {
  let panel: WebviewPanel | undefined;
  const adopt = (fresh: WebviewPanel): void => {
    // A restored tab that was hidden wakes only when it is shown, and the command may have opened another by then.
    panel?.dispose();
    panel = fresh;
    fresh.onDidDispose(() => panel === fresh && (panel = undefined));
    fill(fresh, server, Uri.joinPath(extension, 'dist'));
  };
  // The panel is not disposed with the extension: VS Code restores it after a reload.
  return Disposable.from(
    commands.registerCommand('amdgpuMir.showGraph', () => {
      if (panel) return panel.reveal(undefined, true);
      adopt(
        window.createWebviewPanel(VIEW_TYPE, 'Control Flow', { viewColumn: ViewColumn.Beside, preserveFocus: true }),
      );
    }),
    window.registerWebviewPanelSerializer(VIEW_TYPE, {
      deserializeWebviewPanel: (restored) => Promise.resolve(adopt(restored)),
    }),
  );
}

function fill(panel: WebviewPanel, server: Server, folder: Uri): void {
  const { webview } = panel;
  // Also for a restored panel: an update moves the extension's folder.
  webview.options = { enableScripts: true, localResourceRoots: [folder] };
  let shown: { editor: TextEditor; update: GraphUpdate } | undefined;
  const follower = new CursorFollower<Graph>(server, GET_GRAPH, (graph, editor) => {
    // A click on the graph takes the focus from the text, and the graph must stay.
    if (!editor) return;
    shown = { editor, update: { graph, line: editor.selection.active.line } };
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
  webview.html = pageOf(webview, folder);
}

/** It holds nothing from the file: the script adds that as text. */
function pageOf(webview: Webview, folder: Uri): string {
  const url = (name: string): string => webview.asWebviewUri(Uri.joinPath(folder, name)).toString();
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${webview.cspSource}; style-src ${webview.cspSource}">
<link rel="stylesheet" href="${url('graph.css')}">
<header>
  <h1></h1>
  <button id="smaller" aria-label="Zoom out">−</button>
  <button id="larger" aria-label="Zoom in">+</button>
  <button id="fit">Fit</button>
  <p></p>
</header>
<main></main>
<script src="${url('graph.js')}"></script>
</html>`;
}

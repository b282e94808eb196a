import { commands, Disposable, Selection, type Uri, window } from 'vscode';
import { GET_GRAPH, GET_TIMELINE, SHOW_TIMELINE_COMMAND } from '@amdgpu-mir/shared';
import { Panel } from './panel.ts';
import type { Server } from './server.ts';

export function registerViews(server: Server, extension: Uri): Disposable {
  const graph = new Panel({ name: 'graph', title: 'Control Flow', request: GET_GRAPH }, server, extension);
  const timeline = new Panel({ name: 'timeline', title: 'Timeline', request: GET_TIMELINE }, server, extension);
  return Disposable.from(
    graph,
    timeline,
    commands.registerCommand('amdgpuMir.showGraph', () => graph.show()),
    commands.registerCommand(SHOW_TIMELINE_COMMAND, (uri: unknown, line: unknown) => {
      // A loop's lens names its line, and the view follows the cursor.
      const editor = window.activeTextEditor;
      if (editor && editor.document.uri.toString() === uri && typeof line === 'number')
        editor.selection = new Selection(line, 0, line, 0);
      timeline.show();
    }),
  );
}

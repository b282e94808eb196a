import { commands, Disposable, StatusBarAlignment, ThemeColor, window } from 'vscode';
import { type Assumptions, CHOOSE_GPU_COMMAND, GET_ASSUMPTIONS, type PlaceParams } from '@amdgpu-mir/shared';
import { changesFor, reasonsOf, summaryOf } from './assumptions.ts';
import { CursorFollower } from './cursor-follower.ts';
import type { FileStates } from './file-states.ts';
import type { Server } from './server.ts';

const CHANGE_COMMAND = 'amdgpuMir.changeAssumptions';

/** Shows what the function under the cursor is checked for, and changes that for its file. */
export function registerStatusBar(server: Server, states: FileStates): Disposable {
  const item = window.createStatusBarItem('assumptions', StatusBarAlignment.Right, 200);
  item.name = 'AMDGPU MIR Target';
  item.command = CHANGE_COMMAND;
  const follower = new CursorFollower<Assumptions>(server, GET_ASSUMPTIONS, (assumptions) => {
    if (!assumptions) return item.hide();
    item.text = `$(chip) ${summaryOf(assumptions)}${assumptions.notes.length > 0 ? ' $(info)' : ''}`;
    item.tooltip = reasonsOf(assumptions);
    item.backgroundColor = assumptions.gpus.length > 0 ? undefined : new ThemeColor('statusBarItem.warningBackground');
    item.show();
  });
  const change = commands.registerCommand(CHANGE_COMMAND, async () => {
    const editor = window.activeTextEditor;
    if (!editor) return;
    const uri = editor.document.uri.toString();
    const place: PlaceParams = { uri, line: editor.selection.active.line };
    const assumptions = await server.client.sendRequest<Assumptions | null>(GET_ASSUMPTIONS, place);
    const changes = changesFor(assumptions, states.get(uri).choices);
    const picked = await window.showQuickPick(changes, { title: 'Assume for This File' });
    if (picked?.choices) states.choose(uri, picked.choices);
    else if (picked) await commands.executeCommand(CHOOSE_GPU_COMMAND, uri);
  });
  return Disposable.from(
    item,
    follower,
    change,
    states.onDidChange(() => follower.refresh()),
  );
}

import { commands, Disposable, StatusBarAlignment, window, workspace } from 'vscode';
import { REORDER_COMMANDS } from '@amdgpu-mir/shared';
import type { FileStates } from './file-states.ts';
import type { Server } from './server.ts';
import { isAmdgpuDocument } from './documents.ts';

const PIN_COMMAND = 'amdgpuMir.pinBaseline';
const UNPIN_COMMAND = 'amdgpuMir.unpinBaseline';
const CHANGE_COMMAND = 'amdgpuMir.changeBaseline';

const CHANGES = [
  { label: 'Pin the current text instead', command: PIN_COMMAND },
  { label: 'Unpin', command: UNPIN_COMMAND },
];

/** The extension keeps the pinned text, since a pin in the server would end with it. */
export function registerPin(server: Server, states: FileStates): Disposable {
  const item = window.createStatusBarItem('baseline', StatusBarAlignment.Right, 201);
  item.name = 'AMDGPU MIR Baseline';
  item.text = '$(pinned) Pinned';
  item.command = CHANGE_COMMAND;
  const show = (): void => {
    const uri = activeUri();
    const pinnedAt = uri === undefined ? undefined : states.get(uri).pinnedAt;
    if (pinnedAt === undefined) return item.hide();
    item.tooltip = `Edits are checked against the text of ${new Date(pinnedAt).toLocaleString()}.\nClick to pin again or to unpin.`;
    item.show();
  };
  show();

  const pin = (uri: unknown): void => {
    const document = workspace.textDocuments.find((each) => each.uri.toString() === uri);
    if (document) states.pin(document.uri.toString(), document.getText());
  };
  const unpin = (uri: unknown): void => {
    if (typeof uri === 'string') states.pin(uri, null);
  };
  return Disposable.from(
    item,
    window.onDidChangeActiveTextEditor(show),
    states.onDidChange(show),
    commands.registerCommand(PIN_COMMAND, () => pin(activeUri())),
    commands.registerCommand(UNPIN_COMMAND, () => unpin(activeUri())),
    commands.registerCommand(CHANGE_COMMAND, async () => {
      const picked = await window.showQuickPick(CHANGES, { title: 'Baseline of This File' });
      if (picked) await commands.executeCommand(picked.command);
    }),
    server.replaceCommand(REORDER_COMMANDS.pin, pin),
    server.replaceCommand(REORDER_COMMANDS.unpin, unpin),
  );
}

function activeUri(): string | undefined {
  const document = window.activeTextEditor?.document;
  return document && isAmdgpuDocument(document) ? document.uri.toString() : undefined;
}

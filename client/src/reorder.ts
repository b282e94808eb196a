import { commands, Disposable, window } from 'vscode';
import { REORDER_ACTIONS, REORDER_COMMANDS } from '@amdgpu-mir/shared';
import { Mover } from './mover.ts';
import { ReachView } from './reach-view.ts';
import type { Server } from './server.ts';

const STATUS_MS = 4000;

export function registerReorder(server: Server): Disposable {
  // For an action that the server refuses, VS Code shows the reason at the cursor.
  const action = (name: string, kind: string): Disposable =>
    commands.registerCommand(name, () => commands.executeCommand('editor.action.codeAction', { kind, apply: 'first' }));
  const onFile = (name: string, command: string, status: string): Disposable =>
    commands.registerCommand(name, async () => {
      const uri = window.activeTextEditor?.document.uri.toString();
      if (uri === undefined) return;
      await server.client.sendRequest('workspace/executeCommand', { command, arguments: [uri] });
      window.setStatusBarMessage(status, STATUS_MS);
    });
  const reach = new ReachView(server);
  const mover = new Mover(server);
  return Disposable.from(
    mover,
    reach,
    commands.registerCommand('amdgpuMir.toggleReach', () => reach.toggle()),
    commands.registerCommand('amdgpuMir.moveUp', () => mover.move('up')),
    commands.registerCommand('amdgpuMir.moveDown', () => mover.move('down')),
    action('amdgpuMir.clusterExports', REORDER_ACTIONS.clusterExports),
    onFile('amdgpuMir.pinBaseline', REORDER_COMMANDS.pin, 'Pinned: edits are now checked against this version'),
    onFile('amdgpuMir.unpinBaseline', REORDER_COMMANDS.unpin, 'The baseline is unpinned'),
  );
}

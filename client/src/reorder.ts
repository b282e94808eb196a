import { commands, Disposable } from 'vscode';
import { REORDER_ACTIONS } from '@amdgpu-mir/shared';
import { Mover } from './mover.ts';
import { ReachView } from './reach-view.ts';
import type { Server } from './server.ts';

export function registerReorder(server: Server): Disposable {
  const reach = new ReachView(server);
  const mover = new Mover(server);
  return Disposable.from(
    mover,
    reach,
    commands.registerCommand('amdgpuMir.toggleReach', () => reach.toggle()),
    commands.registerCommand('amdgpuMir.moveUp', () => mover.move('up')),
    commands.registerCommand('amdgpuMir.moveDown', () => mover.move('down')),
    // For an action that the server refuses, VS Code shows the reason at the cursor.
    commands.registerCommand('amdgpuMir.clusterExports', () =>
      commands.executeCommand('editor.action.codeAction', { kind: REORDER_ACTIONS.clusterExports, apply: 'first' }),
    ),
  );
}

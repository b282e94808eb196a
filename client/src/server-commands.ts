import { commands, Disposable, workspace } from 'vscode';
import type { Server } from './server.ts';

export function registerServerCommands(server: Server): Disposable {
  return Disposable.from(
    commands.registerCommand('amdgpuMir.restartServer', () => server.restart()),
    // The server is told of trust only when it starts.
    workspace.onDidGrantWorkspaceTrust(() => server.client.isRunning() && server.restart()),
    commands.registerCommand('amdgpuMir.showLog', () => server.client.outputChannel.show()),
  );
}

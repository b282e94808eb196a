import { commands, Disposable } from 'vscode';
import type { Server } from './server.ts';

export function registerServerCommands(server: Server): Disposable {
  return Disposable.from(
    commands.registerCommand('amdgpuMir.restartServer', () => server.restart()),
    commands.registerCommand('amdgpuMir.showLog', () => server.client.outputChannel.show()),
  );
}

import type { ExtensionContext } from 'vscode';
import { CHOOSE_GPU_COMMAND } from '@amdgpu-mir/shared';
import { registerChooseGpu } from './choose-gpu.ts';
import { registerDumpDetection } from './dump-detection.ts';
import { FileSettings } from './file-settings.ts';
import { registerReorder } from './reorder.ts';
import { registerServerCommands } from './server-commands.ts';
import { Server } from './server.ts';

let server: Server | undefined;

export function activate(context: ExtensionContext): void {
  server = new Server(context.extensionPath, { commands: [CHOOSE_GPU_COMMAND] });
  const fileSettings = new FileSettings(server);
  context.subscriptions.push(
    fileSettings,
    registerServerCommands(server),
    registerChooseGpu(server, fileSettings),
    registerDumpDetection(),
    registerReorder(server),
    server.startOnFirstMirFile(),
  );
}

export async function deactivate(): Promise<void> {
  await server?.dispose();
}

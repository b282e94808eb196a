import type { ExtensionContext } from 'vscode';
import { CHOOSE_GPU_COMMAND } from '@amdgpu-mir/shared';
import { registerChooseGpu } from './choose-gpu.ts';
import { registerDumpDetection } from './dump-detection.ts';
import { FileSettings } from './file-settings.ts';
import { registerGraphView } from './graph-view.ts';
import { registerReorder } from './reorder.ts';
import { registerServerCommands } from './server-commands.ts';
import { Server } from './server.ts';
import { registerStatusBar } from './status-bar.ts';
import { registerVersionedEdits } from './versioned-edits.ts';

let server: Server | undefined;

export function activate(context: ExtensionContext): void {
  server = new Server(context.extensionPath, { commands: [CHOOSE_GPU_COMMAND] });
  const fileSettings = new FileSettings(server);
  context.subscriptions.push(
    fileSettings,
    registerVersionedEdits(server.client),
    registerServerCommands(server),
    registerChooseGpu(server, fileSettings),
    registerDumpDetection(),
    registerReorder(server),
    registerStatusBar(server, fileSettings),
    registerGraphView(server, context.extensionUri),
    server.startOnFirstMirFile(),
  );
}

export async function deactivate(): Promise<void> {
  await server?.dispose();
}

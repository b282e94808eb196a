// The extension, wherever it runs. node.ts and browser.ts are its entry points.
import type { ExtensionContext } from 'vscode';
import { CHOOSE_GPU_COMMAND, SHOW_TIMELINE_COMMAND } from '@amdgpu-mir/shared';
import { registerAssemblyView } from './assembly-view.ts';
import { registerChooseGpu } from './choose-gpu.ts';
import { registerDumpDetection } from './dump-detection.ts';
import { FileStates } from './file-states.ts';
import { FileStore, type Storage } from './file-store.ts';
import { registerPasses } from './passes.ts';
import { registerPin } from './pin.ts';
import { registerReorder } from './reorder.ts';
import { registerServerCommands } from './server-commands.ts';
import { type ClientFactory, Server } from './server.ts';
import { registerStatusBar } from './status-bar.ts';
import { registerVersionedEdits } from './versioned-edits.ts';
import { registerViews } from './views.ts';
import { registerWorkspaceFiles } from './workspace-files.ts';

let server: Server | undefined;

export function activateWith(context: ExtensionContext, createClient: ClientFactory, storage: Storage): void {
  server = new Server(createClient, { commands: [CHOOSE_GPU_COMMAND, SHOW_TIMELINE_COMMAND], readsFiles: true });
  const states = new FileStates(server, new FileStore(storage));
  context.subscriptions.push(
    states,
    registerVersionedEdits(server.client),
    registerWorkspaceFiles(server.client),
    registerServerCommands(server),
    registerChooseGpu(server, states),
    registerDumpDetection(),
    registerReorder(server),
    registerPasses(server),
    registerPin(server, states),
    registerStatusBar(server, states),
    registerViews(server, context.extensionUri),
    registerAssemblyView(server),
    server.startOnFirstMirFile(),
  );
}

export async function deactivate(): Promise<void> {
  await server?.dispose();
}

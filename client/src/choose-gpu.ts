import { commands, type Disposable, type QuickPickItem, type Uri, window } from 'vscode';
import { CHOOSE_GPU_COMMAND, LIST_GPUS } from '@amdgpu-mir/shared';
import type { FileSettings } from './file-settings.ts';
import type { Server } from './server.ts';

interface GpuItem extends QuickPickItem {
  readonly mcpu: string;
}

export function registerChooseGpu(server: Server, fileSettings: FileSettings): Disposable {
  // The server passes the file's URI as a string, a menu as an object, the command palette not at all.
  return commands.registerCommand(CHOOSE_GPU_COMMAND, async (file?: string | Uri) => {
    const uri = (file ?? window.activeTextEditor?.document.uri)?.toString();
    if (uri === undefined) return;
    const gpus = await server.client.sendRequest<string[]>(LIST_GPUS);
    const picked = await window.showQuickPick(gpuItems(gpus, fileSettings.get(uri).mcpu), {
      title: 'GPU for This File',
      placeHolder: "Replaces the RUN lines' GPUs; a function's target-cpu attribute still wins",
    });
    if (picked) fileSettings.update(uri, { mcpu: picked.mcpu });
  });
}

function gpuItems(gpus: readonly string[], current: string | undefined): GpuItem[] {
  return ['', ...gpus].map((mcpu) => ({
    mcpu,
    label: mcpu || 'Follow the RUN lines',
    description: mcpu === current ? 'current choice' : undefined,
  }));
}

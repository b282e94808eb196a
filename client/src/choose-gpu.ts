import { commands, type Disposable, type QuickPickItem, type Uri, window } from 'vscode';
import { CHOOSE_GPU_COMMAND, LIST_GPUS } from '@amdgpu-mir/shared';
import { CHOSEN, gpuNamesFor } from './assumptions.ts';
import type { FileStates } from './file-states.ts';
import type { Server } from './server.ts';

interface GpuItem extends QuickPickItem {
  readonly mcpu: string | undefined;
}

export function registerChooseGpu(server: Server, states: FileStates): Disposable {
  // The server passes the file's URI as a string, a menu as an object, the command palette not at all.
  return commands.registerCommand(CHOOSE_GPU_COMMAND, async (file?: string | Uri) => {
    const uri = (file ?? window.activeTextEditor?.document.uri)?.toString();
    if (uri === undefined) return;
    const gpus = await server.client.sendRequest<string[]>(LIST_GPUS);
    const picked = await pickGpu(gpus, states.get(uri).choices.mcpu);
    if (picked) states.choose(uri, { mcpu: picked.mcpu });
  });
}

function pickGpu(gpus: readonly string[], current: string | undefined): Promise<GpuItem | undefined> {
  const picker = window.createQuickPick<GpuItem>();
  picker.title = 'GPU for This File';
  picker.placeholder = "A GPU, or a target ID such as gfx942:xnack-. A function's target-cpu attribute still wins";
  const list = (typed: string): void => {
    const names = gpuNamesFor(gpus, current, typed.trim());
    // New items reset the highlight.
    if (names.length === picker.items.length - 1 && names[0] === picker.items[1]?.mcpu) return;
    picker.items = [
      { mcpu: undefined, label: 'Follow the RUN lines', description: 'or the settings, if they name a GPU' },
      ...names.map((mcpu) => ({ mcpu, label: mcpu, description: mcpu === current ? CHOSEN : undefined })),
    ];
  };
  list('');
  picker.activeItems = picker.items.filter(({ mcpu }) => mcpu === current);
  return new Promise<GpuItem | undefined>((resolve) => {
    picker.onDidChangeValue(list);
    picker.onDidAccept(() => picker.selectedItems[0] && resolve(picker.selectedItems[0]));
    picker.onDidHide(() => resolve(undefined));
    picker.show();
  }).finally(() => picker.dispose());
}

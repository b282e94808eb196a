import { commands, Disposable, StatusBarAlignment, ThemeColor, window } from 'vscode';
import { type Assumptions, CHOOSE_GPU_COMMAND, GET_ASSUMPTIONS } from '@amdgpu-mir/shared';
import { CursorFollower } from './cursor-follower.ts';
import type { Choices, FileSettings } from './file-settings.ts';
import type { Server } from './server.ts';

const CHANGE_COMMAND = 'amdgpuMir.changeAssumptions';
const MOST_NAMED = 3;

/** Without `choices`, the list of GPUs opens. */
const CHANGES: readonly { label: string; description?: string; choices?: Choices }[] = [
  { label: 'Choose a GPU…' },
  { label: 'Wave32', description: "replaces the RUN lines' features", choices: { mattr: '+wavefrontsize32' } },
  { label: 'Wave64', description: "replaces the RUN lines' features", choices: { mattr: '+wavefrontsize64' } },
  { label: 'Stage: final', description: 'every missing wait is a warning', choices: { stage: 'final' } },
  { label: 'Stage: auto', description: 'told from the RUN lines and the code', choices: { stage: 'auto' } },
  { label: 'Forget these choices', choices: { mcpu: undefined, mattr: undefined, stage: undefined } },
];

/** Shows what the function under the cursor is checked for, and changes that for its file. */
export function registerStatusBar(server: Server, fileSettings: FileSettings): Disposable {
  const item = window.createStatusBarItem('assumptions', StatusBarAlignment.Right, 200);
  item.name = 'AMDGPU MIR Target';
  item.command = CHANGE_COMMAND;
  const follower = new CursorFollower<Assumptions>(server, GET_ASSUMPTIONS, (assumptions) => {
    if (!assumptions) return item.hide();
    item.text = `$(chip) ${summaryOf(assumptions)}`;
    item.tooltip = reasonsOf(assumptions);
    item.backgroundColor = assumptions.gpus.length > 0 ? undefined : new ThemeColor('statusBarItem.warningBackground');
    item.show();
  });
  const change = commands.registerCommand(CHANGE_COMMAND, async () => {
    const uri = window.activeTextEditor?.document.uri.toString();
    const picked = uri && (await window.showQuickPick(CHANGES, { title: 'Assume for This File' }));
    if (!picked) return;
    if (picked.choices) fileSettings.update(uri, picked.choices);
    else await commands.executeCommand(CHOOSE_GPU_COMMAND, uri);
    follower.refresh();
  });
  return Disposable.from(item, follower, change);
}

function summaryOf({ gpus, stage }: Assumptions): string {
  const names = gpus.slice(0, MOST_NAMED).map(({ name, waveSize }) => `${name} wave${waveSize}`);
  const more = gpus.length > MOST_NAMED ? ` +${gpus.length - MOST_NAMED}` : '';
  return `${names.join(', ') || 'No GPU'}${more} · ${stage}`;
}

/** A plain string, so that nothing from the file is taken for Markdown. */
function reasonsOf({ gpus, stage, stageReason }: Assumptions): string {
  const lines = gpus.map(({ name, waveSize, reason }) => `${name}, wave${waveSize}, because ${reason}.`);
  if (gpus.length === 0) lines.push('Nothing names a GPU, so hazards and waits are not checked.');
  return [...lines, `Stage: ${stage}, because ${stageReason}.`, 'Click to change these for this file.'].join('\n');
}

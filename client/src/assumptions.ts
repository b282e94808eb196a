// The words of the status bar and of its pickers.
import { RELEASES, type Assumptions } from '@amdgpu-mir/shared';
import type { Choices } from './file-store.ts';

export const CHOSEN = 'chosen for this file';
const MOST_NAMED = 3;
const TARGET_ID = /^([\w-]+)(?::(?:sramecc|xnack)[+-])+$/;

export interface Change {
  readonly label: string;
  readonly description?: string;
  readonly detail?: string;
  /** Without them, the list of GPUs opens. */
  readonly choices?: Choices;
}

export function summaryOf({ gpus, stage, isStageAssumed, llvm }: Assumptions): string {
  const names = [...new Set(gpus.map(({ name, waveSize }) => `${name} wave${waveSize}`))];
  const more = names.length > MOST_NAMED ? ` +${names.length - MOST_NAMED}` : '';
  return `${names.slice(0, MOST_NAMED).join(', ') || 'No GPU'}${more} · ${stage}${isStageAssumed ? ' (assumed)' : ''} · LLVM ${llvm}`;
}

/** A plain string, so that nothing from the file is taken for Markdown. */
export function reasonsOf({ gpus, stage, stageReason, llvm, llvmReason, notes }: Assumptions): string {
  const lines = gpus.map(
    ({ name, mattr, reason, waveSize, waveSizeReason }) =>
      `${name}${mattr && ` with ${mattr}`}, because ${reason}. Wave${waveSize}, because ${waveSizeReason}.`,
  );
  if (gpus.length === 0) lines.push('Nothing names a GPU, so hazards and waits are not checked.');
  lines.push(`Stage: ${stage}, because ${stageReason}.`, `LLVM ${llvm}, because ${llvmReason}.`, ...notes);
  return [...lines, 'Click to change these for this file.'].join('\n');
}

/** What can be chosen for a file. Each says whether it is chosen, and whether it is in effect. */
export function changesFor(assumptions: Assumptions | null, chosen: Choices): Change[] {
  const { gpus = [], notes = [], stage, stageReason, llvm, llvmReason } = assumptions ?? {};
  const join = (parts: readonly (string | false | undefined)[]): string =>
    [...new Set(parts.filter(Boolean))].join('; ');
  const waves = (['32', '64'] as const).flatMap((waveSize): Change[] => {
    if (!gpus.some(({ waveSizes }) => waveSizes.includes(Number(waveSize)))) return [];
    const users = gpus.filter((gpu) => gpu.waveSize === Number(waveSize));
    const reasons = users.map(({ waveSizeReason }) => `current, because ${waveSizeReason}`);
    const isOverridden = chosen.waveSize === waveSize && users.length === 0;
    const description = join([...reasons, isOverridden && `${CHOSEN}, but not in effect`]);
    return [{ label: `Wave${waveSize}`, description, choices: { waveSize } }];
  });
  const made = [
    chosen.mcpu,
    chosen.waveSize && `wave${chosen.waveSize}`,
    chosen.stage && `stage ${chosen.stage}`,
    chosen.llvm && `LLVM ${chosen.llvm}`,
  ];
  const forget = { mcpu: undefined, waveSize: undefined, stage: undefined, llvm: undefined };
  return [
    {
      label: 'Choose a GPU…',
      description: join(gpus.map(({ name, reason }) => `now ${name}, because ${reason}`)) || 'now none',
      detail: notes.join(' ') || undefined,
    },
    ...waves,
    {
      label: 'Stage: final',
      description: stage === 'final' ? `current, because ${stageReason}` : 'every missing wait is a warning',
      choices: { stage: 'final' },
    },
    {
      label: 'Stage: auto',
      description: join([
        'inferred from the RUN lines and the code',
        chosen.stage === 'auto' && CHOSEN,
        stage !== undefined && stage !== 'final' && `now ${stage}, because ${stageReason}`,
      ]),
      choices: { stage: 'auto' },
    },
    ...RELEASES.map((major) => ({
      label: `LLVM ${major}`,
      description: major === String(llvm) ? `current, because ${llvmReason}` : 'whatever it refuses is an error',
      choices: { llvm: major },
    })),
    {
      label: 'LLVM: auto',
      description: join(['inferred from the file', chosen.llvm === 'auto' && CHOSEN]),
      choices: { llvm: 'auto' },
    },
    ...(made.some(Boolean) ? [{ label: 'Forget these choices', description: join(made), choices: forget }] : []),
  ];
}

/** The known GPUs, after the target IDs that are typed or chosen. */
export function gpuNamesFor(gpus: readonly string[], current: string | undefined, typed: string): string[] {
  const ids = [typed, current ?? ''].filter((text) => gpus.includes(TARGET_ID.exec(text)?.[1] ?? ''));
  return [...new Set([...ids, ...gpus])];
}

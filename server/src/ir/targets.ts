// Decides which GPUs a function is checked for.
import type { Settings } from '@amdgpu-mir/shared';
import type { Isa } from '../isa/isa.ts';
import type { Target } from '../isa/target.ts';
import type { IrFunction, IrModule } from '../syntax/llvm-module.ts';
import type { LlcCommand } from '../syntax/run-lines.ts';
import { gpuOfTriple, isAmdgcn } from '../syntax/triple.ts';

/** What a file says outside its functions, and what the user chose. */
export interface FileFacts {
  readonly isa: Isa;
  readonly settings: Settings;
  readonly commands: readonly LlcCommand[];
  readonly module: IrModule | undefined;
}

export type TargetOrigin = 'function-attribute' | 'user' | 'run-line' | 'triple' | 'default-setting' | 'none';

/** One GPU that a function is checked for, with the RUN lines that speak of it. */
export interface Compilation {
  /** With origin `none`, a stand-in that no rule may draw on. */
  readonly target: Target;
  readonly origin: TargetOrigin;
  readonly commands: readonly LlcCommand[];
}

interface Request {
  readonly mcpu: string | undefined;
  readonly mattr: string;
  readonly origin: TargetOrigin;
  readonly commands: readonly LlcCommand[];
}

/** Never empty. Strongest first: the function's attributes, the user's choice, RUN lines, the default setting. */
export function compilationsOf(file: FileFacts, ir: IrFunction | undefined): Compilation[] {
  const ownCpu = ir?.attributes.get('target-cpu');
  const ownFeatures = ir?.attributes.get('target-features');
  const byKey = new Map<string, Compilation>();
  for (const request of requestsOf(file)) {
    const namesGpu = request.mcpu !== undefined && request.origin !== 'default-setting';
    const moduleCpu = namesGpu ? undefined : gpuOfTriple(file.module?.triple);
    const origin = ownCpu ? 'function-attribute' : moduleCpu ? 'triple' : request.origin;
    const target = file.isa.target({
      triple: request.commands[0]?.triple ?? file.module?.triple,
      mcpu: ownCpu || moduleCpu || request.mcpu,
      mattr: [request.mattr, ownFeatures].filter(Boolean).join(','),
    });
    if (!target) continue;
    const commands = [...(byKey.get(target.key)?.commands ?? []), ...request.commands];
    byKey.set(target.key, { target, origin, commands });
  }
  if (byKey.size > 0) return [...byKey.values()];
  return [{ target: file.isa.target({})!, origin: 'none', commands: file.commands }];
}

function requestsOf({ settings, commands: all }: FileFacts): Request[] {
  const commands = all.filter(({ triple }) => isAmdgcn(triple));
  const { mcpu, mattr, defaultMcpu } = settings;
  if (mcpu) return [{ mcpu, mattr, origin: 'user', commands }];
  if (commands.length === 0) {
    return [{ mcpu: defaultMcpu || undefined, mattr, origin: defaultMcpu ? 'default-setting' : 'none', commands }];
  }
  // Features alone keep the RUN lines' GPUs, unless they are all that one RUN line says of its target.
  const named = commands.filter((command) => mattr && !command.mcpu && command.mattr === mattr);
  return (named.length > 0 ? named : commands).map((command) => ({
    mcpu: command.mcpu?.name,
    mattr: mattr || command.mattr,
    origin: 'run-line',
    commands: [command],
  }));
}

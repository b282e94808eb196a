// Decides which GPUs a function is checked for.
import type { Settings } from '@amdgpu-mir/shared';
import { parseMattr, withoutWaveSize } from '../target/features.ts';
import type { Release } from '../release/release.ts';
import { parseTargetId } from '../target/target-id.ts';
import type { IrFunction, IrModule } from '../ir/module.ts';
import { Target } from '../target/target.ts';
import type { LlcCommand } from './llc-command.ts';
import { gpuOfTriple, isAmdgcn } from '../target/triple.ts';

/** What a file says outside its functions, and what the user chose. */
export interface FileFacts {
  readonly release: Release;
  readonly settings: Settings;
  readonly commands: readonly LlcCommand[];
  readonly module: IrModule | undefined;
}

export type TargetOrigin =
  | 'function-attribute'
  | 'user'
  | 'run-line'
  | 'command-line'
  | 'directive'
  | 'triple'
  | 'default-setting'
  | 'none';

/** One GPU that a function is checked for, with the RUN lines that speak of it. */
export interface Subtarget {
  /** With origin `none`, a stand-in that no rule may rely on. */
  readonly target: Target;
  readonly origin: TargetOrigin;
  readonly commands: readonly LlcCommand[];
  /** One of them names a pass to run. */
  readonly runsPass: boolean;
  /** One of them has `-start-after`. */
  readonly resumes: boolean;
  /** The IR function's, after llc's options of the same names, which beat them. */
  readonly attributes: ReadonlyMap<string, string>;
}

interface Request {
  readonly mcpu: string | undefined;
  readonly mattr: string;
  readonly origin: TargetOrigin;
  readonly command: LlcCommand | undefined;
}

const isOn = (value: string): boolean => !/^(?:0|false)$/i.test(value);
const presence = (value: string): string | undefined => (isOn(value) ? '' : undefined);

/** For each option of llc that has an attribute, the attribute's value for the option's. */
const ATTRIBUTE_OPTIONS: Readonly<Record<string, (value: string) => string | undefined>> = {
  'amdgpu-sgpr-hazard-wait': (value) => (isOn(value) ? '1' : '0'),
  'amdgpu-sgpr-hazard-boundary-cull': presence,
  'amdgpu-sgpr-hazard-mem-wait-cull': presence,
  'amdgpu-sgpr-hazard-mem-wait-cull-threshold': (value) => value,
  'amdgpu-expert-scheduling-mode': (value) => String(isOn(value)),
};

/** Never empty. Strongest first: the function's attributes, the user's choice, RUN lines, the default setting. */
export function subtargetsOf(file: FileFacts, ir: IrFunction | undefined): Subtarget[] {
  const own = ir?.attributes ?? new Map<string, string>();
  const ownCpu = own.get('target-cpu');
  const byKey = new Map<string, Subtarget>();
  for (const request of requestsOf(file)) {
    const { command } = request;
    const namesGpu = request.mcpu !== undefined && request.origin !== 'default-setting';
    const moduleCpu = namesGpu ? undefined : gpuOfTriple(file.module?.triple);
    const origin = ownCpu ? 'function-attribute' : moduleCpu ? 'triple' : request.origin;
    const spec = { triple: command?.triple ?? file.module?.triple, mcpu: ownCpu || moduleCpu || request.mcpu };
    const plain = Target.get(file.release.isa, spec);
    if (!plain) continue;
    const mattr = featuresOf(request, own.get('target-features') ?? '', plain, file.settings);
    const target = Target.get(file.release.isa, { ...spec, mattr })!;
    const options = Object.entries(command?.options ?? {}).filter(([name]) => name in ATTRIBUTE_OPTIONS);
    const key = target.key + options.join();
    const commands = [...(byKey.get(key)?.commands ?? []), ...(command ? [command] : [])];
    byKey.set(key, { target, origin, ...withUse(commands), attributes: withOptions(own, options) });
  }
  if (byKey.size > 0) return [...byKey.values()];
  return [{ target: Target.get(file.release.isa, {})!, origin: 'none', ...withUse(file.commands), attributes: own }];
}

/** A check that asks only this does not depend on each letter of a pass's name. */
function withUse(commands: readonly LlcCommand[]): Pick<Subtarget, 'commands' | 'runsPass' | 'resumes'> {
  return {
    commands,
    runsPass: commands.some(({ passes }) => passes.some((pass) => pass !== 'none')),
    resumes: commands.some(({ startAfter }) => startAfter !== undefined),
  };
}

/** The wave size that a list of features turns on, if any. */
export function waveSizeIn(mattr: string | undefined): number | undefined {
  const entry = parseMattr(mattr ?? '').findLast((each) => each.isOn && each.feature.startsWith('wavefrontsize'));
  return entry && Number(entry.feature.slice('wavefrontsize'.length));
}

/** llc appends `-mattr` to the function's own features. */
function featuresOf({ mattr, origin }: Request, own: string, { waveSizes }: Target, settings: Settings): string {
  const chosen = Number(settings.waveSize);
  const fits = (size: number | undefined): boolean => size === undefined || waveSizes.includes(size);
  if (fits(chosen) && !waveSizeIn(own)) return join(own, withoutWaveSize(mattr), `+wavefrontsize${chosen}`);
  // The RUN line's wave size was meant for another GPU.
  const isLeftOver = origin === 'user' && !settings.mattr && !fits(waveSizeIn(mattr));
  return join(own, isLeftOver ? withoutWaveSize(mattr) : mattr);
}

function withOptions(own: ReadonlyMap<string, string>, options: [string, string][]): ReadonlyMap<string, string> {
  if (options.length === 0) return own;
  const attributes = new Map(own);
  for (const [name, given] of options) {
    const value = ATTRIBUTE_OPTIONS[name]!(given);
    if (value === undefined) attributes.delete(name);
    else attributes.set(name, value);
  }
  return attributes;
}

function requestsOf(file: FileFacts): Request[] {
  const commands = file.commands.filter(({ triple }) => isAmdgcn(triple));
  const { mcpu, mattr, defaultMcpu } = file.settings;
  const ofId = (id: string, origin: TargetOrigin, command?: LlcCommand): Request => {
    const gpu = parseTargetId(id);
    const features = mattr ? join(gpu.mattr, mattr) : join(command?.mattr, gpu.mattr);
    return { mcpu: gpu.mcpu || undefined, mattr: features, origin, command };
  };
  if (mcpu && commands.length === 0) return [ofId(mcpu, 'user')];
  if (mcpu) return commandsForChoice(file, commands).map((command) => ofId(mcpu, 'user', command));
  const byDefault = (command?: LlcCommand): Request =>
    ofId(defaultMcpu, defaultMcpu ? 'default-setting' : 'none', command);
  if (commands.length === 0) return [byDefault()];
  // Features alone keep the RUN lines' GPUs, unless they are all that one RUN line says of its target.
  const named = commands.filter((command) => mattr && !command.mcpu && command.mattr === mattr);
  return (named.length > 0 ? named : commands).map((command) => {
    // A logged command without a GPU may have left it to the IR, or to a default of its program.
    if (command.isOfLog) return command.mcpu ? ofId(command.mcpu.name, 'command-line', command) : byDefault(command);
    return { mcpu: command.mcpu?.name, mattr: mattr || command.mattr, origin: 'run-line', command };
  });
}

/** The RUN lines whose features and passes go with the GPU that the user chose: those that are most like the choice. */
function commandsForChoice({ release: { isa }, settings }: FileFacts, commands: LlcCommand[]): LlcCommand[] {
  const chosen = parseTargetId(settings.mcpu).mcpu;
  const hasWave32 = (mcpu: string | undefined): boolean | undefined =>
    Target.get(isa, { mcpu })?.waveSizes.includes(32);
  const naming = commands.filter(({ mcpu }) => mcpu?.name === chosen);
  const exact = naming.filter(({ mattr }) => mattr === settings.mattr);
  const similar = commands.filter(({ mcpu }) => hasWave32(mcpu?.name) === hasWave32(chosen));
  return [exact, naming, similar].find((some) => some.length > 0) ?? commands;
}

function join(...lists: (string | undefined)[]): string {
  return lists.filter(Boolean).join(',');
}

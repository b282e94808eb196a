// What a function is checked for and why, for the status bar.
import type { AssumedGpu, Assumptions, Settings } from '@amdgpu-mir/shared';
import type { Stage } from '../mir/stage.ts';
import { waveSizeIn, type Subtarget } from '../mir/subtargets.ts';
import { parseTargetId } from '../target/target-id.ts';
import type { FunctionContext } from '../rules/rule.ts';
import type { MirDocument, PlacedFunction } from '../workspace/document.ts';

/** Where each setting that has a value was set, as in "in the settings"; and the settings file that excludes the file. */
export type SettingSources = Partial<Record<keyof Settings | 'excludedBy', string>>;

type Where = (key: keyof Settings) => string;

export function assumptionsOf(document: MirDocument, placed: PlacedFunction, sources: SettingSources): Assumptions {
  const context = document.contextOf(placed);
  const { subtargets, stage, settings } = context;
  const where: Where = (key) => sources[key] ?? 'in the settings';
  const gpus = subtargets.filter(({ origin }) => origin !== 'none').map((each) => describe(each, context, where));
  return {
    // RUN lines that differ only in llc's other options are one entry.
    gpus: [...new Map(gpus.map((gpu) => [`${gpu.name} ${gpu.mattr}`, gpu])).values()],
    llvm: document.release.major,
    llvmReason:
      document.reasonForRelease + (settings.llvm === String(document.release.major) ? ` ${where('llvm')}` : ''),
    stage: nameOfStage(stage),
    stageReason: stage.isChosen ? `${stage.reason} ${where('stage')}` : stage.reason,
    isStageAssumed: stage.assumed.length > 0,
    notes: sources.excludedBy
      ? [`${sources.excludedBy} excludes this file, so it gets no diagnostics.`]
      : [...new Set(notesOn(context, where))],
  };
}

function describe(subtarget: Subtarget, context: FunctionContext, where: Where): AssumedGpu {
  const { name, waveSize, waveSizes, spec } = subtarget.target;
  return {
    name,
    reason: reasonForGpu(subtarget, where),
    waveSize,
    waveSizeReason: reasonForWaveSize(subtarget, context, where),
    waveSizes,
    mattr: spec.mattr ?? '',
  };
}

function reasonForGpu({ origin, target }: Subtarget, where: Where): string {
  if (origin === 'function-attribute') return 'the function has a "target-cpu" attribute';
  if (origin === 'user') return `it is chosen ${where('mcpu')}`;
  if (origin === 'default-setting') return `it is the default ${where('defaultMcpu')}`;
  if (origin === 'directive') return 'a directive or the metadata names it';
  if (origin === 'triple') return "the IR's triple names it";
  if (origin === 'command-line') return "the log's command line names it";
  return target.spec.mcpu ? 'a RUN line names it' : 'a RUN line has no -mcpu';
}

function reasonForWaveSize(
  { target, attributes, commands }: Subtarget,
  { settings, fn }: FunctionContext,
  where: Where,
): string {
  const { waveSize, waveSizes, name, spec } = target;
  const { isAssembly } = fn.info;
  if (waveSizes.length === 1 && waveSizes[0] === waveSize) return `${name} has no other`;
  if (waveSizeIn(attributes.get('target-features')) === waveSize)
    return isAssembly
      ? 'the kernel descriptor, the metadata or the code shows it'
      : 'the function has it in its "target-features" attribute';
  if (Number(settings.waveSize) === waveSize) return `it is chosen ${where('waveSize')}`;
  if (waveSizeIn(settings.mattr) === waveSize) return `it is among the features chosen ${where('mattr')}`;
  if (waveSizeIn(spec.mattr) !== waveSize) return `it is the default of ${name}`;
  return commands[0]?.isOfLog ? "the log's command line asks for it" : "a RUN line's -mattr asks for it";
}

function* notesOn({ subtargets, settings, fn }: FunctionContext, where: Where): Generator<string> {
  const chosen = parseTargetId(settings.mcpu).mcpu;
  const chosenSize = Number(settings.waveSize) || waveSizeIn(settings.mattr);
  for (const { origin, target, attributes } of subtargets) {
    const { name, waveSize, waveSizes, spec } = target;
    if (origin === 'none') {
      const unknown = attributes.get('target-cpu') || chosen;
      if (unknown) yield `LLVM ${target.isa.llvmVersion} has no GPU '${unknown}'.`;
      continue;
    }
    if (origin === 'function-attribute' && chosen && chosen !== name)
      yield `${chosen} is chosen ${where('mcpu')}, but the function's "target-cpu" attribute overrides it.`;
    if (origin === 'run-line' && !spec.mcpu)
      yield "A RUN line has no -mcpu, so for it only llc's generic GPU is checked, not the hazards of any later GPU.";
    if (chosenSize && chosenSize !== waveSize) {
      const cause = waveSizes.includes(chosenSize)
        ? 'the function\'s "target-features" attribute overrides it'
        : `${name} does not have it`;
      yield `Wave${chosenSize} is chosen ${where(settings.waveSize === 'auto' ? 'mattr' : 'waveSize')}, but ${cause}.`;
    }
  }
  if (settings.stage === 'final' && fn.hasVirtualRegisters)
    yield `The stage is set to 'final' ${where('stage')}, but code with virtual registers has no missing waits yet.`;
}

function nameOfStage({ waits }: Stage): string {
  const due = Object.keys(waits).filter((group) => waits[group as keyof typeof waits] === 'due');
  if (due.length === Object.keys(waits).length) return 'final';
  if (due.length > 0) return `${due.join(' and ')} due`;
  return waits.hazard === 'early' ? 'before allocation' : 'before waits';
}

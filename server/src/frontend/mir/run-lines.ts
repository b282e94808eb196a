// What the llc commands of RUN lines, or a log's own command line, say of the target and the passes.
import { isFileCheck, optionValues, parseRunLines, type Argument, type RunComment, type ShellCommand } from './lit.ts';
import { gpuOfTriple } from '../../target/triple.ts';
import type { LlcCommand } from '../../mir/llc-command.ts';

/** llvm-reduce takes llc's target flags too. */
const LLC = /(?:^|[/\\%{_-])(?:llc|llvm-reduce)(?:[_.-][\w.-]*|\})?$/i;
/** These take `-mcpu` and read something other than MIR. */
const OTHER_TOOL = /(?:^|[/\\%])(?:opt|llvm-(?:mc|mca|objdump|exegesis)|ld\.lld)(?:-\d+|\.exe)?$/;
const CLANG = /(?:^|[/\\%])(?:(?:amd)?clang(?:\+\+|_cc1)?|hipcc)(?:-\d+|\.exe)?$/;
const GPU_OPTIONS = ['mcpu', 'offload-arch', 'target-cpu'];

export function parseLlcCommands(comments: readonly RunComment[]): LlcCommand[] {
  const logLines = new Set(comments.filter(({ keyword }) => keyword === 'LOG').map(({ line }) => line));
  return parseRunLines(comments).flatMap(({ line, commands }) =>
    commands.flatMap((command) => (compiles(command, logLines.has(line)) ? read(command, logLines.has(line)) : [])),
  );
}

/** For an assembly file: the commands that name a GPU, such as llvm-mc's and clang's. */
export function parseAssemblerCommands(comments: readonly RunComment[]): LlcCommand[] {
  const commands = parseRunLines(comments).flatMap((each) => each.commands);
  return commands.flatMap((command) => (isFileCheck(command) ? [] : read(command, false))).filter(({ mcpu }) => mcpu);
}

/** The commands that read one part of a file that `split-file` cuts. All of them, if none is seen to. */
export function commandsOfPart(commands: readonly LlcCommand[], part: string): readonly LlcCommand[] {
  const own = commands.filter(({ paths }) => paths.some((path) => `/${path}`.endsWith(`/${part}`)));
  return own.length > 0 ? own : commands;
}

/** A wrapper of llc may have any name, so its options tell. */
function compiles(command: ShellCommand, isOfLog: boolean): boolean {
  const program = command.words[0]!.text;
  if (isFileCheck(command) || OTHER_TOOL.test(program)) return false;
  if (CLANG.test(program)) return isOfLog;
  const hasLlcOption = optionValues(command, 'mcpu', 'mtriple', 'run-pass', 'start-before', 'start-after').length > 0;
  return hasLlcOption || LLC.test(program) || command.words.some(({ text }) => /(?:^|[/%])llc(?:-\d+)?$/.test(text));
}

/** One command for each GPU: clang compiles for every `--offload-arch`. */
function read(command: ShellCommand, isOfLog: boolean): LlcCommand[] {
  const { words, expectsFailure } = command;
  const texts = (...names: readonly string[]): string[] => optionValues(command, ...names).map(({ text }) => text);
  const offloads = optionValues(command, 'offload-arch').flatMap((list) =>
    list.text.split(',').map((text) => ({ ...list, text })),
  );
  // With an offload GPU, the triple is the host's.
  const triple =
    offloads.length > 0
      ? undefined
      : (optionValues(command, 'mtriple', 'triple', 'target').at(-1) ?? optionValues(command, 'march').at(-1));
  const named =
    optionValues(command, ...GPU_OPTIONS).at(-1) ?? (triple && { ...triple, text: gpuOfTriple(triple.text) ?? '' });
  const waveSize = words.flatMap(({ text }) => (text === '-mwavefrontsize64' ? '+wavefrontsize64' : []));
  const options = words.flatMap(({ text }) => {
    const [, name, value = 'true'] = /^--?(amdgpu-[\w-]+)(?:=(.*))?$/.exec(text) ?? [];
    return name ? [[name, value] as const] : [];
  });
  // `-start-before=greedy,1` names an instance of the pass.
  const passIn = (option: string): string | undefined => texts(option).at(-1)?.split(',')[0];
  return (offloads.length > 0 ? offloads : [named]).map((mcpu: Argument | undefined) => ({
    line: words[0]!.line,
    isOfLog,
    triple: triple?.text,
    mcpu: mcpu?.text ? { line: mcpu.line, start: mcpu.start, end: mcpu.end, name: mcpu.text } : undefined,
    mattr: [...texts('mattr', 'target-feature'), ...waveSize].join(','),
    passes: texts('run-pass', 'passes', 'start-before', 'stop-after').flatMap((list) => list.match(/[\w-]+/g) ?? []),
    startBefore: passIn('start-before'),
    startAfter: passIn('start-after'),
    options: Object.fromEntries(options),
    paths: words.slice(1).flatMap(({ text }) => (text.startsWith('-') ? [] : text.replace(/^</, ''))),
    expectsFailure,
  }));
}

// Reads the llc commands out of a lit test's RUN lines. They are only ever read, never run.
import type { RunComment } from './directives.ts';
import type { Span } from './source.ts';
import { gpuOfTriple } from './triple.ts';

export interface LlcCommand {
  /** The first line of the command. */
  readonly line: number;
  readonly triple: string | undefined;
  readonly mcpu: (Span & { readonly line: number; readonly name: string }) | undefined;
  readonly mattr: string;
  /** The passes that it names as ones to run: by `-run-pass`, `-passes`, `-start-before` or `-stop-after`. */
  readonly passes: readonly string[];
  readonly startAfter: string | undefined;
  /** It begins with `not`: the test expects llc to fail. */
  readonly expectsFailure: boolean;
}

interface Argument extends Span {
  readonly line: number;
  readonly text: string;
}

export function parseLlcCommands(comments: readonly RunComment[]): LlcCommand[] {
  const commands: Argument[][] = [[]];
  for (const { line, column, command } of comments) {
    const continues = command.trimEnd().endsWith('\\');
    const code = continues ? command.trimEnd().slice(0, -1) : command;
    for (const { 0: text, index } of code.matchAll(/(?:"[^"]*"|'[^']*'|[^\s"'|;])+|[|;]/g)) {
      if (/^(?:[|;]|&&)$/.test(text)) commands.push([]);
      else commands.at(-1)!.push({ line, text, start: column + index, end: column + index + text.length });
    }
    if (!continues) commands.push([]);
  }
  return commands.flatMap((words) => readLlcCommand(words) ?? []);
}

function readLlcCommand(words: readonly Argument[]): LlcCommand | undefined {
  // llvm-reduce and others take llc's target flags too.
  const program = words.findIndex(({ text }) => /(?:^|[/%])(?:llc(?:-\d+|\.exe)?|llvm-reduce)$/.test(text));
  if (program < 0) return undefined;
  const values = (...names: readonly string[]): Argument[] =>
    words.flatMap((word, index) => {
      const flag = /^--?([\w-]+)(=|$)/.exec(word.text);
      if (!flag || !names.includes(flag[1]!)) return [];
      const value = flag[2]
        ? { ...word, text: word.text.slice(flag[0].length), start: word.start + flag[0].length }
        : words[index + 1];
      return value ? [{ ...value, text: value.text.replace(/["']/g, '') }] : [];
    });
  const texts = (...names: readonly string[]): string[] => values(...names).map(({ text }) => text);
  const triple = values('mtriple').at(-1) ?? values('march').at(-1);
  const mcpu = values('mcpu').at(-1) ?? (triple && { ...triple, text: gpuOfTriple(triple.text) ?? '' });
  return {
    line: words[0]!.line,
    triple: triple?.text,
    mcpu: mcpu?.text ? { line: mcpu.line, start: mcpu.start, end: mcpu.end, name: mcpu.text } : undefined,
    mattr: texts('mattr').join(','),
    passes: texts('run-pass', 'passes', 'start-before', 'stop-after').flatMap((list) => list.match(/[\w-]+/g) ?? []),
    startAfter: texts('start-after').at(-1),
    expectsFailure: words.slice(0, program).some(({ text }) => text === 'not'),
  };
}

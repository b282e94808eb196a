// Reads a lit test's RUN lines into pipelines of commands. They are only ever read, never run.
import type { Span } from '../../text/source.ts';

/** One line that speaks to lit. `LOG` stands for the command line that a log shows. */
export interface RunComment {
  readonly kind: 'run';
  /** `RUN` unless given. */
  readonly keyword?: 'RUN' | 'DEFINE' | 'REDEFINE' | 'XFAIL' | 'END' | 'LOG';
  readonly line: number;
  /** The column at which `command` starts. */
  readonly column: number;
  readonly command: string;
}

/** One word of a command, without its quotes. A word that a substitution gave has the place of its definition. */
export interface Argument extends Span {
  readonly line: number;
  readonly text: string;
}

export interface ShellCommand {
  /** The program and its arguments, without a leading `not` or `env`. */
  readonly words: readonly Argument[];
  /** It stands after `not`. */
  readonly expectsFailure: boolean;
  /** It reads the output of the command before it. */
  readonly isPiped: boolean;
}

/** One RUN line with its continuation lines. */
export interface RunLine {
  readonly line: number;
  readonly commands: readonly ShellCommand[];
}

/** A word as written, or an operator. */
type Token = Argument;

const KEYWORD = /^\s*(?:[#;]+|\/\/)\s*(?:(RUN|DEFINE|REDEFINE|XFAIL):|END\.\s*$)/;
const TOKEN = /\|\||&&|[|;]|(?:"[^"]*"|'[^']*'|[^\s"'|;])+/g;
const OPERATOR = /^(?:\|\|?|&&|;)$/;
const SUBSTITUTION = /%\{[\w:-]+\}/g;
/** Definitions that each use the next twice would otherwise grow without bound. */
const MAX_TOKENS = 2000;
const MAX_WORD_LENGTH = 2000;

export function runCommentOn(text: string, line: number): RunComment | undefined {
  const found = KEYWORD.exec(text);
  if (!found) return undefined;
  const [prefix, keyword = 'END'] = found;
  const column = prefix.length;
  return { kind: 'run', keyword: keyword as RunComment['keyword'], line, column, command: text.slice(column) };
}

export function parseRunLines(comments: readonly RunComment[]): RunLine[] {
  const runLines: RunLine[] = [];
  const definitions = new Map<string, readonly Token[]>();
  let tokens: Token[] = [];
  for (const [index, { keyword = 'RUN', line, column, command }] of comments.entries()) {
    if (keyword === 'END') break;
    if (keyword === 'XFAIL') continue;
    const continues = command.trimEnd().endsWith('\\');
    let code = continues ? command.trimEnd().slice(0, -1) : command;
    // The `=` of a definition needs no blanks around it.
    if (keyword.endsWith('DEFINE') && tokens.length === 0) code = code.replace('=', ' ');
    for (const { 0: text, index: start } of code.matchAll(TOKEN))
      tokens.push({ line, text, start: column + start, end: column + start + text.length });
    if (continues && index < comments.length - 1) continue;
    const [first, ...rest] = tokens;
    if (first && keyword.endsWith('DEFINE')) definitions.set(first.text, rest);
    else if (first) runLines.push({ line: first.line, commands: commandsOf(substitute(tokens, definitions)) });
    tokens = [];
  }
  return runLines;
}

/** What the test expects of its own text, if anything: its faults are then there on purpose. */
export function expectationOf(comments: readonly RunComment[]): 'FileCheck' | 'failure' | undefined {
  const commands = parseRunLines(comments).flatMap((runLine) => runLine.commands);
  if (commands.some(isFileCheck)) return 'FileCheck';
  const fails = commands.some((each) => each.expectsFailure) || comments.some(({ keyword }) => keyword === 'XFAIL');
  return fails ? 'failure' : undefined;
}

/** Also as `%FileCheck`, `FileCheck-22` or with a path. */
export function isFileCheck({ words: [program] }: ShellCommand): boolean {
  return /(?:^|[/\\%{])filecheck[\w.}-]*$/i.test(program?.text ?? '');
}

/** The values of an LLVM option, which takes one dash or two, and its value after `=` or as the next word. */
export function optionValues({ words }: ShellCommand, ...names: readonly string[]): Argument[] {
  return words.flatMap((word, index) => {
    const flag = /^--?([\w-]+)(=|$)/.exec(word.text);
    if (!flag || !names.includes(flag[1]!)) return [];
    if (!flag[2]) return words[index + 1] ?? [];
    return { ...word, text: word.text.slice(flag[0].length), start: Math.min(word.start + flag[0].length, word.end) };
  });
}

/** As in lit, each definition is applied once, the latest first, so it may use those before it. */
function substitute(tokens: readonly Token[], definitions: ReadonlyMap<string, readonly Token[]>): readonly Token[] {
  let result = tokens;
  for (const [name, value] of [...definitions].reverse()) {
    if (result.length > MAX_TOKENS) break;
    result = result.flatMap((token) => {
      if (token.text === name) return value;
      if (!token.text.includes(name) || token.text.length > MAX_WORD_LENGTH) return token;
      const inner = value.map(({ text }) => text).join(' ');
      const text = token.text.replace(SUBSTITUTION, (used) => (used === name ? inner : used));
      return Array.from(text.matchAll(TOKEN), ([part]) => ({ ...token, text: part }));
    });
  }
  return result;
}

function commandsOf(tokens: readonly Token[]): ShellCommand[] {
  const groups = [{ words: [] as Argument[], isPiped: false }];
  for (let index = 0; index < tokens.length; index++) {
    const token = tokens[index]!;
    // Both branches of `%if feature %{ ... %} %else %{ ... %}` are read, since the features are not known.
    if (token.text === '%if') while (index < tokens.length && !tokens[index]!.text.startsWith('%{')) index++;
    else if (OPERATOR.test(token.text)) groups.push({ words: [], isPiped: token.text === '|' });
    else if (!/^%(?:[{}]|else)$/.test(token.text))
      groups.at(-1)!.words.push({ ...token, text: token.text.replace(/"([^"]*)"|'([^']*)'/g, '$1$2') });
  }
  return groups.flatMap(({ words, isPiped }) => {
    const program = words.findIndex(({ text }) => !/^(?:%?not|!|--crash|env|\w+=.*)$/.test(text));
    if (program < 0) return [];
    const expectsFailure = words.slice(0, program).some(({ text }) => /^(?:%?not|!)$/.test(text));
    return { words: words.slice(program), expectsFailure, isPiped };
  });
}

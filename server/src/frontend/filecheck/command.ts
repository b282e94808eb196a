// What a RUN line asks of FileCheck.
import { isFileCheck, optionValues, type Argument, type RunLine, type ShellCommand } from '../mir/lit.ts';

export interface FileCheckCommand {
  /** The default, `CHECK`, has the place of the program's name. */
  readonly prefixes: readonly Argument[];
  readonly commentPrefixes: readonly string[];
  /** Its directives are those of this file, and no substitution hides a prefix. */
  readonly readsThisFile: boolean;
  readonly allowsUnusedPrefixes: boolean;
  /** It must succeed, and no option changes how it matches. */
  readonly isPlain: boolean;
  /** The commands whose output it reads, in the order of the pipe. */
  readonly pipe: readonly ShellCommand[];
}

const PREFIX_OPTIONS = ['check-prefix', 'check-prefixes'];
/** An implicit CHECK-NOT or a variable's scope can only make more checks fail. */
const PLAIN_OPTION =
  /^--?(?:check-prefix(?:es)?|comment-prefixes|allow-unused-prefixes|enable-var-scope|implicit-check-not|dump-input[\w-]*|vv?)(?:=|$)/;

export function fileCheckCommandsOf(runLines: readonly RunLine[]): FileCheckCommand[] {
  return runLines.flatMap(({ commands }) =>
    commands.flatMap((command, index) => {
      if (!isFileCheck(command)) return [];
      const first = commands.findLastIndex(({ isPiped }, at) => at <= index && !isPiped);
      return read(command, commands.slice(Math.max(first, 0), index));
    }),
  );
}

function read(command: ShellCommand, pipe: readonly ShellCommand[]): FileCheckCommand {
  const [program, ...words] = command.words;
  const prefixes = optionValues(command, ...PREFIX_OPTIONS).flatMap(entriesOf);
  const comments = optionValues(command, 'comment-prefixes').flatMap(entriesOf);
  return {
    prefixes: prefixes.length > 0 ? prefixes : [{ ...program!, text: 'CHECK' }],
    commentPrefixes: comments.length > 0 ? comments.map(({ text }) => text) : ['COM', 'RUN'],
    readsThisFile:
      words.some(({ text }) => text === '%s') &&
      !words.some(({ text }) => /^%(?![sSt]\b)/.test(text)) &&
      prefixes.every(({ text }) => /^[\w-]+$/.test(text)),
    allowsUnusedPrefixes: words.some(({ text }) => /^--?allow-unused-prefixes(?:=true|=1)?$/.test(text)),
    isPlain: !command.expectsFailure && words.every(({ text }) => !text.startsWith('-') || PLAIN_OPTION.test(text)),
    pipe,
  };
}

/** With quotes or a substitution, each entry has the place of the whole list. */
function entriesOf(list: Argument): Argument[] {
  const isAsWritten = list.end - list.start === list.text.length;
  return Array.from(list.text.matchAll(/[^,]+/g), ({ 0: text, index }) =>
    isAsWritten
      ? { ...list, text, start: list.start + index, end: list.start + index + text.length }
      : { ...list, text },
  );
}

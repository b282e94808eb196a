// What a log has around its dumps: a test runner's prefixes, colour codes, and the command that made it.
import { runCommentOn, type RunComment } from './lit.ts';

/** A line with which LLVM opens or closes a dump. */
export interface Delimiter {
  readonly kind: 'banner' | 'title' | 'end';
  /** What stands before it, such as a timestamp. Like `text`, it is without colour codes. */
  readonly prefix: string;
  readonly text: string;
}

const ESCAPE = '\u001B';
const COLOUR = new RegExp(String.raw`${ESCAPE}\[[\d;?]*[A-Za-z]`, 'g');
const DELIMITER = /((?:[#;] )?\*\*\* IR Dump (?:After|Before) .*\*\*\*)|# (?:(M)|End m)achine code for function\b/;
/** lit's, Docker's and GitHub's. */
const PREFIX_LIKE_COMMENT = /# \||#\d+ |##\[/g;
const COMMENT_OR_STRING = /[#;"`]|\/\//;
const LONGEST_PREFIX = 200;

/** Any prefix is taken, except one that makes the line a comment, such as a CHECK line. */
export function delimiterOn(line: string | undefined): Delimiter | undefined {
  if (!line || (!line.includes('# ') && !line.includes('***'))) return undefined;
  const plain = line.includes(ESCAPE) ? line.replace(COLOUR, '') : line;
  const found = DELIMITER.exec(plain);
  if (!found || found.index > LONGEST_PREFIX) return undefined;
  const [prefix, text] = [plain.slice(0, found.index), plain.slice(found.index).trimEnd()];
  const isCommentInBody = text.startsWith(';') && /^[ \t]/.test(prefix);
  if (isCommentInBody || COMMENT_OR_STRING.test(prefix.replace(PREFIX_LIKE_COMMENT, ''))) return undefined;
  return { kind: found[1] ? 'banner' : found[2] ? 'title' : 'end', prefix, text };
}

/** A section's lines with their prefixes and colour codes blanked, so that columns stay. */
export function withoutPrefixes(section: readonly string[]): readonly string[] {
  const { prefix = '' } = delimiterOn(section[1]) ?? delimiterOn(section[0]) ?? delimiterOn(section.at(-1)) ?? {};
  const lines = section.map(withoutColours);
  if (prefix.trim() === '') return lines;
  // The numbers in a prefix change from line to line, and its blanks with their width.
  const parts = prefix
    .match(/\d+|\S/g)!
    .map((part) => (/\d/.test(part) ? String.raw`\d+(?!\d)` : part.replace(/\W/, '\\$&')));
  const pattern = new RegExp(String.raw`^\s*${parts.join(String.raw`\s*`)}`);
  return lines.map((line) => line.replace(pattern, (found) => ' '.repeat(found.length)));
}

/** A code within a word, as grep puts it, becomes blanks after the word. */
function withoutColours(line: string): string {
  if (!line.includes(ESCAPE)) return line;
  return line.replace(/\S+/g, (word) => {
    const indent = word.replace(COLOUR, (code) => ' '.repeat(code.length)).search(/\S|$/);
    return (' '.repeat(indent) + word.replace(COLOUR, '')).padEnd(word.length);
  });
}

/** One command line of a log, with its continuation lines. */
export interface LogCommand {
  readonly comments: readonly RunComment[];
  /** It is from a crash's stack dump, which follows the dumps that it speaks of. */
  readonly followsDumps: boolean;
}

const MAY_BE_COMMAND = /llc|clang|hipcc|\$ /;
const COMPILER = /(?<=^|\s)["']?(?:[^\s"']*[\\/])?(?:llc|(?:amd)?clang(?:\+\+)?|hipcc)(?:-\d+|\.exe)?["']?\s/;
const PROMPT = /(?<=\$ )\S/;

export function findLogCommands(section: readonly string[]): LogCommand[] {
  const commands: LogCommand[] = [];
  for (let line = 0; line < section.length; line++) {
    if (!MAY_BE_COMMAND.test(section[line]!)) continue;
    const text = withoutColours(section[line]!);
    const isRunLine = runCommentOn(text, line) !== undefined && !text.includes('RUN: at line');
    const start = isRunLine ? undefined : (COMPILER.exec(text) ?? PROMPT.exec(text))?.index;
    if (start === undefined) continue;
    const comments: RunComment[] = [{ kind: 'run', keyword: 'LOG', line, column: start, command: text.slice(start) }];
    while (section[line]!.trimEnd().endsWith('\\') && line + 1 < section.length)
      comments.push({ kind: 'run', keyword: 'LOG', line: ++line, column: 0, command: withoutColours(section[line]!) });
    commands.push({ comments, followsDumps: text.includes('Program arguments:') });
  }
  return commands;
}

// Prepares a file's lines: blanks their comments, and what a listing or the C preprocessor has besides assembly.
import { CommentBlanker } from './comments.ts';
import type { AsmProblem, SourceLine } from './statement.ts';

const LISTING_HEADER = /file format elf\d*-amdgpu|^Disassembly of section /;
const LISTING_LABEL = /^(?:[\da-f]{8,16} )?<.+>:$/;
const LISTING_ADDRESS = /\/\/ ([\dA-F]{12}):/;
/** `# if it is zero` is a comment. */
const PREPROCESSOR =
  /^\s*#(?:(if|ifdef|ifndef|elif|else|endif|define|include)\b|\s+(ifdef|ifndef|endif|define|include)(?:\s+[\w<"]|$))/;

export function isListing(lines: readonly string[]): boolean {
  return lines.slice(0, 100).some((line) => LISTING_HEADER.test(line) || LISTING_ADDRESS.test(line));
}

/** `<name>:` becomes `"name":`, in the same columns. */
export function readListing(lines: readonly string[]): SourceLine[] {
  const blanker = new CommentBlanker();
  return lines.map((raw, line) => {
    const isCode = /^(?:\s+[a-z.]|\.[a-z])/.test(raw) && !raw.trimStart().startsWith('...');
    const text = LISTING_LABEL.test(raw)
      ? `${' '.repeat(raw.indexOf('<'))}"${raw.slice(raw.indexOf('<') + 1, -2).replace(/["\\]/g, '_')}":`
      : blanker.blank(isCode ? raw : '');
    const address = LISTING_ADDRESS.exec(raw)?.[1];
    return { text, line, file: undefined, address: address ? parseInt(address, 16) : undefined, uses: 0 };
  });
}

/** Of an `#if`, only the first branch is read, unless that is `#if 0`. `warn` hears of what is not evaluated. */
export function readSource(
  lines: readonly string[],
  file: string | undefined,
  warn: (problem: Omit<AsmProblem, 'place' | 'kind'>, source: SourceLine) => void,
): SourceLine[] {
  const blanker = new CommentBlanker();
  const branches: ('taken' | 'awaited' | 'past')[] = [];
  let continues = false;
  let hasDefinitions = false;
  return lines.map((raw, line): SourceLine => {
    const found = blanker.isInComment || !raw.includes('#') ? null : PREPROCESSOR.exec(raw);
    const directive = found?.[1] ?? found?.[2];
    const isSkipped = continues || branches.some((branch) => branch !== 'taken');
    const text = blanker.blank(raw);
    continues = (continues || directive !== undefined) && raw.endsWith('\\');
    if (directive) {
      const isOff = /^\s*#\s*if\s+0\s*$/.test(raw);
      if (directive.startsWith('if')) branches.push(isOff ? 'awaited' : 'taken');
      else if (directive === 'endif') branches.pop();
      else if (directive.startsWith('el')) branches.push(branches.pop() === 'awaited' ? 'taken' : 'past');
      const isNews = directive === 'define' ? !hasDefinitions : /^(?:i|elif)/.test(directive) && !isOff;
      hasDefinitions ||= directive === 'define';
      const effect = /if/.test(directive) ? 'only the first branch is checked' : 'its macros are not expanded';
      const message = `The C preprocessor is not run, so ${effect}; check the output of clang -E instead`;
      const span = { start: raw.indexOf('#'), end: raw.trimEnd().length };
      if (isNews && !isSkipped) warn({ message, span }, { text: raw, line, file, address: undefined, uses: 1 });
    }
    return { text: isSkipped ? '' : text, line, file, address: undefined, uses: 0 };
  });
}

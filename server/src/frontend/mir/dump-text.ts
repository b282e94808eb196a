// A dump's text without what depends on when it was printed, so that two dumps differ only by what a pass did.
import { delimiterOn, withoutPrefixes } from './log.ts';

const UNINFORMATIVE = /^(?:; predecessors:|save\/restore points:|(?:save|restore) points are empty)/;
const UNINDENTED = /^(?:bb\.\d|Frame Objects:|Function Live Ins:|Constant Pool:|Jump Tables:)/;

/** One for each line of a machine function's dump: without prefixes, slot indexes, banner and title. */
export function printedLines(section: readonly string[]): string[] {
  let isInBundle = false;
  return withoutPrefixes(section).map((line, index) => {
    const text = line.replace(/^\s*\d+B(?=\s)/, '').trim();
    if (text === '' || UNINFORMATIVE.test(text) || delimiterOn(section[index])) return '';
    if (text === '}') isInBundle = false;
    const indent = UNINDENTED.test(text) ? '' : isInBundle ? '    ' : '  ';
    if (text.endsWith('{')) isInBundle = true;
    return indent + text;
  });
}

/** Attribute groups and metadata are numbered anew each time that IR is printed. */
export function comparableIr(lines: readonly string[]): string[] {
  return lines.map((line) => {
    const text = line.replace(/ #\d+\b|\s+; preds = .*/g, '').replace(/!\d+\b/g, '!_');
    return /^\s*(?:$|\}|define\b|\S+:)/.test(text) ? text.trim() : `  ${text.trim()}`;
  });
}

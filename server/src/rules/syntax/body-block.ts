// A body is a literal block of YAML, which ends at the first line that is indented too little.
import { indentOf, replaceSpan } from '../../frontend/mir/lines.ts';
import type { MachineFunction } from '../../mir/machine-function.ts';
import { rangeOn, type Span, type TextEdit } from '../../text/source.ts';
import type { FunctionCheck, FunctionContext } from '../rule.ts';
import { notRead } from './framing.ts';
import { LINE_RULES } from './line-errors.ts';
import { asMir } from '../../frontend/mir/mir-function.ts';

const INDENT = '  ';

export const bodyBlock: FunctionCheck = {
  rules: [LINE_RULES['syntax-error'], notRead],
  run(context) {
    const { header, lines, body, info } = asMir(context.fn);
    if (info.banner) return;
    for (const { key, value } of header.entries) {
      if (key.value !== 'body' || (value.kind === 'scalar' && value.value.trim() === '')) continue;
      const message =
        body.key < lines.length
          ? "This second body is not checked: start its function with '---'"
          : "This body is not checked: write 'body: |', with its lines indented below";
      context.report(notRead, { range: key.range, message });
    }
    if (body.key < lines.length) checkBlock(context);
  },
};

function checkBlock(context: FunctionContext): void {
  const { fn } = context;
  const { lines, body, bodyLines } = asMir(fn);
  const fail = (line: number, span: Span, message: string, title: string, edits: () => TextEdit[]): void =>
    context.report(LINE_RULES['syntax-error'], {
      range: rangeOn(line, span),
      message,
      fixes: [{ title, isSafe: true, isIndependent: true, edits }],
    });
  const [{ length: afterStyle }, keyIndent, style] = /^( *)body[ \t]*:[ \t]*(.)/.exec(lines[body.key]!)!;
  if (style === '>') {
    const span = { start: afterStyle - 1, end: afterStyle };
    const message = "YAML joins the lines of a body that starts with '>', and llc refuses the result";
    fail(body.key, span, message, "Write '|'", () => [replaceSpan(body.key, span, '|')]);
  }

  const isCode = (line: number): boolean => !/^\s*(?:#|$)/.test(lines[line]!);
  let [first, last] = [body.start, body.end - 1];
  while (first <= last && !isCode(first)) first++;
  while (last > first && !isCode(last)) last--;
  if (first > last) return;
  const stated = /^[-+]?(\d)/.exec(lines[body.key]!.slice(afterStyle))?.[1];
  const width = stated ? keyIndent!.length + Number(stated) : /^ */.exec(lines[first]!)![0].length;
  const rest = (line: number): Span => ({ start: indentOf(fn, line).length, end: lines[line]!.length });
  if (width <= keyIndent!.length) {
    const cause = indentOf(fn, first).includes('\t') ? 'with spaces, not tabs' : "more than 'body:'";
    const message = `YAML ends the body here: its lines must be indented ${cause}`;
    return fail(first, rest(first), message, 'Indent the body with spaces', () =>
      indenting(fn, first, last, keyIndent!),
    );
  }

  if (asMir(fn).tally.leastIndent >= width) return;
  const indent = ' '.repeat(width);
  const hasLabel = fn.blocks[0]?.label !== undefined;
  for (let line = body.start; line <= last; line++) {
    const text = lines[line]!;
    if (text.startsWith(indent) || /^ *$/.test(text)) continue;
    const own = { start: 0, end: indentOf(fn, line).length };
    if (text[own.end] === '#') {
      const message =
        "A '#' comment ends the body here, and llc refuses what follows. Comments in a body start with ';'";
      const marker = { start: 0, end: own.end + 1 };
      fail(line, { ...marker, start: own.end }, message, "Write an indented ';'", () => [
        replaceSpan(line, marker, `${indent};`),
      ]);
    } else if (own.end === text.length) {
      const message = 'YAML ends the body here: this blank line holds a tab';
      fail(line, own, message, 'Remove the tab', () => [replaceSpan(line, own, '')]);
    } else if (hasLabel && !bodyLines[line - body.start]!.error) {
      const message = `YAML ends the body here: each of its lines must start with at least ${width} spaces, as the first does`;
      fail(line, rest(line), message, 'Indent it', () => [replaceSpan(line, own, indent)]);
    }
  }
}

/** Keeps the lines' indentation relative to each other. */
function indenting(fn: MachineFunction, first: number, last: number, keyIndent: string): TextEdit[] {
  const spaces = (line: number): string => indentOf(fn, line).replaceAll('\t', INDENT);
  const added = spaces(first).length > keyIndent.length ? '' : keyIndent + INDENT;
  return fn.lines.slice(first, last + 1).flatMap((text, offset) => {
    const line = first + offset;
    const span = { start: 0, end: indentOf(fn, line).length };
    return text === '' ? [] : [replaceSpan(line, span, text.trim() === '' ? '' : added + spaces(line))];
  });
}

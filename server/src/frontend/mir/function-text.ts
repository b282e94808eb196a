import { readDump } from './dump.ts';
import { joinHeaders, parseHeader, scalarAt } from './header.ts';
import type { CommonEnds } from '../../text/line-list.ts';
import { endOfBody, findBody } from './sections.ts';
import type { FunctionText } from '../../mir/machine-function.ts';

/** Cuts a function's section into header and body. `ends` is what its lines share with those of `previous`. */
export function readFunctionText(lines: readonly string[], previous?: FunctionText, ends?: CommonEnds): FunctionText {
  const dump = readDump(lines);
  if (dump) return { ...dump, name: scalarAt(dump.header, 'name')?.value ?? '' };
  if (previous && ends && isEditOfBody(lines, previous, ends)) {
    return {
      ...previous,
      lines,
      body: { ...previous.body, end: previous.body.end + lines.length - previous.lines.length },
    };
  }
  const body = findBody(lines);
  const header = joinHeaders([parseHeader(lines.slice(0, body.key), 0), parseHeader(lines.slice(body.end), body.end)]);
  return { lines, name: scalarAt(header, 'name')?.value ?? '', header, body, banner: undefined };
}

/** Keys after the body would move with its lines. */
function isEditOfBody(lines: readonly string[], previous: FunctionText, { prefix, suffix }: CommonEnds): boolean {
  const { body, banner } = previous;
  const linesAfterBody = previous.lines.length - body.end;
  if (banner || body.key === previous.lines.length || prefix < body.start || prefix > body.end) return false;
  if (linesAfterBody > Math.min(suffix, 1) || (linesAfterBody === 1 && !previous.lines[body.end]!.startsWith('...')))
    return false;
  return endOfBody(lines, body.key, prefix, lines.length - suffix) === lines.length - suffix;
}

import { readDump } from '../syntax/dump.ts';
import { joinHeaders, parseHeader, scalarAt, type Header } from '../syntax/header.ts';
import { commonEnds, findBody } from '../syntax/sections.ts';
import type { FunctionText } from './machine-function.ts';

/** Cuts a function's section into header and body. An edit within the body keeps the previous header. */
export function readFunctionText(lines: readonly string[], previous?: FunctionText): FunctionText {
  const dump = readDump(lines);
  if (dump) return { ...dump, name: scalarAt(dump.header, 'name')!.value };
  const body = findBody(lines);
  const hasKeysAfterBody = (text: Pick<FunctionText, 'lines' | 'body'>): boolean =>
    text.body.end < text.lines.length - 1;
  let header: Header;
  if (
    previous?.body.key === body.key &&
    !previous.banner &&
    commonEnds(previous.lines, lines).prefix >= body.key &&
    !hasKeysAfterBody(previous) &&
    !hasKeysAfterBody({ lines, body }) &&
    previous.lines[previous.body.end] === lines[body.end]
  ) {
    header = previous.header;
  } else {
    header = joinHeaders([parseHeader(lines.slice(0, body.key), 0), parseHeader(lines.slice(body.end), body.end)]);
  }
  return { lines, name: scalarAt(header, 'name')?.value ?? '', header, body, banner: undefined };
}

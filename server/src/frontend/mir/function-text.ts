import { readDump } from './dump.ts';
import { scalarAt, type Header } from './header.ts';
import { readHeader } from './header-reader.ts';
import type { CommonEnds } from '../../text/line-list.ts';
import type { FunctionSource } from '../../mir/machine-function.ts';
import { endOfBody, findBody, movedBody, type BodyExtent } from './body-extent.ts';
import { readFunctionInfo } from './function-info.ts';

/** A function's text, cut up. A dump's lines are respelt, and its header holds only the name and the properties. */
export interface FunctionText extends FunctionSource {
  readonly header: Header;
  readonly body: BodyExtent;
}

/** Cuts a function's section into header and body. `ends` is what its lines share with those of `previous`. */
export function readFunctionText(lines: readonly string[], previous?: FunctionText, ends?: CommonEnds): FunctionText {
  const dump = readDump(lines);
  if (dump) {
    const { header, body, banner, isExcerpt, mayReserveVgprs } = dump;
    const info = { ...readFunctionInfo(header), banner, isExcerpt, mayReserveVgprs };
    return {
      lines: dump.lines,
      name: scalarAt(header, 'name')?.value ?? '',
      header,
      body,
      info,
    };
  }
  if (previous && ends && isEditOfBody(lines, previous, ends)) {
    return {
      ...previous,
      lines,
      body: { ...previous.body, end: previous.body.end + lines.length - previous.lines.length },
    };
  }
  const isUpdate = previous && ends && !previous.info.banner;
  const body = (isUpdate && movedBody(lines, previous.body, previous.lines.length, ends)) || findBody(lines);
  const earlier = isUpdate ? { ...ends, header: previous.header, lineCount: previous.lines.length } : undefined;
  const header = readHeader(lines, body, earlier);
  return {
    lines,
    name: scalarAt(header, 'name')?.value ?? '',
    header,
    body,
    info: readFunctionInfo(header, previous?.info),
  };
}

/** The name, if the section starts as llc prints one. The rest of the header can then stay unread. */
export function leadingNameOf(lines: readonly string[]): string | undefined {
  const isPlain = lines[0] === '---' && lines[2]?.startsWith('alignment:') && !readDump(lines);
  return isPlain ? /^name: +(\w[\w.$]*)$/.exec(lines[1]!)?.[1] : undefined;
}

/** Keys after the body would move with its lines. */
function isEditOfBody(lines: readonly string[], previous: FunctionText, { prefix, suffix }: CommonEnds): boolean {
  const { body, info } = previous;
  const linesAfterBody = previous.lines.length - body.end;
  if (info.banner || body.key === previous.lines.length || prefix < body.start || prefix > body.end) return false;
  if (linesAfterBody > Math.min(suffix, 1) || (linesAfterBody === 1 && !previous.lines[body.end]!.startsWith('...')))
    return false;
  return endOfBody(lines, body.key, prefix, lines.length - suffix) === lines.length - suffix;
}

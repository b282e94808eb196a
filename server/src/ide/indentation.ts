import { replaceSpan } from '../frontend/mir/lines.ts';
import type { TextEdit } from '../text/source.ts';
import type { MirDocument } from '../workspace/document.ts';

const LABEL = /^([ \t]*)bb\.\d[^;]*:/;

/** Lines a label up with the label above it. The first has none: its indentation is that of the whole body. */
export function labelIndentation(document: MirDocument, line: number): TextEdit[] {
  const placed = document.functionAt(line);
  if (!placed) return [];
  const { lines, body } = placed.unit.text;
  const own = line - placed.start;
  const indent = own < body.end ? LABEL.exec(lines[own] ?? '')?.[1] : undefined;
  if (indent === undefined) return [];
  const above = lines.slice(body.start, own).findLast((text) => LABEL.test(text));
  const wanted = above === undefined ? indent : LABEL.exec(above)![1]!;
  return wanted === indent ? [] : [replaceSpan(line, { start: 0, end: indent.length }, wanted)];
}

import { isDump } from './dump.ts';
import { delimiterOn } from './log.ts';
import { isBlankOrComment, withoutMarker } from './markers.ts';
import { isTrailerTitle } from './sections.ts';

/** `dump`: a machine function in a log, or pasted code. `trailer`: the text that Triton appends to its MIR. */
export type SectionKind = 'module' | 'function' | 'comments' | 'dump' | 'ir-dump' | 'trailer';

export function kindOfSection(lines: readonly string[]): SectionKind {
  if (isDump(lines)) return 'dump';
  if (delimiterOn(lines[0])) return 'ir-dump';
  const first = lines.find((line) => !isBlankOrComment(withoutMarker(line)));
  if (first === undefined) return 'comments';
  if (isTrailerTitle(first)) return 'trailer';
  return /^\s*\|/.test(withoutMarker(first)) ? 'module' : 'function';
}

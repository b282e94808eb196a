// Which comments belong to an instruction, and so move with it.
import type { MachineFunction } from '../ir/machine-function.ts';
import { silencerOn } from '../syntax/directives.ts';

/** FileCheck's and lit's lines, and llc's note on a block. A prefix may be any word that starts in capitals. */
const DIRECTIVE =
  /^\s*;+\s*(?!(?:TODO|FIXME|NOTE|XXX|HACK):)(?:[A-Z][A-Z\d_][\w-]*|[\w-]+-(?:NEXT|SAME|LABEL|NOT|DAG|EMPTY|COUNT-\d+)|predecessors)[:{]/;

/** The first of the comments directly above an instruction's line that speak of it; without any, that line. */
export function firstCommentAbove({ lines, body }: MachineFunction, line: number): number {
  let first = line;
  for (let above = line - 1; above >= body.start; above--) {
    const text = lines[above]!;
    if (!text.trimStart().startsWith(';') || text.includes('*/')) break;
    // A silencing comment holds across the others. Left behind, it would silence another instruction.
    if (silencerOn(text, above)?.scope === 'line' || (first === above + 1 && !DIRECTIVE.test(text))) first = above;
  }
  return first;
}

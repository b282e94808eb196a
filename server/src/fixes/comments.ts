// Which comments belong to an instruction, and so move with it.
import { perFunction, type MachineFunction } from '../mir/machine-function.ts';
import { silencerOn } from '../frontend/mir/directives.ts';
import { asMir } from '../frontend/mir/mir-function.ts';

const CHECK_WITH_SUFFIX = /^\s*[;#]+\s*([\w-]+?)-(?:NEXT|SAME|LABEL|NOT|DAG|EMPTY|COUNT-\d+)[:{]/;
const FIRST_WORD = /^\s*;+\s*([\w-]+)[:{]/;

/** The first of the comments directly above an instruction's line that speak of it; without any, that line. */
export function firstCommentAbove(fn: MachineFunction, line: number): number {
  const { lines } = fn;
  const top = fn.info.isAssembly ? 0 : asMir(fn).body.start;
  let first = line;
  for (let above = line - 1; above >= top; above--) {
    const text = lines[above]!;
    if (!/^\s*(?:;(?! %bb\.)|\/\/)/.test(text) || text.includes('*/')) break;
    // A silencing comment holds across the others. Left behind, it would silence another instruction.
    if (silencerOn(text, above)?.scope === 'line' || (first === above + 1 && !staysInPlace(fn, text))) first = above;
  }
  return first;
}

/** A line for FileCheck, or llc's note on a block. `; LDS: the next tile` looks the same, but its word is not a prefix. */
function staysInPlace(fn: MachineFunction, text: string): boolean {
  const word = FIRST_WORD.exec(text)?.[1];
  if (word === undefined) return false;
  return word === 'CHECK' || word === 'predecessors' || CHECK_WITH_SUFFIX.test(text) || prefixesOf(fn).has(word);
}

const prefixesOf = perFunction((fn) => new Set(fn.lines.flatMap((text) => CHECK_WITH_SUFFIX.exec(text)?.[1] ?? [])));

// Text that is where llc takes none, or where it is not read.
import type { LineList } from '../../text/line-list.ts';
import { rangeOn, type LineRange } from '../../text/source.ts';
import { defineRule } from '../define.ts';
import type { Reporter } from '../rule.ts';
import { LINE_RULES } from './line-errors.ts';

/** What cutting a file into its parts found. */
export type Misplaced =
  | { readonly kind: 'module' | 'code' | 'unread'; readonly line: number }
  | ({ readonly kind: 'trailer'; readonly line: number } & LineRange);

export const notRead = defineRule({
  code: 'syntax/body-not-read',
  severity: 'warning',
  explanation:
    "A function's body is read only from a block that starts with `body: |`, in the function's own YAML document. " +
    'This one is a string, or is among other text, so nothing in it is checked.',
  source: 'amdgpu-mir',
});

export const tritonTrailer = defineRule({
  code: 'syntax/triton-trailer',
  severity: 'hint',
  explanation:
    'Triton appends its scheduling DAG to a MIR dump. It is not YAML, so llc and `TRITON_SWAP_MIR` refuse the file. ' +
    'The fix removes it.',
  source: 'MIRParser.cpp',
});

export function reportMisplaced(misplaced: Misplaced, lines: LineList, report: Reporter['report']): void {
  const text = lines.at(misplaced.line)!;
  const range = rangeOn(misplaced.line, { start: Math.max(0, text.search(/\S/)), end: text.length });
  const syntaxError = LINE_RULES['syntax-error'];
  switch (misplaced.kind) {
    case 'module':
      return report(syntaxError, { range, message: "llc takes IR only in a file's first document" });
    case 'code':
      return report(syntaxError, { range, message: "This is in no function's body: a '...' or '---' above ends it" });
    case 'unread':
      return report(notRead, {
        range,
        message:
          "This code is among other text, and is not checked. Put a '---' line above it, and remove any prefix from its lines",
      });
    case 'trailer': {
      const last = lines.length - 1;
      const end =
        misplaced.end > last
          ? { line: last, character: lines.at(last)!.length }
          : { line: misplaced.end, character: 0 };
      const edit = { range: { start: { line: misplaced.start, character: 0 }, end }, newText: '' };
      return report(tritonTrailer, {
        range,
        message: 'llc and TRITON_SWAP_MIR refuse a dump with this trailer',
        fixes: [{ title: 'Remove the trailer', isIndependent: true, edits: () => [edit] }],
      });
    }
  }
}

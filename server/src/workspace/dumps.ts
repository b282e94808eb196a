// What of a diagnostic holds for a dump in a log, which leaves out most of the header and which llc never reads.
import type { FunctionText } from '../mir/machine-function.ts';
import { groupOf } from '../rules/rule.ts';
import { isGap } from '../frontend/mir/dump.ts';
import type { Diagnostic } from './diagnostic.ts';

/** The only `syntax` findings that do not depend on the header, the IR or llc's parser. */
const READING = new Set(['syntax/syntax-error', 'syntax/unknown-opcode', 'syntax/unknown-register']);

/** The groups and codes that conclude from the absence of a line, which an excerpt may just have left out. */
const NEED_WHOLE_FUNCTION = new Set([
  'flow',
  'spare',
  'export/export-missing-done',
  'hazard/export-priority-drop',
  'hazard/export-priority-entry',
  'verify/bundle-header',
  'verify/call-frame-sequence',
  'verify/convergence-control',
  'verify/extra-successor',
  'verify/falls-off-function',
  'verify/internal-outside-bundle',
  'verify/livein-not-live-out',
  'verify/livein-with-phis',
  'verify/missing-successor',
  'verify/phi-input-not-available',
  'verify/phi-missing-input',
  'verify/phi-not-predecessor',
  'verify/undefined-lanes',
  'verify/undefined-physical-register',
  'verify/undefined-virtual-register',
  'waitcnt/function-entry',
]);

export function inDump(diagnostics: readonly Diagnostic[], { header, lines }: FunctionText): Diagnostic[] {
  const holdsInExcerpt = ({ code, range }: Diagnostic): boolean =>
    !NEED_WHOLE_FUNCTION.has(code) && !NEED_WHOLE_FUNCTION.has(groupOf(code)) && !isGap(lines[range.start.line]!);
  return diagnostics
    .filter(({ code }) => groupOf(code) !== 'syntax' || READING.has(code))
    .filter((diagnostic) => !header.isExcerpt || holdsInExcerpt(diagnostic))
    .map((diagnostic) => ({ ...diagnostic, fixes: [] }));
}

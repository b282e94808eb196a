// What of a diagnostic holds for a dump in a log, which leaves out most of the header and which llc never reads.
import { groupOf } from '../rules/rule.ts';
import type { Diagnostic } from './diagnostic.ts';

/** The only `syntax` findings that do not depend on the header, the IR or llc's parser. */
const READING = new Set([
  'syntax/syntax-error',
  'syntax/unknown-opcode',
  'syntax/unknown-register',
  'syntax/undefined-block',
]);

export function inDump(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return diagnostics
    .filter(({ code }) => groupOf(code) !== 'syntax' || READING.has(code))
    .map((diagnostic) => ({ ...diagnostic, fixes: [] }));
}

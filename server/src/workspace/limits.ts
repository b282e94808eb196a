import { SEVERITIES } from '../rules/rule.ts';
import type { Diagnostic } from './diagnostic.ts';

const MAX_MEGABYTES = 256;
/** In bytes on disk, and in characters in an editor. */
export const MAX_FILE_SIZE = MAX_MEGABYTES * 2 ** 20;
export const TOO_LARGE = `it is larger than the limit of ${MAX_MEGABYTES} MiB; cut it down to the functions that you need`;

/** At most `limit` diagnostics, in their order. The least severe, and among those the last, are left out. */
export function worstOf(diagnostics: readonly Diagnostic[], limit: number): readonly Diagnostic[] {
  if (diagnostics.length <= limit) return diagnostics;
  const ranked = SEVERITIES.flatMap((severity) => diagnostics.filter((each) => each.severity === severity));
  const kept = new Set(ranked.slice(0, limit));
  return diagnostics.filter((each) => kept.has(each));
}

import { SEVERITIES, type Severity } from '../rules/rule.ts';

const MAX_MEGABYTES = 256;
/** In bytes on disk, and in characters in an editor. */
export const MAX_FILE_SIZE = MAX_MEGABYTES * 2 ** 20;
export const TOO_LARGE = `it is larger than the limit of ${MAX_MEGABYTES} MiB; cut it down to the functions that you need`;

/** At most `limit` diagnostics, in their order. The least severe, and among those the last, are left out. */
export function worstOf<T extends { severity: Severity }>(diagnostics: readonly T[], limit: number): readonly T[] {
  if (diagnostics.length <= limit) return diagnostics;
  const ranked = SEVERITIES.flatMap((severity) => diagnostics.filter((each) => each.severity === severity));
  const kept = new Set(ranked.slice(0, limit));
  return diagnostics.filter((each) => kept.has(each));
}

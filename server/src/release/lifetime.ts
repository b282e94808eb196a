// Which releases of LLVM have a key, a spelling, a rule or a number.
import type { Settings } from '@amdgpu-mir/shared';

/** By major version. A missing bound is open. */
export interface Lifetime {
  /** The first release that has it. */
  readonly since?: number;
  /** The first release that no longer has it. */
  readonly until?: number;
}

/** Later than every release: the `since` of what only LLVM's main branch or a manual has. */
export const LATEST = Number.MAX_SAFE_INTEGER;

export function isIn(major: number, { since = 0, until = Infinity }: Lifetime): boolean {
  return since <= major && major < until;
}

/** The release whose hardware rules `--rules` asks for, or `LATEST`. */
export function rulesOf({ rules }: Pick<Settings, 'rules'>): number {
  return rules === 'latest' ? LATEST : Number(rules.slice('llvm-'.length));
}

import { defineRule } from './define.ts';
import type { Finding, Rule } from './rule.ts';
import type { Range } from '../text/source.ts';

export const internalError = defineRule({
  code: 'verify/internal-error',
  severity: 'warning',
  explanation: 'One of our own checks failed on this file, so its findings may be missing. The other checks still ran.',
  source: 'amdgpu-mir',
  isOncePerFile: true,
  appliesToAssembly: true,
});

export function findingOfFailure(rules: readonly Rule[], error: unknown, range: Range): Finding {
  const cause = error instanceof Error ? error.message : String(error);
  const name = `${rules[0]?.code}${rules.length > 1 ? ' and its kin' : ''}`;
  return {
    range,
    identity: name,
    message: `The check for ${name} failed (${cause}). This is a bug in amdgpu-mir; please report it`,
  };
}

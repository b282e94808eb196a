import { defineRule } from './define.ts';
import { groupOf, type Finding, type Rule } from './rule.ts';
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
  const name = rules.length > 1 ? `the ${groupOf(rules[0]!.code)} checks` : `the check for ${rules[0]?.code}`;
  return {
    range,
    identity: rules[0]?.code,
    message: `Internal error in ${name} (${cause}). This is a bug in amdgpu-mir; please report it`,
  };
}

import type { Target } from '../../target/target.ts';
import type { Rule } from '../rule.ts';

const appliesTo = (target: Target): boolean => target.generation === 12 && !target.has('gfx1250-insts');

function rule(name: string, explanation: string): Rule {
  return {
    code: `sgpr-wait/${name}`,
    severity: 'warning',
    explanation,
    source: 'AMDGPUWaitSGPRHazards.cpp',
    certainty: 'llc',
    appliesTo,
  };
}

const WATCHED =
  'An SGPR pair is watched once a VALU has read it; in a function that is not an entry point, and after a call, every pair is.';

export const RULE_OF_FIELD = {
  sa_sdst: rule(
    'sgpr-salu-write-then-read',
    `A read of a watched SGPR needs a wait for sa_sdst after an SALU write. ${WATCHED}`,
  ),
  va_sdst: rule(
    'sgpr-valu-write-then-valu-read',
    `A VALU read of a watched SGPR needs a wait for va_sdst after a VALU write. ${WATCHED}`,
  ),
  va_vcc: rule(
    'sgpr-valu-vcc-write-then-valu-read',
    `A VALU read of a watched VCC needs a wait for va_vcc after a VALU write. ${WATCHED}`,
  ),
};

export const pendingAtTransfer = rule(
  'sgpr-write-pending-at-transfer',
  'A call, return or indirect branch needs a wait for every pending write of a watched SGPR.',
);

export const RULE_OF_CULL = {
  boundary: rule(
    'sgpr-cull-at-boundary',
    'With "amdgpu-sgpr-hazard-boundary-cull", callers and callees assume that no pair is watched. A run of 4 DS_NOPs, ' +
      '8 in wave64, must then unwatch them all before each call and return.',
  ),
  'memory-wait': rule(
    'sgpr-cull-at-memory-wait',
    'With "amdgpu-sgpr-hazard-mem-wait-cull", a run of DS_NOPs goes before each wait for all loads at which 8 or more ' +
      'pairs are watched, where it costs little. "amdgpu-sgpr-hazard-mem-wait-cull-threshold" changes the 8.',
  ),
};

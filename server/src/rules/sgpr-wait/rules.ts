import { hasSgprHazards as appliesTo } from '../../model/sgpr-wait/analysis.ts';
import { defineRule } from '../define.ts';

const TRACKED =
  'An SGPR pair is tracked once a VALU has read it; in a function that is not an entry point, and after a call, every pair is.';

export const RULE_OF_FIELD = {
  sa_sdst: defineRule({
    code: 'sgpr-wait/sgpr-salu-write-then-read',
    explanation: `A read of a tracked SGPR needs a wait for sa_sdst after an SALU write. ${TRACKED}`,
    appliesTo,
  }),
  va_sdst: defineRule({
    code: 'sgpr-wait/sgpr-valu-write-then-valu-read',
    explanation: `A VALU read of a tracked SGPR needs a wait for va_sdst after a VALU write. ${TRACKED}`,
    appliesTo,
  }),
  va_vcc: defineRule({
    code: 'sgpr-wait/sgpr-valu-vcc-write-then-valu-read',
    explanation: `A VALU read of a tracked VCC needs a wait for va_vcc after a VALU write. ${TRACKED}`,
    appliesTo,
  }),
};

export const pendingAtTransfer = defineRule({
  code: 'sgpr-wait/sgpr-write-pending-at-transfer',
  explanation: 'A call, return or indirect branch needs a wait for every pending write of a tracked SGPR.',
  appliesTo,
});

export const RULE_OF_CULL = {
  boundary: defineRule({
    code: 'sgpr-wait/sgpr-cull-at-boundary',
    explanation:
      'With "amdgpu-sgpr-hazard-boundary-cull", callers and callees assume that no pair is tracked. A run of 4 DS_NOPs, ' +
      '8 in wave64, must then clear the tracking (a cull) before each call and return.',
    appliesTo,
  }),
  'memory-wait': defineRule({
    code: 'sgpr-wait/sgpr-cull-at-memory-wait',
    explanation:
      'With "amdgpu-sgpr-hazard-mem-wait-cull", a run of DS_NOPs goes before each wait for all loads at which 8 or more ' +
      'pairs are tracked, where it costs little. "amdgpu-sgpr-hazard-mem-wait-cull-threshold" changes the 8.',
    appliesTo,
  }),
};

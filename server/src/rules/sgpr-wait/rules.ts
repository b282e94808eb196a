import type { Target } from '../../target/target.ts';
import type { Example, Rule } from '../rule.ts';

const appliesTo = (target: Target): boolean => target.generation === 12 && !target.has('gfx1250-insts');

function rule(name: string, explanation: string, example: Omit<Example, 'mcpu'>): Rule {
  return {
    code: `sgpr-wait/${name}`,
    severity: 'warning',
    explanation,
    source: 'AMDGPUWaitSGPRHazards.cpp',
    certainty: 'llc',
    appliesTo,
    example: { mcpu: 'gfx1200', ...example },
  };
}

const WATCHED =
  'An SGPR pair is watched once a VALU has read it; in a function that is not an entry point, and after a call, every pair is.';

export const RULE_OF_FIELD = {
  sa_sdst: rule(
    'sgpr-salu-write-then-read',
    `A read of a watched SGPR needs a wait for sa_sdst after an SALU write. ${WATCHED}`,
    {
      body: '$sgpr0 = S_MOV_B32 0\n$sgpr2 = S_MOV_B32 $sgpr0',
    },
  ),
  va_sdst: rule(
    'sgpr-valu-write-then-valu-read',
    `A VALU read of a watched SGPR needs a wait for va_sdst after a VALU write. ${WATCHED}`,
    { body: '$sgpr0 = V_READFIRSTLANE_B32 $vgpr0, implicit $exec\n$vgpr1 = V_MOV_B32_e32 $sgpr0, implicit $exec' },
  ),
  va_vcc: rule(
    'sgpr-valu-vcc-write-then-valu-read',
    `A VALU read of a watched VCC needs a wait for va_vcc after a VALU write. ${WATCHED}`,
    {
      body: `
      V_CMP_EQ_U32_e32 0, $vgpr0, implicit-def $vcc, implicit $exec
      $vgpr1 = V_CNDMASK_B32_e32 0, $vgpr2, implicit $vcc, implicit $exec`,
    },
  ),
};

export const pendingAtTransfer = rule(
  'sgpr-write-pending-at-transfer',
  'A call, return or indirect branch needs a wait for every pending write of a watched SGPR.',
  { body: '$sgpr0 = S_MOV_B32 0\nS_SETPC_B64_return $sgpr30_sgpr31' },
);

export const RULE_OF_CULL = {
  boundary: rule(
    'sgpr-cull-at-boundary',
    'With "amdgpu-sgpr-hazard-boundary-cull", callers and callees assume that no pair is watched. A run of 4 DS_NOPs, ' +
      '8 in wave64, must then unwatch them all before each call and return.',
    {
      ir: 'define void @example() "amdgpu-sgpr-hazard-boundary-cull" { ret void }',
      body: '$vgpr0 = V_MOV_B32_e32 $sgpr0, implicit $exec\nS_SETPC_B64_return $sgpr30_sgpr31',
    },
  ),
  'memory-wait': rule(
    'sgpr-cull-at-memory-wait',
    'With "amdgpu-sgpr-hazard-mem-wait-cull", a run of DS_NOPs goes before each wait for all loads at which 8 or more ' +
      'pairs are watched, where it costs little. "amdgpu-sgpr-hazard-mem-wait-cull-threshold" changes the 8.',
    { ir: 'define void @example() "amdgpu-sgpr-hazard-mem-wait-cull" { ret void }', body: 'S_WAIT_LOADCNT 0' },
  ),
};

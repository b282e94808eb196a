// The manuals of RDNA1 to RDNA4 and CDNA5 have no table of wait states. These are their statements on hazards.
import { fromFixture, hazards, mirOf, tuple, type Probe, type Section } from './row.ts';

/** llc writes S_SET_VGPR_MSB itself, so it gets the instruction that needs one. */
export function vgprMsbAfter(title: string, ...between: string[]): Probe {
  const lines = [
    'S_SETREG_IMM32_B32 3, 30721, implicit-def $mode, implicit $mode',
    ...between,
    '$vgpr300 = V_MOV_B32_e32 $vgpr0, implicit $exec',
  ];
  const { text } = fromFixture('hazard/vgpr-msb-after-setreg-mode', title);
  return { text, forLlc: mirOf('gfx1250', lines), pass: 'amdgpu-lower-vgpr-encoding' };
}

/** One that has the same operands in LLVM 22 and 23. */
export const wmma = (result: number, a: number): string =>
  `early-clobber ${tuple('vgpr', result, 8)} = V_WMMA_F32_16X16X64_FP8_FP8_w32_threeaddr ${tuple('vgpr', a, 8)}, ` +
  `${tuple('vgpr', 24, 8)}, 8, 0, 0, 0, 0, 0, implicit $exec`;

export const rdna: Section = {
  title: 'RDNA1 to RDNA4 and CDNA5',
  introduction: `These manuals have no table of wait states. The rows are from their WMMA tables, their sections on dependencies, and
a search of their text for NOPs and hazards. CDNA5 is gfx1250.`,
  rows: [
    {
      what: 'Two S_SETREGs of one register need an S_NOP between them',
      source: 'RDNA1, RDNA2',
      rules: hazards('setreg-after-setreg-gfx10'),
    },
    {
      what: 'V_CMPX, then a permlane, needs another VALU',
      source: 'RDNA1, RDNA3 to RDNA4, CDNA5',
      rules: hazards('vcmpx-then-permlane'),
      note: 'From RDNA3 the manuals accept a V_NOP. We do not, as llc does not.',
    },
    { what: 'The same', source: 'RDNA2', rules: hazards('vcmpx-then-permlane-gfx1030') },
    {
      what: 'A scalar cache invalidate stands in a group by itself',
      source: 'All',
      rules: hazards('smem-invalidate-in-group'),
    },
    {
      what: 'A scalar load and store that may use one address stand in different groups',
      source: 'RDNA1',
      rules: hazards('smem-load-after-store'),
      note: 'Only a load after a store with the same operands is found.',
    },
    {
      what: 'An LDS parameter or direct load overwrites a VGPR that a VALU or vector memory still reads',
      source: 'RDNA3 to RDNA4',
      rules: hazards('valu-then-lds-direct', 'vmem-then-lds-direct'),
    },
    {
      what: "A WMMA's result, then a WMMA takes it as A, B or index",
      source: 'RDNA3 to RDNA4',
      rules: hazards('wmma-result-into-wmma'),
    },
    {
      what: "A WMMA's result as another's C, the same or overlapping, or read by a VALU; a VALU's result read by a WMMA",
      source: 'RDNA4',
      note: 'These four rows of the table only stall.',
    },
    {
      what: 'S_SETHALT or S_SETPRIO, then S_GETREG of what it changed',
      source: 'RDNA4',
      rules: hazards('getreg-after-sethalt-setprio'),
    },
    {
      what: 'The same, and any S_GETREG of STATUS, STATE_PRIV or the exception flags',
      source: 'CDNA5',
      rules: hazards('getreg-needs-idle'),
      note: 'The manual asks for the wave to be idle. We accept the wait that llc inserts.',
    },
    { what: 'S_GETREG of SCRATCH_BASE', source: 'CDNA5', rules: hazards('getreg-scratch-base-needs-idle') },
    {
      what: 'An access of an XNACK register needs S_WAIT_IDLE',
      source: 'CDNA5',
      rules: hazards('xnack-register-needs-idle'),
    },
    {
      what: 'S_SETREG of MODE, then S_SET_VGPR_MSB',
      source: 'CDNA5',
      rules: hazards('vgpr-msb-after-setreg-mode'),
      probes: [vgprMsbAfter('')],
    },
    {
      what: 'A transcendental, then a use of its result or a write of its source',
      source: 'CDNA5',
      rules: hazards('trans-coexecution'),
    },
    {
      what: 'Other instructions of several cycles need VALUs before a dependent one',
      source: 'CDNA5',
      note: 'The manual names neither the instructions nor the cycles, and LLVM has no such rule.',
    },
    {
      what: "A WMMA's result, then a WMMA takes it as A, B or index",
      source: 'CDNA5',
      rules: hazards('wmma-coexecution-wmma'),
      probes: [{ text: mirOf('gfx1250', [wmma(0, 16), wmma(8, 0)]) }],
      note: "[The numbers](matrix-hazards.md) are LLVM's.",
    },
    {
      what: 'A WMMA, then a VALU reads or overwrites its result, or overwrites an input',
      source: 'CDNA5',
      rules: hazards('wmma-coexecution-valu'),
      probes: [{ text: mirOf('gfx1250', [wmma(0, 16), '$vgpr8 = V_MOV_B32_e32 $vgpr0, implicit $exec']) }],
      note: "The numbers are LLVM's. We take co-execution to be on.",
    },
  ],
};

// Where llc differs from the hardware. A model asks for a fault by name, and only to follow that llc.
import { isIn, LATEST, type Lifetime } from './lifetime.ts';

/** `until: LATEST` means that every release has it. */
export const LLC_FAULTS = {
  'waitcnt-counts-lds-dma-on-lgkmcnt': { until: 23, what: 'A GLOBAL_LOAD_LDS counts on lgkmcnt as well as on vmcnt.' },
  'waitcnt-misses-lds-dma-without-memoperand': {
    until: LATEST,
    what: 'An LDS access without memory operands does not wait for a DMA load.',
  },
  'waitcnt-ignores-full-lgkmcnt': {
    until: LATEST,
    what: 'It waits for an LDS access that a full lgkmcnt has already stalled for.',
  },
  'waitcnt-flat-affects-both-counters': {
    until: LATEST,
    what: 'vmcnt and lgkmcnt are both out of order until a flat access has left both.',
  },
  'waitcnt-ignores-auto-waitcnt': { until: LATEST, what: 'It waits again after a barrier that has waited by itself.' },
  'waitcnt-entry-by-header': {
    until: LATEST,
    what: 'A function is callable unless isEntryFunction is set, whatever its IR says.',
  },
  'sgpr-wait-forgets-salu-vcc-write': {
    until: LATEST,
    what: 'An SALU read of VCC after a VALU write forgets an SALU write on another path.',
  },
} satisfies Record<string, Lifetime & { readonly what: string }>;

export type LlcFault = keyof typeof LLC_FAULTS;

export function hasFault(major: number, fault: LlcFault): boolean {
  return isIn(major, LLC_FAULTS[fault]);
}

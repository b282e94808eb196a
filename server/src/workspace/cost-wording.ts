// The words that the command line and the lenses share.
import type { FunctionCost } from '@amdgpu-mir/shared';
import type { Occupancy, Resource } from '../analysis/occupancy.ts';
import type { Totals } from '../model/cost/simulator.ts';
import { counted, listOf } from '../support/wording.ts';

const RESOURCES: Record<Resource, string> = {
  vgprs: 'VGPRs',
  sgprs: 'SGPRs',
  lds: 'LDS',
  'work-group-size': 'the work-group size',
  'waves-per-eu': 'amdgpu-waves-per-eu',
};

type Counts = Pick<FunctionCost, 'vgprs' | 'agprs' | 'sgprs'>;

/** "412 → 376", or one number where there is no change. */
export function describeChange(before: number | null | undefined, after: number): string {
  return (before ?? after) === after ? String(after) : `${before} → ${after}`;
}

export function describeRegisters(after: Counts, before?: Counts): string {
  return (['vgprs', 'agprs', 'sgprs'] as const)
    .filter((key) => key !== 'agprs' || after.agprs > 0 || before?.agprs)
    .map((key) => {
      const noun = key.slice(0, -1).toUpperCase();
      return (before ?? after)[key] === after[key]
        ? counted(after[key], noun)
        : `${describeChange(before?.[key], after[key])} ${noun}s`;
    })
    .join(', ');
}

/** "limited by VGPRs; 16 fewer VGPRs gain a wave"; empty at the maximum. */
export function describeLimit(
  { limitedBy, toGainWave }: { limitedBy: Occupancy['limitedBy']; toGainWave: Occupancy['toGainWave'] | null },
  hasAgprs: boolean,
): string {
  if (limitedBy.length === 0) return '';
  const limit = `limited by ${listOf(limitedBy.map((name) => (name === 'vgprs' && hasAgprs ? 'VGPRs + AGPRs' : RESOURCES[name])))}`;
  const fewer = [toGainWave?.vgprs, toGainWave?.sgprs].filter(Boolean).map(String);
  return fewer.length > 0 ? `${limit} (${listOf(fewer)} fewer for one more wave)` : limit;
}

/** "72% stalled, matrix pipe 25% busy" */
export function describeShares({ cycles, stallCycles, matrixCycles }: Totals): string {
  const share = (part: number): string => `${Math.min(100, Math.round((100 * part) / (cycles || 1)))}%`;
  return `${share(stallCycles)} stalled${matrixCycles > 0 ? `, matrix pipe ${share(matrixCycles)} busy` : ''}`;
}

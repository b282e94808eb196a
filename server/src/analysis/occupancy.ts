// How many waves of a function fit on one SIMD, as AMDGPUAsmPrinter works it out for `; Occupancy:`.
import type { IrFunction } from '../ir/module.ts';
import { flatWorkGroupSizes, numbersOf, TRAP_HANDLER_SGPRS, type RegisterCounts } from '../mir/register-budget.ts';
import type { OccupancyLimits } from '../target/sched-table.ts';
import type { Target } from '../target/target.ts';

export type Resource = 'vgprs' | 'sgprs' | 'lds' | 'work-group-size' | 'waves-per-eu';

export interface Demand {
  /** `sgpr` has VCC and the other special registers in it. */
  readonly registers: RegisterCounts;
  readonly ldsSize: number;
  readonly ir: IrFunction | undefined;
  /** In place of the IR's. */
  readonly maxFlatWorkGroupSize?: number | undefined;
}

export interface Occupancy {
  readonly waves: number;
  /** Each allows no more than `waves`. Empty at the GPU's maximum. */
  readonly limitedBy: readonly Resource[];
  /** How many must go for one more wave. Undefined where that alone would gain none. `vgprs` counts AGPRs too. */
  readonly toGainWave: { readonly vgprs: number; readonly sgprs: number } | undefined;
}

/** Hardware with the bug must always be given this many. */
const SGPRS_FOR_INIT_BUG = 96;

export function occupancyOf(target: Target, limits: OccupancyLimits, demand: Demand): Occupancy {
  const { totalVGPRs, maxWavesPerEU, addressableSGPRs } = target.limits;
  const { registers, ldsSize, ir, maxFlatWorkGroupSize: largest } = demand;
  const sizes = largest ? ([1, largest] as const) : flatWorkGroupSizes(target, ir);
  const granule = numbersOf(ir, 'amdgpu-dynamic-vgpr-block-size')[0] || target.limits.vgprGranule;
  const byVgprs = (count: number): number => Math.max(1, Math.floor(totalVGPRs / roundUp(count || 1, granule)));
  const isFixed = target.has('sgpr-init-bug');
  const bySgprs = (count: number): number => limits.wavesWithSGPRs(isFixed ? SGPRS_FOR_INIT_BUG : count);
  const byWorkGroups = (bytes: number): number => wavesWithWorkGroups(target, limits, sizes, bytes);
  const [vgprs, sgprs] = [totalVgprsOf(target, registers), registers.sgpr];

  // llc keeps to the most waves that a function asks for by giving it more registers than it uses.
  const possible = byWorkGroups(numbersOf(ir, 'amdgpu-lds-size')[0] || 0);
  const asked = mostWavesAsked(target, ir, sizes[1], possible);
  const padding = Math.min(byVgprs(fewestVgprs(target, asked, granule)), bySgprs(fewestSgprs(target, asked)));

  const [withoutLds, withLds] = [byWorkGroups(0), byWorkGroups(ldsSize)];
  const bounds: [Resource, number][] = [
    ['vgprs', byVgprs(vgprs)],
    ['sgprs', bySgprs(target.generation < 8 ? Math.min(sgprs, addressableSGPRs) : sgprs)],
    [withLds < withoutLds ? 'lds' : 'work-group-size', withLds],
    [asked < possible ? 'waves-per-eu' : possible < withoutLds ? 'lds' : 'work-group-size', padding],
  ];
  const waves = Math.min(maxWavesPerEU, ...bounds.map(([, most]) => most));
  const limitedBy = [
    ...new Set(bounds.flatMap(([name, most]) => (most === waves && waves < maxWavesPerEU ? name : []))),
  ];
  const excess = (count: number, wavesWith: (count: number) => number): number => {
    let fewer = count;
    while (fewer > 0 && wavesWith(fewer) <= waves) fewer--;
    return count - fewer;
  };
  const canGain = limitedBy.length > 0 && limitedBy.every((name) => name === 'vgprs' || (name === 'sgprs' && !isFixed));
  const toGainWave = canGain ? { vgprs: excess(vgprs, byVgprs), sgprs: excess(sgprs, bySgprs) } : undefined;
  return { waves, limitedBy, toGainWave };
}

/** From gfx90a the AGPRs follow the VGPRs in one file. */
function totalVgprsOf(target: Target, { vgpr, agpr }: RegisterCounts): number {
  return target.has('gfx90a-insts') && agpr > 0 ? roundUp(vgpr, 4) + agpr : Math.max(vgpr, agpr);
}

/** The upper bound of AMDGPUSubtarget::getOccupancyWithWorkGroupSizes. */
function wavesWithWorkGroups(
  { limits: { localMemory, maxWavesPerEU, eusPerCU }, waveSize }: Target,
  limits: OccupancyLimits,
  sizes: readonly [number, number],
  ldsSize: number,
): number {
  const groupsByLds = Math.floor(localMemory / Math.max(1, roundUp(ldsSize, limits.ldsGranule)));
  if (groupsByLds === 0) return 1;
  const fill = (size: number): { waves: number; groups: number } => ({
    waves: Math.ceil(size / waveSize),
    groups: Math.min(limits.maxWorkGroupsPerCU(size), groupsByLds),
  });
  const [small, large] = [fill(sizes[0]), fill(sizes[1])];
  // As many groups as the smallest size allows may still fit when each is larger.
  const grown = Math.min(large.waves, Math.floor((maxWavesPerEU * eusPerCU) / small.groups));
  const isLargeBest = large.waves * large.groups >= small.waves * small.groups;
  const perCU = isLargeBest ? large.waves * large.groups : grown * small.groups;
  return Math.max(1, Math.min(maxWavesPerEU, Math.ceil(perCU / eusPerCU)));
}

/** llc ignores a request that the work-group size or the LDS rules out. */
function mostWavesAsked(target: Target, ir: IrFunction | undefined, workGroupSize: number, possible: number): number {
  const { maxWavesPerEU, eusPerCU } = target.limits;
  const [least = 1, most = maxWavesPerEU] = numbersOf(ir, 'amdgpu-waves-per-eu');
  const needed = Math.min(possible, Math.ceil(Math.ceil(workGroupSize / target.waveSize) / eusPerCU));
  const isValid = needed <= least && least <= Math.min(possible, most) && most <= maxWavesPerEU;
  return isValid ? Math.min(most, possible) : possible;
}

/** IsaInfo::getMinNumVGPRs: the fewest with which no more than `waves` fit. */
function fewestVgprs({ limits }: Target, waves: number, granule: number): number {
  const share = (count: number): number => Math.floor(limits.totalVGPRs / count / granule) * granule;
  if (waves >= limits.maxWavesPerEU || share(waves) === share(limits.maxWavesPerEU)) return 0;
  const reachable = Math.max(waves, Math.floor(limits.totalVGPRs / roundUp(limits.addressableVGPRs, granule)));
  return Math.min(1 + Math.min(share(reachable) - granule, share(reachable + 1)), limits.addressableVGPRs);
}

/** IsaInfo::getMinNumSGPRs. */
function fewestSgprs(target: Target, waves: number): number {
  const { totalSGPRs, sgprGranule, addressableSGPRs, maxWavesPerEU } = target.limits;
  if (target.generation >= 10 || waves >= maxWavesPerEU) return 0;
  const share = Math.max(0, totalSGPRs / (waves + 1) - (target.has('trap-handler') ? TRAP_HANDLER_SGPRS : 0));
  return Math.min(Math.floor(share / sgprGranule) * sgprGranule + 1, addressableSGPRs);
}

function roundUp(count: number, granule: number): number {
  return Math.ceil(count / granule) * granule;
}

// How many registers llc lets a function use. Follows GCNSubtarget::getMaxNumSGPRs and getMaxNumVectorRegs.
import type { Target } from '../target/target.ts';
import type { IrFunction } from '../ir/module.ts';
import { callingConventionOf } from './calling-convention.ts';

export type RegisterCounts = Readonly<Record<'sgpr' | 'vgpr' | 'agpr', number>>;

/** The two differ where llc's answer also depends on what the text does not settle, such as the use of LDS. */
export interface RegisterBudget {
  readonly least: RegisterCounts;
  readonly most: RegisterCounts;
}

const LARGEST_WORKGROUP = 1024;
const AGPR_COUNT = 256;
export const TRAP_HANDLER_SGPRS = 16;
/** VCC always comes out of the SGPRs; before gfx10, FLAT_SCRATCH and XNACK_MASK may too. */
const [FEWEST_SPECIAL_SGPRS, MOST_SPECIAL_SGPRS] = [2, 6];

/** Of an attribute such as `"amdgpu-waves-per-eu"="2,4"`. */
export function numbersOf(ir: IrFunction | undefined, attribute: string): number[] {
  return ir?.attributes.get(attribute)?.split(',').map(Number) ?? [];
}

export function flatWorkGroupSizes(target: Target, ir: IrFunction | undefined): [smallest: number, largest: number] {
  const [smallest = 0, largest = 0] = numbersOf(ir, 'amdgpu-flat-work-group-size');
  if (smallest >= 1 && smallest <= largest && largest <= LARGEST_WORKGROUP) return [smallest, largest];
  return [1, /^amdgpu_[pvghel]s$/.test(callingConventionOf(ir)) ? target.waveSize : LARGEST_WORKGROUP];
}

export function registerBudgetOf(target: Target, ir: IrFunction | undefined): RegisterBudget {
  const numbers = (name: string): number[] => numbersOf(ir, name);
  const { eusPerCU, maxWavesPerEU } = target.limits;
  const [, workgroup] = flatWorkGroupSizes(target, ir);
  const needed = Math.ceil(Math.ceil(workgroup / target.waveSize) / eusPerCU);
  const [asked = 0, askedAtMost = maxWavesPerEU] = numbers('amdgpu-waves-per-eu');
  const waves = asked > needed && asked <= askedAtMost && askedAtMost <= maxWavesPerEU ? asked : needed;
  // llc ignores a request that whole workgroups, or their LDS, cannot fill.
  const fewestWaves = numbers('amdgpu-lds-size')[0] ? 1 : waves > maxWavesPerEU - needed ? needed : waves;

  const [askedSgprs] = numbers('amdgpu-num-sgpr');
  const [askedVgprs] = numbers('amdgpu-num-vgpr');
  const isDynamic = ir?.attributes.has('amdgpu-dynamic-vgpr-block-size');
  const vectorCap = (askedVgprs || Infinity) * (target.has('gfx90a-insts') ? 2 : 1);
  const agprRequest = numbers('amdgpu-agpr-alloc');
  return {
    least: {
      sgpr: sgprsFor(target, waves, MOST_SPECIAL_SGPRS, askedSgprs || Infinity),
      ...splitVector(target, isDynamic ? 0 : Math.min(vgprsFor(target, waves), vectorCap), agprRequest),
    },
    most: {
      sgpr: sgprsFor(target, fewestWaves, FEWEST_SPECIAL_SGPRS, Infinity),
      ...splitVector(target, vgprsFor(target, isDynamic ? 1 : fewestWaves), agprRequest),
    },
  };
}

function roundDown(value: number, step: number): number {
  return Math.floor(value / step) * step;
}

function sgprsFor(target: Target, waves: number, special: number, asked: number): number {
  const { totalSGPRs, sgprGranule, addressableSGPRs } = target.limits;
  if (target.generation >= 10) return Math.min(asked - FEWEST_SPECIAL_SGPRS, addressableSGPRs);
  const share = roundDown(totalSGPRs / waves - (target.has('trap-handler') ? TRAP_HANDLER_SGPRS : 0), sgprGranule);
  const total = Math.min(share, asked, target.generation >= 8 ? Infinity : addressableSGPRs);
  return Math.min((target.has('sgpr-init-bug') ? addressableSGPRs : total) - special, share, addressableSGPRs);
}

function vgprsFor({ limits }: Target, waves: number): number {
  return Math.min(roundDown(limits.totalVGPRs / waves, limits.vgprGranule), limits.addressableVGPRs);
}

function splitVector(target: Target, total: number, request: readonly number[]): { vgpr: number; agpr: number } {
  const hasAgprs = target.has('mai-insts');
  if (!target.has('gfx90a-insts')) return { vgpr: total, agpr: hasAgprs ? total : 0 };
  const [asked, askedAtMost = Infinity] = request;
  const fewest = Math.min(asked === undefined ? total / 2 : Math.ceil(asked / 4) * 4, AGPR_COUNT, total);
  const vgpr = Math.min(total - fewest, target.limits.addressableArchVGPRs);
  const most = asked === undefined ? fewest : Math.max(fewest, askedAtMost);
  return { vgpr, agpr: hasAgprs ? Math.min(total - vgpr, most) : 0 };
}

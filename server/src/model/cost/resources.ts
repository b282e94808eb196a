// What a function takes of a compute unit, and the occupancy that follows.
import { occupancyOf, type Occupancy } from '../../analysis/occupancy.ts';
import { resourceUsageOf, type ResourceUsage } from '../../analysis/resource-usage.ts';
import { isEntryFunction } from '../../mir/calling-convention.ts';
import { numbersOf, type RegisterCounts } from '../../mir/register-budget.ts';
import type { Steps } from '../../support/in-steps.ts';
import type { OccupancyLimits } from '../../target/sched-table.ts';
import { assignmentOf, type CostContext } from './context.ts';

export interface Resources {
  /** As llc's NumVgprs, NumAgprs and TotalNumSgprs. */
  readonly registers: RegisterCounts;
  /** With the setting `dynamicLds`. */
  readonly ldsSize: number;
  /** Undefined for a GPU that the scheduling tables lack. */
  readonly occupancy: Occupancy | undefined;
  /** Registers are not allocated yet. */
  readonly isEstimate: boolean;
  readonly maySpill: boolean;
  /** The kernel uses LDS that the file does not give the size of, nor does the setting. */
  readonly lacksDynamicLds: boolean;
  /** It calls code that the file lacks. */
  readonly hasUnknownCallee: boolean;
}

/** The other functions of the module. */
export interface Callees {
  named(name: string): CostContext | undefined;
  all(): readonly CostContext[];
}

export function* resourcesOf(context: CostContext, callees: Callees): Steps<Resources> {
  const { fn, target, ir, settings } = context;
  const { info } = fn;
  const usage = yield* ownUsageOf(context);
  let hasUnknownCallee = false;
  for (const name of usage.callees) {
    const callee = name === undefined ? undefined : callees.named(name);
    if (callee) usage.add(yield* ownUsageOf(callee));
    else if (!hasUnknownCallee) {
      // llc then assumes the most that any callable function of the module takes.
      for (const other of callees.all()) if (!isEntryFunction(other.ir)) usage.add(yield* ownUsageOf(other));
      hasUnknownCallee = true;
    }
  }
  const registers = registersOf(context, usage);
  const fixedLds = info.ldsSize ?? (numbersOf(ir, 'amdgpu-lds-size')[0] || 0);
  const ldsSize = fixedLds + settings.dynamicLds;
  const limits = occupancyLimitsOf(context);
  const { maxFlatWorkGroupSize } = info;
  const accessesLds = fn.opcodes.some(({ isDS, mayLoad, mayStore }) => isDS && (mayLoad || mayStore));
  const hasDynamicLds = info.usesDynamicLds || (fixedLds === 0 && accessesLds && isEntryFunction(ir));
  return {
    registers,
    ldsSize,
    occupancy: limits && occupancyOf(target, limits, { registers, ldsSize, ir, maxFlatWorkGroupSize }),
    isEstimate: fn.hasVirtualRegisters,
    maySpill: (yield* assignmentOf(context)).isOverBudget,
    lacksDynamicLds: hasDynamicLds && settings.dynamicLds === 0,
    hasUnknownCallee,
  };
}

/** LLVM 22 does not round the LDS size up to the allocation granule. */
export function occupancyLimitsOf({ release, target }: CostContext): OccupancyLimits | undefined {
  const limits = release.schedTable.occupancyLimits(target);
  return limits && (release.has({ since: 23 }) ? limits : { ...limits, ldsGranule: 1 });
}

function* ownUsageOf(context: CostContext): Steps<ResourceUsage> {
  const usage = resourceUsageOf(context.fn);
  const { registers, spilledToAgprs } = yield* assignmentOf(context);
  for (const register of registers.concat(spilledToAgprs)) if (register) usage.addRegister(register);
  return usage;
}

function registersOf({ fn: { info }, target, ir }: CostContext, usage: ResourceUsage): RegisterCounts {
  const given = isEntryFunction(ir) ? info.waveDispatchRegisters : undefined;
  const { vgpr: total, accumOffset, sgpr = Math.max(usage.sgpr, given?.sgpr ?? 0) } = info.declaredRegisters ?? {};
  const allSgprs = sgpr + usage.extraSgprs(target);
  if (total === undefined) return { vgpr: Math.max(usage.vgpr, given?.vgpr ?? 0), agpr: usage.agpr, sgpr: allSgprs };
  // A kernel descriptor says what a wave is given, whatever the code names.
  if (accumOffset === undefined || accumOffset >= total) return { vgpr: total, agpr: usage.agpr, sgpr: allSgprs };
  const isOnlyRounded = Math.ceil(usage.vgpr / 4) * 4 === accumOffset;
  return { vgpr: isOnlyRounded ? usage.vgpr : accumOffset, agpr: total - accumOffset, sgpr: allSgprs };
}

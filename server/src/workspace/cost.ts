// What a file's functions cost, as plain data.
import type { CostDifference, FunctionCost, Latencies, LoopCost, Settings } from '@amdgpu-mir/shared';
import { loopsOf, type Loop } from '../analysis/loops.ts';
import { resourcesOf, type Resources } from '../model/cost/resources.ts';
import { describeStall, stallsOf } from '../model/cost/stalls.ts';
import { eventsOf, timingOf, type FunctionTiming } from '../model/cost/timing.ts';
import type { MachineFunction } from '../mir/machine-function.ts';
import type { FunctionContext } from '../rules/rule.ts';
import { groupBy } from '../support/group-by.ts';
import type { Steps } from '../support/in-steps.ts';
import type { MirDocument, PlacedFunction } from './document.ts';
import { finish } from './steps.ts';

/** Why `costOfDocument` would leave something out, if it would. `option` is how the user names a GPU. */
export function whyNoCost(document: MirDocument, option: string): string | undefined {
  const { functions } = document.outline;
  if (functions.length === 0) return 'it holds no AMDGPU machine function';
  return functions.every((placed) => document.contextOf(placed).hasGpu)
    ? undefined
    : `nothing names its GPU; give ${option}`;
}

export function latenciesOf({ vmemLatency, ldsLatency, smemLatency }: Settings): Latencies {
  return { vmem: vmemLatency, lds: ldsLatency, smem: smemLatency };
}

/** One entry for each function and GPU. A function for which nothing names a GPU has none. */
export function costOfDocument(document: MirDocument): FunctionCost[] {
  document.chooseRelease();
  return document.outline.functions.flatMap((placed) =>
    contextsOf(document, placed).map((context) => costOfFunction(document, placed, context)),
  );
}

/** Functions are paired by name and GPU, and loops by their headers. */
export function differenceOf(before: readonly FunctionCost[], after: readonly FunctionCost[]): CostDifference[] {
  const keyOf = ({ name, gpu }: FunctionCost): string => `${gpu} ${name}`;
  const unpaired = groupBy(before, keyOf);
  return after.flatMap((now) => {
    const old = unpaired.get(keyOf(now))?.shift();
    if (!old) return [];
    const oldCycles = new Map(old.loops.map(({ header, cycles }) => [header, cycles]));
    return {
      name: now.name,
      gpu: now.gpu,
      vgprs: now.vgprs - old.vgprs,
      agprs: now.agprs - old.agprs,
      sgprs: now.sgprs - old.sgprs,
      occupancy: now.occupancy === null || old.occupancy === null ? null : now.occupancy - old.occupancy,
      loops: now.loops.flatMap(({ header, cycles }) =>
        oldCycles.has(header) ? { header, cycles: cycles - oldCycles.get(header)! } : [],
      ),
    };
  });
}

/** One for each GPU. */
export function contextsOf(document: MirDocument, placed: PlacedFunction): FunctionContext[] {
  const context = document.contextOf(placed);
  return context.hasGpu ? context.subtargets.map((each) => context.on(each)) : [];
}

/** With the functions that it calls. */
export function resourcesIn(
  document: MirDocument,
  { part }: PlacedFunction,
  context: FunctionContext,
): Steps<Resources> {
  const siblings = (): PlacedFunction[] => document.outline.functions.filter((each) => each.part === part);
  const onSameGpu = (placed: PlacedFunction): FunctionContext[] =>
    contextsOf(document, placed).filter(({ target }) => target.name === context.target.name);
  return resourcesOf(context, {
    named: (name) => siblings().flatMap((each) => (each.unit.text.name === name ? onSameGpu(each) : []))[0],
    all: () => siblings().flatMap(onSameGpu),
  });
}

/** In the order of their headers. */
export function allLoopsOf(fn: MachineFunction): Loop[] {
  return [...new Set(loopsOf(fn).values())].sort((a, b) => a.header.index - b.header.index);
}

function costOfFunction(document: MirDocument, placed: PlacedFunction, context: FunctionContext): FunctionCost {
  const { fn, target } = context;
  const resources = finish(resourcesIn(document, placed, context));
  const { registers, occupancy } = resources;
  const timing = finish(timingOf(context));
  const first = placed.start + 1;
  const complete = fn.errors.length === 0 && !fn.blocks.some(({ isBroken }) => isBroken);
  const notes = [
    !complete && 'Lines that could not be read are left out; `check` names them',
    resources.maySpill && 'More registers are live than the function may use, so llc may spill',
    resources.lacksDynamicLds && 'Its LDS is dynamic and is not counted; give the size with --dynamic-lds',
    resources.hasUnknownCallee && 'It calls code that the file lacks, which may use more registers',
    !timing && 'Cycles are not modelled before instruction selection',
    timing && fn.opcodes.some(({ isCall }) => isCall) && 'The cycles leave out the functions that it calls',
  ];
  return {
    name: fn.name,
    line: first + placed.unit.nameRange.start.line,
    ...(fn.info.banner?.pass && { pass: fn.info.banner.pass }),
    gpu: target.name,
    vgprs: registers.vgpr,
    agprs: registers.agpr,
    sgprs: registers.sgpr,
    lds: resources.ldsSize,
    occupancy: occupancy?.waves ?? null,
    maxOccupancy: target.limits.maxWavesPerEU,
    limitedBy: occupancy?.limitedBy ?? [],
    toGainWave: occupancy?.toGainWave ?? null,
    estimate: resources.isEstimate,
    complete,
    notes: notes.filter((note) => typeof note === 'string'),
    loops: timing ? allLoopsOf(fn).map((loop) => costOfLoop(context, timing, loop, first)) : [],
    blocks: timing
      ? fn.blocks.map((block) => ({
          name: block.name,
          line: first + block.line,
          cycles: finish(timing.block(block)).cycles,
        }))
      : [],
  };
}

function costOfLoop({ target }: FunctionContext, timing: FunctionTiming, loop: Loop, first: number): LoopCost {
  const { period, trip, cycles, stallCycles, matrixCycles } = finish(timing.loop(loop));
  const stalls = trip
    .flatMap((run) => stallsOf(eventsOf(run)))
    .filter((stall) => stall.cycles > 0)
    .map((stall) => ({
      line: first + stall.instruction.line,
      cycles: stall.cycles,
      cause: stall.cause,
      message: describeStall(stall, target, first),
    }));
  const { header, depth } = loop;
  const path = trip.map(({ block }) => block.name);
  return {
    header: header.name,
    line: first + header.line,
    depth,
    path,
    cycles,
    stallCycles,
    matrixCycles,
    period,
    stalls,
  };
}

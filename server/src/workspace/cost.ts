// What a file's functions cost, as plain data: the JSON of `amdgpu-mir cost`, which docs/cost.md describes.
import { loopsOf, type Loop } from '../analysis/loops.ts';
import type { Occupancy } from '../analysis/occupancy.ts';
import { resourcesOf, type Resources } from '../model/cost/resources.ts';
import { describeStall, stallsOf } from '../model/cost/stalls.ts';
import { eventsOf, timingOf, type FunctionTiming } from '../model/cost/timing.ts';
import type { StallCause } from '../model/cost/wave.ts';
import type { MachineFunction } from '../mir/machine-function.ts';
import type { FunctionContext } from '../rules/rule.ts';
import { groupBy } from '../support/group-by.ts';
import type { MirDocument, PlacedFunction } from './document.ts';

/** Lines count from 1. */
export interface FunctionCost {
  readonly name: string;
  readonly line: number;
  /** In a log, the pass in the dump's banner. */
  readonly pass?: string;
  readonly gpu: string;
  readonly vgprs: number;
  readonly agprs: number;
  readonly sgprs: number;
  readonly lds: number;
  /** Null for a GPU that the scheduling tables lack. */
  readonly occupancy: number | null;
  readonly maxOccupancy: number;
  readonly limitedBy: Occupancy['limitedBy'];
  readonly toGainWave: NonNullable<Occupancy['toGainWave']> | null;
  /** Registers are not allocated yet. */
  readonly estimate: boolean;
  /** False when some line could not be read. */
  readonly complete: boolean;
  readonly notes: readonly string[];
  readonly loops: readonly LoopCost[];
  readonly blocks: readonly { readonly name: string; readonly line: number; readonly cycles: number }[];
}

export interface LoopCost {
  readonly header: string;
  readonly line: number;
  readonly depth: number;
  /** The blocks of the trip. */
  readonly path: readonly string[];
  readonly cycles: number;
  readonly stallCycles: number;
  readonly matrixCycles: number;
  /** The figures are the mean of this many trips, which repeat. The stalls are those of the slowest. */
  readonly period: number;
  readonly stalls: readonly StallCost[];
}

export interface StallCost {
  readonly line: number;
  readonly cycles: number;
  readonly cause: StallCause;
  readonly message: string;
}

/** After less before, for the functions and loops that both versions have. */
export interface CostDifference extends Pick<FunctionCost, 'name' | 'gpu' | 'vgprs' | 'agprs' | 'sgprs' | 'occupancy'> {
  readonly loops: readonly Pick<LoopCost, 'header' | 'cycles'>[];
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
export function resourcesIn(document: MirDocument, { part }: PlacedFunction, context: FunctionContext): Resources {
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
  const resources = resourcesIn(document, placed, context);
  const { registers, occupancy } = resources;
  const timing = timingOf(context);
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
      ? fn.blocks.map((block) => ({ name: block.name, line: first + block.line, cycles: timing.block(block).cycles }))
      : [],
  };
}

function costOfLoop({ target }: FunctionContext, timing: FunctionTiming, loop: Loop, first: number): LoopCost {
  const { period, trip, cycles, stallCycles, matrixCycles } = timing.loop(loop);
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

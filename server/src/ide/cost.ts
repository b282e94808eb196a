// The code lenses: registers and occupancy on each function, and cycles on each loop.
import { loopsOf } from '../analysis/loops.ts';
import { pressureOf } from '../analysis/pressure.ts';
import type { MachineFunction } from '../mir/machine-function.ts';
import type { RegisterCounts } from '../mir/register-budget.ts';
import type { Resources } from '../model/cost/resources.ts';
import { timingOf, type LoopTiming } from '../model/cost/timing.ts';
import { isNop, waitStatesOf } from '../model/hazards/timeline.ts';
import type { FunctionContext } from '../rules/rule.ts';
import { getOrCreate } from '../support/get-or-create.ts';
import type { Steps } from '../support/in-steps.ts';
import { counted } from '../support/wording.ts';
import { isVectorNop } from '../target/opcode-lists.ts';
import { rangeOn, shiftRange, type Range } from '../text/source.ts';
import { describeChange, describeLimit, describeRegisters, describeShares } from '../workspace/cost-wording.ts';
import { allLoopsOf, contextsOf, resourcesIn } from '../workspace/cost.ts';
import type { MirDocument, PlacedFunction } from '../workspace/document.ts';
import { resumable } from '../support/resumable.ts';

export interface LensPlace {
  /** Within the file. */
  readonly range: Range;
  /** The index of a loop's header; undefined for the function's own lens. */
  readonly header: number | undefined;
}

interface Version {
  readonly document: MirDocument;
  readonly placed: PlacedFunction;
}

/** It builds the function, but models nothing. */
export function lensPlacesOf(document: MirDocument, placed: PlacedFunction): LensPlace[] {
  const { unit, start } = placed;
  if (unit.text.body.start >= unit.text.body.end) return [];
  const { fn, hasGpu } = document.contextOf(placed);
  const loops = hasGpu && !fn.opcodes.some(({ isGeneric }) => isGeneric) ? allLoopsOf(fn) : [];
  return [
    { range: shiftRange(unit.nameRange, start), header: undefined },
    ...loops.map(({ header }) => ({ range: shiftRange(header.range, start), header: header.index })),
  ];
}

export function* functionLens(document: MirDocument, placed: PlacedFunction, baseline?: MirDocument): Steps<string> {
  const context = yield* document.contextInSteps(placed);
  const { fn } = context;
  const old = versionIn(baseline, document, placed);
  const gpus = [];
  for (const each of contextsOf(document, placed))
    gpus.push({
      target: each.target,
      now: yield* resourcesIn(document, placed, each),
      before: yield* resourcesOn(old, each),
    });
  const [first] = gpus;
  const parts = [
    first
      ? `${first.now.isEstimate ? 'Estimate: ' : ''}${describeRegisters(named(first.now.registers), first.before && named(first.before.registers))}`
      : `Peak: ${describeRegisters(named((yield* resumable(() => pressureOf(fn))).peak))}`,
    ...new Set(
      gpus.map(({ target, now: { occupancy, registers, maySpill }, before }) => {
        if (!occupancy) return '';
        const waves = describeChange(before?.occupancy?.waves, occupancy.waves);
        const limit = describeLimit(occupancy, registers.agpr > 0);
        return `occupancy ${waves} of ${target.limits.maxWavesPerEU} on ${target.name}${limit && `, ${limit}`}${maySpill ? ', may spill' : ''}`;
      }),
    ),
    first?.now.lacksDynamicLds && 'dynamic LDS not counted',
    first?.now.hasUnknownCallee && 'unknown callees not counted',
    !fn.hasVirtualRegisters && `${counted(waitStatesOfNops(context), 'wait state')} in NOPs`,
    hasBrokenLines(fn) && 'broken lines left out',
  ];
  return parts.filter(Boolean).join(' · ');
}

/** For the function's first GPU. Empty when the block is no longer a loop's header. */
export function* loopLens(
  document: MirDocument,
  placed: PlacedFunction,
  header: number,
  baseline?: MirDocument,
): Steps<string> {
  const context = document.contextOf(placed);
  const name = context.fn.blocks[header]?.name;
  const now = yield* loopNamed(context, name);
  if (!now) return '';
  const old = versionIn(baseline, document, placed);
  const before = old && (yield* cyclesOfLoopsIn(old)).get(name!);
  const waves = before !== undefined && (yield* resourcesIn(document, placed, context)).occupancy?.waves;
  const occupancy = waves
    ? `, occupancy ${describeChange((yield* resourcesOn(old, context))?.occupancy?.waves, waves)}`
    : '';
  const parts = [
    `Model: ${describeChange(before, now.cycles)} cycles${occupancy}`,
    describeShares(now),
    hasBrokenLines(context.fn) && 'broken lines left out',
  ];
  return parts.filter(Boolean).join(' · ');
}

/** Within the file: the line at which the most registers are live. */
export function peakOf(document: MirDocument, placed: PlacedFunction): Range | undefined {
  const { fn } = document.contextOf(placed);
  const { peakLine } = pressureOf(fn);
  if (peakLine === undefined) return undefined;
  const column = Math.max(0, fn.lines[peakLine]!.search(/\S/));
  return rangeOn(placed.start + peakLine, { start: column, end: column });
}

function* loopNamed(context: FunctionContext, name: string | undefined): Steps<LoopTiming | undefined> {
  const header = context.fn.blocks.find((block) => block.name === name);
  const loop = header && loopsOf(context.fn).get(header);
  if (!loop || loop.header !== header) return undefined;
  const timing = yield* timingOf(context);
  return timing && (yield* timing.loop(loop));
}

const baselines = new WeakMap<PlacedFunction, { caches: FunctionContext['caches']; cycles?: Map<string, number> }>();

/** By header. A baseline is never edited, so the model's state, which is large, is kept only until all are known. */
function* cyclesOfLoopsIn({ document, placed }: Version): Steps<ReadonlyMap<string, number>> {
  const known = getOrCreate(baselines, placed, () => ({ caches: new Map() }));
  if (known.cycles) return known.cycles;
  const context = { ...document.contextOf(placed), caches: known.caches };
  const timing = yield* timingOf(context);
  const cycles = new Map<string, number>();
  for (const loop of timing ? allLoopsOf(context.fn).toReversed() : [])
    cycles.set(loop.header.name, (yield* timing!.loop(loop)).cycles);
  known.caches.clear();
  return (known.cycles = cycles);
}

/** Functions of one name are paired in their order, as by `diff`. */
function versionIn(
  baseline: MirDocument | undefined,
  document: MirDocument,
  placed: PlacedFunction,
): Version | undefined {
  if (!baseline) return undefined;
  const namesakes = ({ outline }: MirDocument): PlacedFunction[] =>
    outline.functions.filter(({ unit }) => unit.text.name === placed.unit.text.name);
  const old = namesakes(baseline)[namesakes(document).indexOf(placed)];
  return old && { document: baseline, placed: old };
}

function* resourcesOn(version: Version | undefined, { target }: FunctionContext): Steps<Resources | undefined> {
  const context =
    version && contextsOf(version.document, version.placed).find((each) => each.target.name === target.name);
  return context && (yield* resourcesIn(version.document, version.placed, context));
}

function named({ vgpr, agpr, sgpr }: RegisterCounts): Record<'vgprs' | 'agprs' | 'sgprs', number> {
  return { vgprs: vgpr, agprs: agpr, sgprs: sgpr };
}

function hasBrokenLines(fn: MachineFunction): boolean {
  return fn.blocks.some(({ isBroken }) => isBroken);
}

function waitStatesOfNops({ fn, target }: FunctionContext): number {
  let total = 0;
  for (const { opcode, operation } of fn.instructions)
    if (isNop(opcode) || isVectorNop(opcode)) total += waitStatesOf(operation, target);
  return total;
}

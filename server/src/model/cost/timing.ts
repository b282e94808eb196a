// When each instruction of a function issues: along the longest path to its block, and in a loop on a steady trip.
import { loopsOf, type Loop } from '../../analysis/loops.ts';
import { depthFirstOrder } from '../../analysis/traversal.ts';
import type { MachineBasicBlock, MachineFunction, MachineInstr } from '../../mir/machine-function.ts';
import type { Steps } from '../../support/in-steps.ts';
import { perSubtarget } from '../context.ts';
import type { CostContext } from './context.ts';
import { IDLE, Simulator, STATES, type Issued, type SegmentRun, type State, type Totals } from './simulator.ts';

/** One pass through a block. Its cycles include the taken branch that leads to it. */
export interface BlockRun extends Totals {
  readonly block: MachineBasicBlock;
  readonly previous: BlockRun | undefined;
  readonly branchCycles: number;
  readonly segments: readonly SegmentRun[];
  readonly exit: State;
}

/** The totals are the mean of the trips that repeat. */
export interface LoopTiming extends Totals {
  /** How many they are. More than one where accesses stay in flight for several trips. */
  readonly period: number;
  /** The slowest of those trips, from the header to a latch. */
  readonly trip: readonly BlockRun[];
}

/** An issue, at its place in this version of the function. */
export interface Event {
  readonly issued: Issued;
  readonly instruction: MachineInstr;
  /** From the start of the block's run. */
  readonly start: number;
  /** What its stall waits for. */
  readonly producer: MachineInstr | undefined;
}

/** A loop whose trips have not begun to repeat by then is given the mean of its later ones. */
const MOST_TRIPS = 128;
const MOST_INSTRUCTIONS_PER_LOOP = 10_000;
const FEWEST_TRIPS = 4;

const stateOf = perSubtarget((context: CostContext): { simulator: Simulator; timing?: FunctionTiming } => ({
  simulator: new Simulator(context),
}));

/** Undefined without a GPU, and before instruction selection. It is lazy: only what is asked for is run. */
export function* timingOf(context: CostContext): Steps<FunctionTiming | undefined> {
  const { fn } = context;
  if (!context.hasGpu || fn.opcodes.some(({ isGeneric }) => isGeneric)) return undefined;
  const state = stateOf(context);
  if (state.timing?.fn !== fn) yield* state.simulator.update(context);
  // Another request may have finished between two steps.
  if (state.timing?.fn !== fn) state.timing = new FunctionTiming(fn, state.simulator);
  return state.timing;
}

export class FunctionTiming {
  readonly fn: MachineFunction;
  private readonly simulator: Simulator;
  /** By block index: the instructions on the longest path to its end, and the block before it there. */
  private readonly lengths: (number | undefined)[] = [];
  private readonly parents: (MachineBasicBlock | undefined)[] = [];
  private readonly runs = new Map<MachineBasicBlock, BlockRun>();
  private readonly loops = new Map<Loop, LoopTiming>();

  constructor(fn: MachineFunction, simulator: Simulator) {
    this.fn = fn;
    this.simulator = simulator;
    for (const block of depthFirstOrder(fn).postorder.toReversed()) {
      const parent = (this.parents[block.index] = this.furthest(block.predecessors));
      this.lengths[block.index] = block.instructions.length + (parent ? this.lengths[parent.index]! : 0);
    }
  }

  *loop(loop: Loop): Steps<LoopTiming> {
    if (!this.loops.has(loop)) this.loops.set(loop, yield* this.runLoop(loop));
    return this.loops.get(loop)!;
  }

  /** The innermost loop, if its trip passes through the block. */
  *loopThrough(block: MachineBasicBlock): Steps<LoopTiming | undefined> {
    const loop = loopsOf(this.fn).get(block);
    const timing = loop && (yield* this.loop(loop));
    return timing?.trip.some((run) => run.block === block) ? timing : undefined;
  }

  /** On its innermost loop's path, the run of that loop's trip. */
  *block(block: MachineBasicBlock): Steps<BlockRun> {
    const path: MachineBasicBlock[] = [];
    let run: BlockRun | undefined;
    for (
      let at: MachineBasicBlock | undefined = block;
      at && !(run = yield* this.knownRun(at));
      at = this.parents[at.index]
    )
      path.push(at);
    for (const next of path.reverse()) this.runs.set(next, (run = yield* this.runBlock(next, run)));
    return run!;
  }

  private *knownRun(block: MachineBasicBlock): Steps<BlockRun | undefined> {
    const loop = loopsOf(this.fn).get(block);
    if (loop) yield* this.loop(loop);
    return this.runs.get(block);
  }

  /** Of those that have a length yet. */
  private furthest(blocks: readonly MachineBasicBlock[]): MachineBasicBlock | undefined {
    const lengthOf = (block: MachineBasicBlock | undefined): number => (block && this.lengths[block.index]) ?? -1;
    return blocks.reduce<MachineBasicBlock | undefined>((a, b) => (lengthOf(b) > lengthOf(a) ? b : a), undefined);
  }

  private *runLoop(loop: Loop): Steps<LoopTiming> {
    const path = [this.furthest(loop.latches)!];
    while (path.at(-1) !== loop.header) path.push(this.parents[path.at(-1)!.index]!);
    path.reverse();
    const length = path.reduce((sum, { instructions }) => sum + instructions.length, 1);
    const most = Math.max(FEWEST_TRIPS, Math.min(MOST_TRIPS, MOST_INSTRUCTIONS_PER_LOOP / length));
    const trips: BlockRun[][] = [];
    let last: BlockRun | undefined;
    let repeated = -1;
    while (repeated < 0 && trips.length < most) {
      const trip: BlockRun[] = [];
      for (const block of path) trip.push((last = yield* this.runBlock(block, last)));
      repeated = trips.findIndex((earlier) => STATES.equals(earlier.at(-1)!.exit, last!.exit));
      trips.push(trip);
    }
    const steady = trips.slice(repeated < 0 ? trips.length >> 1 : repeated + 1);
    const trip = steady.reduce((a, b) => (sumOf(b).cycles > sumOf(a).cycles ? b : a));
    for (const run of trip) if (loopsOf(this.fn).get(run.block) === loop) this.runs.set(run.block, run);
    const { cycles, stallCycles, matrixCycles } = sumOf(steady.flat());
    const mean = (total: number): number => Math.round(total / steady.length);
    return {
      period: steady.length,
      trip,
      cycles: mean(cycles),
      stallCycles: mean(stallCycles),
      matrixCycles: mean(matrixCycles),
    };
  }

  private *runBlock(block: MachineBasicBlock, previous: BlockRun | undefined): Steps<BlockRun> {
    const { simulator } = this;
    const isTaken = previous !== undefined && previous.block.next !== block;
    const entry = isTaken ? simulator.afterTakenBranch(previous.exit) : (previous?.exit ?? IDLE);
    const { exit, results: segments } = yield* simulator.run(this.fn, block, entry);
    const branchCycles = isTaken ? simulator.costs.takenBranch : 0;
    const totals = sumOf(segments);
    return { ...totals, cycles: totals.cycles + branchCycles, block, previous, branchCycles, segments, exit };
  }
}

/** Those of the block's instructions from `first` up to `end`. */
export function eventsOf(run: BlockRun, first = 0, end = Infinity): Event[] {
  const { instructions, segments } = run.block;
  const events: Event[] = [];
  let elapsed = run.branchCycles;
  run.segments.forEach(({ issued: all, cycles }, position) => {
    const segment = segments[position]!;
    for (const issued of segment.end > first && segment.start < end ? all : []) {
      const index = segment.start + issued.offset;
      if (index < first || index >= end) continue;
      const distance = issued.stall?.distance;
      const producer = distance === undefined ? undefined : instructionAt(run, index - distance);
      events.push({ issued, instruction: instructions[index]!, start: elapsed + issued.start, producer });
    }
    elapsed += cycles;
  });
  return events;
}

/** A negative index counts back along the path. */
function instructionAt(from: BlockRun, index: number): MachineInstr | undefined {
  let [run, at]: [BlockRun | undefined, number] = [from, index];
  while (at < 0 && (run = run?.previous)) at += run.block.instructions.length;
  return run?.block.instructions[at];
}

export function sumOf(parts: readonly Totals[]): Totals {
  const sum = (key: keyof Totals): number => parts.reduce((total, part) => total + part[key], 0);
  return { cycles: sum('cycles'), stallCycles: sum('stallCycles'), matrixCycles: sum('matrixCycles') };
}

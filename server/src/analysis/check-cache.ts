// Keeps the results of checks across edits, for as long as all that they read stays the same; see mir/reads.ts.
// A check must reach the code through its arguments or the function, not through a value worked out beforehand.
import type { BlockLinks, MachineBasicBlock, MachineFunction, MachineInstr, Segment } from '../mir/machine-function.ts';
import { readAgain, readAll, readBlock, readFact, Reads, readShape, recording, type Fact } from '../mir/reads.ts';
import type { Steps } from '../support/in-steps.ts';
import { BlockStore, readsOfBlock } from './block-store.ts';
import { mayPause } from '../support/resumable.ts';

/** Changes that a check assumes and the text lacks. No result is kept, or reused, where they reach. */
export interface Overlay {
  /** Whether the block differs from the text, at instruction `first` or below. */
  differs(block: MachineBasicBlock, first: number): boolean;
  /** Whether the block differs, or one that has it among its `readers`. */
  reaches(block: MachineBasicBlock): boolean;
}

let isRecording = true;

/** For checks that no edit will follow. The caches then record nothing, and keep nothing beyond the version in hand. */
export function withoutRecording<T>(check: () => T): T {
  const outer = isRecording;
  isRecording = false;
  try {
    return check();
  } finally {
    isRecording = outer;
  }
}

/** The end of a block, as far up as a check read it. */
interface Tail {
  readonly block: MachineBasicBlock;
  /** The identities of its segments, the last first; undefined stands for the block's start. */
  readonly segments: readonly (object | undefined)[];
}

function tailOf(block: MachineBasicBlock, top: number): Tail {
  const { segments } = block;
  const read = segments.slice(segments.findLastIndex(({ start }) => start <= Math.max(top, 0)));
  readBlock(block);
  return { block, segments: [...read.map(({ identity }) => identity).reverse(), ...(top < 0 ? [undefined] : [])] };
}

function isCurrentTail({ block, segments: known }: Tail, overlay: Overlay | undefined): boolean {
  const { segments } = block;
  const top = segments.length - known.length;
  readBlock(block);
  if (known.some((identity, at) => segments[segments.length - 1 - at]?.identity !== identity)) return false;
  return !overlay?.differs(block, top < 0 ? 0 : segments[top]!.start);
}

/**
 * The reads of a segment's check, in terms that outlive a version of the function. To make or to test them is to read the
 * same again, so a cached check may use another cache.
 */
class Dependencies {
  /** The identities of the segments read in its own block, in order; undefined stands for the block's end. */
  private readonly segments: (object | undefined)[] = [];
  /** How many of them lie above the one that was checked. */
  private readonly above: number;
  private readonly blocks: readonly { readonly block: MachineBasicBlock; readonly stamp: object }[] | undefined;
  private readonly linked: readonly { readonly block: MachineBasicBlock; readonly links: BlockLinks }[] | undefined;
  private readonly tails: readonly Tail[] | undefined;
  private readonly facts: ReadonlyMap<Fact<MachineFunction>, unknown> | undefined;
  private readonly shape: object | undefined;

  constructor(fn: MachineFunction, { segments }: MachineBasicBlock, position: number, reads: Reads) {
    const { first, last, blocks, linked, tails, facts, hasShape } = reads;
    this.blocks = (blocks as MachineBasicBlock[] | undefined)?.map((block) => ({ block, stamp: block.stamp }));
    this.linked = linked && Array.from(linked as Set<MachineBasicBlock>, (block) => ({ block, links: block.links }));
    this.tails = tails && Array.from(tails, ([block, top]) => tailOf(block as MachineBasicBlock, top));
    this.facts = facts as ReadonlyMap<Fact<MachineFunction>, unknown> | undefined;
    this.facts?.forEach((_, fact) => readFact(fact, fn));
    this.shape = hasShape ? readShape(fn.shape) : undefined;
    let [top, bottom] = [position, position];
    while (top >= 0 && segments[top]!.start > first) top--;
    while (bottom < segments.length && segments[bottom]!.end <= last) bottom++;
    for (let at = top; at <= bottom; at++) this.segments.push(at < 0 ? undefined : segments[at]?.identity);
    this.above = position - top;
  }

  areCurrent(fn: MachineFunction, own: MachineBasicBlock, position: number, overlay?: Overlay): boolean {
    const { segments, blocks, linked, tails, facts, shape } = this;
    const top = position - this.above;
    // A cache finds these by the segment's identity, so one alone needs no comparison.
    for (let at = top; segments.length > 1 && at < top + segments.length; at++) {
      if ((at < 0 ? undefined : own.segments[at]?.identity) !== segments[at - top]) return false;
    }
    if (shape && shape !== readShape(fn.shape)) return false;
    if (overlay?.differs(own, top < 0 ? 0 : own.segments[top]!.start)) return false;
    for (let at = 0; blocks && at < blocks.length; at++) {
      const { block, stamp } = blocks[at]!;
      if (block.stamp !== stamp || overlay?.differs(block, 0)) return false;
    }
    for (let at = 0; linked && at < linked.length; at++)
      if (linked[at]!.block.links !== linked[at]!.links) return false;
    if (tails) for (const tail of tails) if (!isCurrentTail(tail, overlay)) return false;
    if (facts) for (const [fact, value] of facts) if (readFact(fact, fn) !== value) return false;
    return true;
  }
}

/** Visits all of a segment's instructions, and tells whether any visit returned true. */
export function visitSegment(
  block: MachineBasicBlock,
  { start, end }: Segment,
  visit: (instruction: MachineInstr) => boolean,
): boolean {
  let hasFound = false;
  for (let index = start; index < end; index++) hasFound = visit(block.at(index)!) || hasFound;
  return hasFound;
}

/** For a check of each instruction. It skips the segments in which nothing was found. */
export class SegmentCache {
  private readonly clean = new WeakMap<object, Dependencies>();
  private readonly cleanBlocks = new BlockStore<true>();

  /** `visit` returns true when it found something. */
  visit(
    fn: MachineFunction,
    block: MachineBasicBlock,
    visit: (instruction: MachineInstr) => boolean,
    overlay?: Overlay,
  ): void {
    if (!isRecording) return block.segments.forEach((segment) => visitSegment(block, segment, visit));
    if (this.cleanBlocks.has(fn, block) && !overlay?.reaches(block)) return readAll(undefined);
    const reads = readsOfBlock(block);
    const isClean = recording(reads, () => {
      let count = 0;
      for (let position = 0; position < block.segments.length; position++)
        if (this.visitAt(fn, block, position, visit, overlay)) count++;
      return count === block.segments.length;
    });
    if (isClean) this.cleanBlocks.set(fn, block, true, reads);
    readAll(undefined);
  }

  /** Whether the segment is now known to be clean. */
  private visitAt(
    fn: MachineFunction,
    block: MachineBasicBlock,
    position: number,
    visit: (instruction: MachineInstr) => boolean,
    overlay: Overlay | undefined,
  ): boolean {
    const segment = block.segments[position]!;
    if (this.clean.get(segment.identity)?.areCurrent(fn, block, position, overlay)) return true;
    const reads = new Reads(block, segment.start, segment.end - 1);
    if (recording(reads, () => visitSegment(block, segment, visit)) || reads.hasAll) return false;
    const dependencies = new Dependencies(fn, block, position, reads);
    if (overlay && !dependencies.areCurrent(fn, block, position, overlay)) return false;
    this.clean.set(segment.identity, dependencies);
    mayPause(segment.identity);
    return true;
  }
}

/** For a check of each block. */
export class BlockCache<Result> {
  private readonly results = new BlockStore<Result>();
  private readonly isClean: (result: Result) => boolean;

  /** Only a clean result is kept. It may hold the block's instructions, but no lines, which edits move. */
  constructor(isClean: (result: Result) => boolean = () => true) {
    this.isClean = isClean;
  }

  get(fn: MachineFunction, block: MachineBasicBlock, check: (block: MachineBasicBlock) => Result): Result {
    if (!isRecording) return check(block);
    return readAll(this.results.has(fn, block) ? this.results.get(fn, block)! : this.compute(fn, block, check));
  }

  private compute(fn: MachineFunction, block: MachineBasicBlock, check: (block: MachineBasicBlock) => Result): Result {
    const reads = readsOfBlock(block);
    const result = recording(reads, () => check(block));
    if (!this.isClean(result)) return result;
    this.results.set(fn, block, result, reads);
    if (!reads.hasAll) mayPause(block);
    return result;
  }
}

export interface StateOperations<State> {
  copy(state: State): State;
  equals(a: State, b: State): boolean;
}

interface Transfer<State, Result> {
  readonly entry: State;
  readonly exit: State;
  readonly result: Result;
  readonly dependencies: Pick<Dependencies, 'areCurrent'>;
}

/** One pass through a block. */
export interface Scan<State, Result> {
  readonly exit: State;
  /** One for each segment. */
  readonly results: Result[];
}

interface KeptScan<State, Result> extends Scan<State, Result> {
  readonly entry: State;
  readonly reads: Reads;
  /** The block's passes, the newest first. */
  readonly siblings: KeptScan<State, Result>[];
}

/** It changes the state, and gives the segment's result. */
type Run<State, Result> = (state: State, segment: Segment, block: MachineBasicBlock) => Result;

/** A loop's block is entered with several different states before they settle. */
const MOST_ENTRIES = 12;

/** For a forward scan. A state outlives its version of the function, so it holds no instructions, blocks or lines. */
export class ScanCache<State, Result> {
  private readonly states: StateOperations<State>;
  private readonly holdsInstructions: ((result: Result) => boolean) | undefined;
  private readonly transfers = new WeakMap<object, readonly Transfer<State, Result>[]>();
  private readonly scans = new BlockStore<KeptScan<State, Result>[]>();

  /** A result that holds instructions of its block is kept only until that block is edited. None holds a line. */
  constructor(states: StateOperations<State>, holdsInstructions?: (result: Result) => boolean) {
    this.states = states;
    this.holdsInstructions = holdsInstructions;
  }

  /** The caller must change neither `entry` nor the exit. It may be part of a cached check. */
  scan(fn: MachineFunction, block: MachineBasicBlock, entry: State, run: Run<State, Result>): Scan<State, Result> {
    if (!isRecording) return this.scanSegments(fn, block, entry, run);
    const siblings = this.scans.get(fn, block) ?? [];
    let scan =
      siblings.find((each) => each.entry === entry) ?? siblings.find((each) => this.states.equals(each.entry, entry));
    if (!scan) {
      const reads = readsOfBlock(block);
      const { exit, results } = recording(reads, () => this.scanSegments(fn, block, entry, run));
      scan = { entry, exit, results, reads, siblings: reads.hasAll ? [] : siblings };
      if (scan.siblings.unshift(scan) > MOST_ENTRIES) siblings.pop();
      this.scans.set(fn, block, siblings, reads);
      if (!reads.hasAll) mayPause(block);
    }
    readBlock(block);
    readAgain(scan.reads);
    return scan;
  }

  /** Whether a scan of the block, from an earlier version, would come out the same. */
  isCurrent(fn: MachineFunction, block: MachineBasicBlock, scan: Scan<State, Result>): boolean {
    return readAll('siblings' in scan && this.scans.get(fn, block) === scan.siblings);
  }

  private scanSegments(
    fn: MachineFunction,
    block: MachineBasicBlock,
    entry: State,
    run: Run<State, Result>,
  ): Scan<State, Result> {
    const { segments } = block;
    let exit = segments.length === 1 ? this.states.copy(entry) : entry;
    if (segments.length === 1) return { exit, results: [run(exit, segments[0]!, block)] };
    const results: Result[] = [];
    for (let position = 0; position < segments.length; position++) {
      const transfer = this.find(fn, block, position, exit) ?? this.compute(fn, block, position, exit, run);
      results.push(transfer.result);
      exit = transfer.exit;
    }
    return { exit, results };
  }

  /** The same in steps, one for each segment that is run. It cannot be part of a cached check. */
  *scanInSteps(
    fn: MachineFunction,
    block: MachineBasicBlock,
    entry: State,
    run: Run<State, Result>,
  ): Steps<{ exit: State; results: Result[] }> {
    let exit = entry;
    const results: Result[] = [];
    for (let position = 0; position < block.segments.length; position++) {
      const known = this.find(fn, block, position, exit);
      const transfer = known ?? this.compute(fn, block, position, exit, run);
      results.push(transfer.result);
      exit = transfer.exit;
      if (!known) yield;
    }
    return { exit, results };
  }

  /** Comparing states is slow, and an unchanged run of segments hands on the very same ones. */
  private find(
    fn: MachineFunction,
    block: MachineBasicBlock,
    position: number,
    entry: State,
  ): Transfer<State, Result> | undefined {
    const transfers = this.transfers.get(block.segments[position]!.identity);
    if (!transfers) return undefined;
    for (let at = 0; at < transfers.length; at++) {
      const each = transfers[at]!;
      if (each.entry === entry && each.dependencies.areCurrent(fn, block, position)) return each;
    }
    for (const each of transfers)
      if (this.states.equals(each.entry, entry) && each.dependencies.areCurrent(fn, block, position)) return each;
    return undefined;
  }

  private compute(
    fn: MachineFunction,
    block: MachineBasicBlock,
    position: number,
    entry: State,
    run: Run<State, Result>,
  ): { exit: State; result: Result } {
    const segment = block.segments[position]!;
    const exit = this.states.copy(entry);
    const reads = isRecording ? new Reads(block, segment.start, segment.end - 1) : undefined;
    const result = recording(reads, () => run(exit, segment, block));
    if (reads?.hasAll) return readAll({ exit, result });
    if (reads && this.holdsInstructions?.(result)) (reads.blocks ??= []).push(block);
    const transfer = {
      entry,
      exit,
      result,
      dependencies: reads
        ? new Dependencies(fn, block, position, reads)
        : { areCurrent: (version: MachineFunction) => version === fn },
    };
    const others = (this.transfers.get(segment.identity) ?? []).filter(
      ({ dependencies }, at) => at < MOST_ENTRIES - 1 && dependencies.areCurrent(fn, block, position),
    );
    this.transfers.set(segment.identity, [transfer, ...others]);
    mayPause(segment.identity);
    return transfer;
  }
}

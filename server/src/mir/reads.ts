// Every accessor that leads from one instruction to anything else in its function reports here. A cached check
// therefore declares nothing: analysis/check-cache.ts learns what it read by running it.

/** A function-wide fact whose values can be compared with `===`. */
export type Fact<Fn = never, Value = unknown> = (fn: Fn) => Value;

/** A basic block; a record needs only its identity. */
type Block = object;

/** A result that rests on more blocks than this is not worth keeping. */
const MOST_BLOCKS = 24;

/** What one check has read. It may be the check of a stretch of `block`. */
export class Reads {
  readonly block: Block | undefined;
  /** Indices in `block`, inclusive. One past either end means that the check saw the block end there. */
  first: number;
  last: number;
  /** Those whose instructions it depends on as a whole. */
  blocks: Block[] | undefined = undefined;
  /** Those that it entered at the end, each with the lowest index that it went up to. */
  tails: Map<Block, number> | undefined = undefined;
  /** Those whose label, lists, edges or neighbours in the layout it read. */
  linked: Set<Block> | undefined = undefined;
  facts: Map<Fact, unknown> | undefined = undefined;
  /** The list of all blocks, and their edges. */
  hasShape = false;
  /** Any edit may change its result. */
  hasAll = false;

  constructor(block?: Block, first = 0, last = 0) {
    this.block = block;
    this.first = first;
    this.last = last;
  }

  /** It depends on instructions outside its own stretch, or on a fact. */
  get hasCode(): boolean {
    return this.hasAll || (this.blocks ?? this.tails ?? this.facts) !== undefined;
  }

  get hasCfg(): boolean {
    return this.hasShape || this.linked !== undefined;
  }

  /** So that the next check can use it. */
  clear(): void {
    this.blocks = this.tails = this.linked = this.facts = undefined;
    this.hasShape = this.hasAll = false;
  }
}

/** Checks are synchronous, so one at a time is running. */
let current: Reads | undefined;

/** Runs `check` with its reads going to `reads`, or nowhere. */
export function recording<T>(reads: Reads | undefined, check: () => T): T {
  const outer = current;
  current = reads;
  try {
    return check();
  } finally {
    current = outer;
  }
}

export function isRecordingReads(): boolean {
  return current !== undefined;
}

export function readInstruction(block: Block, index: number): void {
  if (!current) return;
  if (block !== current.block) readBlock(block);
  else if (index < current.first) current.first = index;
  else if (index > current.last) current.last = index;
}

/** Of the last instruction. A search along a back edge then does not depend on all of a long loop. */
export function readLast(block: Block, index: number): void {
  if (!current || current.hasAll || current.tails?.has(block)) return;
  current.hasAll = (current.tails ??= new Map()).set(block, index).size > MOST_BLOCKS;
}

/** Of the instruction above the one at `index`, which the check reached from its own stretch or from a block's end. */
export function readAbove(block: Block, index: number): void {
  if (!current) return;
  const top = current.tails?.get(block);
  if (top !== undefined && index >= top) {
    if (index === top) current.tails!.set(block, index - 1);
    if (block !== current.block || index > current.last) return;
  }
  readInstruction(block, index - 1);
}

export function readBlock(block: Block): void {
  if (!current || current.hasAll || current.blocks?.includes(block)) return;
  current.hasAll = (current.blocks ??= []).push(block) > MOST_BLOCKS;
}

export function readLinks(block: Block): void {
  if (current) (current.linked ??= new Set()).add(block);
}

export function readShape<T>(value: T): T {
  if (current) current.hasShape = true;
  return value;
}

export function readAll<T>(value: T): T {
  if (current) current.hasAll = true;
  return value;
}

/** The check depends on the fact's value, not on what was read to find it. */
export function readFact<Fn, Value>(fact: Fact<Fn, Value>, fn: Fn): Value {
  if (!current) return fact(fn);
  const value = recording(undefined, () => fact(fn));
  if (typeof value === 'object') return readAll(value);
  (current.facts ??= new Map()).set(fact, value);
  return value;
}

/** Hands a result from one check to a later one of the same version, with the reads that it came from. */
export class Recorded<T> {
  private readonly result: T;
  private readonly reads = current;

  constructor(result: T) {
    this.result = result;
  }

  get value(): T {
    if (this.reads !== current) readAgain(this.reads);
    return this.result;
  }
}

/** The running check takes over a result that came from these reads, or from unknown ones. */
export function readAgain(reads: Reads | undefined): void {
  if (!current) return;
  if (!reads || reads.hasAll) return readAll(undefined);
  if (reads.block) {
    readInstruction(reads.block, reads.first);
    readInstruction(reads.block, reads.last);
  }
  reads.linked?.forEach(readLinks);
  reads.blocks?.forEach(readBlock);
  reads.tails?.forEach((_, block) => readBlock(block));
  for (const [fact, value] of reads.facts ?? []) (current.facts ??= new Map()).set(fact, value);
  current.hasShape ||= reads.hasShape;
}

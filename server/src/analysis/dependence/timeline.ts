// Where one version of a function waits for an operation.
import type { MachineBasicBlock, MachineInstr } from '../../mir/machine-function.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { perSegment } from '../../mir/per-segment.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import { countUpTo } from '../../support/partition-point.ts';
import { UNORDERED, type Counting, type Step } from './counting.ts';

/** An operation that is outstanding below the instruction at `index`, with `score` younger ones of its kind. */
export interface Position {
  readonly block: MachineBasicBlock;
  readonly index: number;
  readonly score: number;
}

/** An index below every instruction. */
export const NOWHERE = 2 ** 30 - 1;

/** What bears on one kind of step in a segment, by offsets. */
interface Part {
  readonly waits: number[];
  /** By wait: how many steps lie above it, less its count. It covers that many of them. */
  readonly covered: number[];
  /** The steps that keep their order with it. */
  readonly steps: number[];
  /** A wait below a branch does not run on every path. */
  hasBranch: boolean;
}

export function keyOfStep({ counter, kind, alsoOn }: Step): string {
  return `${counter} ${kind} ${alsoOn}`;
}

const parts = new WeakMap<Counting, Map<string, ReturnType<typeof perSegment<Part>>>>();

/** The same for a block, by indices. */
export class Track {
  private readonly waits: number[] = [];
  private readonly covered: number[] = [];
  private readonly steps: number[] = [];
  private readonly limit: number;
  /** Of the last question. */
  private stepsAbove = 0;
  private waitsAbove = 0;

  constructor(block: MachineBasicBlock, step: Step, counting: Counting) {
    this.limit = counting.effects.limits[step.counter]!;
    const byStep = getOrCreate(parts, counting, () => new Map());
    const partOf = getOrCreate(byStep, keyOfStep(step), () => perSegment((each) => findPart(each, step, counting)));
    for (const segment of block.segments) {
      const part = partOf(block, segment);
      this.append(part, segment.start);
      if (part.hasBranch) break;
    }
  }

  /**
   * The index of the first wait that covers the operation. Steps of other kinds may finish first, so only its own kind
   * counts towards the wait's number.
   */
  coveringWait(index: number, score: number): number {
    const { waits, covered } = this;
    this.stepsAbove = countUpTo(this.steps, index, this.stepsAbove);
    this.waitsAbove = countUpTo(waits, index, this.waitsAbove);
    const place = this.stepsAbove - score;
    for (let at = this.waitsAbove; at < waits.length; at++) if (place <= covered[at]!) return waits[at]!;
    return NOWHERE;
  }

  /** The index of the first wait that could cover the operation, if enough others followed it. */
  nextWait(index: number): number {
    return this.waits[countUpTo(this.waits, index)] ?? NOWHERE;
  }

  /** No wait can name a score above the counter's limit, which bounds the walks around loops. */
  scoreAtEnd(index: number, score: number): number {
    return Math.min(score + this.steps.length - countUpTo(this.steps, index, this.stepsAbove), this.limit);
  }

  private append({ waits, covered, steps }: Part, start: number): void {
    for (let at = 0; at < waits.length; at++) {
      this.waits.push(start + waits[at]!);
      this.covered.push(this.steps.length + covered[at]!);
    }
    for (let at = 0; at < steps.length; at++) this.steps.push(start + steps[at]!);
  }
}

/** For one version of a function. */
export class WaitTimeline {
  readonly counting: Counting;
  private readonly tracks = new Map<MachineBasicBlock, Map<string, Track>>();

  constructor(counting: Counting) {
    this.counting = counting;
  }

  coveringWait(step: Step, { block, index, score }: Position): MachineInstr | undefined {
    return block.instructions[this.trackOf(block, step).coveringWait(index, score)];
  }

  nextWait(step: Step, { block, index }: Position): MachineInstr | undefined {
    return block.instructions[this.trackOf(block, step).nextWait(index)];
  }

  scoreAtEnd(step: Step, { block, index, score }: Position): number {
    return this.trackOf(block, step).scoreAtEnd(index, score);
  }

  trackOf(block: MachineBasicBlock, step: Step): Track {
    const byStep = getOrCreate(this.tracks, block, () => new Map());
    return getOrCreate(byStep, keyOfStep(step), () => new Track(block, step, this.counting));
  }
}

function findPart(operations: readonly ParsedInstr[], { counter, kind, alsoOn }: Step, counting: Counting): Part {
  const part: Part = { waits: [], covered: [], steps: [], hasBranch: false };
  for (let offset = 0; offset < operations.length; offset++) {
    const operation = operations[offset]!;
    const { opcode } = operation;
    part.hasBranch = opcode.isBranch || opcode.isReturn;
    if (part.hasBranch) break;
    if (counting.effects.roles.of(opcode) === 'plain') continue;
    const isImplied = alsoOn !== undefined && counting.countOf(operation, alsoOn) === 0;
    const count = isImplied ? 0 : counting.countOf(operation, counter);
    if (count === 0 || (count !== undefined && kind !== UNORDERED)) {
      part.waits.push(offset);
      part.covered.push(part.steps.length - count);
    }
    for (const other of kind === UNORDERED ? [] : counting.stepsOf(operation)) {
      if (other.counter === counter && other.kind === kind) part.steps.push(offset);
    }
  }
  return part;
}

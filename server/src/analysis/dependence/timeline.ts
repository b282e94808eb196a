// Where one version of a function waits for an operation.
import type { MachineBasicBlock, MachineInstr } from '../../mir/machine-function.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import { partitionPoint } from '../../support/partition-point.ts';
import { UNORDERED, type Counting, type Step } from './counting.ts';

/** An operation that is outstanding below the instruction at `index`, with `score` younger ones of its kind. */
export interface Position {
  readonly block: MachineBasicBlock;
  readonly index: number;
  readonly score: number;
}

/** What bears on one kind of step in a block. */
interface Track {
  readonly waits: readonly { readonly wait: MachineInstr; readonly count: number }[];
  /** The indices of the steps that keep their order with it. */
  readonly steps: readonly number[];
}

export function keyOfStep({ counter, kind, alsoOn }: Step): string {
  return `${counter} ${kind} ${alsoOn}`;
}

export class Timeline {
  readonly counting: Counting;
  private readonly tracks = new Map<MachineBasicBlock, Map<string, Track>>();

  constructor(counting: Counting) {
    this.counting = counting;
  }

  /**
   * The block's first wait that covers the operation. Steps of other kinds may finish first, so only its own kind
   * counts towards the wait's number.
   */
  coveringWait(step: Step, position: Position): MachineInstr | undefined {
    const { waits } = this.trackOf(position.block, step);
    for (let at = partitionPoint(waits, ({ wait }) => wait.index <= position.index); at < waits.length; at++) {
      const { wait, count } = waits[at]!;
      if (count <= this.scoreAt(step, position, wait.index)) return wait;
    }
    return undefined;
  }

  /** The block's first wait that could cover the operation, if enough others followed it. */
  nextWait(step: Step, { block, index }: Position): MachineInstr | undefined {
    const { waits } = this.trackOf(block, step);
    return waits[partitionPoint(waits, ({ wait }) => wait.index <= index)]?.wait;
  }

  /** No wait can name a score above the counter's limit, which bounds the walks around loops. */
  scoreAt(step: Step, { block, index, score }: Position, end = block.instructions.length): number {
    const { steps } = this.trackOf(block, step);
    const younger = partitionPoint(steps, (at) => at < end) - partitionPoint(steps, (at) => at <= index);
    return Math.min(score + younger, this.counting.effects.limits[step.counter]!);
  }

  private trackOf(block: MachineBasicBlock, step: Step): Track {
    const byStep = getOrCreate(this.tracks, block, () => new Map());
    const key = keyOfStep(step);
    return getOrCreate(byStep, key, () => this.findTrack(block, step));
  }

  private findTrack({ instructions }: MachineBasicBlock, { counter, kind, alsoOn }: Step): Track {
    const { counting } = this;
    const waits: Track['waits'][number][] = [];
    const steps: number[] = [];
    for (const instruction of instructions) {
      const { operation, opcode } = instruction;
      // A wait below a branch does not run on every path.
      if (opcode.isBranch || opcode.isReturn) break;
      if (counting.effects.roles.of(opcode) === 'plain') continue;
      const isImplied = alsoOn !== undefined && counting.countOf(operation, alsoOn) === 0;
      const count = isImplied ? 0 : counting.countOf(operation, counter);
      if (count === 0 || (count !== undefined && kind !== UNORDERED)) waits.push({ wait: instruction, count });
      for (const other of kind === UNORDERED ? [] : counting.stepsOf(operation)) {
        if (other.counter === counter && other.kind === kind) steps.push(instruction.index);
      }
    }
    return { waits, steps };
  }
}

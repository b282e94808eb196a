// The state holds no positions, so the instruction behind a pending event is looked up only when it is reported.
import { blocksOfPath, oncePerBlock, startAt, walkPaths, type Point } from '../../analysis/path-walk.ts';
import type { MachineBasicBlock, MachineInstr, MachineFunction } from '../../mir/machine-function.ts';
import { VA_VDST, VM_VSRC } from '../../target/counter-events.ts';
import { COUNTERS } from '../../target/waitcnt.ts';
import type { RequiredWait } from './required-waits.ts';
import type { WaitcntModel } from './model.ts';

export interface ProducerPath {
  readonly producer: MachineInstr;
  /** From the producer's block to the consumer's. */
  readonly path: readonly MachineBasicBlock[];
  /** The last wait on the counter between the two, with the count that it amounts to at the consumer. */
  readonly wait: { readonly instruction: MachineInstr; readonly allows: number } | undefined;
}

interface Progress {
  readonly score: number;
  readonly wait: ProducerPath['wait'];
}

/** Steps for all searches in one function: many consumers of one far load would otherwise cost a square. */
const STEPS_PER_INSTRUCTION = 64;

export class ProducerFinder {
  private readonly model: WaitcntModel;
  private steps: number;

  constructor(fn: MachineFunction, model: WaitcntModel) {
    this.model = model;
    this.steps = STEPS_PER_INSTRUCTION * (fn.instructions.length + 1000);
  }

  /** The nearest instruction that leaves the event with that score; without an event, anything on the counter. */
  find(wanted: Pick<RequiredWait, 'counter' | 'event' | 'score'>, below: Point): ProducerPath | undefined {
    const { counter, event } = wanted;
    const { model } = this;
    const { info } = model;
    const isExpert = counter === VA_VDST || counter === VM_VSRC;
    const facts = isExpert ? model.expertMode! : info;
    const limit = info.limits[counter]!;
    let exact: ProducerPath | undefined;
    let nearest: ProducerPath | undefined;
    walkPaths([startAt<Progress>(below, { score: 0, wait: undefined })], {
      direction: 'backward',
      visited: oncePerBlock(({ score }) => score),
      through: (path) => {
        let { score, wait } = path.state;
        if (exact || this.steps-- < 0) return undefined;
        for (let index = path.index - 1; index >= 0; index--) {
          if (this.steps-- < 0) return undefined;
          const instruction = path.block.instructions[index]!;
          const { operation, opcode } = instruction;
          if (!isExpert && info.roles.of(opcode) === 'plain') continue;
          const count = facts.countsOf(operation)[COUNTERS[counter]!] ?? limit;
          if (count === 0) return undefined;
          if (count < limit) wait ??= { instruction, allows: count + score };
          const issue = facts.issuesOf(operation).find((each) => each.counter === counter && model.isCounted(each));
          if (!issue) continue;
          if (!event || issue.pending.includes(event) || (event.reason === 'awaited' && score === wanted.score)) {
            const found = { producer: instruction, path: blocksOfPath(path), wait };
            if (score === wanted.score) exact = found;
            nearest ??= found;
            return undefined;
          }
          score = Math.min(score + 1, limit + 1);
          if (score > wanted.score) return undefined;
        }
        return { score, wait };
      },
    });
    return exact ?? nearest;
  }
}

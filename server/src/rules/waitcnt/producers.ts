// The state holds no positions, so the instruction behind a need is looked up only when it is reported.
import type { MachineBasicBlock, MachineInstr, MachineFunction } from '../../mir/machine-function.ts';
import { COUNTERS } from '../../target/waitcnt.ts';
import type { Need } from './needs.ts';
import type { CounterModel, Place } from './model.ts';

export interface Origin {
  readonly producer: MachineInstr;
  /** From the producer's block to the consumer's. */
  readonly path: readonly MachineBasicBlock[];
  /** The last wait on the counter between the two, with the count that it amounts to at the consumer. */
  readonly wait: { readonly instruction: MachineInstr; readonly allows: number } | undefined;
}

interface Walk {
  readonly block: MachineBasicBlock;
  /** The walk goes up from the instruction before this index. */
  readonly end: number;
  readonly age: number;
  readonly wait: Origin['wait'];
  readonly from: Walk | undefined;
}

/** Steps for all searches in one function: many consumers of one far load would otherwise cost a square. */
const STEPS_PER_INSTRUCTION = 64;

export class ProducerFinder {
  private readonly model: CounterModel;
  private steps: number;

  constructor(fn: MachineFunction, model: CounterModel) {
    this.model = model;
    this.steps = STEPS_PER_INSTRUCTION * (fn.instructions.length + 1000);
  }

  /** The nearest instruction that leaves the hold at that age, or anything on the counter when there is no hold. */
  find({ counter, hold, age: wanted }: Pick<Need, 'counter' | 'hold' | 'age'>, below: Place): Origin | undefined {
    const { effects } = this.model;
    const limit = effects.limits[counter]!;
    const walks: Walk[] = [{ block: below.block, end: below.index, age: 0, wait: undefined, from: undefined }];
    const seen = new Set<number>();
    let nearest: Origin | undefined;
    for (const walk of walks) {
      let { age, wait } = walk;
      let index = walk.end - 1;
      for (; index >= 0 && age <= wanted; index--) {
        if (this.steps-- < 0) return nearest;
        const instruction = walk.block.instructions[index]!;
        const { operation, opcode } = instruction;
        if (effects.roles.of(opcode) === 'plain') continue;
        const count = effects.countsOf(operation)[COUNTERS[counter]!] ?? limit;
        if (count === 0) break;
        if (count < limit) wait ??= { instruction, allows: count + age };
        const issue = effects
          .issuesOf(operation)
          .find((each) => each.counter === counter && this.model.isCounted(each));
        if (!issue) continue;
        if (!hold || issue.holds.includes(hold)) {
          const origin = { producer: instruction, path: pathOf(walk), wait };
          if (age === wanted) return origin;
          nearest ??= origin;
          break;
        }
        age = Math.min(age + 1, limit + 1);
      }
      if (index >= 0 || age > wanted) continue;
      for (const block of walk.block.predecessors) {
        const key = block.index * 128 + age;
        if (!seen.has(key)) walks.push({ block, end: block.instructions.length, age, wait, from: walk });
        seen.add(key);
        this.steps--;
      }
    }
    return nearest;
  }
}

function pathOf(last: Walk): MachineBasicBlock[] {
  const path: MachineBasicBlock[] = [];
  for (let walk: Walk | undefined = last; walk; walk = walk.from) path.push(walk.block);
  return path;
}

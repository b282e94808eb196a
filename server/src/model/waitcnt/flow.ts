// The data flow of outstanding operations over a whole function.
import { ScanCache } from '../../analysis/check-cache.ts';
import { inSweeps, solveDataFlow } from '../../analysis/data-flow.ts';
import { depthFirstOrder } from '../../analysis/traversal.ts';
import type { MachineBasicBlock, MachineFunction, Segment } from '../../mir/machine-function.ts';
import type { Waitcnt } from '../../target/waitcnt.ts';
import type { WaitcntModel, MissingWait } from './model.ts';
import { besideWait } from './neighbours.ts';
import { BRACKETS, WaitcntBrackets } from './brackets.ts';

export interface Flow {
  /** By block index; undefined for a block that is never reached. */
  readonly entries: readonly (WaitcntBrackets | undefined)[];
  readonly exits: readonly (WaitcntBrackets | undefined)[];
  /** In the order of the text. */
  readonly missingWaits: readonly MissingWait[];
  /** Some wait is not plainly needed as it stands. Compiler output seldom has one. */
  readonly mayHaveSlack: boolean;
}

/** Of one pass through a segment. */
interface Verdict {
  readonly missingWaits: MissingWait[];
  hasSlack: boolean;
  /** In the waits that the function starts with, which a callable one needs all the same. */
  hasSlackAtEntry: boolean;
}

/** It lasts across edits, and then visits only the segments that they reach. */
export class FlowSolver<Model extends WaitcntModel = WaitcntModel> {
  readonly model: Model;
  private readonly looksForSlack: boolean;
  private readonly cache = new ScanCache<WaitcntBrackets, Verdict>(BRACKETS, (each) => each.missingWaits.length > 0);

  constructor(model: Model, looksForSlack: boolean) {
    this.looksForSlack = looksForSlack;
    this.model = model;
  }

  /** `planned` holds waits to assume at the ends of blocks. */
  solve(fn: MachineFunction, isCallable: boolean, planned?: ReadonlyMap<MachineBasicBlock, Waitcnt>): Flow {
    const { model, cache } = this;
    const byBlock = <T>(): (T | undefined)[] => Array<T | undefined>(fn.blocks.length).fill(undefined);
    const [entries, exits] = [byBlock<WaitcntBrackets>(), byBlock<WaitcntBrackets>()];
    // Those of the last pass through each block.
    const verdicts = byBlock<readonly Verdict[]>();
    entries[0] = new WaitcntBrackets();
    if (isCallable) model.crossCallBoundary(entries[0]);

    solveDataFlow<WaitcntBrackets>({
      direction: 'forward',
      worklist: inSweeps(depthFirstOrder(fn).postorder.toReversed(), [fn.blocks[0]!]),
      transfer: (block) => {
        const { index } = block;
        const scanned = cache.scan(fn, block, entries[index]!, (state, segment) => this.run(state, block, segment));
        const counts = planned?.get(block);
        verdicts[index] = scanned.results;
        if (!counts && model.isFinished(scanned.exit)) return (exits[index] = scanned.exit);
        const exit = scanned.exit.copy();
        const last = model.finish(exit, block);
        if (last) scanned.results.push({ missingWaits: [last], hasSlack: false, hasSlackAtEntry: false });
        if (counts) model.applyWaitcnt(exit, counts);
        return (exits[index] = exit);
      },
      // An entry state only ever grows, which ends the loop although an assumed wait can shrink an exit state.
      join({ index }, exit) {
        if (entries[index]?.covers(exit)) return false;
        // A state that the cache holds is never changed.
        entries[index] = entries[index]?.mergedWith(exit) ?? exit;
        return true;
      },
    });

    const missingWaits: MissingWait[] = [];
    let mayHaveSlack = false;
    for (const ofBlock of verdicts) {
      for (const verdict of ofBlock ?? []) {
        for (const missingWait of verdict.missingWaits) missingWaits.push(missingWait);
        mayHaveSlack ||= verdict.hasSlack || (verdict.hasSlackAtEntry && !isCallable);
      }
    }
    return { entries, exits, missingWaits, mayHaveSlack };
  }

  private run(state: WaitcntBrackets, block: MachineBasicBlock, { start, end }: Segment): Verdict {
    const { model } = this;
    const verdict: Verdict = { missingWaits: [], hasSlack: false, hasSlackAtEntry: false };
    for (let index = start; index < end; index++) {
      const instruction = block.at(index)!;
      if (this.looksForSlack && model.info.roles.of(instruction.opcode) === 'wait') {
        const served = besideWait(model.info, instruction, 'next');
        if (!served || !model.isTight(state, instruction, served)) {
          const isFirst = !besideWait(model.info, instruction, 'previous') && block.isEntry;
          verdict[isFirst ? 'hasSlackAtEntry' : 'hasSlack'] = true;
        }
      }
      const missingWait = model.step(state, instruction);
      if (missingWait) verdict.missingWaits.push(missingWait);
    }
    return verdict;
  }
}

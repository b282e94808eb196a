// The data flow of outstanding operations over a whole function.
import { ScanCache } from '../../analysis/check-cache.ts';
import { inSweeps, solveDataFlow } from '../../analysis/data-flow.ts';
import { depthFirstOrder } from '../../analysis/traversal.ts';
import type { MachineBasicBlock, MachineFunction } from '../../mir/machine-function.ts';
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

/** One pass through a block. The last one holds its verdict. */
interface Visit {
  readonly entry: WaitcntBrackets;
  readonly exit: WaitcntBrackets;
  readonly missingWaits: readonly MissingWait[];
  readonly hasSlack: boolean;
  readonly stamp: object;
  readonly earlier: Visit | undefined;
}

interface Solution {
  readonly shape: object;
  readonly isCallable: boolean;
  /** By block index. */
  readonly visits: (Visit | undefined)[];
}

/** It lasts across edits, and then visits only the segments that they reach. */
export class FlowSolver<Model extends WaitcntModel = WaitcntModel> {
  readonly model: Model;
  private readonly looksForSlack: boolean;
  private readonly runs = new ScanCache(BRACKETS);
  private last: Solution | undefined;

  constructor(model: Model, looksForSlack: boolean) {
    this.looksForSlack = looksForSlack;
    this.model = model;
  }

  /** `planned` holds waits to assume at the ends of blocks. */
  solve(fn: MachineFunction, isCallable: boolean, planned?: ReadonlyMap<MachineBasicBlock, Waitcnt>): Flow {
    const visits = (planned ? undefined : this.repeat(fn, isCallable)) ?? this.iterate(fn, isCallable, planned);
    if (!planned) this.last = { shape: fn.shape, isCallable, visits };
    const missingWaits: MissingWait[] = [];
    let mayHaveSlack = false;
    for (let index = 0; index < visits.length; index++) {
      const visit = visits[index];
      if (visit?.missingWaits.length) for (const missingWait of visit.missingWaits) missingWaits.push(missingWait);
      mayHaveSlack ||= visit?.hasSlack ?? false;
    }
    return {
      entries: visits.map((visit) => visit?.entry),
      exits: visits.map((visit) => visit?.exit),
      missingWaits,
      mayHaveSlack,
    };
  }

  /** Where the edited blocks lead to the same exits as before on each pass, the rest would go as it did. */
  private repeat(fn: MachineFunction, isCallable: boolean): Solution['visits'] | undefined {
    const { blocks, shape } = fn;
    if (this.last?.shape !== shape || this.last.isCallable !== isCallable) return undefined;
    const visits = this.last.visits.slice();
    for (let index = 0; index < blocks.length; index++) {
      if (!visits[index] || visits[index]!.stamp === blocks[index]!.stamp) continue;
      const passes: Visit[] = [];
      for (let pass = visits[index]; pass; pass = pass.earlier) passes.unshift(pass);
      visits[index] = undefined;
      for (const { entry, exit } of passes) {
        visits[index] = this.visit(fn, blocks[index]!, entry, isCallable, visits[index]);
        if (!visits[index]!.exit.equals(exit)) return undefined;
      }
    }
    return visits;
  }

  private iterate(
    fn: MachineFunction,
    isCallable: boolean,
    planned?: ReadonlyMap<MachineBasicBlock, Waitcnt>,
  ): Solution['visits'] {
    const entries: (WaitcntBrackets | undefined)[] = fn.blocks.map(() => undefined);
    const visits: Solution['visits'] = fn.blocks.map(() => undefined);
    entries[0] = new WaitcntBrackets();
    if (isCallable) this.model.crossCallBoundary(entries[0]);

    solveDataFlow<WaitcntBrackets>({
      direction: 'forward',
      worklist: inSweeps(depthFirstOrder(fn).postorder.toReversed(), [fn.blocks[0]!]),
      transfer: (block) => {
        const { index } = block;
        const { exit } = (visits[index] = this.visit(fn, block, entries[index]!, isCallable, visits[index]));
        const counts = planned?.get(block);
        if (counts) this.model.applyWaitcnt(exit, counts);
        return exit;
      },
      // An entry state only ever grows, which ends the loop although an assumed wait can shrink an exit state.
      join({ index }, exit) {
        if (entries[index]?.covers(exit)) return false;
        // A state that a visit holds is never changed.
        entries[index] = entries[index]?.mergedWith(exit) ?? exit;
        return true;
      },
    });
    return visits;
  }

  private visit(
    fn: MachineFunction,
    block: MachineBasicBlock,
    entry: WaitcntBrackets,
    isCallable: boolean,
    earlier: Visit | undefined,
  ): Visit {
    const { model, runs } = this;
    const missingWaits: MissingWait[] = [];
    const exit = runs.scan(fn, block, entry, (state, instruction) => {
      let isFirst = false;
      if (this.looksForSlack && model.info.roles.of(instruction.opcode) === 'wait') {
        const served = besideWait(model.info, instruction, 'next');
        isFirst = !besideWait(model.info, instruction, 'previous') && instruction.block.isEntry;
        const isTight = served !== undefined && model.isTight(state, instruction, served);
        if (!isTight && !(isFirst && isCallable)) runs.isMarked = true;
      }
      const missingWait = model.step(state, instruction);
      if (missingWait) missingWaits.push(missingWait);
      // `isCallable` can change with any edit.
      return isFirst || missingWait !== undefined;
    });
    const last = model.finish(exit, block);
    if (last) missingWaits.push(last);
    return { entry, exit, missingWaits, hasSlack: runs.isMarked, stamp: block.stamp, earlier };
  }
}

// The data flow of outstanding operations over a whole function.
import { ScanCache } from '../../analysis/check-cache.ts';
import { depthFirstOrder } from '../../analysis/traversal.ts';
import type { MachineBasicBlock, MachineFunction } from '../../mir/machine-function.ts';
import type { Counts } from '../../target/waitcnt.ts';
import type { CounterModel, Shortfall } from './model.ts';
import { besideWait } from './neighbours.ts';
import { OUTSTANDING, Outstanding } from './outstanding.ts';

export interface Flow {
  /** By block index; undefined for a block that is never reached. */
  readonly entries: readonly (Outstanding | undefined)[];
  readonly exits: readonly (Outstanding | undefined)[];
  /** In the order of the text. */
  readonly shortfalls: readonly Shortfall[];
  /** Some wait is not plainly needed as it stands. Compiler output seldom has one. */
  readonly mayHaveSlack: boolean;
}

/** One pass through a block. The last one holds its verdict. */
interface Visit {
  readonly entry: Outstanding;
  readonly exit: Outstanding;
  readonly shortfalls: readonly Shortfall[];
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

/** It lasts across edits, and then visits only the runs that they reach. */
export class FlowSolver<Model extends CounterModel = CounterModel> {
  readonly model: Model;
  private readonly looksForSlack: boolean;
  private readonly runs = new ScanCache(OUTSTANDING);
  private last: Solution | undefined;

  constructor(model: Model, looksForSlack: boolean) {
    this.looksForSlack = looksForSlack;
    this.model = model;
  }

  /** `planned` holds waits to assume at the ends of blocks. */
  solve(fn: MachineFunction, isCallable: boolean, planned?: ReadonlyMap<MachineBasicBlock, Counts>): Flow {
    const visits = (planned ? undefined : this.repeat(fn, isCallable)) ?? this.iterate(fn, isCallable, planned);
    if (!planned) this.last = { shape: fn.shape, isCallable, visits };
    const shortfalls: Shortfall[] = [];
    let mayHaveSlack = false;
    for (let index = 0; index < visits.length; index++) {
      const visit = visits[index];
      if (visit?.shortfalls.length) for (const shortfall of visit.shortfalls) shortfalls.push(shortfall);
      mayHaveSlack ||= visit?.hasSlack ?? false;
    }
    return {
      entries: visits.map((visit) => visit?.entry),
      exits: visits.map((visit) => visit?.exit),
      shortfalls,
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
    planned?: ReadonlyMap<MachineBasicBlock, Counts>,
  ): Solution['visits'] {
    const { postorder } = depthFirstOrder(fn);
    const entries: (Outstanding | undefined)[] = fn.blocks.map(() => undefined);
    const visits: Solution['visits'] = fn.blocks.map(() => undefined);
    const isDirty = new Uint8Array(fn.blocks.length);
    entries[0] = new Outstanding();
    if (isCallable) this.model.crossCallBoundary(entries[0]);
    isDirty[0] = 1;

    // An entry state only ever grows, which ends the loop although an assumed wait can shrink an exit state.
    while (isDirty.includes(1)) {
      for (let place = postorder.length - 1; place >= 0; place--) {
        const block = postorder[place]!;
        if (!isDirty[block.index]) continue;
        isDirty[block.index] = 0;
        const { exit } = (visits[block.index] = this.visit(
          fn,
          block,
          entries[block.index]!,
          isCallable,
          visits[block.index],
        ));
        const counts = planned?.get(block);
        if (counts) this.model.applyCounts(exit, counts);
        for (const { index } of block.successors) {
          // A state that a visit holds is never changed.
          if (entries[index]?.covers(exit)) continue;
          entries[index] = entries[index]?.joinedWith(exit) ?? exit;
          isDirty[index] = 1;
        }
      }
    }
    return visits;
  }

  private visit(
    fn: MachineFunction,
    block: MachineBasicBlock,
    entry: Outstanding,
    isCallable: boolean,
    earlier: Visit | undefined,
  ): Visit {
    const { model, runs } = this;
    const shortfalls: Shortfall[] = [];
    const exit = runs.scan(fn, block, entry, (state, instruction) => {
      let isFirst = false;
      if (this.looksForSlack && model.effects.roles.of(instruction.opcode) === 'wait') {
        const served = besideWait(model.effects, instruction, 'next');
        isFirst = !besideWait(model.effects, instruction, 'previous') && instruction.block.index === 0;
        const isTight = served !== undefined && model.isTight(state, instruction, served);
        if (!isTight && !(isFirst && isCallable)) runs.isMarked = true;
      }
      const shortfall = model.step(state, instruction);
      if (shortfall) shortfalls.push(shortfall);
      // `isCallable` can change with any edit.
      return isFirst || shortfall !== undefined;
    });
    const last = model.finish(exit, block);
    if (last) shortfalls.push(last);
    return { entry, exit, shortfalls, hasSlack: runs.isMarked, stamp: block.stamp, earlier };
  }
}

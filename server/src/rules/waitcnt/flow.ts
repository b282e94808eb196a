// The data flow of outstanding operations over a whole function.
import { RunMemo } from '../../analysis/run-memo.ts';
import { depthFirstOrder } from '../../analysis/traversal.ts';
import type { Block, MachineFunction } from '../../ir/machine-function.ts';
import type { Counts } from '../../isa/waitcnt.ts';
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

/** It lasts across edits, and then visits only the runs that they reach. */
export class FlowSolver<Model extends CounterModel = CounterModel> {
  readonly model: Model;
  private readonly looksForSlack: boolean;
  private readonly runs = new RunMemo(OUTSTANDING);

  constructor(model: Model, looksForSlack: boolean) {
    this.looksForSlack = looksForSlack;
    this.model = model;
  }

  /** `planned` holds waits to assume at the ends of blocks. */
  solve(fn: MachineFunction, isCallable: boolean, planned?: ReadonlyMap<Block, Counts>): Flow {
    const { model } = this;
    const order = depthFirstOrder(fn).postorder.toReversed();
    const entries: (Outstanding | undefined)[] = fn.blocks.map(() => undefined);
    const exits = entries.slice();
    const found: Shortfall[][] = fn.blocks.map(() => []);
    const hasSlack = new Uint8Array(fn.blocks.length);
    const isDirty = new Uint8Array(fn.blocks.length);
    entries[0] = new Outstanding();
    if (isCallable) model.crossCallBoundary(entries[0]);
    isDirty[0] = 1;

    // An entry state only ever grows, which ends the loop although an assumed wait can shrink an exit state.
    while (isDirty.includes(1)) {
      for (const block of order) {
        if (!isDirty[block.index]) continue;
        isDirty[block.index] = hasSlack[block.index] = 0;
        let run = 0;
        const own: Shortfall[] = (found[block.index] = []);
        const exit = this.runs.scan(block, entries[block.index]!, (state, instruction) => {
          let isFound = false;
          if (this.looksForSlack && model.effects.roles.of(instruction.opcode) === 'wait') {
            const served = besideWait(model.effects, instruction, 'next');
            const isEntryWait = isCallable && block.index === 0 && !besideWait(model.effects, instruction, 'previous');
            const isTight = served !== undefined && model.isTight(state, instruction, served);
            if (!isTight && !isEntryWait) hasSlack[block.index] = 1;
            while (block.runs[run]!.end <= instruction.index) run++;
            isFound = !isTight || served.index >= block.runs[run]!.end;
          }
          const shortfall = model.step(state, instruction);
          if (shortfall) own.push(shortfall);
          return isFound || shortfall !== undefined;
        });
        const last = model.finish(exit, block);
        if (last) own.push(last);
        exits[block.index] = exit;
        const counts = planned?.get(block);
        if (counts) model.applyCounts(exit, counts);
        for (const { index } of block.successors) {
          const entry = entries[index];
          if (!entry) entries[index] = exit.copy();
          if (!entry || entry.join(exit)) isDirty[index] = 1;
        }
      }
    }
    return { entries, exits, shortfalls: found.flat(), mayHaveSlack: hasSlack.includes(1) };
  }
}

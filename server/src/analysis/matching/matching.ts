// Pairs the instructions of two versions of a function, under one naming.
import type { MachineBasicBlock, MachineInstr } from '../../mir/machine-function.ts';
import { groupBy } from '../../support/group-by.ts';
import type { Keyed } from './keys.ts';
import { NONE, Pairs, type Stretch } from './pairs.ts';

/** Instructions in a row that all were in one other block. */
export interface Migration {
  readonly first: MachineInstr;
  readonly last: MachineInstr;
  readonly count: number;
  /** That of `first`. */
  readonly original: MachineInstr;
}

/** What has no partner in its own block. Each list is in the order of the text. */
export interface Unmatched {
  readonly lost: readonly MachineInstr[];
  readonly added: readonly MachineInstr[];
  readonly migrations: readonly Migration[];
}

/** A shortest stretch of a block in which instructions passed each other, and none that is outside it. */
export interface Window {
  /** Of the baseline. */
  readonly block: MachineBasicBlock;
  /** The indices there, in the new order. */
  readonly order: readonly number[];
}

export class Matching {
  readonly before: Keyed;
  readonly after: Keyed;
  readonly unmatched: Unmatched;
  /** By block index, the same block of the other version. */
  private readonly oldBlocks: (MachineBasicBlock | undefined)[];
  private readonly newBlocks: (MachineBasicBlock | undefined)[];
  /** By block index: all of it but the ends that it has in common with the other version's. */
  private readonly oldMiddles: Stretch[];
  private readonly middles: Stretch[];
  private readonly pairs: Pairs;

  /** Every key is less than `keyCount`. */
  constructor(before: Keyed, after: Keyed, keyCount: number) {
    this.before = before;
    this.after = after;
    this.pairs = new Pairs(before.keys, after.keys, keyCount);
    const unpaired = groupBy(before.naming.fn.blocks, ({ number }) => before.naming.block(number));
    this.newBlocks = before.naming.fn.blocks.map(() => undefined);
    const [oldMiddles, middles] = [(this.oldMiddles = stretchesOf(before)), (this.middles = stretchesOf(after))];
    this.oldBlocks = after.naming.fn.blocks.map((block) => {
      const old = unpaired.get(after.naming.block(block.number))?.shift();
      if (!old) return undefined;
      this.newBlocks[old.index] = block;
      [oldMiddles[old.index], middles[block.index]] = this.pairs.pairBlock(
        oldMiddles[old.index]!,
        middles[block.index]!,
      );
      return old;
    });
    this.unmatched = this.findUnmatched();
  }

  /** The same instruction of the baseline, if it is in the same block. */
  originalOf({ block, index }: MachineInstr): MachineInstr | undefined {
    const original = this.pairs.originals[this.after.starts[block.index]! + index]!;
    return original === NONE ? undefined : this.oldBlocks[block.index]!.instructions[original];
  }

  successorOf({ block, index }: MachineInstr): MachineInstr | undefined {
    const successor = this.newIndexOf(block, index);
    return successor === NONE ? undefined : this.newBlocks[block.index]!.instructions[successor];
  }

  /** The index of the successor of the baseline's instruction at this place; negative for none. */
  newIndexOf(block: MachineBasicBlock, index: number): number {
    return this.pairs.successors[this.before.starts[block.index]! + index]!;
  }

  newBlockOf(old: MachineBasicBlock): MachineBasicBlock | undefined {
    return this.newBlocks[old.index];
  }

  windows(): Window[] {
    const { pairs, before, oldMiddles, middles } = this;
    return this.oldBlocks.flatMap((block, at) => {
      if (!block) return [];
      const orders = pairs.reorderings(before.starts[block.index]!, oldMiddles[block.index]!, middles[at]!);
      return orders.map((order) => ({ block, order }));
    });
  }

  private findUnmatched(): Unmatched {
    const [old, now] = [this.before.naming.fn.instructions, this.after.naming.fn.instructions];
    const { lost, added, runs } = this.pairs.pairAcrossBlocks(
      this.oldMiddles,
      this.middles,
      this.before.starts,
      this.after.starts,
    );
    return {
      lost: lost.map((at) => old[at]!),
      added: added.map((at) => now[at]!),
      migrations: runs.map(({ first, last, count, was }) => ({
        first: now[first]!,
        last: now[last]!,
        count,
        original: old[was]!,
      })),
    };
  }
}

function stretchesOf({ naming, starts }: Keyed): Stretch[] {
  return naming.fn.blocks.map(({ index }) => ({ start: starts[index]!, end: starts[index + 1]! }));
}

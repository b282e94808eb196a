// A function may have thousands of blocks, and an edit reaches a few. A block that changes tells those that read it,
// so that to find a value current costs one comparison.
import type { MachineBasicBlock, MachineFunction } from '../mir/machine-function.ts';
import { Reads, recording, type Fact } from '../mir/reads.ts';

/** For a check that may read all of the block. */
export function readsOfBlock(block: MachineBasicBlock): Reads {
  return new Reads(block, -1, 2 ** 30 - 1);
}

const shapeOf = (fn: MachineFunction): unknown => fn.shape;

/** A value for each block, which is gone when the block changes, or anything that was read for it. */
export class BlockStore<T> {
  /** These two go by slot. */
  private readonly revisions: number[] = [];
  private readonly values: (T | undefined)[] = [];
  private readonly facts = new Map<Fact<MachineFunction>, { readonly value: unknown; readonly slots: Set<number> }>();
  /** The version for which `facts` hold. */
  private fn: MachineFunction | undefined;

  has(fn: MachineFunction, { slot, revision }: MachineBasicBlock): boolean {
    if (fn !== this.fn) this.dropChangedFacts(fn);
    return this.revisions[slot] === revision;
  }

  get(fn: MachineFunction, block: MachineBasicBlock): T | undefined {
    return this.has(fn, block) ? this.values[block.slot] : undefined;
  }

  /** If the block has a value already, the reads of that one still count. */
  set(fn: MachineFunction, block: MachineBasicBlock, value: T, reads: Reads): void {
    const { revisions, values, facts } = this;
    const { slot } = block;
    if (!this.has(fn, block)) facts.forEach(({ slots }) => slots.delete(slot));
    if (reads.hasAll) return;
    while (revisions.length <= slot) [revisions[revisions.length], values[values.length]] = [0, undefined];
    revisions[slot] = block.revision;
    values[slot] = value;
    const watch = (other: object): unknown =>
      other !== block && ((other as MachineBasicBlock).readers ??= new Set()).add(block);
    reads.blocks?.forEach(watch);
    reads.linked?.forEach(watch);
    reads.tails?.forEach((_, other) => watch(other));
    reads.facts?.forEach((known, fact) => this.watchFact(fact as Fact<MachineFunction>, known, slot));
    if (reads.hasShape) this.watchFact(shapeOf, fn.shape, slot);
  }

  private watchFact(fact: Fact<MachineFunction>, value: unknown, slot: number): void {
    if (!this.facts.has(fact)) this.facts.set(fact, { value, slots: new Set() });
    this.facts.get(fact)!.slots.add(slot);
  }

  private dropChangedFacts(fn: MachineFunction): void {
    for (const [fact, { value, slots }] of this.facts) {
      if (slots.size > 0 && recording(undefined, () => fact(fn)) === value) continue;
      for (const slot of slots) this.revisions[slot] = 0;
      this.facts.delete(fact);
    }
    this.fn = fn;
  }
}

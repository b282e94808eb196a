// Tries a looser wait by following what it leaves outstanding until that makes no difference any more.
import { isBackEdge, loopsOf } from '../../analysis/loops.ts';
import type { MachineBasicBlock, MachineInstr, MachineFunction } from '../../mir/machine-function.ts';
import type { Counts } from '../../target/waitcnt.ts';
import type { Outstanding } from '../waitcnt/outstanding.ts';
import type { CautiousModel } from './cautious-model.ts';

/** A looser wait that harms nothing. */
export interface Loosening {
  readonly wait: MachineInstr;
  readonly counts: Counts;
  /** The state above the wait, which grows when a loop leads back to it. */
  readonly above: Outstanding;
  readonly grownEntries: ReadonlyMap<MachineBasicBlock, Outstanding>;
}

/** A trial that goes further than this many instructions fails, as do all once the function's share is spent. */
const LONGEST_TRIAL = 2000;
const STEPS_PER_INSTRUCTION = 16;

/** Each trial assumes the loosenings accepted before it, so they are safe together and in any selection. */
export class Trials {
  readonly accepted = new Map<MachineInstr, Counts>();
  /** Set when a trial looks past `horizon`. */
  hasLookedFar = false;
  /** The end of the run in hand. Work within it is free, since a remembered run does none. */
  horizon = 0;
  private readonly fn: MachineFunction;
  private readonly model: CautiousModel;
  private readonly entries: (Outstanding | undefined)[];
  private steps: number;

  constructor(fn: MachineFunction, model: CautiousModel, entries: readonly (Outstanding | undefined)[]) {
    this.fn = fn;
    this.model = model;
    this.entries = entries.slice();
    this.steps = STEPS_PER_INSTRUCTION * (fn.instructions.length + LONGEST_TRIAL);
  }

  entryOf(block: MachineBasicBlock): Outstanding {
    return this.entries[block.index]!;
  }

  attempt(above: Outstanding, wait: MachineInstr, counts: Counts): Loosening | undefined {
    const { model } = this;
    const strict = model.trustedCounts(wait.operation);
    const [loose, base] = [above.copy(), above.copy()];
    model.applyLoosened(loose, strict, counts);
    model.applyCounts(base, strict);
    const floor = Math.max(0, this.steps - LONGEST_TRIAL);
    let isAlike = loose.equals(base);
    for (let next = wait.next; next && !isAlike; next = next.next) {
      if (next.index >= this.horizon && !this.spend(floor)) return undefined;
      if (model.isHarmed(loose, next)) return undefined;
      model.step(loose, next);
      model.step(base, next);
      isAlike = model.effects.roles.of(next.opcode) !== 'plain' && loose.equals(base);
    }
    const loosening = { wait, counts, above, grownEntries: new Map<MachineBasicBlock, Outstanding>() };
    if (isAlike) return loosening;
    this.hasLookedFar = true;
    return this.spread(loosening, loose, floor);
  }

  accept({ wait, counts, grownEntries }: Loosening): void {
    this.accepted.set(wait, counts);
    for (const [{ index }, entry] of grownEntries) this.entries[index] = entry;
  }

  /** Carries the state at the end of the wait's block through the rest of the function. */
  private spread(loosening: Loosening, exit: Outstanding, floor: number): Loosening | undefined {
    const { model } = this;
    const { wait, counts } = loosening;
    const grownEntries = new Map<MachineBasicBlock, Outstanding>();
    const pending = new Set<MachineBasicBlock>();
    let { above } = loosening;
    const leave = (block: MachineBasicBlock, state: Outstanding): boolean =>
      !model.finish(state, block) &&
      block.successors.every((successor) => {
        const entry = grownEntries.get(successor) ?? this.entryOf(successor).copy();
        if (!entry.join(state)) return true;
        grownEntries.set(successor, entry);
        pending.add(successor);
        return this.spend(floor) && !this.entersLoop(block, successor, state);
      });

    if (!leave(wait.block, exit)) return undefined;
    for (const block of pending) {
      pending.delete(block);
      const state = grownEntries.get(block)!.copy();
      for (const instruction of block.instructions) {
        if (!this.spend(floor) || model.isHarmed(state, instruction)) return undefined;
        if (instruction === wait) above = state.copy();
        const looser = instruction === wait ? counts : this.accepted.get(instruction);
        if (looser) model.applyLoosened(state, model.trustedCounts(instruction.operation), looser);
        else model.step(state, instruction);
      }
      if (!leave(block, state)) return undefined;
    }
    return { wait, counts, above, grownEntries };
  }

  /** llc drains loads ahead of some loops on purpose. */
  private entersLoop(from: MachineBasicBlock, to: MachineBasicBlock, { holds }: Outstanding): boolean {
    const isEntry = loopsOf(this.fn).get(to)?.header === to && !isBackEdge(this.fn, from, to);
    return isEntry && holds.some(({ reason }) => reason === 'freed' || reason === 'unfenced');
  }

  private spend(floor: number): boolean {
    this.hasLookedFar = true;
    return this.steps > floor && this.steps-- > 0;
  }
}

// The counter model's part of a what-if: it follows what a looser wait leaves pending, until that makes no difference.
import { firstInFirstOut, solveDataFlow } from '../../analysis/data-flow.ts';
import { isBackEdge, loopsOf } from '../../analysis/loops.ts';
import type { MachineBasicBlock, MachineInstr, MachineFunction } from '../../mir/machine-function.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { Waitcnt } from '../../target/waitcnt.ts';
import type { WaitcntBrackets } from '../waitcnt/brackets.ts';
import type { WhatIf } from '../what-if.ts';
import type { ConservativeModel } from './conservative-model.ts';

/** A looser wait that harms nothing. */
export interface Loosening {
  readonly wait: MachineInstr;
  readonly counts: Waitcnt;
  /** The state above the wait, which grows when a loop leads back to it. */
  readonly above: WaitcntBrackets;
  readonly grownEntries: ReadonlyMap<MachineBasicBlock, WaitcntBrackets>;
}

/** A trial that goes further than this many instructions fails, as do all once the function's share is spent. */
const LONGEST_TRIAL = 2000;
const STEPS_PER_INSTRUCTION = 16;

/** Each trial assumes the loosenings accepted before it, so they are safe together and in any selection. */
export class Trials {
  /** Set when a trial looks past `horizon`. */
  hasLookedFar = false;
  /** The end of the segment in hand. Work within it is free, since a cached segment does none. */
  horizon = 0;
  private readonly whatIf: WhatIf;
  private readonly fn: MachineFunction;
  private readonly model: ConservativeModel;
  private readonly entries: (WaitcntBrackets | undefined)[];
  private steps: number;

  constructor(
    whatIf: WhatIf,
    fn: MachineFunction,
    model: ConservativeModel,
    entries: readonly (WaitcntBrackets | undefined)[],
  ) {
    this.whatIf = whatIf;
    this.fn = fn;
    this.model = model;
    this.entries = entries.slice();
    this.steps = STEPS_PER_INSTRUCTION * (fn.instructions.length + LONGEST_TRIAL);
  }

  entryOf(block: MachineBasicBlock): WaitcntBrackets {
    return this.entries[block.index]!;
  }

  attempt(above: WaitcntBrackets, wait: MachineInstr, counts: Waitcnt): Loosening | undefined {
    const { model } = this;
    const strict = model.trustedCounts(wait.operation);
    const [loose, base] = [above.copy(), above.copy()];
    model.applyLoosened(loose, strict, counts);
    model.applyWaitcnt(base, strict);
    const floor = Math.max(0, this.steps - LONGEST_TRIAL);
    let isAlike = loose.equals(base);
    for (let next = wait.next; next && !isAlike; next = next.next) {
      if (next.index >= this.horizon && !this.spend(floor)) return undefined;
      if (model.isHarmed(loose, next)) return undefined;
      model.step(loose, next);
      model.step(base, next);
      isAlike = model.info.roles.of(next.opcode) !== 'plain' && loose.equals(base);
    }
    const loosening = { wait, counts, above, grownEntries: new Map<MachineBasicBlock, WaitcntBrackets>() };
    if (isAlike) return loosening;
    this.hasLookedFar = true;
    return this.spread(loosening, loose, floor);
  }

  accept({ wait, grownEntries }: Loosening, replacement: ParsedInstr | undefined): void {
    this.whatIf.assume(wait, replacement);
    for (const [{ index }, entry] of grownEntries) this.entries[index] = entry;
  }

  /** Carries the state at the end of the wait's block through the rest of the function. */
  private spread(loosening: Loosening, exit: WaitcntBrackets, floor: number): Loosening | undefined {
    const { model } = this;
    const { wait, counts } = loosening;
    const grownEntries = new Map<MachineBasicBlock, WaitcntBrackets>();
    let { above } = loosening;
    let first: WaitcntBrackets | undefined = exit;
    let isHarmless = true;
    const through = (block: MachineBasicBlock): WaitcntBrackets | undefined => {
      const state = grownEntries.get(block)!.copy();
      for (const instruction of block.instructions) {
        if (!this.spend(floor) || model.isHarmed(state, instruction)) return undefined;
        if (instruction === wait) above = state.copy();
        const looser = instruction === wait ? counts : this.assumedCounts(instruction);
        if (looser) model.applyLoosened(state, model.trustedCounts(instruction.operation), looser);
        else model.step(state, instruction);
      }
      return state;
    };
    solveDataFlow<WaitcntBrackets>({
      direction: 'forward',
      worklist: firstInFirstOut([wait.block]),
      transfer(block) {
        const state = isHarmless ? (first ?? through(block)) : undefined;
        first = undefined;
        isHarmless = state !== undefined && !model.finish(state, block);
        return isHarmless ? state : undefined;
      },
      join: (block, state, from) => {
        const entry = grownEntries.get(block) ?? this.entryOf(block).copy();
        if (!isHarmless || !entry.merge(state)) return false;
        grownEntries.set(block, entry);
        return (isHarmless = this.spend(floor) && !this.entersLoop(from, block, state));
      },
    });
    return isHarmless ? { wait, counts, above, grownEntries } : undefined;
  }

  /** Undefined unless it is a wait that an earlier trial loosened. */
  private assumedCounts(instruction: MachineInstr): Waitcnt | undefined {
    if (this.model.info.roles.of(instruction.opcode) !== 'wait') return undefined;
    const now = this.whatIf.operationOf(instruction);
    return now === instruction.operation ? undefined : now ? this.model.trustedCounts(now) : {};
  }

  /** llc drains loads ahead of some loops on purpose. */
  private entersLoop(from: MachineBasicBlock, to: MachineBasicBlock, { pending }: WaitcntBrackets): boolean {
    const isEntry = loopsOf(this.fn).get(to)?.header === to && !isBackEdge(this.fn, from, to);
    return isEntry && pending.some(({ reason }) => reason === 'freed' || reason === 'unfenced');
  }

  private spend(floor: number): boolean {
    this.hasLookedFar = true;
    return this.steps > floor && this.steps-- > 0;
  }
}

// The counter model's part of a what-if: it follows what a looser wait leaves pending, until that makes no difference.
import { firstInFirstOut, solveDataFlow } from '../../analysis/data-flow.ts';
import { isBackEdge, loopsOf } from '../../analysis/loops.ts';
import type { MachineBasicBlock, MachineInstr, MachineFunction } from '../../mir/machine-function.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { Waitcnt } from '../../target/waitcnt.ts';
import type { WaitcntBrackets } from '../waitcnt/brackets.ts';
import { ConservativeModel } from './conservative-model.ts';
import { perSubtarget, type ModelContext } from '../context.ts';
import { analyzeWaitcnt } from '../waitcnt/analysis.ts';
import { isCallableForLlc } from '../waitcnt/entry.ts';
import { FlowSolver } from '../waitcnt/flow.ts';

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

const solverOf = perSubtarget(
  (scope) => new FlowSolver(new ConservativeModel(analyzeWaitcnt(scope).model.info, scope.ir), false),
);

/** Each trial assumes the loosenings accepted before it, so they are safe together and in any selection. */
export class LooserWaits {
  /** Set when a trial looks past `horizon`. */
  hasLookedFar = false;
  /** The end of the segment in hand. Work within it is free, since a cached segment does none. */
  horizon = 0;
  readonly model: ConservativeModel;
  private readonly fn: MachineFunction;
  private readonly entries: (WaitcntBrackets | undefined)[];
  private readonly assumed = new Map<MachineInstr, Waitcnt>();
  private steps: number;

  constructor(scope: ModelContext) {
    const solver = solverOf(scope);
    this.fn = scope.fn;
    this.model = solver.model;
    this.entries = solver.solve(this.fn, isCallableForLlc(scope)).entries.slice();
    this.steps = STEPS_PER_INSTRUCTION * (this.fn.instructions.length + LONGEST_TRIAL);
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

  assume({ wait, grownEntries }: Loosening, replacement: ParsedInstr | undefined): void {
    this.assumed.set(wait, replacement ? this.model.trustedCounts(replacement) : {});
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
        const looser = instruction === wait ? counts : this.assumed.get(instruction);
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

// The counter model for judging spare waits. It keeps outstanding whatever the hardware or llc 22 might, so that
// neither misses a wait that it lets go. It assumes no missing wait, so a stricter wait never leaves more.
import type { MachineInstr } from '../../mir/machine-function.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { awaitedCounters, COUNTERS, type Counts } from '../../target/waitcnt.ts';
import type { IrFunction } from '../../ir/module.ts';
import type { Effects, Issue } from '../../analysis/counters/effects.ts';
import { Event, TRACKED_COUNTERS, X } from '../../target/counter-events.ts';
import { CounterModel } from '../waitcnt/model.ts';
import { readsVccz, type Need } from '../waitcnt/needs.ts';
import type { Outstanding } from '../waitcnt/outstanding.ts';
import type { Role } from '../../target/counter-roles.ts';
import { fencedAccessesOf, synchronises, type FencedAccesses } from '../../analysis/counters/ordering.ts';

export class CautiousModel extends CounterModel {
  private readonly fenced: FencedAccesses;
  private readonly trusted = new WeakMap<ParsedInstr, Counts>();

  constructor(effects: Effects, ir: IrFunction | undefined) {
    super(effects, true);
    this.fenced = fencedAccessesOf(ir);
  }

  /** What a wait really waits for, if it is of a kind that llc understands on this GPU. */
  trustedCounts(operation: ParsedInstr): Counts {
    let trusted = this.trusted.get(operation);
    if (!trusted) {
      const { target } = this.effects;
      const name = operation.opcode.nonSoft ?? operation.opcode.name;
      const isKnown =
        target.generation < 12 ? name === 'S_WAITCNT' || name === 'S_WAITCNT_VSCNT' : name.startsWith('S_WAIT_');
      const counts = isKnown ? this.effects.countsOf(operation) : {};
      trusted = Object.fromEntries(awaitedCounters(target, counts).map((counter) => [counter, counts[counter]]));
      this.trusted.set(operation, trusted);
    }
    return trusted;
  }

  needsOf(state: Outstanding, instruction: MachineInstr): Need[] | undefined {
    return this.finder.find(state, instruction, this.effects.roles.of(instruction.opcode));
  }

  /** Whether the instruction could go wrong in this state, or see that a wait was loosened. */
  isHarmed(state: Outstanding, instruction: MachineInstr): boolean {
    const { operation, opcode } = instruction;
    const role = this.effects.roles.of(opcode);
    if (role === 'meta') return false;
    if (role === 'wait') return this.isDefeated(state, this.trustedCounts(operation));
    if (role === 'vccz-branch' && state.isVcczStale && readsVccz(operation)) return true;
    const needs = this.needsOf(state, instruction);
    if (needs?.some(({ counter }) => counter !== X || !this.effects.accessesVmem(operation))) return true;
    if (synchronises(operation, role))
      return state.holds.some(({ reason }) => reason === 'freed' || reason === 'unfenced');
    const isFenced = role === 'memory' && (this.fenced === 'all' || (this.fenced === 'stores' && opcode.mayStore));
    return isFenced && state.holds.some(({ reason }) => reason === 'unfenced');
  }

  /** Whether an operation that a fence may be waiting for is outstanding on the counter. */
  hasOrdered(state: Outstanding, counter: number): boolean {
    return state.holds.includes(this.effects.holds.onMemory(counter, 'ordered'));
  }

  /** Applies `looser` in place of `strict`, and marks what that leaves outstanding. */
  applyLoosened(state: Outstanding, strict: Counts, looser: Counts): void {
    this.applyCounts(state, looser);
    const marks = state.holds.flatMap(({ counter }, at) => {
      const count = strict[COUNTERS[counter]!] ?? Infinity;
      const age = state.ages[at]!;
      const isFreed = count !== looser[COUNTERS[counter]!] && age >= count;
      return isFreed ? [{ hold: this.effects.holds.onMemory(counter, count === 0 ? 'unfenced' : 'freed'), age }] : [];
    });
    for (const { hold, age } of marks) state.add(hold, age);
  }

  /** Code that we cannot see may have left anything outstanding. */
  private leaveUnknown(state: Outstanding): void {
    for (let counter = 0; counter < TRACKED_COUNTERS; counter++) {
      const events = counter === X ? 0 : this.effects.eventsOf[counter]!;
      state.events |= events & ~(Event.flatOnLoad | Event.flatOnDs);
      if (events !== 0) state.add(this.effects.holds.onMemory(counter, 'ordered'), 0);
    }
  }

  protected override applyOwnWait(state: Outstanding, operation: ParsedInstr, role: Role): boolean {
    if (role === 'wait') this.applyCounts(state, this.trustedCounts(operation));
    return role === 'wait' || role === 'wait-idle' || super.applyOwnWait(state, operation, role);
  }

  protected override settle(state: Outstanding, instruction: MachineInstr): undefined {
    if (!(state.events & Event.vmemTranslation) || !this.effects.accessesVmem(instruction.operation)) return;
    const translation = this.needsOf(state, instruction)?.find(({ counter }) => counter === X);
    if (translation) this.wait(state, X, translation.count);
  }

  protected override issue(state: Outstanding, operation: ParsedInstr, role: Role): void {
    super.issue(state, operation, role);
    if (role === 'assembly') this.leaveUnknown(state);
    if (!operation.opcode.mayStore && !synchronises(operation, role)) return;
    for (const { counter } of this.effects.issuesOf(operation))
      state.add(this.effects.holds.onMemory(counter, 'ordered'), 0);
  }

  protected override count(state: Outstanding, issue: Issue): void {
    if (issue.isOnlyInLlvm22) state.events |= issue.events;
    else super.count(state, issue);
  }

  /** A count above zero that is there for a store or the like stops working once the counter is out of order. */
  private isDefeated(state: Outstanding, counts: Counts): boolean {
    return state.holds.some(
      ({ counter, reason }) => reason === 'ordered' && counts[COUNTERS[counter]!] && !this.isInOrder(state, counter),
    );
  }
}

// The counter model for judging spare waits. It keeps outstanding whatever the hardware or llc 22 might, so that
// neither misses a wait that it lets go. It assumes no missing wait, so a stricter wait never leaves more.
import type { MachineInstr } from '../../mir/machine-function.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { isGfx12Wait } from '../../target/name-patterns.ts';
import { awaitedCounters, COUNTERS, type Waitcnt } from '../../target/waitcnt.ts';
import type { IrFunction } from '../../ir/module.ts';
import { boundsOf, type DecodedWait, type WaitcntInfo, type Issue } from '../../analysis/counters/waitcnt-info.ts';
import { WaitEventType, PENDING_FLAT, VA_VDST, X_CNT } from '../../target/counter-events.ts';
import { LATEST } from '../../release/lifetime.ts';
import { ExpertMode } from '../waitcnt/expert-mode.ts';
import { WaitcntModel } from '../waitcnt/model.ts';
import { readsVccz, type RequiredWait } from '../waitcnt/required-waits.ts';
import type { WaitcntBrackets } from '../waitcnt/brackets.ts';
import type { Role } from '../../target/counter-roles.ts';
import { fencedAccessesOf, synchronises, type FencedAccesses } from '../../analysis/counters/ordering.ts';

const MOST_CAUTIOUS_LLVM = 22;

export class ConservativeModel extends WaitcntModel {
  private readonly fenced: FencedAccesses;
  private readonly trusted = new WeakMap<ParsedInstr, DecodedWait>();

  constructor(info: WaitcntInfo, ir: IrFunction | undefined) {
    super(info, MOST_CAUTIOUS_LLVM);
    this.expertMode &&= new ExpertMode(this, LATEST, false);
    this.fenced = fencedAccessesOf(ir);
  }

  /** What a wait really waits for, if it is of a kind that llc understands on this GPU. */
  trustedCounts(operation: ParsedInstr): Waitcnt {
    return this.trustedWait(operation).counts;
  }

  private trustedWait(operation: ParsedInstr): DecodedWait {
    let trusted = this.trusted.get(operation);
    if (!trusted) {
      const { target } = this.info;
      const name = operation.opcode.nonSoft ?? operation.opcode.name;
      const isKnown =
        target.generation < 12 ? name === 'S_WAITCNT' || name === 'S_WAITCNT_VSCNT' : isGfx12Wait(operation.opcode);
      const counts = isKnown ? this.info.countsOf(operation) : {};
      const awaited = Object.fromEntries(awaitedCounters(target, counts).map((counter) => [counter, counts[counter]]));
      this.trusted.set(operation, (trusted = { counts: awaited, bounds: boundsOf(awaited) }));
    }
    return trusted;
  }

  needsOf(state: WaitcntBrackets, instruction: MachineInstr): RequiredWait[] | undefined {
    return this.finder.find(state, instruction, this.info.roles.of(instruction.opcode));
  }

  /** Whether the instruction could go wrong in this state, or see that a wait was loosened. */
  isHarmed(state: WaitcntBrackets, instruction: MachineInstr): boolean {
    const { operation, opcode } = instruction;
    const role = this.info.roles.of(opcode);
    if (role === 'meta') return false;
    if (role === 'wait') return this.isDefeated(state, this.trustedCounts(operation));
    if (role === 'vccz-branch' && state.isVcczStale && readsVccz(operation)) return true;
    const needs = this.needsOf(state, instruction);
    if (needs?.some(({ counter }) => counter !== X_CNT || !this.info.accessesVmem(operation))) return true;
    if (synchronises(operation, role))
      return state.pending.some(({ reason }) => reason === 'freed' || reason === 'unfenced');
    const isFenced = role === 'memory' && (this.fenced === 'all' || (this.fenced === 'stores' && opcode.mayStore));
    return isFenced && state.pending.some(({ reason }) => reason === 'unfenced');
  }

  /** Whether an operation that a fence may be waiting for is outstanding on the counter. */
  hasOrdered(state: WaitcntBrackets, counter: number): boolean {
    return state.pending.includes(this.info.pool.onMemory(counter, 'ordered'));
  }

  /** Applies `looser` in place of `strict`, and marks what that leaves outstanding. */
  applyLoosened(state: WaitcntBrackets, strict: Waitcnt, looser: Waitcnt): void {
    this.applyWaitcnt(state, looser);
    const marks = state.pending.flatMap(({ counter }, at) => {
      const count = strict[COUNTERS[counter]!] ?? Infinity;
      const score = state.scores[at]!;
      const isFreed = count !== looser[COUNTERS[counter]!] && score >= count;
      return isFreed ? [{ event: this.info.pool.onMemory(counter, count === 0 ? 'unfenced' : 'freed'), score }] : [];
    });
    for (const { event, score } of marks) state.add(event, score);
  }

  /** Code that we cannot see may have left anything outstanding. */
  private leaveUnknown(state: WaitcntBrackets): void {
    for (const counter of this.info.counters) {
      const eventTypes = counter === X_CNT || counter >= VA_VDST ? 0 : this.info.eventMasks[counter]!;
      state.eventTypes |= eventTypes & ~PENDING_FLAT;
      if (eventTypes !== 0) state.add(this.info.pool.onMemory(counter, 'ordered'), 0);
    }
  }

  protected override applyOwnWait(state: WaitcntBrackets, operation: ParsedInstr, role: Role): boolean {
    if (role === 'wait') this.applyBounds(state, this.trustedWait(operation).bounds);
    return role === 'wait' || role === 'wait-idle' || super.applyOwnWait(state, operation, role);
  }

  protected override generateWaitcntBefore(state: WaitcntBrackets, instruction: MachineInstr): undefined {
    if (!(state.eventTypes & WaitEventType.VMEM_GROUP) || !this.info.accessesVmem(instruction.operation)) return;
    const translation = this.needsOf(state, instruction)?.find(({ counter }) => counter === X_CNT);
    if (translation) this.applyWait(state, X_CNT, translation.count);
  }

  protected override updateEventWaitcntAfter(state: WaitcntBrackets, operation: ParsedInstr, role: Role): void {
    super.updateEventWaitcntAfter(state, operation, role);
    if (role === 'assembly') this.leaveUnknown(state);
    if (!operation.opcode.mayStore && !synchronises(operation, role)) return;
    for (const { counter } of this.info.issuesOf(operation)) state.add(this.info.pool.onMemory(counter, 'ordered'), 0);
  }

  protected override updateByEvent(state: WaitcntBrackets, issue: Issue): void {
    if (issue.fault ?? issue.missedBy) state.eventTypes |= issue.eventTypes;
    else super.updateByEvent(state, issue);
  }

  /** A count above zero that is there for a store or the like stops working once the counter is out of order. */
  private isDefeated(state: WaitcntBrackets, counts: Waitcnt): boolean {
    return state.pending.some(
      ({ counter, reason }) => reason === 'ordered' && counts[COUNTERS[counter]!] && !this.isInOrder(state, counter),
    );
  }
}

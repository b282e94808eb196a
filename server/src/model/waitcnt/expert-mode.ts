// gfx12's expert scheduling mode, in which the hardware no longer orders VALU and memory instructions. va_vdst counts
// the VALU instructions that are not done, and vm_vsrc the memory instructions that have yet to read their VGPRs.
import type { PendingEvent } from '../../analysis/counters/pending-event.ts';
import { countsAsValu, isVector, type Issue, type WaitcntInfo } from '../../analysis/counters/waitcnt-info.ts';
import type { PhysicalOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { expertCountsOf } from '../../mir/waits.ts';
import { LATEST } from '../../release/lifetime.ts';
import { hasFault } from '../../release/llc-faults.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import {
  ASYNC_CNT,
  BVH_CNT,
  DS_CNT,
  LOAD_CNT,
  SAMPLE_CNT,
  STORE_CNT,
  VA_VDST,
  VM_VSRC,
  WaitEventType,
} from '../../target/counter-events.ts';
import type { Role } from '../../target/counter-roles.ts';
import { decodeHwreg } from '../../target/immediates/hwreg.ts';
import { isSetreg } from '../../target/opcode-lists.ts';
import type { Opcode } from '../../target/opcode.ts';
import { isPadding } from '../../target/padding.ts';
import { Hwreg } from '../../target/si-defines.ts';
import type { Target } from '../../target/target.ts';
import type { Waitcnt } from '../../target/waitcnt.ts';
import type { WaitcntBrackets } from './brackets.ts';
import type { RequiredWait } from './required-waits.ts';

/** An access that has left one of these has read its VGPRs. */
const COMPLETION_COUNTERS: readonly number[] = [LOAD_CNT, STORE_CNT, SAMPLE_CNT, BVH_CNT, DS_CNT, ASYNC_CNT];
const DRAINED: Waitcnt = { va_vdst: 0, vm_vsrc: 0 };

interface CounterModel {
  readonly info: WaitcntInfo;
  applyWaitcnt(state: WaitcntBrackets, counts: Waitcnt): void;
  isInOrder(state: WaitcntBrackets, counter: number): boolean;
}

/** The part of a `WaitcntModel` that follows the two counters. It does nothing while the mode is off. */
export class ExpertMode {
  private readonly model: CounterModel;
  private readonly info: WaitcntInfo;
  private readonly major: number;
  private readonly creditsCompletion: boolean;
  private readonly issues = new WeakMap<ParsedInstr, readonly Issue[]>();
  /** For a source on vm_vsrc, the event that is pending for as long as its access is. */
  private readonly completions = new Map<PendingEvent, PendingEvent>();

  /** Without `creditsCompletion`, only a wait on vm_vsrc itself ends an event on it. */
  constructor(model: CounterModel, major: number, creditsCompletion: boolean) {
    this.model = model;
    this.info = model.info;
    this.major = major;
    this.creditsCompletion = creditsCompletion && !hasFault(major, 'waitcnt-any-wait-implies-vm-vsrc');
  }

  /** After the other counters have stepped over the instruction. */
  step(state: WaitcntBrackets, operation: ParsedInstr, role: Role): void {
    const { opcode } = operation;
    if (opcode.isSOPK && opcode.hasSideEffects && this.major === LATEST) this.followSetreg(state, operation);
    if (!(state.isExpertMode || this.info.isExpertMode) || role === 'meta' || role === 'bundle') return;
    this.retireReadSources(state);
    if (role === 'call') this.model.applyWaitcnt(state, DRAINED);
    else if (isPadding(opcode)) return this.model.applyWaitcnt(state, this.countsOf(operation));
    if (this.major !== LATEST && opcode.name !== 'S_CLAUSE')
      state.countAbove = role === 'wait' ? Math.min(state.countAbove, this.leastCount(operation)) : Infinity;
    for (const { counter, eventTypes, pending } of this.issuesOf(operation)) {
      state.eventTypes |= eventTypes;
      state.advance(counter, this.info.limits[counter]! + 1);
      for (const event of pending) {
        state.add(event, 0);
        const completion = this.completions.get(event);
        if (completion) state.add(completion, 0);
      }
    }
  }

  countsOf(operation: ParsedInstr): Waitcnt {
    return expertCountsOf(operation);
  }

  issuesOf(operation: ParsedInstr): readonly Issue[] {
    return getOrCreate(this.issues, operation, () => this.findIssues(operation));
  }

  /** Ends the events of accesses that have finished, and with them those of older accesses of their kind. */
  retireReadSources(state: WaitcntBrackets): void {
    if (!this.creditsCompletion || !(state.eventTypes & this.info.eventMasks[VM_VSRC]!)) return;
    const isRead = (event: PendingEvent): boolean => {
      const completion = event.counter === VM_VSRC && this.completions.get(event);
      return !!completion && !state.pending.includes(completion);
    };
    const scores = state.scores.filter((_, at) => isRead(state.pending[at]!));
    if (scores.length === 0) return;
    const read = new Set(state.pending.filter(isRead));
    state.drop((event) => read.has(event));
    // The two halves of a flat access have one score, and finish apart.
    if (this.model.isInOrder(state, VM_VSRC)) state.retire(VM_VSRC, Math.min(...scores) + 1);
  }

  /** Whether the other waits at the same place make the one on vm_vsrc needless. */
  isImplied(state: WaitcntBrackets, { count }: RequiredWait, others: readonly RequiredWait[]): boolean {
    if (this.creditsCompletion) return !state.pending.some(({ counter }) => counter === VM_VSRC);
    const counts = others.filter(({ counter }) => impliesForLlc(counter)).map((other) => other.count);
    return count >= Math.min(state.countAbove, ...counts);
  }

  private leastCount(wait: ParsedInstr): number {
    return Math.min(...this.info.boundsOf(wait).filter((_, counter) => impliesForLlc(counter)));
  }

  /** The mode is in the register's two low bits. A value that is not known may turn it on. */
  private followSetreg(state: WaitcntBrackets, operation: ParsedInstr): void {
    const field = isSetreg(operation.opcode) ? operation.immediate('simm16') : undefined;
    if (field === undefined || this.info.isExpertMode) return;
    const { id, offset, width } = decodeHwreg(field);
    if (id !== Hwreg.schedMode || offset > 1 || offset + width < 2) return;
    state.isExpertMode = (((operation.immediate('imm') ?? -1) << offset) & 3) !== 0;
    if (!state.isExpertMode) this.model.applyWaitcnt(state, DRAINED);
  }

  private findIssues(operation: ParsedInstr): Issue[] {
    const { opcode, reads, writes } = operation;
    const { info, major } = this;
    const events = (
      operands: readonly PhysicalOperand[],
      counter: number,
      reason: 'result' | 'source',
      kind = 0,
    ): PendingEvent[] =>
      operands
        .filter(({ register }) => isVector(register))
        .map(({ register }) => info.pool.onRegister(counter, reason, register, kind));
    if (countsAsValu(opcode, major)) {
      const sources = hasFault(major, 'waitcnt-misses-valu-sources') ? [] : events(reads, VA_VDST, 'source');
      const issue = {
        counter: VA_VDST,
        eventTypes: valuEventOf(opcode, info.target),
        pending: [...events(writes, VA_VDST, 'result'), ...sources],
      };
      const isScaled = opcode.isWMMA && opcode.operandIndex('scale_src0') >= 0;
      const countsTwice =
        isScaled &&
        info.target.has('vop3px2-increments-va-vdst-twice') &&
        !hasFault(major, 'waitcnt-counts-vop3px2-once');
      return countsTwice ? [issue, issue] : [issue];
    }
    if (!opcode.isVMEM && !opcode.isDS) return [];
    const counters = info
      .issuesOf(operation)
      .map(({ counter }) => counter)
      .filter((counter) => this.creditsCompletion && COMPLETION_COUNTERS.includes(counter));
    const pending = counters.flatMap((counter) => {
      const sources = events(reads, VM_VSRC, 'source', counter + 1);
      for (const source of sources)
        this.completions.set(source, info.pool.onMemory(counter, 'access', `${source.order}`));
      return sources;
    });
    const { VGPR_FLAT_READ, VGPR_LDS_READ, VGPR_VMEM_READ } = WaitEventType;
    const eventTypes = opcode.isFLAT ? VGPR_FLAT_READ : opcode.isDS ? VGPR_LDS_READ : VGPR_VMEM_READ;
    return [
      { counter: VM_VSRC, eventTypes, pending: counters.length > 0 ? pending : events(reads, VM_VSRC, 'source') },
    ];
  }
}

function impliesForLlc(counter: number): boolean {
  return counter !== ASYNC_CNT && COMPLETION_COUNTERS.includes(counter);
}

function valuEventOf({ isXdlWMMA, isWMMA, isSWMMAC, isDOT, isTRANS, isDPMACC }: Opcode, target: Target): number {
  if (isDOT || (target.has('gfx1250-insts') ? isXdlWMMA : isWMMA || isSWMMAC)) return WaitEventType.VGPR_XDL_WRITE;
  if (isTRANS) return WaitEventType.VGPR_TRANS_WRITE;
  return isDPMACC ? WaitEventType.VGPR_DPMACC_WRITE : WaitEventType.VGPR_CSMACC_WRITE;
}

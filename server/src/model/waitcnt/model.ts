// How one instruction changes what is outstanding. docs/counters.md describes the model.
import type { MachineBasicBlock, MachineInstr } from '../../mir/machine-function.ts';
import type { Point } from '../../analysis/path-walk.ts';
import { LATEST } from '../../release/lifetime.ts';
import { hasFault, hasFaultInFile } from '../../release/llc-faults.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { Waitcnt } from '../../target/waitcnt.ts';
import {
  barrierOf,
  boundsOf,
  NO_BOUND,
  type Bounds,
  type WaitcntInfo,
  type Issue,
} from '../../analysis/counters/waitcnt-info.ts';
import {
  DS_CNT,
  WaitEventType,
  EXP_CNT,
  KM_CNT,
  LOAD_CNT,
  RESULT_COUNTERS,
  STORE_CNT,
  VA_VDST,
  VM_VSRC,
  X_CNT,
} from '../../target/counter-events.ts';
import {
  AWAITS_MARK,
  isUndecidedDma,
  WaitFinder,
  readsVccz,
  RESULT_MASK,
  type RequiredWait,
} from './required-waits.ts';
import type { WaitcntBrackets } from './brackets.ts';
import { ExpertMode } from './expert-mode.ts';
import { isBarrier, isXcntDrain, type Role } from '../../target/counter-roles.ts';
import { isPadding } from '../../target/padding.ts';
import { isInitialWriteback } from './initial-vmem.ts';
import { awaitAsyncMark, recordAsyncMark } from './async-marks.ts';

/** What is missing at one place. */
export interface MissingWait {
  readonly place: Point;
  readonly needs: readonly RequiredWait[];
  /** A branch on VCCZ that needs VCC written again. */
  readonly needsFreshVccz: boolean;
  /** What may need no wait: an LDS write at this barrier, or in assembly a DMA load at this access to LDS. */
  readonly ldsWrite: RequiredWait | undefined;
}

export function needsExactly(needs: readonly RequiredWait[] | undefined, counter: number, count: number): boolean {
  for (let at = 0; needs && at < needs.length; at++)
    if (needs[at]!.counter === counter && needs[at]!.count === count) return true;
  return false;
}

// A closure in the caller would cost an allocation at every instruction.
function dropUndecidedDma(state: WaitcntBrackets, operation: ParsedInstr): void {
  state.drop((event) => isUndecidedDma(event, operation));
}

function dropGds(state: WaitcntBrackets, count: number): void {
  state.drop(({ reason }, score) => reason === 'gds' && score >= count);
}

export class WaitcntModel {
  readonly info: WaitcntInfo;
  /** From gfx12 on. */
  expertMode: ExpertMode | undefined;
  protected readonly finder: WaitFinder;
  private readonly major: number;
  private readonly drainsXcnt: boolean;
  private readonly barrierWaits: boolean;
  private readonly isMemoryPrecise: boolean;
  private readonly hasVcczBugs: boolean;
  private readonly doubtsLdsDma: boolean;

  /**
   * `major` is the LLVM to follow, faults included, or `LATEST` for the hardware. With `doubtsLdsDma`, a wait for a DMA
   * load is reported but not assumed, or it would hide the waits that are surely missing.
   */
  constructor(info: WaitcntInfo, major: number, doubtsLdsDma = false) {
    this.doubtsLdsDma = doubtsLdsDma;
    this.info = info;
    this.major = major;
    this.drainsXcnt =
      info.target.has('wait-xcnt') && !hasFaultInFile(major, info.target, 'waitcnt-ignores-xcnt-drains');
    this.barrierWaits =
      info.target.has('auto-waitcnt-before-barrier') && !hasFault(major, 'waitcnt-ignores-auto-waitcnt');
    this.finder = new WaitFinder(info, major);
    this.expertMode = info.target.generation >= 12 ? new ExpertMode(this, major, true) : undefined;
    this.isMemoryPrecise = info.target.has('precise-memory');
    this.hasVcczBugs = info.target.generation < 10;
  }

  /** Steps over an instruction as if any wait that it lacks were there, so that one gap is found once. */
  step(state: WaitcntBrackets, instruction: MachineInstr): MissingWait | undefined {
    const missingWait = this.stepCounters(state, instruction);
    this.expertMode?.step(state, instruction.operation, this.info.roles.of(instruction.opcode));
    return missingWait;
  }

  private stepCounters(state: WaitcntBrackets, instruction: MachineInstr): MissingWait | undefined {
    const { operation, opcode } = instruction;
    const role = this.info.roles.of(opcode);
    if (operation.isBroken) state.clear();
    if (operation.isBroken || (role !== 'plain' && this.applyOwnWait(state, operation, role))) return undefined;

    const ldsDma = this.doubtsLdsDma && role !== 'plain' ? this.finder.findLdsDma(state, instruction) : undefined;
    if (ldsDma) dropUndecidedDma(state, operation);
    // llc adds it once it has placed the waits, and they do not allow for it.
    if (role === 'memory' && isInitialWriteback(instruction)) return undefined;
    // Later passes put padding between a WAIT_ASYNCMARK and its wait.
    if (state.forcedWaits === AWAITS_MARK && isPadding(opcode)) return undefined;
    const needs = state.eventTypes === 0 ? undefined : this.generateWaitcntBefore(state, instruction, role);
    state.forcedWaits = 0;
    const needsFreshVccz = role === 'vccz-branch' && state.isVcczStale && readsVccz(operation);
    if (needsFreshVccz) state.isVcczStale = false;
    else if (this.hasVcczBugs) this.trackVccz(state, operation);
    const ldsWrite = role === 'plain' ? undefined : (ldsDma ?? this.takeLdsWrite(state, instruction, role));
    if (role !== 'plain') this.updateEventWaitcntAfter(state, operation, role);
    if (this.drainsXcnt && !opcode.isVALU && isXcntDrain(opcode)) this.applyWait(state, X_CNT, 0);
    return needs || needsFreshVccz || ldsWrite
      ? { place: instruction, needs: needs ?? [], needsFreshVccz, ldsWrite }
      : undefined;
  }

  /** A wait that must follow the block's last instruction belongs in the block. */
  finish(state: WaitcntBrackets, block: MachineBasicBlock): MissingWait | undefined {
    state.countAbove = Infinity;
    const needs = state.forcedWaits === 0 ? undefined : this.finder.findForced(state, block.instructions.at(-1)!);
    for (const { counter, count } of needs ?? []) this.applyWait(state, counter, count);
    state.forcedWaits = 0;
    return (
      needs && { place: { block, index: block.instructions.length }, needs, needsFreshVccz: false, ldsWrite: undefined }
    );
  }

  /** Whether `finish` would leave the state as it is. */
  isFinished({ countAbove, forcedWaits }: WaitcntBrackets): boolean {
    return countAbove === Infinity && forcedWaits === 0;
  }

  applyWaitcnt(state: WaitcntBrackets, counts: Waitcnt): void {
    this.applyBounds(state, boundsOf(counts));
  }

  /** Stores are the one thing that a caller and a callee leave to each other. */
  crossCallBoundary(state: WaitcntBrackets): void {
    if (this.info.target.has('vscnt')) state.eventTypes |= WaitEventType.VMEM_WRITE_ACCESS;
  }

  isInOrder(state: WaitcntBrackets, counter: number): boolean {
    return this.finder.counterOutOfOrder(state, counter) === undefined;
  }

  /** Whether the instruction that a wait serves needs exactly its counts, or may need it as a fence. */
  isTight(state: WaitcntBrackets, wait: MachineInstr, served: MachineInstr): boolean {
    const role = this.info.roles.of(served.opcode);
    if (role === 'return' || role === 'call' || isBarrier(role)) return true;
    const counts = this.info.boundsOf(wait.operation);
    const needs = this.finder.find(state, served, role);
    for (let at = 0; at < RESULT_COUNTERS.length; at++) {
      const counter = RESULT_COUNTERS[at]!;
      const count = counts[counter]!;
      if (count < this.info.limits[counter]! && !needsExactly(needs, counter, count)) return false;
    }
    return true;
  }

  /** Whether the instruction must wait for an event of `state`. */
  dependsOn(state: WaitcntBrackets, instruction: MachineInstr): boolean {
    const role = this.info.roles.of(instruction.opcode);
    if (role === 'meta' || role === 'bundle') return false;
    if (role === 'return') return state.pending.some(({ counter }) => counter !== X_CNT);
    return (
      (this.finder.find(state, instruction, role) ??
        (isBarrier(role) ? this.finder.findLdsWrite(state, instruction) : undefined)) !== undefined
    );
  }

  isCounted({ fault, missedBy }: Issue): boolean {
    return fault ? hasFault(this.major, fault) : !missedBy || !hasFault(this.major, missedBy);
  }

  protected applyWait(state: WaitcntBrackets, counter: number, count: number): void {
    if (count > 0 && !this.isInOrder(state, counter)) {
      // llc takes a count as enough between two GDS operations, whatever else is outstanding.
      if (counter === DS_CNT && state.eventTypes & WaitEventType.GDS_ACCESS) dropGds(state, count);
      return;
    }
    state.retire(counter, count);
    if (count === 0) state.eventTypes &= ~this.info.eventMasks[counter]!;
    // An access that has finished has had its address translated.
    if (counter === KM_CNT && count === 0) this.endTranslations(state, WaitEventType.SMEM_GROUP);
    if (
      counter !== LOAD_CNT ||
      state.eventTypes & WaitEventType.VMEM_WRITE_ACCESS ||
      !(state.eventTypes & WaitEventType.VMEM_GROUP)
    )
      return;
    if (count === 0) this.endTranslations(state, WaitEventType.VMEM_GROUP);
    else this.applyWait(state, X_CNT, count);
  }

  /** Gives the waits that the instruction needs, and applies them. */
  protected generateWaitcntBefore(
    state: WaitcntBrackets,
    instruction: MachineInstr,
    role: Role,
  ): RequiredWait[] | undefined {
    const found = this.finder.find(state, instruction, role);
    if (!found) return undefined;
    const needs = found
      .filter(({ counter }) => counter !== X_CNT && counter !== VM_VSRC)
      .sort((a, b) => Number(a.counter === VA_VDST) - Number(b.counter === VA_VDST));
    // A wait that is only a note must not hide a certain one behind it.
    for (const { counter, count, score, hasOverflowed } of needs)
      this.applyWait(state, counter, hasOverflowed ? score : count);
    if (needs.length === found.length) return needs;
    // An access that has finished is done with its sources.
    this.expertMode?.retireReadSources(state);
    const left = this.finder.find(state, instruction, role) ?? [];
    const translation = left.find(({ counter }) => counter === X_CNT);
    const source = left.find(({ counter }) => counter === VM_VSRC);
    if (translation) {
      this.applyWait(state, X_CNT, translation.count);
      // Vector memory translates its addresses in order.
      if (!this.info.accessesVmem(translation.consumer.operation)) needs.push(translation);
    }
    if (source && !this.expertMode!.isImplied(state, source, needs)) {
      this.applyWait(state, VM_VSRC, source.count);
      needs.push(source);
    }
    return needs.length > 0 ? needs : undefined;
  }

  protected updateEventWaitcntAfter(state: WaitcntBrackets, operation: ParsedInstr, role: Role): void {
    if (role === 'call') {
      this.waitForAll(state, RESULT_COUNTERS);
      return this.crossCallBoundary(state);
    }
    if (role === 'async-mark') recordAsyncMark(state, this.info.pool);
    const issues = this.info.issuesOf(operation);
    for (let at = 0; at < issues.length; at++) this.updateByEvent(state, issues[at]!);
    if (role === 'always-gds') state.forcedWaits |= 1 << DS_CNT;
    const { mayLoad, mayStore, isAtomicRet } = operation.opcode;
    if (this.isMemoryPrecise && (mayLoad || mayStore)) {
      state.forcedWaits |= RESULT_MASK | (mayStore && !isAtomicRet ? 1 << STORE_CNT : 0);
    }
  }

  protected updateByEvent(state: WaitcntBrackets, issue: Issue): void {
    if (!this.isCounted(issue)) return;
    const { counter, eventTypes, pending } = issue;
    const limit = this.info.limits[counter]!;
    // The hardware finishes translating one group before it starts on the other.
    if (counter === X_CNT) this.endTranslations(state, this.info.eventMasks[X_CNT]! & ~eventTypes);
    state.eventTypes |= eventTypes;
    state.advance(counter, limit + 1);
    // A full counter stalls the next operation until the oldest is done.
    if (counter === EXP_CNT) state.retire(EXP_CNT, limit);
    for (let at = 0; at < pending.length; at++) state.add(pending[at]!, 0);
  }

  /** True when the instruction does nothing else. */
  protected applyOwnWait(state: WaitcntBrackets, operation: ParsedInstr, role: Role): boolean {
    if (role === 'wait') this.applyBounds(state, this.info.boundsOf(operation));
    else if (role === 'wait-idle') this.waitForAll(state, this.info.counters);
    else if (role === 'wait-lds-dma') this.waitForDma(state);
    else if (role === 'wait-async-mark') awaitAsyncMark(state, this.info.pool, operation.immediate(0) ?? 0, this.major);
    else if (role === 'interpolate') this.applyWait(state, EXP_CNT, operation.immediate('waitexp') ?? Infinity);
    else if (role === 'barrier-wait') this.endSccWrite(state, barrierOf(operation));
    else if (role === 'barrier' && this.barrierWaits) this.waitForAll(state, this.info.counters);
    return (
      role === 'meta' ||
      role === 'wait' ||
      role === 'wait-idle' ||
      role === 'wait-lds-dma' ||
      role === 'wait-async-mark'
    );
  }

  protected applyBounds(state: WaitcntBrackets, bounds: Bounds): void {
    // Zeros go first: they may bring the other counters back in order.
    const { counters, eventMasks } = this.info;
    for (let at = 0; at < counters.length; at++) {
      const counter = counters[at]!;
      if (bounds[counter] === 0 && state.eventTypes & eventMasks[counter]!) this.applyWait(state, counter, 0);
    }
    for (let at = 0; at < counters.length; at++) {
      const counter = counters[at]!;
      const count = bounds[counter]!;
      if (count < NO_BOUND && state.eventTypes & eventMasks[counter]!) this.applyWait(state, counter, count);
    }
  }

  private waitForAll(state: WaitcntBrackets, counters: readonly number[]): void {
    for (const counter of counters) this.applyWait(state, counter, 0);
  }

  private waitForDma(state: WaitcntBrackets): void {
    const scores = state.scores.filter((_, at) => state.pending[at]!.reason === 'lds-dma');
    if (scores.length > 0) this.applyWait(state, LOAD_CNT, this.isInOrder(state, LOAD_CNT) ? Math.min(...scores) : 0);
  }

  private endTranslations(state: WaitcntBrackets, eventType: number): void {
    if (!(state.eventTypes & eventType)) return;
    state.retire(X_CNT, 0, eventType);
    state.eventTypes &= ~eventType;
  }

  /** Once a barrier has opened, the signal that asked whether this wave was first has its answer. */
  private endSccWrite(state: WaitcntBrackets, barrier: number): void {
    const { scc } = this.info.target.isa.special;
    if (state.pending.some(({ register, kind }) => register === scc && kind !== barrier)) return;
    state.eventTypes &= ~WaitEventType.SCC_WRITE;
    if (!(state.eventTypes & this.info.eventMasks[KM_CNT]!)) state.retire(KM_CNT, 0);
  }

  private trackVccz(state: WaitcntBrackets, { opcode, writes, writeSignature }: ParsedInstr): void {
    const { target } = this.info;
    const { vcc } = target.isa.special;
    const hasSmemBug = target.generation < 8;
    if (opcode.isCall) state.isVcczStale = false;
    const count = opcode.isBundle || !(writeSignature & vcc.signature) ? 0 : writes.length;
    for (let at = 0; at < count; at++) {
      const { register } = writes[at]!;
      if (!register.overlaps(vcc)) continue;
      state.isVcczStale = register !== vcc || (hasSmemBug && (state.eventTypes & WaitEventType.SMEM_ACCESS) !== 0);
      if (register !== vcc) break;
    }
    if (hasSmemBug && opcode.isSMEM) state.isVcczStale = true;
  }

  private takeLdsWrite(state: WaitcntBrackets, instruction: MachineInstr, role: Role): RequiredWait | undefined {
    if (this.major !== LATEST || !isBarrier(role)) return undefined;
    const need = this.finder.findLdsWrite(state, instruction);
    if (need) state.drop(({ reason }) => reason === 'lds-write');
    return need;
  }
}

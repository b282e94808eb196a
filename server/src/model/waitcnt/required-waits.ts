// What must have finished before an instruction may issue.
import type { MachineInstr } from '../../mir/machine-function.ts';
import type { PhysicalOperand } from '../../mir/operand.ts';
import { LATEST } from '../../release/lifetime.ts';
import { hasFault, hasFaultInFile } from '../../release/llc-faults.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { AddressSpace } from '../../target/si-defines.ts';
import { COUNTERS, type Waitcnt } from '../../target/waitcnt.ts';
import {
  countsAsValu,
  isVector,
  vmemTypesOf,
  writesLdsByDma,
  type WaitcntInfo,
} from '../../analysis/counters/waitcnt-info.ts';
import {
  DS_CNT,
  WaitEventType,
  EXP_CNT,
  LOAD_CNT,
  READS_EXEC_LATE,
  STORE_CNT,
  PENDING_FLAT,
  PENDING_SMEM,
  RESULT_COUNTERS,
  VA_VDST,
  VM_VSRC,
} from '../../target/counter-events.ts';
import { PAST_REGISTERS, VmemType, type PendingEvent } from '../../analysis/counters/pending-event.ts';
import { mayReadDma, pointerOf } from '../../analysis/counters/memory.ts';
import { membersOf } from '../../mir/bundles.ts';
import type { WaitcntBrackets } from './brackets.ts';
import type { Role } from '../../target/counter-roles.ts';

export type Cause =
  | 'result-read'
  | 'result-overwritten'
  | 'source-overwritten'
  | 'exec-overwritten'
  | 'lds-dma'
  | 'async-mark'
  | 'scalar-read'
  | 'return'
  | 'barrier'
  | 'invalidate'
  | 'gs-done'
  | 'gds'
  | 'forced'
  | 'vccz'
  | 'lds-write-at-barrier';

export type OutOfOrderCause = 'scalar' | 'flat' | 'mixed';

/** The strictest wait that one instruction needs on one counter. */
export interface RequiredWait {
  readonly cause: Cause;
  readonly counter: number;
  readonly count: number;
  readonly consumer: MachineInstr;
  readonly operand: PhysicalOperand | undefined;
  /** Undefined when the wait is for everything on the counter. */
  readonly event: PendingEvent | undefined;
  readonly score: number;
  readonly outOfOrder: OutOfOrderCause | undefined;
  /** More operations came after it than lgkmcnt holds, so the hardware has probably stalled for it. */
  readonly hasOverflowed: boolean;
}

export function countsOfNeeds(needs: readonly RequiredWait[]): Waitcnt {
  return Object.fromEntries(needs.map(({ counter, count }) => [COUNTERS[counter], count]));
}

/** A bit for each counter. */
export const RESULT_MASK = RESULT_COUNTERS.reduce((mask, counter) => mask | (1 << counter), 0);

/** In `forcedWaits`, beside the counters' bits: a WAIT_ASYNCMARK has left events `awaited`. */
export const AWAITS_MARK = 1 << 30;

const GS_DONE = 3;

export class WaitFinder {
  private readonly info: WaitcntInfo;
  private readonly major: number;
  private readonly writesInOrder: boolean;
  private readonly doubtsOverflow: boolean;
  /** Which instructions wait for the other half of a 16-bit register too. */
  private readonly widens: 'none' | 'valu' | 'all';
  /** The question at hand, kept here so that a clean instruction allocates nothing. */
  private state!: WaitcntBrackets;
  private consumer!: MachineInstr;
  private found: RequiredWait[] | undefined;

  constructor(info: WaitcntInfo, major: number) {
    this.info = info;
    this.major = major;
    const widensAll = hasFaultInFile(major, info.target, 'waitcnt-widens-every-d16-access');
    this.widens = !info.target.has('d16-write-vgpr32') ? 'none' : widensAll ? 'all' : 'valu';
    this.doubtsOverflow = major === LATEST && info.target.generation < 10;
    this.writesInOrder = info.target.has('vmem-write-vgpr-in-order');
  }

  /** At most one for each counter; undefined when there is none. */
  find(state: WaitcntBrackets, instruction: MachineInstr, role: Role): RequiredWait[] | undefined {
    this.start(state, instruction);
    if (state.forcedWaits & AWAITS_MARK) this.checkAsyncMark(instruction);
    if (role === 'bundle') this.checkBundle(instruction);
    else if (role === 'call') this.checkCall(instruction.operation);
    else this.checkOperands(instruction.operation, true);
    this.consumer = instruction;
    if (state.eventTypes & READS_EXEC_LATE && role !== 'call') this.checkExec(instruction.operation);
    if (role !== 'plain') this.checkRole(instruction.operation, role);
    if (state.forcedWaits !== 0) this.drain('forced', state.forcedWaits);
    return this.found;
  }

  /** Not required, but most often a mistake. */
  findLdsWrite(state: WaitcntBrackets, barrier: MachineInstr): RequiredWait | undefined {
    this.start(state, barrier);
    this.checkMemory('lds-write-at-barrier', ({ reason }) => reason === 'lds-write');
    return this.found?.[0];
  }

  /** Without memory operands, any access to LDS may be to what a DMA load fills. */
  findLdsDma(state: WaitcntBrackets, instruction: MachineInstr): RequiredWait | undefined {
    const { opcode } = instruction;
    if (
      !(opcode.isDS || (opcode.isFLAT && opcode.usesLgkmCnt && !opcode.isLdsDma)) ||
      !accessesMemory(instruction.operation)
    )
      return undefined;
    this.start(state, instruction);
    this.checkMemory('lds-dma', (event) => isUndecidedDma(event, instruction.operation));
    return this.found?.[0];
  }

  findForced(state: WaitcntBrackets, last: MachineInstr): RequiredWait[] | undefined {
    this.start(state, last);
    if (state.forcedWaits & AWAITS_MARK) this.checkAsyncMark(last);
    this.drain('forced', state.forcedWaits);
    return this.found;
  }

  /** Why a count above zero says nothing about which operations have finished; undefined when it does. */
  counterOutOfOrder({ eventTypes }: WaitcntBrackets, counter: number): OutOfOrderCause | undefined {
    const own = eventTypes & this.info.eventMasks[counter]!;
    if (own & PENDING_SMEM) return 'scalar';
    // As in llc, both counters are out of order until a flat access has left both.
    const distrusted = counter === LOAD_CNT || counter === DS_CNT ? eventTypes : own;
    if (distrusted & PENDING_FLAT) return 'flat';
    const kinds = own & ~WaitEventType.GLOBAL_INV_ACCESS;
    return kinds & (kinds - 1) ? 'mixed' : undefined;
  }

  private start(state: WaitcntBrackets, consumer: MachineInstr): void {
    this.state = state;
    this.consumer = consumer;
    this.found = undefined;
  }

  /**
   * A wait for a member goes above the bundle, as in llc, unless the bundle waits on that counter itself. A run of
   * memory instructions that is not a hard clause takes the waits for its vector registers inside.
   */
  private checkBundle(header: MachineInstr): void {
    const members = membersOf(header);
    const withVectors =
      members[0]?.opcode.name === 'S_CLAUSE' || !members.some(({ operation }) => accessesMemory(operation));
    const before = this.state;
    for (const member of members) {
      const role = this.info.roles.of(member.opcode);
      if (member.operation.isBroken || role === 'call') break;
      if (role === 'wait') {
        const counts = this.info.countsOf(member.operation);
        const isAwaited = ({ counter }: PendingEvent): boolean =>
          (counts[COUNTERS[counter]!] ?? Infinity) < this.info.limits[counter]!;
        (this.state = this.state.copy()).drop(isAwaited);
      } else if (role !== 'meta') {
        this.consumer = member;
        this.checkOperands(member.operation, withVectors);
      }
    }
    this.state = before;
  }

  /** The wait goes below the WAIT_ASYNCMARK, so the next instruction finds it missing. */
  private checkAsyncMark(below: MachineInstr): void {
    while (this.info.roles.of(this.consumer.opcode) !== 'wait-async-mark' && this.consumer.previous)
      this.consumer = this.consumer.previous;
    this.checkMemory('async-mark', ({ reason }) => reason === 'awaited');
    this.consumer = below;
  }

  /** The callee waits for everything else. */
  private checkCall({ explicit }: ParsedInstr): void {
    for (const operand of explicit) {
      if (operand.kind === 'physical') this.checkRegister(operand, this.info.scalarCounter);
    }
  }

  private checkOperands(operation: ParsedInstr, withVectors: boolean): void {
    const { pending } = this.state;
    if (pending.length === 0) return;
    this.checkRegisters(operation.reads, withVectors);
    this.checkRegisters(operation.writes, withVectors);
    if (pending[pending.length - 1]!.firstUnit === PAST_REGISTERS && accessesMemory(operation))
      this.checkAccess(operation);
  }

  private checkRegisters(operands: readonly PhysicalOperand[], withVectors: boolean): void {
    for (let at = 0; at < operands.length; at++)
      if (withVectors || !isVector(operands[at]!.register)) this.checkRegister(operands[at]!);
  }

  private checkRegister(operand: PhysicalOperand, onlyCounter?: number): void {
    let { firstUnit, endUnit } = operand.register;
    if (
      operand.register.bits === 16 &&
      (this.widens === 'all' || (this.widens === 'valu' && this.consumer.opcode.isVALU))
    ) {
      firstUnit &= ~1;
      endUnit = firstUnit + 2;
    }
    const { pending } = this.state;
    for (let at = 0; at < pending.length; at++) {
      const event = pending[at]!;
      if (event.firstUnit >= endUnit) return;
      if (event.endUnit <= firstUnit || (onlyCounter ?? event.counter) !== event.counter) continue;
      const cause = this.conflict(event, operand);
      if (cause) this.determineWait(cause, event.counter, at, operand);
    }
  }

  /** For an event that overlaps the operand. */
  private conflict(event: PendingEvent, operand: PhysicalOperand): Cause | undefined {
    const { operation, opcode } = this.consumer;
    if (operand.isImplicit && isVector(operand.register) && accessesMemory(operation)) return undefined;
    // In every mode, the hardware orders VALU instructions among themselves.
    if (event.counter === VA_VDST && countsAsValu(opcode, this.major)) return undefined;
    if (event.reason === 'source') return operand.isDef ? 'source-overwritten' : undefined;
    if (!operand.isDef) {
      const isTied = (opcode.operands[operation.explicit.indexOf(operand)]?.tiedTo ?? -1) >= 0;
      return opcode.isTiedSourceNotRead && isTied ? undefined : 'result-read';
    }
    if (event.counter !== LOAD_CNT || !this.writesInOrder) return 'result-overwritten';
    const paths = vmemTypesOf(this.info.target, opcode);
    const isOnePath = paths !== (VmemType.NOSAMPLER | VmemType.SAMPLER);
    return paths !== 0 && (event.kind === 0 || (isOnePath && event.kind === paths)) ? undefined : 'result-overwritten';
  }

  private checkAccess({ opcode, memory }: ParsedInstr): void {
    const { pending } = this.state;
    let isAtStake = false;
    for (let at = pending.length - 1; at >= 0 && pending[at]!.firstUnit === PAST_REGISTERS; at--) {
      isAtStake ||= pending[at]!.reason === 'lds-dma' || pending[at]!.reason === 'scalar-read';
    }
    if (!isAtStake) return;
    if (memory.length === 0 && opcode.isDS && !hasFault(this.major, 'waitcnt-misses-lds-dma-without-memoperand')) {
      this.checkMemory('lds-dma', ({ reason }) => reason === 'lds-dma');
    }
    for (const access of memory) {
      const space = this.info.spaces.of(access);
      const mayBeLds =
        space === AddressSpace.local || (space === AddressSpace.flat && opcode.usesLgkmCnt && !opcode.isSMEM);
      if (mayBeLds && !writesLdsByDma(opcode)) {
        this.checkMemory('lds-dma', (event) => event.reason === 'lds-dma' && mayReadDma(access, event.memory));
      }
      if (access.stores && space !== AddressSpace.local && space !== AddressSpace.private) {
        const pointer = pointerOf(access);
        this.checkMemory(
          'scalar-read',
          (event) => event.reason === 'scalar-read' && pointerOf(event.memory!) === pointer,
        );
      }
    }
  }

  private checkMemory(cause: Cause, conflicts: (event: PendingEvent) => boolean): void {
    this.state.pending.forEach((event, at) => {
      if (conflicts(event)) this.determineWait(cause, event.counter, at);
    });
  }

  private checkExec({ writes }: ParsedInstr): void {
    const operand = writes.find(({ register }) => register.overlaps(this.info.target.isa.special.exec));
    if (operand) this.determineWait('exec-overwritten', EXP_CNT, -1, operand);
  }

  private checkRole(operation: ParsedInstr, role: Role): void {
    const { target } = this.info;
    const { eventTypes } = this.state;
    switch (role) {
      case 'return':
        return this.drain(
          'return',
          (RESULT_MASK | (1 << VA_VDST) | (1 << VM_VSRC)) &
            ~(eventTypes & WaitEventType.VMEM_ACCESS ? 0 : 1 << LOAD_CNT),
        );
      case 'barrier':
        if (!target.has('back-off-barrier') && !target.has('auto-waitcnt-before-barrier'))
          this.drain('barrier', RESULT_MASK | (1 << STORE_CNT));
        return;
      case 'invalidate':
        return this.drain('invalidate', 1 << LOAD_CNT);
      case 'message':
        if (target.generation < 11 && ((operation.immediate('simm16') ?? 0) & 15) === GS_DONE)
          this.drain('gs-done', 1 << LOAD_CNT);
        return;
      case 'always-gds':
        return this.checkMemory('gds', ({ reason }) => reason === 'gds');
      case 'vccz-branch':
        if (target.generation < 8 && eventTypes & WaitEventType.SMEM_ACCESS && readsVccz(operation))
          this.determineWait('vccz', DS_CNT, -1);
        return;
      default:
    }
  }

  /** `counters` has a bit for each. */
  private drain(cause: Cause, counters: number): void {
    for (const counter of this.info.counters) {
      if (counters & (1 << counter) && this.state.eventTypes & this.info.eventMasks[counter]!)
        this.determineWait(cause, counter, -1);
    }
  }

  /** `at` is the event's place in the state, or -1 for all of the counter. */
  private determineWait(cause: Cause, counter: number, at: number, operand?: PhysicalOperand): void {
    const { pending, scores } = this.state;
    const score = at < 0 ? 0 : scores[at]!;
    const outOfOrder = at < 0 || cause === 'gds' ? undefined : this.counterOutOfOrder(this.state, counter);
    const count = outOfOrder ? 0 : Math.min(score, this.info.limits[counter]! - 1);
    const hasOverflowed =
      this.doubtsOverflow && counter === DS_CNT && !outOfOrder && score > this.info.limits[counter]!;
    const need = {
      cause,
      counter,
      count,
      consumer: this.consumer,
      operand,
      event: pending[at],
      score,
      outOfOrder,
      hasOverflowed,
    };
    const found = (this.found ??= []);
    const earlier = found.findIndex((other) => other.counter === counter);
    if (earlier < 0) found.push(need);
    else if (count < found[earlier]!.count || (found[earlier]!.hasOverflowed && !hasOverflowed)) found[earlier] = need;
  }
}

/** Assembly has no memory operands to tell which bytes of LDS it means. */
export function isUndecidedDma({ reason, memory }: PendingEvent, access: ParsedInstr): boolean {
  return reason === 'lds-dma' && (memory === undefined || access.memory.length === 0);
}

/** A branch whose VCC is `undef` may go either way. */
export function readsVccz({ reads }: ParsedInstr): boolean {
  return reads[0]?.isUndef !== true;
}

function accessesMemory({ opcode }: ParsedInstr): boolean {
  return opcode.mayLoad || opcode.mayStore;
}

// What must have finished before an instruction may issue.
import type { MachineInstr } from '../../mir/machine-function.ts';
import type { PhysicalOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { COUNTERS, type Counts } from '../../target/waitcnt.ts';
import { isVector, returnPathsOf, writesLdsByDma, type Effects } from '../../analysis/counters/effects.ts';
import { DS, Event, EXP, LOAD, READS_EXEC_LATE, STORE, TRACKED_COUNTERS, X } from '../../target/counter-events.ts';
import { PAST_REGISTERS, ReturnPath, type Hold } from '../../analysis/counters/holds.ts';
import { AddressSpace, mayReadDma, pointerOf } from '../../analysis/counters/memory.ts';
import { membersOf } from '../../mir/bundles.ts';
import type { Outstanding } from './outstanding.ts';
import type { Role } from '../../target/counter-roles.ts';

export type Cause =
  | 'result-read'
  | 'result-overwritten'
  | 'source-overwritten'
  | 'exec-overwritten'
  | 'lds-dma'
  | 'scalar-read'
  | 'return'
  | 'barrier'
  | 'invalidate'
  | 'gs-done'
  | 'gds'
  | 'owed'
  | 'vccz'
  | 'lds-write-at-barrier';

export type Disorder = 'scalar' | 'flat' | 'mixed';

/** The strictest demand of one instruction on one counter. */
export interface Need {
  readonly cause: Cause;
  readonly counter: number;
  readonly count: number;
  readonly consumer: MachineInstr;
  readonly operand: PhysicalOperand | undefined;
  /** Undefined when the need is for everything on the counter. */
  readonly hold: Hold | undefined;
  readonly age: number;
  readonly disorder: Disorder | undefined;
}

export function countsOfNeeds(needs: readonly Need[]): Counts {
  return Object.fromEntries(needs.map(({ counter, count }) => [COUNTERS[counter], count]));
}

const GS_DONE = 3;

export class NeedFinder {
  private readonly effects: Effects;
  private readonly isLlvm22: boolean;
  private readonly writesInOrder: boolean;
  /** The question at hand, kept here so that a clean instruction allocates nothing. */
  private state!: Outstanding;
  private consumer!: MachineInstr;
  private found: Need[] | undefined;

  constructor(effects: Effects, isLlvm22: boolean) {
    this.effects = effects;
    this.isLlvm22 = isLlvm22;
    this.writesInOrder = effects.target.has('vmem-write-vgpr-in-order');
  }

  /** At most one need a counter; undefined when there is none. */
  find(state: Outstanding, instruction: MachineInstr, role: Role): Need[] | undefined {
    this.start(state, instruction);
    if (role === 'bundle') this.checkBundle(instruction);
    else if (role === 'call') this.checkCall(instruction.operation);
    else this.checkOperands(instruction.operation, true);
    this.consumer = instruction;
    if (state.events & READS_EXEC_LATE && role !== 'call') this.checkExec(instruction.operation);
    if (role !== 'plain') this.checkRole(instruction.operation, role);
    if (state.owed !== 0) this.drain('owed', state.owed);
    return this.found;
  }

  /** Not a need, but most often a mistake. */
  findLdsWrite(state: Outstanding, barrier: MachineInstr): Need | undefined {
    this.start(state, barrier);
    this.checkMemory('lds-write-at-barrier', ({ reason }) => reason === 'lds-write');
    return this.found?.[0];
  }

  findOwed(state: Outstanding, last: MachineInstr): Need[] | undefined {
    this.start(state, last);
    this.drain('owed', state.owed);
    return this.found;
  }

  /** Why a count above zero says nothing about which operations have finished; undefined when it does. */
  disorderOf({ events }: Outstanding, counter: number): Disorder | undefined {
    const own = events & this.effects.eventsOf[counter]!;
    if (own & (Event.smem | Event.smemTranslation)) return 'scalar';
    // llc distrusts both counters until a flat access has left both.
    const distrusted = this.isLlvm22 && (counter === LOAD || counter === DS) ? events : own;
    if (distrusted & (Event.flatOnLoad | Event.flatOnDs)) return 'flat';
    const kinds = own & ~Event.invalidate;
    return kinds & (kinds - 1) ? 'mixed' : undefined;
  }

  private start(state: Outstanding, consumer: MachineInstr): void {
    this.state = state;
    this.consumer = consumer;
    this.found = undefined;
  }

  /**
   * A wait for a member goes above the bundle, as in llc, unless the bundle waits on that counter itself. A run of
   * memory instructions that is no hard clause takes the waits for its vector registers inside.
   */
  private checkBundle(header: MachineInstr): void {
    const members = membersOf(header);
    const withVectors =
      members[0]?.opcode.name === 'S_CLAUSE' || !members.some(({ operation }) => accessesMemory(operation));
    const before = this.state;
    for (const member of members) {
      const role = this.effects.roles.of(member.opcode);
      if (member.operation.isBroken || role === 'call') break;
      if (role === 'wait') {
        const counts = this.effects.countsOf(member.operation);
        const isAwaited = ({ counter }: Hold): boolean =>
          (counts[COUNTERS[counter]!] ?? Infinity) < this.effects.limits[counter]!;
        (this.state = this.state.copy()).drop(isAwaited);
      } else if (role !== 'meta') {
        this.consumer = member;
        this.checkOperands(member.operation, withVectors);
      }
    }
    this.state = before;
  }

  /** The callee waits for everything else. */
  private checkCall({ explicit }: ParsedInstr): void {
    for (const operand of explicit) {
      if (operand.kind === 'physical') this.checkRegister(operand, this.effects.scalarCounter);
    }
  }

  private checkOperands(operation: ParsedInstr, withVectors: boolean): void {
    const { holds } = this.state;
    if (holds.length === 0) return;
    for (const operand of operation.reads) if (withVectors || !isVector(operand.register)) this.checkRegister(operand);
    for (const operand of operation.writes) if (withVectors || !isVector(operand.register)) this.checkRegister(operand);
    if (holds[holds.length - 1]!.firstUnit === PAST_REGISTERS && accessesMemory(operation)) this.checkAccess(operation);
  }

  private checkRegister(operand: PhysicalOperand, onlyCounter?: number): void {
    const { firstUnit, endUnit } = operand.register;
    const { holds } = this.state;
    for (let at = 0; at < holds.length; at++) {
      const hold = holds[at]!;
      if (hold.firstUnit >= endUnit) return;
      if (hold.endUnit <= firstUnit || (onlyCounter ?? hold.counter) !== hold.counter) continue;
      const cause = this.conflict(hold, operand);
      if (cause) this.demand(cause, hold.counter, at, operand);
    }
  }

  /** For a hold that overlaps the operand. */
  private conflict(hold: Hold, operand: PhysicalOperand): Cause | undefined {
    const { operation, opcode } = this.consumer;
    if (operand.isImplicit && isVector(operand.register) && accessesMemory(operation)) return undefined;
    if (hold.reason === 'source') return operand.isDef ? 'source-overwritten' : undefined;
    if (!operand.isDef) {
      const isTied = (opcode.operands[operation.explicit.indexOf(operand)]?.tiedTo ?? -1) >= 0;
      return opcode.isTiedSourceNotRead && isTied ? undefined : 'result-read';
    }
    if (hold.counter !== LOAD || !this.writesInOrder) return 'result-overwritten';
    const paths = returnPathsOf(this.effects.target, opcode);
    const isOnePath = paths !== (ReturnPath.plain | ReturnPath.sampler);
    return paths !== 0 && (hold.kind === 0 || (isOnePath && hold.kind === paths)) ? undefined : 'result-overwritten';
  }

  private checkAccess({ opcode, memory }: ParsedInstr): void {
    const { holds } = this.state;
    let isAtStake = false;
    for (let at = holds.length - 1; at >= 0 && holds[at]!.firstUnit === PAST_REGISTERS; at--) {
      isAtStake ||= holds[at]!.reason === 'lds-dma' || holds[at]!.reason === 'scalar-read';
    }
    if (!isAtStake) return;
    if (memory.length === 0 && opcode.isDS && !this.isLlvm22) {
      this.checkMemory('lds-dma', ({ reason }) => reason === 'lds-dma');
    }
    for (const access of memory) {
      const space = this.effects.spaces.of(access);
      const mayBeLds =
        space === AddressSpace.local || (space === AddressSpace.flat && opcode.usesLgkmCnt && !opcode.isSMEM);
      if (mayBeLds && !writesLdsByDma(opcode)) {
        this.checkMemory('lds-dma', (hold) => hold.reason === 'lds-dma' && mayReadDma(access, hold.memory));
      }
      if (access.stores && space !== AddressSpace.local && space !== AddressSpace.private) {
        const pointer = pointerOf(access);
        this.checkMemory('scalar-read', (hold) => hold.reason === 'scalar-read' && pointerOf(hold.memory!) === pointer);
      }
    }
  }

  private checkMemory(cause: Cause, conflicts: (hold: Hold) => boolean): void {
    this.state.holds.forEach((hold, at) => {
      if (conflicts(hold)) this.demand(cause, hold.counter, at);
    });
  }

  private checkExec({ writes }: ParsedInstr): void {
    const operand = writes.find(({ register }) => register.overlaps(this.effects.target.isa.special.exec));
    if (operand) this.demand('exec-overwritten', EXP, -1, operand);
  }

  private checkRole(operation: ParsedInstr, role: Role): void {
    const { target } = this.effects;
    const { events } = this.state;
    switch (role) {
      case 'return':
        return this.drain('return', ~((1 << STORE) | (1 << X) | (events & Event.vmem ? 0 : 1 << LOAD)));
      case 'barrier':
        if (!target.has('back-off-barrier') && !target.has('auto-waitcnt-before-barrier'))
          this.drain('barrier', ~(1 << X));
        return;
      case 'invalidate':
        return this.drain('invalidate', 1 << LOAD);
      case 'message':
        if (target.generation < 11 && ((operation.immediate('simm16') ?? 0) & 15) === GS_DONE)
          this.drain('gs-done', 1 << LOAD);
        return;
      case 'always-gds':
        return this.checkMemory('gds', ({ reason }) => reason === 'gds');
      case 'vccz-branch':
        if (target.generation < 8 && events & Event.smem && readsVccz(operation)) this.demand('vccz', DS, -1);
        return;
      default:
    }
  }

  /** `counters` has a bit for each. */
  private drain(cause: Cause, counters: number): void {
    for (let counter = 0; counter < TRACKED_COUNTERS; counter++) {
      if (counters & (1 << counter) && this.state.events & this.effects.eventsOf[counter]!)
        this.demand(cause, counter, -1);
    }
  }

  /** `at` is the hold's place in the state, or -1 for all of the counter. */
  private demand(cause: Cause, counter: number, at: number, operand?: PhysicalOperand): void {
    const { holds, ages } = this.state;
    const age = at < 0 ? 0 : ages[at]!;
    const disorder = at < 0 || cause === 'gds' ? undefined : this.disorderOf(this.state, counter);
    const count = disorder ? 0 : Math.min(age, this.effects.limits[counter]! - 1);
    const need = { cause, counter, count, consumer: this.consumer, operand, hold: holds[at], age, disorder };
    const found = (this.found ??= []);
    const earlier = found.findIndex((other) => other.counter === counter);
    if (earlier < 0) found.push(need);
    else if (count < found[earlier]!.count) found[earlier] = need;
  }
}

/** A branch whose VCC is `undef` may go either way. */
export function readsVccz({ reads }: ParsedInstr): boolean {
  return reads[0]?.isUndef !== true;
}

function accessesMemory({ opcode }: ParsedInstr): boolean {
  return opcode.mayLoad || opcode.mayStore;
}

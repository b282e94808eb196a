// How one instruction changes what is outstanding. docs/counters.md describes the model.
import type { MachineBasicBlock, MachineInstr } from '../../mir/machine-function.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { Counts } from '../../target/waitcnt.ts';
import {
  barrierOf,
  boundsOf,
  NO_BOUND,
  type Bounds,
  type Effects,
  type Issue,
} from '../../analysis/counters/effects.ts';
import { DS, Event, EXP, KM, LOAD, RESULT_COUNTERS, STORE, TRACKED_COUNTERS, X } from '../../target/counter-events.ts';
import { NeedFinder, readsVccz, type Need } from './needs.ts';
import type { Outstanding } from './outstanding.ts';
import { isBarrier, type Role } from '../../target/counter-roles.ts';

/** Above the instruction at `index`, or at the block's end. */
export interface Place {
  readonly block: MachineBasicBlock;
  readonly index: number;
}

/** What is missing at one place. */
export interface Shortfall {
  readonly place: Place;
  readonly needs: readonly Need[];
  /** A branch on VCCZ that needs VCC written again. */
  readonly needsFreshVccz: boolean;
  /** An LDS write that is outstanding at this barrier. */
  readonly ldsWrite: Need | undefined;
}

const NO_WRITES: ParsedInstr['writes'] = [];

export class CounterModel {
  readonly effects: Effects;
  protected readonly finder: NeedFinder;
  private readonly isLlvm22: boolean;
  private readonly isMemoryPrecise: boolean;
  private readonly hasVcczBugs: boolean;

  constructor(effects: Effects, isLlvm22: boolean) {
    this.effects = effects;
    this.isLlvm22 = isLlvm22;
    this.finder = new NeedFinder(effects, isLlvm22);
    this.isMemoryPrecise = effects.target.has('precise-memory');
    this.hasVcczBugs = effects.target.generation < 10;
  }

  /** Steps over an instruction as if any wait that it lacks were there, so that one gap is found once. */
  step(state: Outstanding, instruction: MachineInstr): Shortfall | undefined {
    const { operation, opcode } = instruction;
    const role = this.effects.roles.of(opcode);
    if (operation.isBroken) state.clear();
    if (operation.isBroken || (role !== 'plain' && this.applyOwnWait(state, operation, role))) return undefined;

    const needs = state.events === 0 ? undefined : this.settle(state, instruction, role);
    state.owed = 0;
    const needsFreshVccz = role === 'vccz-branch' && state.isVcczStale && readsVccz(operation);
    if (needsFreshVccz) state.isVcczStale = false;
    else if (this.hasVcczBugs) this.trackVccz(state, operation);
    const ldsWrite = role === 'plain' ? undefined : this.takeLdsWrite(state, instruction, role);
    if (role !== 'plain') this.issue(state, operation, role);
    return needs || needsFreshVccz || ldsWrite
      ? { place: instruction, needs: needs ?? [], needsFreshVccz, ldsWrite }
      : undefined;
  }

  /** A wait that must follow the block's last instruction belongs in the block. */
  finish(state: Outstanding, block: MachineBasicBlock): Shortfall | undefined {
    const needs = state.owed === 0 ? undefined : this.finder.findOwed(state, block.instructions.at(-1)!);
    for (const { counter } of needs ?? []) this.wait(state, counter, 0);
    state.owed = 0;
    return (
      needs && { place: { block, index: block.instructions.length }, needs, needsFreshVccz: false, ldsWrite: undefined }
    );
  }

  applyCounts(state: Outstanding, counts: Counts): void {
    this.applyBounds(state, boundsOf(counts));
  }

  /** Stores are the one thing that a caller and a callee leave to each other. */
  crossCallBoundary(state: Outstanding): void {
    if (this.effects.target.has('vscnt')) state.events |= Event.store;
  }

  isInOrder(state: Outstanding, counter: number): boolean {
    return this.finder.disorderOf(state, counter) === undefined;
  }

  /** Whether the instruction that a wait serves needs exactly its counts, or may need it as a fence. */
  isTight(state: Outstanding, wait: MachineInstr, served: MachineInstr): boolean {
    const role = this.effects.roles.of(served.opcode);
    if (role === 'return' || role === 'call' || isBarrier(role)) return true;
    const counts = this.effects.boundsOf(wait.operation);
    const needs = this.finder.find(state, served, role) ?? [];
    for (const counter of RESULT_COUNTERS) {
      const count = counts[counter]!;
      if (
        count < this.effects.limits[counter]! &&
        !needs.some((need) => need.counter === counter && need.count === count)
      )
        return false;
    }
    return true;
  }

  /** Whether the instruction may not pass the holds of `state`. */
  dependsOn(state: Outstanding, instruction: MachineInstr): boolean {
    const role = this.effects.roles.of(instruction.opcode);
    if (role === 'meta' || role === 'bundle') return false;
    if (role === 'return') return state.holds.some(({ counter }) => counter !== X);
    return (
      (this.finder.find(state, instruction, role) ??
        (isBarrier(role) ? this.finder.findLdsWrite(state, instruction) : undefined)) !== undefined
    );
  }

  isCounted({ isOnlyInLlvm22 }: Issue): boolean {
    return this.isLlvm22 || !isOnlyInLlvm22;
  }

  protected wait(state: Outstanding, counter: number, count: number): void {
    if (count > 0 && !this.isInOrder(state, counter)) {
      // llc takes a count as enough between two GDS operations, whatever else is outstanding.
      if (counter === DS && state.events & Event.gds) state.drop(({ reason }, age) => reason === 'gds' && age >= count);
      return;
    }
    state.retire(counter, count);
    if (count === 0) state.events &= ~this.effects.eventsOf[counter]!;
    // An access that has finished has had its address translated.
    if (counter === KM && count === 0) this.endTranslations(state, Event.smemTranslation);
    if (counter !== LOAD || state.events & Event.store || !(state.events & Event.vmemTranslation)) return;
    if (count === 0) this.endTranslations(state, Event.vmemTranslation);
    else this.wait(state, X, count);
  }

  /** Gives the instruction's needs, and meets them. */
  protected settle(state: Outstanding, instruction: MachineInstr, role: Role): Need[] | undefined {
    const found = this.finder.find(state, instruction, role);
    if (!found) return undefined;
    const needs = found.filter(({ counter }) => counter !== X);
    for (const { counter, count } of needs) this.wait(state, counter, count);
    const translation = needs.length < found.length ? this.finder.find(state, instruction, role)?.[0] : undefined;
    if (translation) {
      this.wait(state, X, translation.count);
      // Vector memory translates its addresses in order.
      if (!this.effects.accessesVmem(translation.consumer.operation)) needs.push(translation);
    }
    return needs.length > 0 ? needs : undefined;
  }

  protected issue(state: Outstanding, operation: ParsedInstr, role: Role): void {
    if (role === 'call') {
      this.waitForAll(state, (1 << STORE) | (1 << X));
      return this.crossCallBoundary(state);
    }
    for (const issue of this.effects.issuesOf(operation)) this.count(state, issue);
    if (role === 'always-gds') state.owed |= 1 << DS;
    const { mayLoad, mayStore, isAtomicRet } = operation.opcode;
    if (this.isMemoryPrecise && (mayLoad || mayStore)) {
      state.owed |= 0xff & ~(1 << X) & ~(mayStore && !isAtomicRet ? 0 : 1 << STORE);
    }
  }

  protected count(state: Outstanding, issue: Issue): void {
    if (!this.isCounted(issue)) return;
    const { counter, events, holds } = issue;
    const limit = this.effects.limits[counter]!;
    // The hardware finishes translating one group before it starts on the other.
    if (counter === X) this.endTranslations(state, this.effects.eventsOf[X]! & ~events);
    state.events |= events;
    state.age(counter, limit + 1);
    // A full counter stalls the next operation until the oldest is done.
    if (counter === EXP) state.retire(EXP, limit);
    if (counter === DS && !this.isLlvm22 && this.isInOrder(state, DS)) state.retire(DS, limit + 1);
    for (const hold of holds) state.add(hold, 0);
  }

  /** True when the instruction does nothing else. */
  protected applyOwnWait(state: Outstanding, operation: ParsedInstr, role: Role): boolean {
    if (role === 'wait') this.applyBounds(state, this.effects.boundsOf(operation));
    else if (role === 'wait-idle') this.waitForAll(state, 0);
    else if (role === 'wait-lds-dma') this.waitForDma(state);
    else if (role === 'interpolate') this.wait(state, EXP, operation.immediate('waitexp') ?? Infinity);
    else if (role === 'barrier-wait') this.endSccWrite(state, barrierOf(operation));
    else if (role === 'barrier' && !this.isLlvm22 && this.effects.target.has('auto-waitcnt-before-barrier')) {
      this.waitForAll(state, 0);
    }
    return role === 'meta' || role === 'wait' || role === 'wait-idle' || role === 'wait-lds-dma';
  }

  private applyBounds(state: Outstanding, bounds: Bounds): void {
    // Zeros go first: they may bring the other counters back in order.
    for (let counter = 0; counter < TRACKED_COUNTERS; counter++) {
      if (bounds[counter] === 0 && state.events & this.effects.eventsOf[counter]!) this.wait(state, counter, 0);
    }
    for (let counter = 0; counter < TRACKED_COUNTERS; counter++) {
      const count = bounds[counter]!;
      if (count < NO_BOUND && state.events & this.effects.eventsOf[counter]!) this.wait(state, counter, count);
    }
  }

  private waitForAll(state: Outstanding, except: number): void {
    for (let counter = 0; counter < TRACKED_COUNTERS; counter++)
      if (!(except & (1 << counter))) this.wait(state, counter, 0);
  }

  private waitForDma(state: Outstanding): void {
    const ages = state.ages.filter((_, at) => state.holds[at]!.reason === 'lds-dma');
    if (ages.length > 0) this.wait(state, LOAD, this.isInOrder(state, LOAD) ? Math.min(...ages) : 0);
  }

  private endTranslations(state: Outstanding, event: number): void {
    if (!(state.events & event)) return;
    state.retire(X, 0, event);
    state.events &= ~event;
  }

  /** Once a barrier has opened, the signal that asked whether this wave was first has its answer. */
  private endSccWrite(state: Outstanding, barrier: number): void {
    const { scc } = this.effects.target.isa.special;
    if (state.holds.some(({ register, kind }) => register === scc && kind !== barrier)) return;
    state.events &= ~Event.sccWrite;
    if (!(state.events & this.effects.eventsOf[KM]!)) state.retire(KM, 0);
  }

  private trackVccz(state: Outstanding, { opcode, writes, writeSignature }: ParsedInstr): void {
    const { target } = this.effects;
    const { vcc } = target.isa.special;
    const hasSmemBug = target.generation < 8;
    if (opcode.isCall) state.isVcczStale = false;
    for (const { register } of opcode.isBundle || !(writeSignature & vcc.signature) ? NO_WRITES : writes) {
      if (!register.overlaps(vcc)) continue;
      state.isVcczStale = register !== vcc || (hasSmemBug && (state.events & Event.smem) !== 0);
      if (register !== vcc) break;
    }
    if (hasSmemBug && opcode.isSMEM) state.isVcczStale = true;
  }

  private takeLdsWrite(state: Outstanding, instruction: MachineInstr, role: Role): Need | undefined {
    if (this.isLlvm22 || !isBarrier(role)) return undefined;
    const need = this.finder.findLdsWrite(state, instruction);
    if (need) state.drop(({ reason }) => reason === 'lds-write');
    return need;
  }
}

// `undef` on a write of a part says that the other lanes hold nothing. This finds the reads that contradict it.
import { perFunction, type MachineBasicBlock, type MachineFunction } from '../mir/machine-function.ts';
import { dominatorsOf } from './dominators.ts';
import { bitsOfRegister } from './lanes.ts';
import { isRead, redefinedIntervalsOf, startsValue, type LiveInterval, type Slot } from './live-interval.ts';
import { virtualSubject } from './reaching-definitions.ts';
import type { Occurrence } from './virtual-registers.ts';

/** The write dominates the `undef` write, which dominates the read. */
export interface Discard {
  readonly write: Occurrence;
  readonly undefWrite: Occurrence;
  readonly read: Occurrence;
}

/** At most one for each `undef` write. */
export const discardsOf = perFunction((fn): Discard[] =>
  redefinedIntervalsOf(fn).flatMap((interval) =>
    interval.register.defs.some(isUndefWrite) ? new DiscardFinder(fn, interval).findAll() : [],
  ),
);

export function isUndefWrite({ operand }: Occurrence): boolean {
  return operand.isUndef && operand.subregister !== undefined;
}

class DiscardFinder {
  private readonly fn: MachineFunction;
  private readonly slots: LiveInterval['slots'];
  private readonly lanesOf: (occurrence: Occurrence) => bigint;

  constructor(fn: MachineFunction, { register, slots }: LiveInterval) {
    const { isa } = fn.reader;
    const subject = virtualSubject(isa, register.defs[0]!.operand, bitsOfRegister(isa, register) ?? 32);
    this.fn = fn;
    this.slots = slots;
    this.lanesOf = ({ operand }) => subject.partsOf(operand);
  }

  findAll(): Discard[] {
    return [...this.slots].flatMap(([block, own]) =>
      own.flatMap((slot, index) => {
        const undefWrite = slot.defs.find(isUndefWrite);
        const writes = undefWrite ? this.writesAbove(block, index) : [];
        const lost = this.union(writes) & ~this.union(slot.defs);
        const found = lost ? this.firstRead(block, index + 1, lost) : undefined;
        if (!found) return [];
        const write = writes.find((each) => this.lanesOf(each) & found.lanes)!;
        return { write, undefWrite: undefWrite!, read: found.read };
      }),
    );
  }

  private union(occurrences: readonly Occurrence[]): bigint {
    return occurrences.reduce((lanes, each) => lanes | this.lanesOf(each), 0n);
  }

  /** Those that dominate a slot and whose lanes are still there, nearest first. */
  private writesAbove(start: MachineBasicBlock, end: number): Occurrence[] {
    const writes: Occurrence[] = [];
    const dominators = dominatorsOf(this.fn);
    for (let block: MachineBasicBlock | undefined = start; block; block = dominators.immediateDominator(block)) {
      const own = this.slots.get(block) ?? [];
      for (let index = (block === start ? end : own.length) - 1; index >= 0; index--) {
        const { defs } = own[index]!;
        writes.push(...defs.filter(({ instruction }) => !instruction.opcode.name.endsWith('IMPLICIT_DEF')));
        if (defs.some(startsValue)) return writes;
      }
    }
    return writes;
  }

  /** Where another path joins, the lanes may be meant for that path alone, so the search ends there. */
  private firstRead(
    start: MachineBasicBlock,
    index: number,
    lost: bigint,
  ): { read: Occurrence; lanes: bigint } | undefined {
    const dominators = dominatorsOf(this.fn);
    const entered = new Map<MachineBasicBlock, bigint>();
    const pending = [{ block: start, index, lanes: lost }];
    for (const { block, index: first, lanes } of pending) {
      const own: readonly Slot[] = this.slots.get(block) ?? [];
      let open = lanes;
      for (let at = first; at < own.length && open; at++) {
        const { uses, defs } = own[at]!;
        const wanted = open;
        const read = uses.find((use) => isRead(use) && this.lanesOf(use) & wanted);
        if (read) return { read, lanes: this.lanesOf(read) & open };
        open = defs.some(startsValue) ? 0n : open & ~this.union(defs);
      }
      for (const next of block.successors) {
        const fresh = open & ~(entered.get(next) ?? 0n);
        if (!fresh || next === start || !dominators.dominates(start, next)) continue;
        entered.set(next, (entered.get(next) ?? 0n) | fresh);
        pending.push({ block: next, index: 0, lanes: fresh });
      }
    }
    return undefined;
  }
}

// Follows the lanes of one virtual register from operand to operand. `undef` on a write of a part discards the others.
import type { MachineBasicBlock, MachineFunction, MachineInstr } from '../mir/machine-function.ts';
import { partitionPoint } from '../support/partition-point.ts';
import { ALL_LANES, laneMaskOf, type LaneBitmask } from '../target/lane-bitmask.ts';
import { blockOrderOf } from './block-order.ts';
import { dominatorsOf } from './dominators.ts';
import { bitsOfRegister, lanesOfOperand } from './lanes.ts';
import { intervalOf, isRead, redefinedIntervalOf, startsValue, type LiveInterval, type Slot } from './live-interval.ts';
import { pointAfter, startAt, walkPaths, withNewLanes, type Point } from './path-walk.ts';
import { perRegister } from './register-cache.ts';
import type { Direction } from './traversal.ts';
import { virtualRegistersOf, type Occurrence } from './virtual-registers.ts';

/** An operand, with those of its lanes that a path connects it by. */
export interface LaneAccess extends Occurrence {
  readonly lanes: LaneBitmask;
}

/** One path leads from the write over the `undef` write to the read. */
export interface Discard {
  readonly write: Occurrence;
  readonly undefWrite: Occurrence;
  readonly read: Occurrence;
  /** Otherwise a path that avoids the `undef` write brings a value, and the read may be meant for that path alone. */
  readonly isCertain: boolean;
}

/** At most one for each `undef` write. */
export const discardsOf = perRegister((fn, register): Discard[] | undefined => {
  const interval = register.partialDefCount > 0 && redefinedIntervalOf(fn, register);
  const discards = interval && register.defs.some(isUndefWrite) ? new LaneFlow(fn, interval).discards() : [];
  return discards.length > 0 ? discards : undefined;
});

export function isUndefWrite({ operand }: Occurrence): boolean {
  return operand.isUndef && operand.subregister !== undefined;
}

export function laneFlowOf(fn: MachineFunction, name: string): LaneFlow {
  return new LaneFlow(fn, intervalOf(virtualRegistersOf(fn).get(name)!));
}

export class LaneFlow {
  readonly interval: LiveInterval;
  private readonly fn: MachineFunction;
  private readonly whole: LaneBitmask;

  constructor(fn: MachineFunction, interval: LiveInterval) {
    const bits = bitsOfRegister(fn.isa, interval.register);
    this.fn = fn;
    this.interval = interval;
    this.whole = bits ? laneMaskOf({ bits }) : ALL_LANES;
  }

  /** The reads of the lanes that `write` leaves without a value, nearest first. */
  readsOfDiscarded(write: MachineInstr): LaneAccess[] {
    const slot = this.slotOf(write);
    return this.readsAfter(slot, ~this.union(slot.defs.filter(givesValue)));
  }

  /** Whether some path reads a lane that `write` wrote. */
  isRead(write: MachineInstr): boolean {
    const slot = this.slotOf(write);
    return this.readsAfter(slot, this.union(slot.defs.filter((def) => def.instruction === write))).length > 0;
  }

  /** Whether some path brings a written value of one of the lanes to the point. */
  hasValue(point: Point, lanes: LaneBitmask): boolean {
    return this.writesBefore(point, lanes).length > 0;
  }

  discards(): Discard[] {
    return [...this.interval.slots.values()].flat().flatMap((slot) => {
      const undefWrite = slot.defs.find(isUndefWrite);
      // What the last iteration of a loop left is meant to go.
      const writes = undefWrite ? this.writesBefore(slot.head, ~this.union(slot.defs), false) : [];
      const lost = writes.reduce((all, { lanes }) => all | lanes, 0n);
      let first: Discard | undefined;
      for (const read of lost ? this.readsAfter(slot, lost) : []) {
        const { instruction, lanes } = read;
        const isCertain =
          dominatorsOf(this.fn).precedes(slot.head, instruction.bundle ?? instruction) ||
          !this.hasValue(instruction, lanes);
        const discard = { write: writes.find((each) => each.lanes & lanes)!, undefWrite: undefWrite!, read, isCertain };
        if (isCertain) return discard;
        first ??= discard;
      }
      return first ?? [];
    });
  }

  private readsAfter({ head }: Slot, wanted: LaneBitmask): LaneAccess[] {
    // A PHI reads at the end of a predecessor.
    return this.follow(pointAfter(head), wanted, 'forward', ({ uses }) =>
      uses.filter((use) => isRead(use) && !use.instruction.opcode.isPhi),
    );
  }

  private writesBefore(point: Point, wanted: LaneBitmask, takesBackEdges = true): LaneAccess[] {
    return this.follow(point, wanted, 'backward', ({ defs }) => defs.filter(givesValue), takesBackEdges);
  }

  /** The operands on each path that name a lane which no write on the way has replaced. */
  private follow(
    start: Point,
    wanted: LaneBitmask,
    direction: Direction,
    operandsOf: (slot: Slot) => readonly Occurrence[],
    takesBackEdges = true,
  ): LaneAccess[] {
    const found: LaneAccess[] = [];
    const step = direction === 'forward' ? 1 : -1;
    const rank = (block: MachineBasicBlock): number => blockOrderOf(this.fn).rpoNumber(block);
    walkPaths([startAt(start, wanted & this.whole)], {
      direction,
      isOfEdges: true,
      visited: withNewLanes(),
      through: ({ block, index, state, from }) => {
        if (!takesBackEdges && from && rank(block) >= rank(from.block)) return undefined;
        const slots = this.interval.slots.get(block) ?? [];
        let open = state;
        const below = partitionPoint(slots, ({ head }) => head.index < index);
        for (let at = step > 0 ? below : below - 1; open && slots[at]; at += step) {
          const slot = slots[at]!;
          for (const each of operandsOf(slot)) {
            const lanes = this.lanesOf(each) & open;
            if (lanes) found.push({ ...each, lanes });
          }
          open = slot.defs.some((def) => startsValue(def) && this.lanesOf(def)) ? 0n : open & ~this.union(slot.defs);
        }
        return open || undefined;
      },
    });
    return found;
  }

  private slotOf(instruction: MachineInstr): Slot {
    return this.interval.slots
      .get(instruction.block)!
      .find(({ head }) => head === (instruction.bundle ?? instruction))!;
  }

  private lanesOf({ instruction, operand }: Occurrence): LaneBitmask {
    // A header only repeats the operands of its bundle.
    return instruction.opcode.isBundle ? 0n : lanesOfOperand(this.fn.isa, operand, this.whole);
  }

  private union(operands: readonly Occurrence[]): LaneBitmask {
    return operands.reduce((lanes, each) => lanes | this.lanesOf(each), 0n);
  }
}

function givesValue({ instruction: { opcode } }: Occurrence): boolean {
  return opcode.name !== 'IMPLICIT_DEF' && opcode.name !== 'G_IMPLICIT_DEF';
}

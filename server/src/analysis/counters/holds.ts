import type { Register } from '../../target/register.ts';
import type { MemoryOperand } from '../../mir/memory-operand.ts';

/**
 * Registers: the `result` that an operation will write, or a `source` that it has yet to read.
 * Memory: LDS that a DMA load will write, what a scalar load will read, and any LDS write or GDS operation.
 * For spare waits alone: an `ordered` operation, which a fence may wait for, and one that a looser wait has
 * `freed`, or `unfenced` where the wait was for zero.
 */
export type HoldReason =
  | 'result'
  | 'source'
  | 'lds-dma'
  | 'scalar-read'
  | 'lds-write'
  | 'gds'
  | 'ordered'
  | 'freed'
  | 'unfenced';

/** Something that an outstanding operation is not done with. Equal holds are one object. */
export interface Hold {
  readonly counter: number;
  readonly reason: HoldReason;
  readonly register: Register | undefined;
  /** `PAST_REGISTERS` when it holds none. */
  readonly firstUnit: number;
  readonly endUnit: number;
  /** For a result of vector memory, its `ReturnPath` bits; on xcnt, its event; for SCC, the barrier. */
  readonly kind: number;
  readonly memory: MemoryOperand | undefined;
  /** Unique, and rises with `firstUnit`. */
  readonly order: number;
}

/** Loads write their results in order only within one of these. */
export const ReturnPath = { plain: 1, sampler: 2, bvh: 4 } as const;

export const PAST_REGISTERS = 1 << 16;
const KINDS = 2 ** 20;

export class Holds {
  private readonly ofRegisters = new Map<number, Hold>();
  private readonly others = new Map<string, Hold>();

  onRegister(counter: number, reason: 'result' | 'source', register: Register, kind = 0): Hold {
    const { firstUnit, endUnit } = register;
    const place = (firstUnit * 128 + endUnit - firstUnit) * 16 + counter * 2 + Number(reason === 'source');
    const order = place * KINDS + kind;
    let hold = this.ofRegisters.get(order);
    if (!hold) {
      hold = { counter, reason, register, firstUnit, endUnit, kind, memory: undefined, order };
      this.ofRegisters.set(order, hold);
    }
    return hold;
  }

  /** `place` tells apart the pieces of memory, of which `memory` is one access. */
  onMemory(counter: number, reason: HoldReason, place = '', memory?: MemoryOperand): Hold {
    const key = `${counter} ${reason} ${place}`;
    let hold = this.others.get(key);
    if (!hold) {
      const [firstUnit, endUnit] = [PAST_REGISTERS, PAST_REGISTERS];
      const order = PAST_REGISTERS * 128 * 16 * KINDS + this.others.size;
      hold = { counter, reason, register: undefined, firstUnit, endUnit, kind: 0, memory, order };
      this.others.set(key, hold);
    }
    return hold;
  }
}

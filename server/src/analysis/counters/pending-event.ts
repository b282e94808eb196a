import { COUNTERS } from '../../target/waitcnt.ts';
import type { Register } from '../../target/register.ts';
import type { MemoryOperand } from '../../mir/memory-operand.ts';

/**
 * Registers: the `result` that an operation will write, or a `source` that it has yet to read.
 * Memory: LDS that a DMA load will write, what a scalar load will read, and any LDS write or GDS operation.
 * An `async` copy, which only a WAIT_ASYNCMARK asks for; it is then `awaited`.
 * In expert scheduling mode, the `access` whose end shows that it has read a source.
 * For spare waits alone: an `ordered` operation, which a fence may wait for, and one that a looser wait has
 * `freed`, or `unfenced` where the wait was for zero.
 */
export type PendingReason =
  | 'result'
  | 'source'
  | 'lds-dma'
  | 'scalar-read'
  | 'lds-write'
  | 'gds'
  | 'access'
  | 'async'
  | 'awaited'
  | 'ordered'
  | 'freed'
  | 'unfenced';

/** A register, or memory, that an outstanding operation is not done with. Equal events are one object. */
export interface PendingEvent {
  readonly counter: number;
  readonly reason: PendingReason;
  readonly register: Register | undefined;
  /** `PAST_REGISTERS` for memory. */
  readonly firstUnit: number;
  readonly endUnit: number;
  /**
   * For a result of vector memory, its `VmemType` bits; on xcnt, its event type; for SCC, the barrier; for an `async`
   * copy, the number of ASYNCMARKs since.
   */
  readonly kind: number;
  readonly memory: MemoryOperand | undefined;
  /** Unique, and rises with `firstUnit`. */
  readonly order: number;
}

/** Loads write their results in order only within one of these. */
export const VmemType = { NOSAMPLER: 1, SAMPLER: 2, BVH: 4 } as const;

export const PAST_REGISTERS = 1 << 16;
const KINDS = 2 ** 20;
/** A result and a source for each. */
const COUNTER_SLOTS = 2 * COUNTERS.length;

export class PendingEventPool {
  private readonly ofRegisters = new Map<number, PendingEvent>();
  private readonly others = new Map<string, PendingEvent>();

  onRegister(counter: number, reason: 'result' | 'source', register: Register, kind = 0): PendingEvent {
    const { firstUnit, endUnit } = register;
    const place = (firstUnit * 128 + endUnit - firstUnit) * COUNTER_SLOTS + counter * 2 + Number(reason === 'source');
    const order = place * KINDS + kind;
    let event = this.ofRegisters.get(order);
    if (!event) {
      event = { counter, reason, register, firstUnit, endUnit, kind, memory: undefined, order };
      this.ofRegisters.set(order, event);
    }
    return event;
  }

  onAsync(counter: number, marks = 0): PendingEvent {
    return this.onMemory(counter, 'async', '', undefined, marks);
  }

  /** `place` tells apart the pieces of memory, of which `memory` is one access. */
  onMemory(counter: number, reason: PendingReason, place = '', memory?: MemoryOperand, kind = 0): PendingEvent {
    const key = `${counter} ${reason} ${place} ${kind}`;
    let event = this.others.get(key);
    if (!event) {
      const [firstUnit, endUnit] = [PAST_REGISTERS, PAST_REGISTERS];
      const order = PAST_REGISTERS * 128 * COUNTER_SLOTS * KINDS + this.others.size;
      event = { counter, reason, register: undefined, firstUnit, endUnit, kind, memory, order };
      this.others.set(key, event);
    }
    return event;
  }
}

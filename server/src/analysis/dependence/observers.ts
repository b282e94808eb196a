// Which instructions can tell whether an operation has finished.
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { ASYNC_CNT, EXP_CNT, TENSOR_CNT, X_CNT } from '../../target/counter-events.ts';
import { AddressSpace } from '../../target/si-defines.ts';
import { synchronises } from '../counters/ordering.ts';
import { type Counting, type Step } from './counting.ts';
import { effectsOf, sharesLanes, type LaneRange } from './effects.ts';
import { isWaitcnt } from '../../target/waitcnt.ts';
import { isOrdered, memoryAccessOf } from './memory.ts';

/** What an outstanding operation may still do. Operations with equal keys have the same observers. */
export interface Pending {
  readonly key: string;
  /** Only the author waits for it. Otherwise the `waitcnt` rules know its waits, but for those that were fences. */
  readonly isAuthors: boolean;
  /** Any later access may rely on it. */
  readonly isOrdered: boolean;
  readonly loads: number;
  readonly stores: number;
  /** Registers for which llc inserts no wait. */
  readonly results: readonly LaneRange[];
}

export const LEFT_BY_CALLER: Pending = { key: '', isAuthors: true, isOrdered: true, loads: 0, stores: 0, results: [] };

/** Undefined when only registers depend on it, for which si-insert-waitcnts waits, or has waited if `isFinished`. */
export function pendingOf(
  operation: ParsedInstr,
  { counter }: Step,
  counting: Counting,
  isFinished: boolean,
): Pending | undefined {
  const { target, spaces } = counting.effects;
  const { opcode, memory } = operation;
  const { ordering, writes, memory: access } = effectsOf(operation, target);
  const { loads = 0, stores = 0 } = access ?? memoryAccessOf(operation, target) ?? {};
  if (ordering === 'none' && (loads | stores) === 0) return undefined;
  const isAuthors = !isFinished || opcode.isInlineAsm || counter === ASYNC_CNT || counter === TENSOR_CNT;
  if (!isAuthors) {
    const isPrivate = opcode.isFlatScratch || memory.some((each) => spaces.of(each) === AddressSpace.private);
    const isShared = stores !== 0 || opcode.isDS || (opcode.isVMEM && ordering !== 'none');
    if (isPrivate || !isShared || counter === X_CNT || counter === EXP_CNT) return undefined;
  }
  const results = opcode.isInlineAsm ? writes : [];
  const isFence = isAuthors ? ordering !== 'none' : memory.some(isOrdered);
  const key = [isAuthors, isFence, loads, stores, ...results.map(({ name }) => name)].join();
  return { key, isAuthors, isOrdered: isFence, loads, stores, results };
}

export function observes(operation: ParsedInstr, pending: Pending, { effects: { target, roles } }: Counting): boolean {
  const { ordering, memory, reads, writes } = effectsOf(operation, target);
  if (ordering === 'padding' || isWaitcnt(operation.opcode)) return false;
  if (pending.results.some((result) => [...reads, ...writes].some((each) => sharesLanes(each, result)))) return true;
  if (memory && pending.isOrdered) return true;
  const isInert = !memory && ordering !== 'side-effect' && ordering !== 'boundary';
  if (!pending.isAuthors) return !isInert && synchronises(operation, roles.of(operation.opcode));
  if (!memory) return !isInert;
  // Alias metadata often says "no alias" because of this very wait, so only the address spaces count.
  return ((memory.stores & (pending.loads | pending.stores)) | (memory.loads & pending.stores)) !== 0;
}

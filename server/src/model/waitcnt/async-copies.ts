// Asynchronous copies between memory and LDS: gfx1250's, and from LLVM 23 on a DMA load that is marked so.
// llc waits for one only where its author asks.
import { aliasAnalysisOf } from '../../analysis/alias/alias-analysis.ts';
import { ldsAccessOf, ldsOverlapOf } from '../../analysis/counters/lds-access.ts';
import { countingOf } from '../../analysis/dependence/counting.ts';
import { instructionsWith, type MachineInstr } from '../../mir/machine-function.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import type { Opcode } from '../../target/opcode.ts';
import type { ModelContext } from '../context.ts';
import { beforeFirstWait, strictest, walkWhileOutstanding, type Overtaking } from './outstanding.ts';

const isAsync = ({ opcode, operation }: MachineInstr): boolean =>
  opcode.usesTensorCnt || (opcode.isLdsDma && (opcode.usesAsyncCnt || !!operation.immediate('IsAsync')));

/** An LDS barrier then tells when the copies are done, or llc works the wait out from the marks. */
const takesOver = ({ name }: Opcode): boolean =>
  name === 'DS_ATOMIC_ASYNC_BARRIER_ARRIVE_B64' || name === 'WAIT_ASYNCMARK';

/**
 * A pipelined loop always reads one buffer while it fills another. So where the addresses do not decide, an access is
 * reported only if no copy has been waited for yet, or if the copy's loop has no wait.
 */
export function findUnawaitedCopies({ fn, target, ir }: ModelContext): Overtaking[] {
  const copies = instructionsWith(fn, ({ usesTensorCnt, isLdsDma }) => usesTensorCnt || isLdsDma).filter(isAsync);
  if (copies.length === 0) return [];
  const counting = countingOf(target, ir);
  const aa = aliasAnalysisOf(ir);
  const unawaited = new Map<number, Set<MachineInstr>>();
  const found: Overtaking[] = [];
  for (const producer of copies) {
    const step = counting.stepsOf(producer.operation)[0]!;
    const { counter } = step;
    const own = ldsAccessOf(producer.operation, counting.effects)!;
    const candidates: Overtaking[] = [];
    let loopsWithoutWait = false;
    walkWhileOutstanding(fn, counting, {
      producer,
      step,
      base: own.base,
      visit(consumer, progress) {
        const { score, wait } = progress;
        loopsWithoutWait ||= consumer === producer && !wait;
        const other = consumer === producer ? undefined : ldsAccessOf(consumer.operation, counting.effects);
        const overlap = other && ldsOverlapOf(own, other, progress, aa);
        const isCertain = overlap === 'certain';
        if (isCertain || (overlap && !other.isCopy && !wait))
          candidates.push({ producer, consumer, counter, count: score, wait, isCertain });
        return !isCertain && !takesOver(consumer.opcode);
      },
    });
    const isOnCounter = (each: MachineInstr): boolean =>
      isAsync(each) && counting.stepsOf(each.operation)[0]!.counter === counter;
    const isSuspect = ({ consumer }: Overtaking): boolean =>
      loopsWithoutWait ||
      getOrCreate(unawaited, counter, () => beforeFirstWait(fn, counting, counter, isOnCounter)).has(consumer);
    const certain = candidates.filter(({ isCertain }) => isCertain);
    found.push(...(certain.length > 0 ? certain : [candidates.find(isSuspect) ?? []].flat()));
  }
  return strictest(found);
}

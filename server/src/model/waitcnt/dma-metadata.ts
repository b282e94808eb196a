// llc holds an LDS access that has alias metadata only against DMA loads that have a scope, whatever the metadata says.
import { aliasAnalysisOf } from '../../analysis/alias/alias-analysis.ts';
import { ldsAccessOf } from '../../analysis/counters/lds-access.ts';
import { mayReadDma } from '../../analysis/counters/memory.ts';
import { countingOf } from '../../analysis/dependence/counting.ts';
import { memoryAccessOf, overlapOf, type MemoryAccess } from '../../analysis/dependence/memory.ts';
import { instructionsWith, type MachineInstr } from '../../mir/machine-function.ts';
import type { MemoryOperand } from '../../mir/memory-operand.ts';
import type { Opcode } from '../../target/opcode.ts';
import type { ModelContext } from '../context.ts';
import { beforeFirstWait, strictest, walkWhileOutstanding, type Overtaking } from './outstanding.ts';

const isDma = ({ isLdsDma, usesVmCnt }: Opcode): boolean => isLdsDma && usesVmCnt;

/** Until one DMA load has been waited for, there is no finished buffer that the access could be for. */
export function findDmaPassedByMetadata({ fn, target, ir }: ModelContext): Overtaking[] {
  const found: Overtaking[] = [];
  let unawaited: Set<MachineInstr> | undefined;
  // Without the IR, the names of two scope lists are all that there is to go by.
  const isUnknown = ({ metadata }: MemoryOperand): boolean =>
    metadata.some(
      ({ name, node }) => name === 'alias.scope' && /^!\d/.test(node.text) && !ir?.definitions.get(node.text),
    );
  for (const producer of instructionsWith(fn, isDma)) {
    const counting = countingOf(target, ir);
    const store = ldsAccessOf(producer.operation, counting.effects);
    if (!store?.stores || producer.operation.immediate('IsAsync') || (store.memory && isUnknown(store.memory)))
      continue;
    const step = counting.stepsOf(producer.operation)[0]!;
    const { counter } = step;
    const written = memoryAccessOf(producer.operation, target)!;
    walkWhileOutstanding(fn, counting, {
      producer,
      step,
      visit(consumer, { score, wait, isOneIteration }) {
        const { operation, opcode } = consumer;
        if (opcode.name === 'WAIT_ASYNCMARK') return false;
        const operand = opcode.isLdsDma ? undefined : ldsAccessOf(operation, counting.effects)?.memory;
        const access = operand && !mayReadDma(operand, store.memory) && memoryAccessOf(operation, target);
        if (!access) return true;
        const [own, other] = isOneIteration ? [written, access] : [inAnyIteration(written), inAnyIteration(access)];
        const overlap = overlapOf(own, other, false, aliasAnalysisOf(ir));
        if (!overlap) return true;
        unawaited ??= beforeFirstWait(fn, counting, counter, (each) => isDma(each.opcode));
        const isCertain = overlap === 'certain' || unawaited.has(consumer);
        found.push({ producer, consumer, counter, count: score, wait, isCertain });
        return false;
      },
    });
  }
  return strictest(found);
}

function inAnyIteration(access: MemoryAccess): MemoryAccess {
  const locations = access.locations.map(({ operand, size }) => ({
    operand,
    size: operand.pointer?.kind === 'ir' ? undefined : size,
  }));
  return { ...access, locations };
}

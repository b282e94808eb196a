// The message that frees a wave's VGPRs waits for everything but stores, and frees its scratch memory too.
import { countingOf } from '../../analysis/dependence/counting.ts';
import { instructionsWith, type MachineInstr } from '../../mir/machine-function.ts';
import { STORE_CNT, WaitEventType } from '../../target/counter-events.ts';
import { AddressSpace, MSG_DEALLOC_VGPRS } from '../../target/si-defines.ts';
import type { ModelContext } from '../context.ts';
import { outstandingAbove, type Overtaking } from './outstanding.ts';

const STORE_STEP = { counter: STORE_CNT, kind: WaitEventType.VMEM_WRITE_ACCESS };

export function findEarlyDeallocs({ fn, target, ir }: ModelContext): Overtaking[] {
  if (!fn.opcodes.some(({ mayStore, isFlatScratch, isMUBUF }) => mayStore && (isFlatScratch || isMUBUF))) return [];
  const counting = countingOf(target, ir);
  const isToScratch = ({ opcode, operation }: MachineInstr): boolean =>
    opcode.isFlatScratch || operation.memory.some((each) => counting.effects.spaces.of(each) === AddressSpace.private);
  return instructionsWith(fn, ({ name }) => name === 'S_SENDMSG')
    .filter(({ operation }) => operation.immediate('simm16') === MSG_DEALLOC_VGPRS)
    .flatMap((consumer) => {
      const store = outstandingAbove(consumer, counting, STORE_STEP).find(({ producer }) => isToScratch(producer));
      return store ? [{ ...store, consumer, counter: STORE_CNT, isCertain: true }] : [];
    });
}

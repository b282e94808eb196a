// A barrier that does not wait for memory lets other waves refill a buffer that this one has yet to read.
import { aliasAnalysisOf } from '../../analysis/alias/alias-analysis.ts';
import { SegmentCache } from '../../analysis/check-cache.ts';
import { ldsAccessOf, ldsOverlapOf, type LdsAccess } from '../../analysis/counters/lds-access.ts';
import { countingOf, type Counting } from '../../analysis/dependence/counting.ts';
import { oncePerBlock, pointAfter, startAt, walkPaths } from '../../analysis/path-walk.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import { DS_CNT, WaitEventType } from '../../target/counter-events.ts';
import { isBarrier } from '../../target/counter-roles.ts';
import { perSubtarget, type ModelContext } from '../context.ts';
import { outstandingAbove, type Overtaking } from './outstanding.ts';

export interface ReadAtBarrier extends Overtaking {
  /** The write after the barrier. */
  readonly refill: MachineInstr;
}

const LDS_STEP = { counter: DS_CNT, kind: WaitEventType.LDS_ACCESS };
/** The other waves have other addresses in the same registers, but a double buffer differs by its offset. */
const BETWEEN = { isBaseStable: true, isOneIteration: false };

const cacheOf = perSubtarget(() => new SegmentCache());

export function findReadsAtBarriers(context: ModelContext): ReadAtBarrier[] {
  const { fn, target, ir } = context;
  const counting = countingOf(target, ir);
  const { roles } = counting.effects;
  if (!fn.opcodes.some(({ isDS }) => isDS) || !fn.opcodes.some((opcode) => isBarrier(roles.of(opcode)))) return [];
  const found: ReadAtBarrier[] = [];
  const visit = (consumer: MachineInstr): boolean => {
    if (!isBarrier(roles.of(consumer.opcode))) return false;
    let writes: [MachineInstr, LdsAccess][] | undefined;
    for (const read of outstandingAbove(consumer, counting, LDS_STEP)) {
      const access = ldsAccessOf(read.producer.operation, counting.effects);
      if (!access || access.stores) continue;
      writes ??= writesAfter(consumer, counting);
      const refill = writes.find(([, write]) => ldsOverlapOf(access, write, BETWEEN, aliasAnalysisOf(ir)))?.[0];
      if (!refill) continue;
      found.push({ ...read, consumer, counter: DS_CNT, isCertain: false, refill });
      return true;
    }
    return false;
  };
  const cache = cacheOf(context);
  for (const block of fn.blocks) cache.visit(fn, block, visit);
  return found;
}

/** Those that the barrier holds back, as far as the next one. A split barrier holds nothing back until its wait. */
function writesAfter(barrier: MachineInstr, { effects }: Counting): [MachineInstr, LdsAccess][] {
  const writes: [MachineInstr, LdsAccess][] = [];
  walkPaths([startAt(pointAfter(barrier), effects.roles.of(barrier.opcode) === 'barrier')], {
    direction: 'forward',
    visited: oncePerBlock((isPassed) => isPassed),
    through({ block, index, state: isPassed }) {
      for (let instruction = block.at(index); instruction; instruction = instruction.next) {
        const role = effects.roles.of(instruction.opcode);
        if (isBarrier(role)) return undefined;
        isPassed ||= role === 'barrier-wait';
        const access = isPassed ? ldsAccessOf(instruction.operation, effects) : undefined;
        if (access?.stores) writes.push([instruction, access]);
      }
      return isPassed;
    },
  });
  return writes;
}

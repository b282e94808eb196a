// A barrier that does not wait for memory lets other waves refill a buffer that this one has yet to read.
import { aliasAnalysisOf } from '../../analysis/alias/alias-analysis.ts';
import { ldsAccessOf, ldsOverlapOf, type LdsAccess } from '../../analysis/counters/lds-access.ts';
import { countingOf, type Counting } from '../../analysis/dependence/counting.ts';
import { oncePerBlock, pointAfter, startAt, walkPaths } from '../../analysis/path-walk.ts';
import { instructionsWith, type MachineInstr } from '../../mir/machine-function.ts';
import { DS_CNT, WaitEventType } from '../../target/counter-events.ts';
import { isBarrier } from '../../target/counter-roles.ts';
import type { ModelContext } from '../context.ts';
import { outstandingAbove, type Overtaking } from './outstanding.ts';

export interface ReadAtBarrier extends Overtaking {
  /** The write after the barrier. */
  readonly refill: MachineInstr;
}

const LDS_STEP = { counter: DS_CNT, kind: WaitEventType.LDS_ACCESS };
/** The other waves have other addresses in the same registers, but a double buffer differs by its offset. */
const BETWEEN = { isBaseStable: true, isOneIteration: false };

export function findReadsAtBarriers({ fn, target, ir }: ModelContext): ReadAtBarrier[] {
  const counting = countingOf(target, ir);
  const { roles } = counting.effects;
  if (!fn.opcodes.some(({ isDS }) => isDS)) return [];
  return instructionsWith(fn, (opcode) => isBarrier(roles.of(opcode))).flatMap((consumer) => {
    let writes: [MachineInstr, LdsAccess][] | undefined;
    for (const read of outstandingAbove(consumer, counting, LDS_STEP)) {
      const access = ldsAccessOf(read.producer.operation, counting.effects);
      if (!access || access.stores) continue;
      writes ??= writesAfter(consumer, counting);
      const refill = writes.find(([, write]) => ldsOverlapOf(access, write, BETWEEN, aliasAnalysisOf(ir)))?.[0];
      if (refill) return [{ ...read, consumer, counter: DS_CNT, isCertain: false, refill }];
    }
    return [];
  });
}

/** Those that the barrier holds back, as far as the next one. A split barrier holds nothing back until its wait. */
function writesAfter(barrier: MachineInstr, { effects }: Counting): [MachineInstr, LdsAccess][] {
  const writes: [MachineInstr, LdsAccess][] = [];
  walkPaths([startAt(pointAfter(barrier), effects.roles.of(barrier.opcode) === 'barrier')], {
    direction: 'forward',
    visited: oncePerBlock((isPassed) => isPassed),
    through({ block, index, state: isPassed }) {
      for (let at = index; at < block.instructions.length; at++) {
        const instruction = block.instructions[at]!;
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

// A release writes the cache back, waits for that, and only then stores the flag that other agents look at.
import { countingOf } from '../../analysis/dependence/counting.ts';
import type { WaitcntInfo } from '../../analysis/counters/waitcnt-info.ts';
import { instructionsWith } from '../../mir/machine-function.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { opcodeSet } from '../../target/names.ts';
import { AddressSpace } from '../../target/si-defines.ts';
import type { Target } from '../../target/target.ts';
import type { ModelContext } from '../context.ts';
import { strictest, walkWhileOutstanding, type Overtaking } from './outstanding.ts';

const WRITEBACKS = opcodeSet('BUFFER_WBL2 GLOBAL_WB GLOBAL_WBINV');
/** In `cpol`: sc1 on gfx942, and the high bit of the scope on gfx12. Both mean the device or the system. */
const DEVICE_SCOPE = 16;
const NARROW_SCOPES = /^(?:singlethread|wavefront|workgroup|cluster)/;

export function findEarlyReleases({ fn, target, ir }: ModelContext): Overtaking[] {
  const found: Overtaking[] = [];
  for (const producer of instructionsWith(fn, ({ name }) => WRITEBACKS.has(name))) {
    const counting = countingOf(target, ir);
    const [step] = counting.stepsOf(producer.operation);
    // llc starts some kernels with a write-back of the narrowest scope, which publishes nothing.
    if (!step || (target.generation >= 12 && !hasDeviceScope(producer.operation, target))) continue;
    walkWhileOutstanding(fn, counting, {
      producer,
      step,
      visit(consumer, { score, wait }) {
        const { operation, opcode } = consumer;
        const isCertain = publishes(operation, counting.effects);
        const isAtomic = opcode.isAtomicNoRet || opcode.isAtomicRet || hasDeviceScope(operation, target);
        const isRelease = isCertain || (opcode.isVMEM && opcode.mayStore && operation.memory.length === 0 && isAtomic);
        if (isRelease) found.push({ producer, consumer, counter: step.counter, count: score, wait, isCertain });
        return !isRelease && !WRITEBACKS.has(opcode.name);
      },
    });
  }
  return strictest(found);
}

/** After a release fence, a relaxed atomic store publishes too. */
function publishes({ memory }: ParsedInstr, { spaces }: WaitcntInfo): boolean {
  return memory.some(
    (access) =>
      access.stores &&
      access.ordering !== undefined &&
      !NARROW_SCOPES.test(access.syncScope ?? '') &&
      spaces.of(access) !== AddressSpace.local,
  );
}

function hasDeviceScope(operation: ParsedInstr, target: Target): boolean {
  const hasScopes = target.generation >= 12 || target.has('gfx940-insts');
  return hasScopes && ((operation.immediate('cpol') ?? 0) & DEVICE_SCOPE) !== 0;
}

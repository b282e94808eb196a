import { buildMI, immediateOperand } from '../../mir/build-mi.ts';
import { nearestReal } from '../../mir/neighbours.ts';
import { depctrOf } from '../../mir/waits.ts';
import { depctrNoWait, encodeDepctr } from '../../target/depctr.ts';
import { describeFields, shiftPcOffsets, waitBefore } from '../hazards/fixes.ts';
import type { HazardContext, HazardFix } from '../hazards/hazard.ts';
import type { Step } from '../hazards/timeline.ts';
import { cullLength } from './analysis.ts';
import type { SgprWait } from './transfer.ts';

/** As in AMDGPUWaitSGPRHazards, the cull comes first, and a wait directly above takes the new fields. */
export function fixOfSgprWait(consumer: Step, { waits, cull }: SgprWait, { target }: HazardContext): HazardFix {
  const culls = cull ? Array.from({ length: cullLength(target) }, () => buildMI(target, 'DS_NOP')) : [];
  if (waits.size === 0) return { title: `Insert ${culls.length} DS_NOPs`, before: culls };
  const fields = [...waits.keys()];
  const above = cull ? undefined : nearestReal(consumer, 'previous', ({ opcode }) => opcode.isDebug);
  const present = above?.operation.explicit[0]?.kind === 'immediate' ? depctrOf(above.operation) : undefined;
  if (present !== undefined) {
    const operand = immediateOperand(present & encodeDepctr(target, fields) & depctrNoWait(target));
    return { title: `Add ${describeFields(fields)} to the wait above`, changes: [{ step: above!, index: 0, operand }] };
  }
  return { ...waitBefore(target, fields, culls), changes: shiftPcOffsets(consumer) };
}

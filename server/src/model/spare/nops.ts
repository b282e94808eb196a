// Finds the wait states of one function, on one GPU, that no hazard needs.
import { SegmentCache } from '../../analysis/check-cache.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import { isNop } from '../hazards/timeline.ts';
import type { WhatIf, Protection } from '../what-if/index.ts';
import { perSubtarget, type ModelContext } from '../context.ts';
import { isBundled } from '../../mir/bundles.ts';
import { scalarNop } from '../hazards/fixes.ts';
import { isInExportPause } from '../hazards/rdna/export-priority.ts';
import { isAfterGdsWait } from '../waitcnt/neighbours.ts';

const cacheOf = perSubtarget(() => new SegmentCache());

/** `whatIf` is left assuming every cut, so they are safe together. */
export function findSpareNops(context: ModelContext, whatIf: WhatIf): Map<MachineInstr, Protection> {
  const spare = new Map<MachineInstr, Protection>();
  const cache = cacheOf(context);
  const visit = (nop: MachineInstr): boolean => {
    if (!isNop(nop.opcode) || whatIf.isPlainlyNeeded(nop)) return false;
    if (nop.operation.immediate(0) === undefined || isInExportPause(nop) || isAfterGdsWait(nop)) return false;
    const protection = whatIf.protectionOf(nop);
    // The length of a hard clause, and the offsets after an S_GETPC, count a bundle's members.
    const needed = Math.max(protection.needed, isBundled(nop) ? 1 : 0);
    if (protection.isUncertain || needed >= protection.present) return false;
    spare.set(nop, { ...protection, needed });
    whatIf.assume(nop, needed > 0 ? scalarNop(context.target, needed) : undefined);
    return true;
  };
  for (const block of context.fn.blocks) cache.visit(context.fn, block, visit, whatIf.timeline);
  return spare;
}

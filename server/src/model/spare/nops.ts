// Finds the wait states of one function, on one GPU, that no hazard needs.
import { SegmentCache } from '../../analysis/check-cache.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import type { Opcode } from '../../target/opcode.ts';
import { isNop } from '../hazards/timeline.ts';
import type { WhatIf, Protection } from '../what-if.ts';
import { buildMI } from '../../mir/build-mi.ts';
import { perSubtarget, type ModelContext } from '../context.ts';

const cacheOf = perSubtarget(() => new SegmentCache());

/** `whatIf` is left assuming every cut, so they are safe together. */
export function findSpareNops(context: ModelContext, whatIf: WhatIf): Map<MachineInstr, Protection> {
  const spare = new Map<MachineInstr, Protection>();
  const cache = cacheOf(context);
  const visit = (nop: MachineInstr): boolean => {
    if (!isNop(nop.opcode) || whatIf.isPlainlyNeeded(nop)) return false;
    if (nop.operation.immediate(0) === undefined || isPartOfSequence(nop)) return false;
    const protection = whatIf.protectionOf(nop);
    const needed = Math.max(protection.needed, canBeRemoved(nop) ? 0 : 1);
    if (protection.isUncertain || needed >= protection.present) return false;
    spare.set(nop, { ...protection, needed });
    whatIf.assume(nop, needed > 0 ? buildMI(context.target, 'S_NOP', [needed - 1]) : undefined);
    return true;
  };
  for (const block of context.fn.blocks) cache.visit(context.fn, block, visit, whatIf.timeline);
  return spare;
}

/** The length of a hard clause, and the offsets after an S_GETPC, count a bundle's members. */
export function canBeRemoved({ bundle, operation }: MachineInstr): boolean {
  return !bundle && !operation.opensBundle;
}

/** llc writes some NOPs as part of a fixed sequence, not for a distance. */
function isPartOfSequence({ block, index }: MachineInstr): boolean {
  const at = (offset: number): Opcode | undefined => block.at(index + offset)?.opcode;
  const pausesAfterExport = [2, 3, 4].some((back) => at(-back)?.isEXP && at(1 - back)?.name === 'S_SETPRIO');
  const endsAfterGds = at(-2)?.isDS === true && at(-2)!.hasSideEffects && at(-1)!.name === 'S_WAITCNT';
  return pausesAfterExport || endsAfterGds;
}

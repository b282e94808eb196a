// Brings every block's `liveins:` or `successors:` into line with the code. What is right stays as it is written.
import { blockEndOf, wrongEdgesOf } from '../analysis/block-end.ts';
import { dwordRegistersOf, livenessOf } from '../analysis/liveness.ts';
import { hasPhis } from '../analysis/phis.ts';
import type { ReservedRegisters } from '../analysis/reserved-registers.ts';
import type { MachineFunction } from '../mir/machine-function.ts';
import type { Steps } from '../support/in-steps.ts';
import { resumable } from '../support/resumable.ts';
import type { TextEdit } from '../text/source.ts';
import { writeSuccessors } from './block-lists.ts';
import { editsOf } from './fix.ts';

export function* recomputeLiveIns(fn: MachineFunction, reserved: ReservedRegisters): Steps<TextEdit[]> {
  const liveness = yield* resumable(() => livenessOf(fn));
  const edits: TextEdit[] = [];
  for (const block of fn.blocks) {
    yield;
    const live = liveness.unitsAt({ block, index: 0 });
    const entries = block.liveInLists.flatMap(({ item }) => item.entries);
    // The entry's live-ins are the arguments, used or not.
    const stale = new Set(block.index === 0 ? [] : entries.filter(({ register }) => !live.overlaps(register)));
    // While there are PHIs, llc allows a later block no live-in that it could allocate.
    const isAllowed = (file: string): boolean => block.index === 0 || !hasPhis(fn) || file === 'other';
    const missing = dwordRegistersOf(fn.isa, live).filter(
      (each) =>
        !reserved.reasonFor(each) && isAllowed(each.file) && !entries.some(({ register }) => register.overlaps(each)),
    );
    edits.push(...editsOf((fix) => fix.inBlock(fn, block).editLiveIns((entry) => !stale.has(entry), missing)));
  }
  return edits;
}

export function recomputeSuccessors(fn: MachineFunction): TextEdit[] {
  return fn.blocks.flatMap((block) => {
    const { missing, extra } = wrongEdgesOf(fn, block);
    // Unlike llc's verifier, this takes a block without terminators to go on to the next.
    const next = block.fallsThrough && block.next && blockEndOf(fn, block).branches ? [block.next] : [];
    const wanted = [...new Set([...block.successors.filter((other) => !extra.includes(other)), ...missing, ...next])];
    return wanted.length + block.successors.length === 0 ? [] : writeSuccessors(fn, block, wanted);
  });
}

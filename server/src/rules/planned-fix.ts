// Turns a fix of the hazard model into a diagnostic's fix.
import { buildFix, type Fix, type FixBuilder } from '../fixes/fix.ts';
import type { ParsedInstr } from '../mir/parsed-instr.ts';
import type { PlannedFix } from '../model/hazards/planned-fix.ts';
import type { Side } from '../model/hazards/timeline.ts';
import { noFixBecause, whyUnavailable } from './availability.ts';
import type { FunctionContext } from './rule.ts';

/** `noFix` ends the message where another of the function's GPUs lacks what the fix inserts. */
export function offerPlannedFix(
  planned: PlannedFix,
  context: FunctionContext,
  isSafe = true,
): { fixes: Fix[]; noFix: string } {
  if (planned.final.isEmpty) return { fixes: [], noFix: '' };
  const { fn } = context;
  const { anchor, title, key, inserted, changes, deleted } = planned.final;
  const on = (side: Side): ParsedInstr[] =>
    inserted.filter((step) => step.side === side).map(({ operation }) => operation);
  const [entry, before, after] = [on('entry'), on('before'), on('after')];
  const reason = whyUnavailable(context, [...entry, ...before, ...after]);
  // llc refuses an ordinary instruction after a terminator.
  const followsTerminator = anchor.previous?.opcode.isTerminator === true && !anchor.bundle;
  if (reason || (after.length > 0 && anchor.opcode.isTerminator) || (before.length > 0 && followsTerminator))
    return { fixes: [], noFix: noFixBecause(reason) };

  const build = (fix: FixBuilder): void => {
    // Ahead of whatever other fixes put before the first instruction.
    if (entry.length > 0) fix.add(fn.origin.insertAtStart(fn.blocks[0]!, entry));
    fix.at(anchor).insertBefore(...before);
    for (const { step, index, operand } of changes)
      fix.at(step.anchor).setOperand(step.anchor.operation.explicit[index]!, operand);
    fix.at(anchor).insertAfter(...after);
    for (const instruction of deleted) fix.at(instruction).erase();
  };
  const options = { key, isSafe, isIndependent: true };
  const fix = buildFix(title ?? `Insert ${anchor.origin.print(before.at(-1)!)}`, build, options);
  return { fixes: [fix], noFix: '' };
}

// What si-insert-waitcnts does besides adding the waits that our fixes add.
import { loopsOf } from '../../analysis/loops.ts';
import { editsOf, FixBuilder } from '../../fixes/fix.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import { buildWaits } from '../../mir/waits.ts';
import { analyzeWaitcnt } from '../../model/waitcnt/analysis.ts';
import { WaitcntBrackets } from '../../model/waitcnt/brackets.ts';
import { entryCounters, entryWaitsOf, isCallable } from '../../model/waitcnt/entry.ts';
import type { FunctionContext } from '../../rules/rule.ts';
import { awaitedCounters, COUNTERS, type Counter } from '../../target/waitcnt.ts';
import type { TextEdit } from '../../text/source.ts';

/**
 * llc drops each count of a soft wait that has nothing to wait for, and makes the rest a plain wait. Undefined where
 * we cannot tell what it keeps.
 */
export function hardenSoftWaits(context: FunctionContext): TextEdit[] | undefined {
  const { fn, target, attributes } = context;
  if (!fn.opcodes.some(({ nonSoft }) => nonSoft)) return [];
  if (attributes.has('optnone')) return undefined;
  const { model, entries } = analyzeWaitcnt(context);
  const hasLoop = fn.blocks.some(
    (block) => loopsOf(fn).get(block) || block.successors.some(({ index }) => index <= block.index),
  );
  const fix = new FixBuilder();
  for (const block of fn.blocks) {
    const state = entries[block.index]?.copy();
    if (!state) return undefined;
    // llc may decide on its first visit, when less is outstanding. The block's own events count on every visit.
    const least = hasLoop && block.predecessors.length > 0 ? new WaitcntBrackets() : state.copy();
    for (const instruction of block.instructions) {
      if (instruction.opcode.nonSoft) {
        const counts = model.info.countsOf(instruction.operation);
        const isPending = ({ eventTypes }: WaitcntBrackets, counter: Counter): boolean =>
          (eventTypes & model.info.eventMasks[COUNTERS.indexOf(counter)]!) !== 0;
        const kept = awaitedCounters(target, counts).filter((counter) => isPending(state, counter));
        if (instruction.bundle || kept.some((counter) => counts[counter] !== 0 || !isPending(least, counter)))
          return undefined;
        const [wait] = buildWaits(target, Object.fromEntries(kept.map((counter) => [counter, 0])));
        if (wait) fix.at(instruction).replace(wait);
        else fix.at(instruction).erase();
      }
      model.step(state, instruction);
      model.step(least, instruction);
    }
  }
  return fix.edits;
}

/** llc puts a callable function's waits at the very top. Our fix counts later ones, and joins them with a wait for stores. */
export function insertEntryWaits(context: FunctionContext): TextEdit[] {
  const { fn, target } = context;
  const { info } = analyzeWaitcnt(context).model;
  const entry = fn.blocks[0]!;
  const { waits } = entryWaitsOf(info, entry);
  const top = entry.instructions.find(({ opcode }) => !opcode.isMeta);
  const counters = entryCounters(target);
  const takesSome = (wait: MachineInstr | undefined): boolean =>
    !!wait &&
    waits.includes(wait) &&
    (counters.some((each) => each in info.countsOf(wait.operation)) || takesSome(wait.next));
  if (waits.length === 0 || !isCallable(context) || takesSome(top)) return [];
  return editsOf((fix) =>
    fix.at(top!).insertBefore(...buildWaits(target, Object.fromEntries(counters.map((each) => [each, 0])))),
  );
}

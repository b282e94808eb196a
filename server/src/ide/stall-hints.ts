// Inlay hints from the timing model: where a wave stalls, and what llc will still insert.
import { describeInserted, describeStall, stallsOf } from '../model/cost/stalls.ts';
import { eventsOf, timingOf } from '../model/cost/timing.ts';
import { isNop } from '../model/hazards/timeline.ts';
import type { FunctionContext } from '../rules/rule.ts';
import { groupBy } from '../support/group-by.ts';
import type { Steps } from '../support/in-steps.ts';
import { instructionsBetween } from './cursor.ts';

export interface StallHint {
  readonly line: number;
  readonly column: number;
  readonly label: string;
  readonly tooltip: string;
}

/** From gfx10 most lines stall for a few cycles, which other waves fill. */
const SHORTEST_SHOWN = 16;

/** For the function's lines from `first` up to `end`; `start` is its line in the file. They stand after the opcode. */
export function* stallHints(context: FunctionContext, start: number, first: number, end: number): Steps<StallHint[]> {
  const { fn, target } = context;
  const shown = instructionsBetween(fn, first, end);
  const timing = shown.length > 0 ? yield* timingOf(context) : undefined;
  if (!timing) return [];
  const stalls = [];
  for (const [block, own] of groupBy(shown, ({ block }) => block))
    stalls.push(stallsOf(eventsOf(yield* timing.block(block), own[0]!.index, own.at(-1)!.index + 1)));
  return stalls.flat().flatMap((stall) => {
    const { instruction, cycles } = stall;
    // After allocation, a diagnostic names what is missing.
    const inserted = fn.hasVirtualRegisters ? stall.inserted.map((each) => describeInserted(each, target)) : [];
    const isLong = cycles >= SHORTEST_SHOWN && !isNop(instruction.opcode);
    if (!isLong && inserted.length === 0) return [];
    const label = [isLong && `stall ${cycles}`, inserted.length > 0 && `+${inserted.join(' +')}`]
      .filter(Boolean)
      .join(' ');
    const tooltip = [
      cycles > 0 &&
        `In the timing model, a wave stalls here for ${cycles} cycles: ${describeStall(stall, target, start + 1)}.`,
      inserted.length > 0 && `llc will likely insert ${inserted.join(' and ')} for this instruction.`,
    ];
    const { line } = instruction;
    // In assembly it would part a wait from its counts.
    const place = instruction.range(fn.info.isAssembly ? instruction.operation : undefined).end;
    const column = place.line === line ? place.character : fn.lines[line]!.trimEnd().length;
    return { line, column, label, tooltip: tooltip.filter(Boolean).join(' ') };
  });
}

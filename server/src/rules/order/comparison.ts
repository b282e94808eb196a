import type { GraphContext } from '../../analysis/dependence/context.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import type { Range } from '../../text/source.ts';
import { matchInstructions, type Matching } from '../../analysis/matching/matching.ts';

/** One version of a function. */
export interface Version extends GraphContext {
  readonly nameRange: Range;
  /** The line of its file at which it starts. */
  readonly start: number;
}

/** Two versions of a function, with their instructions paired. */
export interface Comparison {
  readonly before: Version;
  readonly after: Version;
  readonly matching: Matching;
  /** From an instruction of the baseline to the same one of the new version. */
  readonly successors: ReadonlyMap<MachineInstr, MachineInstr>;
}

export function comparisonOf(before: Version, after: Version): Comparison {
  const matching = matchInstructions(before.fn, after.fn);
  const successors = new Map(Array.from(matching.originals, ([current, original]) => [original, current]));
  return { before, after, matching, successors };
}

export function nameOf({ operation }: MachineInstr): string {
  return operation.opcodeWord.text || 'an unreadable line';
}

export function lineOf({ start }: Version, { line }: { readonly line: number }): string {
  return `line ${start + line + 1}`;
}

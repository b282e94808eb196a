import type { GraphContext } from '../../analysis/dependence/context.ts';
import type { Matching, Unmatched } from '../../analysis/matching/matching.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import type { Range } from '../../text/source.ts';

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
  /** What is reported of the matching's. */
  readonly unmatched: Unmatched;
}

export function nameOf({ operation }: MachineInstr): string {
  return operation.opcodeWord.text || 'an unreadable line';
}

export function lineOf({ start }: Version, { line }: { readonly line: number }): string {
  return `line ${start + line + 1}`;
}

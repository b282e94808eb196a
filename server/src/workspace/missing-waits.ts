// In finished code nobody inserts a wait or a NOP any more, so a new order must bring those that it needs.
import { firstFrom, type MachineInstr } from '../mir/machine-function.ts';
import { WAIT_PASSES } from '../mir/stage.ts';
import type { Comparison, Version } from '../rules/order/comparison.ts';
import { groupOf } from '../rules/rule.ts';
import type { Steps } from '../support/in-steps.ts';
import type { Diagnostic } from './diagnostic.ts';

export function needsOwnWaits({ stage }: Version): boolean {
  return Object.values(stage.waits).includes('due');
}

/** The new version's diagnostics of the wait passes that the baseline lacks for the same instructions. */
export function* newlyMissingWaits(
  { before, after, matching }: Comparison,
  current: readonly Diagnostic[],
  findOld: Steps<Diagnostic[]>,
): Steps<Diagnostic[]> {
  // A hint is for a wait that llc will still insert.
  const missing = current.filter((each) => isMissingWait(each) && each.severity !== 'hint');
  if (missing.length === 0) return [];
  // A finding on a wait, a NOP or a bundle's header counts for the next instruction that both versions have.
  const anchorOf = ({ fn, start }: Version, line: number): number | undefined => {
    let instruction = fn.instructions[firstFrom(fn.instructions, line - start)];
    const inBaseline = (each: MachineInstr): MachineInstr | undefined =>
      fn === after.fn ? matching.originalOf(each) : matching.successorOf(each) && each;
    while (instruction && !inBaseline(instruction)) instruction = instruction.next;
    return instruction && inBaseline(instruction)!.line;
  };
  const keyOf = (version: Version, { code, range, related }: Diagnostic): string => {
    const producer = anchorOf(version, (related[0]?.range ?? range).start.line);
    // A missing counter wait is reported at whichever consumer comes first.
    return groupOf(code) === 'waitcnt' ? `${producer}` : `${code} ${producer} ${anchorOf(version, range.start.line)}`;
  };
  const known = new Set((yield* findOld).filter(isMissingWait).map((each) => keyOf(before, each)));
  return missing.filter((each) => !known.has(keyOf(after, each)));
}

function isMissingWait({ code }: Diagnostic): boolean {
  return groupOf(code) in WAIT_PASSES;
}

// Finds the counter waits of one function, on one GPU, that are stricter than anything needs.
import { ScanCache, visitSegment } from '../../analysis/check-cache.ts';
import { depthFirstOrder } from '../../analysis/traversal.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import { readAll } from '../../mir/reads.ts';
import { COUNTERS, type Waitcnt } from '../../target/waitcnt.ts';
import { perSubtarget, type ModelContext } from '../context.ts';
import { analyzeWaitcnt } from '../waitcnt/analysis.ts';
import { entryWaitsOf, isCallableForLlc } from '../waitcnt/entry.ts';
import { RESULT_COUNTERS } from '../../target/counter-events.ts';
import { needsExactly } from '../waitcnt/model.ts';
import { besideWait } from '../waitcnt/neighbours.ts';
import { BRACKETS, type WaitcntBrackets } from '../waitcnt/brackets.ts';
import type { WhatIf } from '../what-if/index.ts';
import { synchronises } from '../../analysis/counters/ordering.ts';
import type { Loosening, LooserWaits } from '../what-if/counters.ts';
import { isBundled } from '../../mir/bundles.ts';
import type { WaitcntInfo } from '../../analysis/counters/waitcnt-info.ts';

const cacheOf = perSubtarget(() => new ScanCache<WaitcntBrackets, void>(BRACKETS));

/** What each spare wait could wait for instead; with no counts, it can go. */
export function findSpareWaits(context: ModelContext, whatIf: () => WhatIf): ReadonlyMap<MachineInstr, Waitcnt> {
  const { fn } = context;
  const { missingWaits, flushes, mayHaveSlack } = analyzeWaitcnt(context);
  const isMissingOne = flushes.size > 0 || missingWaits.some(({ needs }) => needs.length > 0);
  if (!mayHaveSlack || isMissingOne) return new Map();
  const trials = whatIf().looserWaits;
  const { model } = trials;
  const entryWaits = isCallableForLlc(context) ? entryWaitsOf(model.info, fn.blocks[0]!).waits : [];
  const spare = new Map<MachineInstr, Waitcnt>();
  /** True when the verdict on the instruction cannot be cached with its segment. */
  const visit = (state: WaitcntBrackets, instruction: MachineInstr): boolean => {
    trials.hasLookedFar = false;
    const isWait = model.info.roles.of(instruction.opcode) === 'wait';
    const loosest = isWait ? loosestOf(trials, state, instruction) : undefined;
    if (
      loosest &&
      !entryWaits.includes(instruction) &&
      !isKept(model.info, state, loosest) &&
      whatIf().loosen(loosest)
    ) {
      spare.set(instruction, loosest.counts);
      state.merge(loosest.above);
      model.applyLoosened(state, model.trustedCounts(instruction.operation), loosest.counts);
    } else model.step(state, instruction);
    return loosest !== undefined || trials.hasLookedFar;
  };
  for (const block of depthFirstOrder(fn).postorder.toReversed()) {
    cacheOf(context).scan(fn, block, trials.entryOf(block), (state, segment) => {
      trials.horizon = segment.end;
      if (visitSegment(block, segment, (instruction) => visit(state, instruction))) readAll(undefined);
    });
  }
  return spare;
}

function scoresOn({ scores, pending }: WaitcntBrackets, counter: number): number[] {
  return scores.filter((_, at) => pending[at]!.counter === counter);
}

function loosestOf(trials: LooserWaits, state: WaitcntBrackets, wait: MachineInstr): Loosening | undefined {
  const { model } = trials;
  const strict = model.trustedCounts(wait.operation);
  const next = besideWait(model.info, wait, 'next');
  const needs = next && model.needsOf(state, next);
  let best: Loosening | undefined;
  for (let index = 0; index < RESULT_COUNTERS.length; index++) {
    const counter = RESULT_COUNTERS[index]!;
    const name = COUNTERS[counter]!;
    const count = strict[name];
    if (count === undefined || needsExactly(needs, counter, count)) continue;
    if (model.hasOrdered(state, counter)) continue;
    const { [name]: _, ...others } = best?.counts ?? strict;
    // Past the oldest operation a count waits for nothing, which is the same as no wait.
    const none = 1 + Math.max(count, ...scoresOn(state, counter));
    const ceiling = model.isInOrder(state, counter) ? Math.min(none, model.info.limits[counter]!) : count + 1;
    for (let [low, high, probe] = [count, ceiling + 1, count + 1]; high - low > 1; probe = (low + high) >> 1) {
      const found = trials.attempt(state, wait, probe === ceiling ? others : { ...others, [name]: probe });
      if (found) [best, low] = [found, probe];
      else high = probe;
    }
  }
  return best;
}

/** Reasons that lie outside the counters. */
function isKept(info: WaitcntInfo, state: WaitcntBrackets, { wait, counts }: Loosening): boolean {
  const neighbours = [besideWait(info, wait, 'previous'), besideWait(info, wait, 'next')];
  if (wait.opcode.nonSoft || wait.operation.immediate('simm16') === undefined) return true;
  if (neighbours.some((other) => other && synchronises(other.operation, info.roles.of(other.opcode)))) return true;
  if (Object.keys(counts).length > 0) return false;
  // A field at its limit still waits for what has overflowed the counter.
  const named = info.countsOf(wait.operation);
  const hasOverflow = state.pending.some(
    ({ counter }, at) => state.scores[at]! >= info.limits[counter]! && COUNTERS[counter]! in named,
  );
  return hasOverflow || isBundled(wait);
}

// The counter analysis of one function on one GPU, made once for each version of the function.
import { ExpandedFunction } from '../../mir/expanded-function.ts';
import type { MachineBasicBlock, MachineFunction, MachineInstr } from '../../mir/machine-function.ts';
import { rulesOf } from '../../release/lifetime.ts';
import { perSubtarget, type ModelContext } from '../context.ts';
import { WaitcntInfo } from '../../analysis/counters/waitcnt-info.ts';
import { isCallable } from './entry.ts';
import { FlowSolver, type Flow } from './flow.ts';
import type { Waitcnt } from '../../target/waitcnt.ts';
import type { WaitcntBrackets } from './brackets.ts';
import type { RequiredWait } from './required-waits.ts';
import { WaitcntModel, type MissingWait } from './model.ts';
import { findPreheaderFlushes, type PreheaderFlush } from './preheader.ts';
import { pausingBy } from '../../support/resumable.ts';

export interface WaitcntAnalysis extends Flow {
  readonly model: WaitcntModel;
  /** Missing waits that belong above a loop. `missingWaits` assumes them. */
  readonly flushes: ReadonlyMap<MachineBasicBlock, PreheaderFlush>;
}

interface Memo {
  solver?: FlowSolver;
  fn?: MachineFunction;
  analysis?: WaitcntAnalysis;
}

const memoOf = perSubtarget((): Memo => ({}));
const globalMemoOf = perSubtarget((): Memo => ({}));

/** With `isFlatGlobal`, it finds what is missing even if no FLAT access goes to LDS. */
export function analyzeWaitcnt(context: ModelContext, isFlatGlobal = false): WaitcntAnalysis {
  const { fn, target, ir, settings } = context;
  const memo = (isFlatGlobal ? globalMemoOf : memoOf)(context);
  if (memo.analysis && memo.fn === fn) return memo.analysis;
  const isExpertMode = context.attributes.get('amdgpu-expert-scheduling-mode') === 'true';
  const solver = (memo.solver ??= new FlowSolver(
    new WaitcntModel(
      new WaitcntInfo(target, ir, isFlatGlobal, isExpertMode),
      rulesOf(settings),
      fn.info.isAssembly === true || fn instanceof ExpandedFunction,
    ),
    true,
  ));
  const callable = isCallable(context);
  let flow = solver.solve(fn, callable);
  const flushes = findPreheaderFlushes(fn, solver.model.info, flow);
  if (flushes.size > 0) {
    flow = solver.solve(fn, callable, countsByBlock(flushes));
  }
  memo.fn = fn;
  return (memo.analysis = { ...flow, model: solver.model, flushes });
}

/** The waits that would be missing without this one, and are not missing now. */
export function requiredWithout(context: ModelContext, wait: MachineInstr): RequiredWait[] {
  const analysis = analyzeWaitcnt(context);
  const known = new Set(analysis.missingWaits.flatMap(({ needs }) => needs.map(({ consumer }) => consumer)));
  return missingWithout(context, analysis, (instruction) => instruction === wait).flatMap(({ needs }) =>
    needs.filter(({ consumer }) => !known.has(consumer)),
  );
}

/** The further waits that are missing for as long as those at barriers are. */
export function missingBehindBarriers(context: ModelContext, analysis: WaitcntAnalysis): MissingWait[] {
  const needs = analysis.missingWaits.flatMap((each) => each.needs);
  if (!needs.some(({ cause }) => cause === 'barrier')) return [];
  const known = new Set(needs.map(({ consumer }) => consumer));
  const isBarrier = ({ opcode }: MachineInstr): boolean => analysis.model.info.roles.of(opcode) === 'barrier';
  return missingWithout(context, analysis, isBarrier, true).filter(({ needs: own }) =>
    own.some(({ consumer }) => !known.has(consumer)),
  );
}

function missingWithout(
  context: ModelContext,
  { model, flushes }: WaitcntAnalysis,
  isLeftOut: (instruction: MachineInstr) => boolean,
  doubtsLdsDma = false,
): readonly MissingWait[] {
  class Without extends WaitcntModel {
    override step(state: WaitcntBrackets, instruction: MachineInstr): MissingWait | undefined {
      return isLeftOut(instruction) ? undefined : super.step(state, instruction);
    }
  }
  const solver = new FlowSolver(new Without(model.info, rulesOf(context.settings), doubtsLdsDma), false);
  // After a pause, a new solver would start from nothing.
  return pausingBy(undefined, () => solver.solve(context.fn, isCallable(context), countsByBlock(flushes))).missingWaits;
}

function countsByBlock(flushes: WaitcntAnalysis['flushes']): Map<MachineBasicBlock, Waitcnt> {
  return new Map(Array.from(flushes, ([block, { counts }]) => [block, counts]));
}

// The counter analysis of one function on one GPU, made once for each version of the function.
import type { MachineBasicBlock, MachineFunction } from '../../mir/machine-function.ts';
import { rulesOf } from '../../release/lifetime.ts';
import type { ModelContext } from '../context.ts';
import { WaitcntInfo } from '../../analysis/counters/waitcnt-info.ts';
import { isCallable } from './entry.ts';
import { FlowSolver, type Flow } from './flow.ts';
import { WaitcntModel } from './model.ts';
import { findPreheaderFlushes, type PreheaderFlush } from './preheader.ts';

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

const createMemo = (): Memo => ({});

export function analyzeWaitcnt(context: ModelContext): WaitcntAnalysis {
  const { fn, target, ir, settings } = context;
  const memo = context.memo(createMemo);
  if (memo.analysis && memo.fn === fn) return memo.analysis;
  const solver = (memo.solver ??= new FlowSolver(
    new WaitcntModel(new WaitcntInfo(target, ir), rulesOf(settings)),
    true,
  ));
  const callable = isCallable(context);
  let flow = solver.solve(fn, callable);
  const flushes = findPreheaderFlushes(fn, solver.model.info, flow);
  if (flushes.size > 0) {
    flow = solver.solve(fn, callable, new Map(Array.from(flushes, ([block, { counts }]) => [block, counts])));
  }
  memo.fn = fn;
  return (memo.analysis = { ...flow, model: solver.model, flushes });
}

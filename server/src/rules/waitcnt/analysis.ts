// The counter analysis of one function on one GPU, made once for each version of the function.
import type { MachineBasicBlock, MachineFunction } from '../../mir/machine-function.ts';
import type { FunctionContext } from '../rule.ts';
import { Effects } from '../../analysis/counters/effects.ts';
import { isCallable } from './entry.ts';
import { FlowSolver, type Flow } from './flow.ts';
import { CounterModel } from './model.ts';
import { findHoists, type Hoist } from './preheader.ts';

export interface CounterAnalysis extends Flow {
  readonly model: CounterModel;
  /** Missing waits that belong above a loop. `shortfalls` assumes them. */
  readonly hoists: ReadonlyMap<MachineBasicBlock, Hoist>;
}

interface Memo {
  solver?: FlowSolver;
  fn?: MachineFunction;
  analysis?: CounterAnalysis;
}

const createMemo = (): Memo => ({});

export function analyseCounters(context: FunctionContext): CounterAnalysis {
  const { fn, target, ir, settings } = context;
  const memo = context.memo(createMemo);
  if (memo.analysis && memo.fn === fn) return memo.analysis;
  const solver = (memo.solver ??= new FlowSolver(
    new CounterModel(new Effects(target, ir), settings.rules === 'llvm-22'),
    true,
  ));
  const callable = isCallable(context);
  let flow = solver.solve(fn, callable);
  const hoists = findHoists(fn, solver.model.effects, flow);
  if (hoists.size > 0) {
    flow = solver.solve(fn, callable, new Map(Array.from(hoists, ([block, { counts }]) => [block, counts])));
  }
  memo.fn = fn;
  return (memo.analysis = { ...flow, model: solver.model, hoists });
}

// Finds the counter waits of one function, on one GPU, that are stricter than anything needs.
import { ScanCache } from '../../analysis/check-cache.ts';
import { depthFirstOrder } from '../../analysis/traversal.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import { COUNTERS, type Counts } from '../../target/waitcnt.ts';
import type { FunctionContext } from '../rule.ts';
import { analyseCounters } from '../waitcnt/analysis.ts';
import { entryWaitsOf, isCallableForLlc } from '../waitcnt/entry.ts';
import { DS, Event, RESULT_COUNTERS } from '../../target/counter-events.ts';
import { FlowSolver } from '../waitcnt/flow.ts';
import { besideWait } from '../waitcnt/neighbours.ts';
import { OUTSTANDING, type Outstanding } from '../waitcnt/outstanding.ts';
import { CautiousModel } from './cautious-model.ts';
import { synchronises } from '../../analysis/counters/ordering.ts';
import { Trials, type Loosening } from './trial.ts';

interface Memo {
  solver?: FlowSolver<CautiousModel>;
  readonly runs: ScanCache<Outstanding>;
}

const createMemo = (): Memo => ({ runs: new ScanCache(OUTSTANDING) });

/** What each spare wait could wait for instead; with no counts, it can go. Wait states are not considered. */
export function findSpareWaits(context: FunctionContext): ReadonlyMap<MachineInstr, Counts> {
  const { fn, ir } = context;
  const { model, shortfalls, hoists, mayHaveSlack } = analyseCounters(context);
  const isMissingOne = hoists.size > 0 || shortfalls.some(({ needs }) => needs.length > 0);
  // In expert scheduling mode these waits also stand in for those on vm_vsrc.
  if (!mayHaveSlack || isMissingOne || context.attributes.get('amdgpu-expert-scheduling-mode') === 'true')
    return new Map();
  const memo = context.memo(createMemo);
  const solver = (memo.solver ??= new FlowSolver(new CautiousModel(model.effects, ir), false));
  const isCallable = isCallableForLlc(context);
  const trials = new Trials(fn, solver.model, solver.solve(fn, isCallable).entries);
  const judge = new WaitJudge(
    context,
    solver.model,
    trials,
    isCallable ? entryWaitsOf(model.effects, fn.blocks[0]!).waits : [],
  );
  for (const block of depthFirstOrder(fn).postorder.toReversed()) {
    let run = 0;
    memo.runs.scan(fn, block, trials.entryOf(block), (state, instruction) => {
      while (block.segments[run]!.end <= instruction.index) run++;
      trials.horizon = block.segments[run]!.end;
      return judge.visit(state, instruction);
    });
  }
  return judge.spare;
}

class WaitJudge {
  readonly spare = new Map<MachineInstr, Counts>();
  private readonly context: FunctionContext;
  private readonly model: CautiousModel;
  private readonly trials: Trials;
  private readonly entryWaits: readonly MachineInstr[];

  constructor(context: FunctionContext, model: CautiousModel, trials: Trials, entryWaits: readonly MachineInstr[]) {
    this.context = context;
    this.model = model;
    this.trials = trials;
    this.entryWaits = entryWaits;
  }

  /** True when the verdict on the instruction cannot be remembered with its run. */
  visit(state: Outstanding, instruction: MachineInstr): boolean {
    const { model, trials } = this;
    if (model.effects.roles.of(instruction.opcode) !== 'wait') {
      model.step(state, instruction);
      return false;
    }
    trials.hasLookedFar = false;
    const loosest = this.loosest(state, instruction);
    if (!loosest || this.isKept(state, loosest)) {
      model.step(state, instruction);
    } else {
      trials.accept(loosest);
      this.spare.set(instruction, loosest.counts);
      state.join(loosest.above);
      model.applyLoosened(state, model.trustedCounts(instruction.operation), loosest.counts);
    }
    return loosest !== undefined || trials.hasLookedFar;
  }

  private loosest(state: Outstanding, wait: MachineInstr): Loosening | undefined {
    const { model, trials } = this;
    const strict = model.trustedCounts(wait.operation);
    const next = besideWait(this.model.effects, wait, 'next');
    const needs = next && model.needsOf(state, next);
    let best: Loosening | undefined;
    for (const counter of RESULT_COUNTERS) {
      const name = COUNTERS[counter]!;
      const count = strict[name];
      if (count === undefined || needs?.some((need) => need.counter === counter && need.count === count)) continue;
      if (model.hasOrdered(state, counter) || this.endsSmemHazard(state, counter)) continue;
      const { [name]: _, ...others } = best?.counts ?? strict;
      // Past the oldest operation a count waits for nothing, which is the same as no wait.
      const none = 1 + Math.max(count, ...state.ages.filter((__, at) => state.holds[at]!.counter === counter));
      const ceiling = model.isInOrder(state, counter) ? Math.min(none, model.effects.limits[counter]!) : count + 1;
      for (let [low, high, probe] = [count, ceiling + 1, count + 1]; high - low > 1; probe = (low + high) >> 1) {
        const found = trials.attempt(state, wait, probe === ceiling ? others : { ...others, [name]: probe });
        if (found) [best, low] = [found, probe];
        else high = probe;
      }
    }
    return best;
  }

  /** Reasons that lie outside the counters. */
  private isKept(state: Outstanding, { wait, counts }: Loosening): boolean {
    const { target, fn } = this.context;
    const { effects } = this.model;
    const neighbours = [besideWait(this.model.effects, wait, 'previous'), besideWait(this.model.effects, wait, 'next')];
    if (this.entryWaits.includes(wait) || wait.opcode.nonSoft || wait.operation.immediate('simm16') === undefined)
      return true;
    if (neighbours.some((other) => other && synchronises(other.operation, effects.roles.of(other.opcode)))) return true;
    // S_WAITCNT 0 ends two hazards of RDNA, as any VALU instruction does.
    const isRdna = target.generation === 10 || target.generation === 11;
    if (isRdna && wait.operation.immediate(0) === 0 && !neighbours.some((other) => other?.opcode.isVALU)) return true;
    if (Object.keys(counts).length > 0) return false;
    // A field at its limit still waits for what has overflowed the counter.
    if (
      state.holds.some(
        ({ counter }, at) =>
          state.ages[at]! >= effects.limits[counter]! && COUNTERS[counter]! in effects.countsOf(wait.operation),
      )
    )
      return true;
    // On gfx10 any wait ends the hazard between an atomic and S_DENORM_MODE.
    return target.generation === 10 && fn.opcodes.some(({ name }) => name === 'S_DENORM_MODE');
  }

  /** On gfx10.1 it keeps a VALU write of an SGPR away from a scalar load that reads it. */
  private endsSmemHazard({ events }: Outstanding, counter: number): boolean {
    return counter === DS && (events & Event.smem) !== 0 && this.context.target.has('smem-to-vector-write-hazard');
  }
}

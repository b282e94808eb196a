// Runs one block on the wave. It lasts across edits, and then runs only the segments that they reach.
import { ScanCache, type StateOperations } from '../../analysis/check-cache.ts';
import { WaitcntInfo } from '../../analysis/counters/waitcnt-info.ts';
import { inlineAsmBodyOf } from '../../mir/inline-asm.ts';
import type { MachineBasicBlock, MachineFunction, Segment } from '../../mir/machine-function.ts';
import { recording } from '../../mir/reads.ts';
import type { Steps } from '../../support/in-steps.ts';
import { WaitcntBrackets } from '../waitcnt/brackets.ts';
import { assignmentOf, LARGE_FUNCTION, type CostContext } from './context.ts';
import { IssueCosts, type IssueCost } from './issue-cost.ts';
import { Preview, type Emitted, type PreviewState } from './preview.ts';
import { isSameLowered, StandIns } from './stand-ins.ts';
import { Wave, type Stall } from './wave.ts';

export interface Issued extends Emitted {
  /** The cycle at which it issues, from the start of its segment. Its stall lies before that. */
  readonly start: number;
  readonly cost: IssueCost;
  readonly stall: Stall | undefined;
}

export interface Totals {
  readonly cycles: number;
  readonly stallCycles: number;
  readonly matrixCycles: number;
}

export interface SegmentRun extends Totals {
  readonly issued: readonly Issued[];
}

/** Between segments, the wave is a rebased one. */
export interface State extends PreviewState {
  wave: Wave;
}

export const STATES: StateOperations<State> = {
  copy: ({ wave, brackets, recent }) => ({ wave: wave.rebased(), brackets: brackets.copy(), recent }),
  equals: (a, b) =>
    a.wave.equals(b.wave) &&
    a.brackets.equals(b.brackets) &&
    a.recent.length === b.recent.length &&
    a.recent.every((operation, at) => isSameLowered(operation, b.recent[at]!)),
};

export const IDLE: State = { wave: new Wave(), brackets: new WaitcntBrackets(), recent: [] };

export class Simulator {
  readonly costs: IssueCosts;
  private readonly standIns: StandIns;
  private readonly preview: Preview;
  private cache = new ScanCache<State, SegmentRun>(STATES);
  private addsWaits = false;
  private addsNops = false;

  constructor(context: CostContext) {
    const info = new WaitcntInfo(context.target, context.ir);
    this.costs = new IssueCosts(info, context.release.schedTable, context.settings);
    this.standIns = new StandIns(context.target);
    this.preview = new Preview(context, info);
  }

  /** Comes first for each version of the function. */
  *update(context: CostContext): Steps {
    const { fn, stage } = context;
    const addsWaits = fn.hasVirtualRegisters || stage.waits.waitcnt !== 'due';
    const addsNops = fn.hasVirtualRegisters || stage.waits.hazard !== 'due';
    if (addsWaits !== this.addsWaits || addsNops !== this.addsNops) this.cache = new ScanCache(STATES);
    [this.addsWaits, this.addsNops] = [addsWaits, addsNops];
    yield* this.standIns.update(fn, fn.instructions.length > LARGE_FUNCTION ? undefined : yield* assignmentOf(context));
  }

  run(fn: MachineFunction, block: MachineBasicBlock, entry: State): Steps<{ exit: State; results: SegmentRun[] }> {
    return this.cache.scanInSteps(fn, block, entry, (state, segment) => this.runSegment(state, block, segment));
  }

  afterTakenBranch(exit: State): State {
    const wave = exit.wave.rebased();
    wave.now += this.costs.takenBranch;
    return { ...exit, wave: wave.rebased() };
  }

  private runSegment(state: State, block: MachineBasicBlock, { start, end }: Segment): SegmentRun {
    const operations = Array.from({ length: end - start }, (_, offset) => block.at(start + offset)!.operation);
    let code: Emitted[] = [];
    this.standIns.lower(operations).forEach((lowered, offset) => {
      const { opcode } = operations[offset]!;
      // It runs only on some paths, and costs what any taken branch does.
      if (opcode.isBranch && opcode.isBarrier) return;
      for (const operation of lowered) code.push({ operation, offset, insertedFor: undefined });
    });
    const anchor = block.at(start)!;
    // The preview reads only the code that it is given.
    recording(undefined, () => {
      if (this.addsWaits) code = this.preview.withWaits(state, code, anchor);
      if (this.addsNops) code = this.preview.withNops(state, code, anchor);
    });

    // llc does not look into inline assembly, but the GPU runs it.
    code = code.flatMap((each) => {
      if (!each.operation.opcode.isInlineAsm) return each;
      const { instructions, problem } = inlineAsmBodyOf(operations[each.offset]!, this.costs.info.target);
      return problem ? each : instructions.map((operation) => ({ ...each, operation }));
    });

    const { wave } = state;
    let [stallCycles, matrixCycles] = [0, 0];
    const issued = code.map(({ operation, offset, insertedFor }): Issued => {
      const cost = this.costs.of(operation);
      wave.position = offset;
      const stall = wave.issue(operation, cost, this.costs);
      stallCycles += stall?.cycles ?? 0;
      if (cost.pipe === 'Matrix') matrixCycles += cost.busy;
      // On its stand-ins it would keep all that the models know of it alive.
      const written = operation.text && operation.text === operations[offset]!.text ? operations[offset]! : operation;
      return { operation: written, offset, insertedFor, start: wave.now - cost.issue, cost, stall };
    });
    wave.position = end - start;
    state.wave = wave.rebased();
    return { issued, cycles: wave.now, stallCycles, matrixCycles };
  }
}

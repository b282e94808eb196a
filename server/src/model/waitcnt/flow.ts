// The data flow of outstanding operations over a whole function.
import { ScanCache, type Scan } from '../../analysis/check-cache.ts';
import { inSweeps, solveDataFlow } from '../../analysis/data-flow.ts';
import { depthFirstOrder } from '../../analysis/traversal.ts';
import type { MachineBasicBlock, MachineFunction, Segment } from '../../mir/machine-function.ts';
import type { Waitcnt } from '../../target/waitcnt.ts';
import type { WaitcntModel, MissingWait } from './model.ts';
import { besideWait } from './neighbours.ts';
import { BRACKETS, WaitcntBrackets } from './brackets.ts';

export interface Flow {
  /** By block index; undefined for a block that is never reached. */
  readonly entries: readonly (WaitcntBrackets | undefined)[];
  readonly exits: readonly (WaitcntBrackets | undefined)[];
  /** In the order of the text. */
  readonly missingWaits: readonly MissingWait[];
  /** Some wait is not plainly needed as it stands. Compiler output seldom has one. */
  readonly mayHaveSlack: boolean;
}

/** Of one pass through a segment that has a missing wait or slack. */
interface Verdict {
  readonly missingWaits: MissingWait[];
  hasSlack: boolean;
  /** In the waits that the function starts with, which a callable one needs all the same. */
  hasSlackAtEntry: boolean;
}

/** One pass through a block. The last one holds its verdicts. */
interface Pass {
  readonly block: MachineBasicBlock;
  readonly entry: WaitcntBrackets;
  readonly scan: Scan<WaitcntBrackets, Verdict | undefined>;
  readonly exit: WaitcntBrackets;
  readonly verdicts: readonly Verdict[];
}

interface Solution {
  readonly shape: object;
  readonly isCallable: boolean;
  /** In the order in which they were made. */
  readonly passes: Pass[];
}

/** It lasts across edits, and then visits only the segments that they reach. */
export class FlowSolver<Model extends WaitcntModel = WaitcntModel> {
  readonly model: Model;
  private readonly looksForSlack: boolean;
  private readonly cache = new ScanCache<WaitcntBrackets, Verdict | undefined>(BRACKETS, (verdict) =>
    Boolean(verdict?.missingWaits.length),
  );
  private last: Solution | undefined;

  constructor(model: Model, looksForSlack: boolean) {
    this.looksForSlack = looksForSlack;
    this.model = model;
  }

  /** `planned` holds waits to assume at the ends of blocks. */
  solve(fn: MachineFunction, isCallable: boolean, planned?: ReadonlyMap<MachineBasicBlock, Waitcnt>): Flow {
    const passes = (planned ? undefined : this.repeat(fn, isCallable)) ?? this.iterate(fn, isCallable, planned);
    if (!planned) this.last = { shape: fn.shape, isCallable, passes };
    const lastPasses = Array<Pass | undefined>(fn.blocks.length).fill(undefined);
    for (const pass of passes) lastPasses[pass.block.index] = pass;
    const verdicts = lastPasses.filter((pass) => pass?.verdicts.length).flatMap((pass) => pass!.verdicts);
    return {
      entries: lastPasses.map((pass) => pass?.entry),
      exits: lastPasses.map((pass) => pass?.exit),
      missingWaits: verdicts.flatMap(({ missingWaits }) => missingWaits),
      mayHaveSlack: verdicts.some(({ hasSlack, hasSlackAtEntry }) => hasSlack || (hasSlackAtEntry && !isCallable)),
    };
  }

  /** Where each pass leads to the same exit as before, the solver would go as it did. */
  private repeat(fn: MachineFunction, isCallable: boolean): Pass[] | undefined {
    if (this.last?.shape !== fn.shape || this.last.isCallable !== isCallable) return undefined;
    const passes = this.last.passes.slice();
    for (let at = 0; at < passes.length; at++) {
      const { block, entry, scan, exit } = passes[at]!;
      if (this.cache.isCurrent(fn, block, scan)) continue;
      passes[at] = this.passThrough(fn, block, entry);
      if (!passes[at]!.exit.equals(exit)) return undefined;
    }
    return passes;
  }

  private iterate(fn: MachineFunction, isCallable: boolean, planned?: ReadonlyMap<MachineBasicBlock, Waitcnt>): Pass[] {
    const entries = Array<WaitcntBrackets | undefined>(fn.blocks.length).fill(undefined);
    const passes: Pass[] = [];
    entries[0] = new WaitcntBrackets();
    if (isCallable) this.model.crossCallBoundary(entries[0]);

    solveDataFlow<WaitcntBrackets>({
      direction: 'forward',
      worklist: inSweeps(depthFirstOrder(fn).postorder.toReversed(), [fn.blocks[0]!]),
      transfer: (block) => {
        const pass = this.passThrough(fn, block, entries[block.index]!, planned?.get(block));
        passes.push(pass);
        return pass.exit;
      },
      // An entry state only ever grows, which ends the loop although an assumed wait can shrink an exit state.
      join({ index }, exit) {
        if (entries[index]?.covers(exit)) return false;
        // A state that the cache holds is never changed.
        entries[index] = entries[index]?.mergedWith(exit) ?? exit;
        return true;
      },
    });
    return passes;
  }

  private passThrough(fn: MachineFunction, block: MachineBasicBlock, entry: WaitcntBrackets, planned?: Waitcnt): Pass {
    const { model } = this;
    const scan = this.cache.scan(fn, block, entry, this.run);
    const verdicts = scan.results.filter((verdict) => verdict !== undefined);
    if (!planned && model.isFinished(scan.exit)) return { block, entry, scan, exit: scan.exit, verdicts };
    const exit = scan.exit.copy();
    const last = model.finish(exit, block);
    if (last) verdicts.push({ ...newVerdict(), missingWaits: [last] });
    if (planned) model.applyWaitcnt(exit, planned);
    return { block, entry, scan, exit, verdicts };
  }

  private readonly run = (
    state: WaitcntBrackets,
    { start, end }: Segment,
    block: MachineBasicBlock,
  ): Verdict | undefined => {
    const { model } = this;
    let verdict: Verdict | undefined;
    for (let index = start; index < end; index++) {
      const instruction = block.at(index)!;
      if (this.looksForSlack && model.info.roles.of(instruction.opcode) === 'wait') {
        const served = besideWait(model.info, instruction, 'next');
        if (!served || !model.isTight(state, instruction, served)) {
          const isFirst = !besideWait(model.info, instruction, 'previous') && block.isEntry;
          (verdict ??= newVerdict())[isFirst ? 'hasSlackAtEntry' : 'hasSlack'] = true;
        }
      }
      const missingWait = model.step(state, instruction);
      if (missingWait) (verdict ??= newVerdict()).missingWaits.push(missingWait);
    }
    return verdict;
  };
}

function newVerdict(): Verdict {
  return { missingWaits: [], hasSlack: false, hasSlackAtEntry: false };
}

// How many registers are live at each line, before and after allocation.
import { perFunction, type MachineBasicBlock, type MachineFunction } from '../mir/machine-function.ts';
import type { RegisterCounts } from '../mir/register-budget.ts';
import { livenessOf, type LiveSet } from './liveness.ts';

export const FAMILIES = ['vgpr', 'agpr', 'sgpr'] as const;

export class Pressure {
  /** The most of each kind. They need not be live at one point. */
  readonly peak: RegisterCounts;
  /** The first line at which the most vector registers are live, or else the most SGPRs. */
  readonly peakLine: number | undefined;
  /** By block index: three counts at its start, and three after each instruction. */
  private readonly counts: readonly Int32Array[];

  constructor(fn: MachineFunction) {
    this.counts = fn.blocks.map((block) => countsOf(block, livenessOf(fn).liveOut(block)));
    const peak = { vgpr: 0, agpr: 0, sgpr: 0 };
    let [mostVectors, mostScalars] = [-1, -1];
    for (const block of fn.blocks) {
      for (let passed = 0; passed <= block.instructions.length; passed++) {
        const live = this.after(block, passed);
        for (const family of FAMILIES) peak[family] = Math.max(peak[family], live[family]);
        const vectors = live.vgpr + live.agpr;
        if (vectors > mostVectors || (mostVectors === 0 && live.sgpr > mostScalars)) {
          [mostVectors, mostScalars] = [vectors, live.sgpr];
          this.peakLine = passed === 0 ? block.line : block.instructions[passed - 1]!.line;
        }
      }
    }
    this.peak = peak;
  }

  /** What is live after the block's first `count` instructions. */
  after(block: MachineBasicBlock, count: number): RegisterCounts {
    const counts = this.counts[block.index]!;
    return { vgpr: counts[3 * count]!, agpr: counts[3 * count + 1]!, sgpr: counts[3 * count + 2]! };
  }
}

export const pressureOf = perFunction((fn) => new Pressure(fn));

function countsOf({ instructions }: MachineBasicBlock, live: LiveSet): Int32Array {
  const counts = new Int32Array(3 * (instructions.length + 1));
  for (let passed = instructions.length; passed >= 0; passed--) {
    counts[3 * passed] = live.dwords.vgpr;
    counts[3 * passed + 1] = live.dwords.agpr;
    counts[3 * passed + 2] = live.dwords.scalar;
    if (passed > 0) live.stepBack(instructions[passed - 1]!);
  }
  return counts;
}

// How many registers are live at each line, before and after allocation. A 32-bit register counts if a lane of it is live.
import {
  perBody,
  perFunction,
  type MachineBasicBlock,
  type MachineFunction,
  type MachineInstr,
} from '../mir/machine-function.ts';
import type { RegisterCounts } from '../mir/register-budget.ts';
import { dwordsOf, type LaneNumbering } from './lanes.ts';
import { livenessOf, segmentAt, type LaneEffect, type Liveness } from './liveness.ts';
import { forEachWord, type WordTrie } from './word-trie.ts';
import { mayPause } from '../support/resumable.ts';

export const FAMILIES = ['vgpr', 'agpr', 'sgpr'] as const;

type Counts = Record<(typeof FAMILIES)[number], number>;

/** Counts the dwords that come to life or die when the word at `key` changes. */
function countChange(counts: Counts, lanes: LaneNumbering, key: number, old: number, word: number): void {
  for (let changed = dwordsOf(old) ^ dwordsOf(word); changed !== 0; changed &= changed - 1) {
    const bit = changed & -changed;
    const file = lanes.fileAt(key, 31 - Math.clz32(bit));
    if (file !== 'other') counts[file === 'scalar' ? 'sgpr' : file] += dwordsOf(word) & bit ? 1 : -1;
  }
}

/** The counts within a segment, less those at its end. They do not depend on the registers that only pass through it. */
class SegmentPressure {
  readonly peak: Counts = { vgpr: 0, agpr: 0, sgpr: 0 };
  /** Three before each instruction, the last one's first. */
  private readonly counts: number[] = [];
  private liveOut: WordTrie;
  /** What of `liveOut` it names. */
  private readonly words: readonly number[];

  constructor(instructions: readonly MachineInstr[], { keys, liveOut }: LaneEffect, liveness: Liveness) {
    const { lanes } = liveness;
    this.liveOut = liveOut;
    this.words = keys.map((key) => liveness.wordOf(liveOut, key));
    const words = new Map(keys.map((key, at) => [key, this.words[at]!]));
    const live: Counts = { vgpr: 0, agpr: 0, sgpr: 0 };
    const change = (key: number, clear: number, set: number): void => {
      const old = words.get(key)!;
      const word = (old & ~clear) | set;
      words.set(key, word);
      countChange(live, lanes, key, old, word);
    };
    const onWrite = (key: number, bits: number): void => change(key, bits, 0);
    const onRead = (key: number, bits: number): void => change(key, 0, bits);
    for (const { operation } of instructions.toReversed()) {
      lanes.visitWrites(operation, onWrite);
      lanes.visitReads(operation, onRead);
      this.counts.push(live.vgpr, live.agpr, live.sgpr);
      raise(this.peak, live);
    }
  }

  holdsFor({ keys, liveOut }: LaneEffect, liveness: Liveness): boolean {
    if (liveOut !== this.liveOut && keys.some((key, at) => liveness.wordOf(liveOut, key) !== this.words[at]))
      return false;
    this.liveOut = liveOut;
    return true;
  }

  /** Above its last `count` instructions, of which there is at least one. */
  above(count: number, atEnd: Counts): Counts {
    const [vgpr, agpr, sgpr] = this.counts.slice(3 * count - 3, 3 * count);
    return sum(atEnd, { vgpr: vgpr!, agpr: agpr!, sgpr: sgpr! });
  }
}

function sum(a: Counts, b: Counts): Counts {
  return { vgpr: a.vgpr + b.vgpr, agpr: a.agpr + b.agpr, sgpr: a.sgpr + b.sgpr };
}

function raise(peak: Counts, { vgpr, agpr, sgpr }: Counts): void {
  peak.vgpr = Math.max(peak.vgpr, vgpr);
  peak.agpr = Math.max(peak.agpr, agpr);
  peak.sgpr = Math.max(peak.sgpr, sgpr);
}

class BlockPressure {
  readonly peak: Counts = { vgpr: 0, agpr: 0, sgpr: 0 };
  readonly atEnd: Counts = { vgpr: 0, agpr: 0, sgpr: 0 };
  readonly liveOut: WordTrie;
  /** Each with the counts at its end. */
  readonly segments: { readonly atEnd: Counts; readonly own: SegmentPressure }[] = [];

  constructor(block: MachineBasicBlock, liveness: Liveness, known: WeakMap<LaneEffect, SegmentPressure>) {
    const { atEnd, peak, segments } = this;
    this.liveOut = liveness.liveOut(block);
    forEachWord(this.liveOut, (key, word) => countChange(atEnd, liveness.lanes, key, 0, word));
    raise(peak, atEnd);
    for (let position = block.segments.length - 1, live = atEnd; position >= 0; position--) {
      const { start, end } = block.segments[position]!;
      const effect = liveness.effectsOf(block)[position]!;
      let own = known.get(effect);
      if (!own?.holdsFor(effect, liveness)) {
        mayPause(effect);
        known.set(effect, (own = new SegmentPressure(block.instructions.slice(start, end), effect, liveness)));
      }
      segments.push({ atEnd: live, own });
      raise(peak, sum(live, own.peak));
      live = own.above(end - start, live);
    }
    segments.reverse();
  }
}

const knownOf = perBody(() => ({
  segments: new WeakMap<LaneEffect, SegmentPressure>(),
  blocks: new WeakMap<readonly LaneEffect[], BlockPressure>(),
}));

export class Pressure {
  /** The most of each kind. They need not be live at one point. */
  readonly peak: RegisterCounts;
  private readonly fn: MachineFunction;
  /** By block index. */
  private readonly blocks: readonly BlockPressure[];

  constructor(fn: MachineFunction) {
    const [liveness, known] = [livenessOf(fn), knownOf(fn)];
    const peak = (this.peak = { vgpr: 0, agpr: 0, sgpr: 0 });
    this.fn = fn;
    this.blocks = fn.blocks.map((block) => {
      let own = known.blocks.get(liveness.effectsOf(block));
      if (own?.liveOut !== liveness.liveOut(block))
        known.blocks.set(liveness.effectsOf(block), (own = new BlockPressure(block, liveness, known.segments)));
      raise(peak, own.peak);
      return own;
    });
  }

  /** The first line at which the most vector registers are live, or else the most SGPRs. */
  get peakLine(): number | undefined {
    const hasVectors = this.peak.vgpr + this.peak.agpr > 0;
    let most = -1;
    let line: number | undefined;
    for (const block of this.fn.blocks) {
      for (let passed = 0; passed <= block.instructions.length; passed++) {
        const { vgpr, agpr, sgpr } = this.after(block, passed);
        const count = hasVectors ? vgpr + agpr : sgpr;
        if (count > most) [most, line] = [count, (block.instructions[passed - 1] ?? block).line];
      }
    }
    return line;
  }

  /** What is live after the block's first `count` instructions. */
  after(block: MachineBasicBlock, count: number): RegisterCounts {
    const { atEnd, segments } = this.blocks[block.index]!;
    const position = segmentAt({ block, index: count });
    const segment = segments[position];
    return segment ? segment.own.above(block.segments[position]!.end - count, segment.atEnd) : atEnd;
  }
}

export const pressureOf = perFunction((fn) => new Pressure(fn));

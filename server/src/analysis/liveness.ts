// Which 16-bit lanes of which registers a later instruction may still read. It follows the data alone, and
// believes neither `liveins:` lines nor `killed` and `dead` flags. After an edit it reads the edited segment alone,
// and corrects the others' results in the words that differ.
import {
  perBody,
  perFunction,
  type MachineBasicBlock,
  type MachineFunction,
  type MachineInstr,
} from '../mir/machine-function.ts';
import { getOrCreate } from '../support/get-or-create.ts';
import { partitionPoint } from '../support/partition-point.ts';
import type { Isa } from '../target/isa.ts';
import { RegUnitSet } from '../target/reg-units.ts';
import type { Register } from '../target/register.ts';
import { inSweeps, solveDataFlow } from './data-flow.ts';
import { LaneNumbering } from './lanes.ts';
import type { Point } from './path-walk.ts';
import { phiInputsOf, phisOf } from './phis.ts';
import { depthFirstOrder } from './traversal.ts';
import { changeWord, differingKeys, heightFor, unite, wordAt, type WordTrie } from './word-trie.ts';
import { mayPause } from '../support/resumable.ts';

/** A loop's block is entered with a few different sets before they settle. */
const MOST_TRANSFERS = 4;
/** Of a comparison of two sets. */
const MOST_STEPS = 128;

/** What a run of instructions does to the live lanes. It is the same object for as long as that holds. */
export class LaneEffect {
  /** The words that it names; and for each the lanes that it writes, and those that it reads before that. */
  readonly keys: number[] = [];
  private readonly written: number[] = [];
  private readonly read: number[] = [];
  /** What is live at its end, in the newest version. */
  liveOut: WordTrie = 0;
  private transfers: readonly { readonly below: WordTrie; readonly above: WordTrie }[] = [];

  constructor(instructions: readonly MachineInstr[], lanes: LaneNumbering) {
    const { keys, written, read } = this;
    const places = new Map<number, number>();
    const placeOf = (key: number): number => {
      let place = places.get(key);
      if (place === undefined) {
        places.set(key, (place = keys.push(key) - 1));
        written.push(0);
        read.push(0);
      }
      return place;
    };
    const onRead = (key: number, bits: number): void => {
      const place = placeOf(key);
      read[place]! |= bits & ~written[place]!;
    };
    const onWrite = (key: number, bits: number): void => {
      written[placeOf(key)]! |= bits;
    };
    for (const { operation } of instructions) {
      lanes.visitReads(operation, onRead);
      lanes.visitWrites(operation, onWrite);
    }
  }

  /** Gives what is live above it. */
  passUp(below: WordTrie, height: number): WordTrie {
    const { keys, written, read, transfers } = this;
    this.liveOut = below;
    const same = transfers.find((each) => each.below === below);
    if (same) return same.above;
    const nearest = this.nearestTransfer(below, height);
    let above = nearest ? nearest.above : below;
    if (!nearest)
      for (let at = 0; at < keys.length; at++) above = changeWord(above, height, keys[at]!, written[at]!, read[at]!);
    for (const key of nearest?.changed ?? []) {
      const [word, at] = [wordAt(below, height, key), keys.indexOf(key)];
      above = changeWord(above, height, key, -1, at < 0 ? word : (word & ~written[at]!) | read[at]!);
    }
    this.transfers = [{ below, above }, ...transfers.slice(0, MOST_TRANSFERS - 1)];
    return above;
  }

  /** An earlier result that is cheaper to correct than a new one is to make, with the keys to correct. */
  private nearestTransfer(below: WordTrie, height: number): { above: WordTrie; changed: number[] } | undefined {
    let nearest;
    for (const { below: other, above } of this.transfers) {
      const changed = differingKeys(other, below, height, Math.min(height + this.keys.length, MOST_STEPS));
      if (changed && changed.length < (nearest?.changed.length ?? Infinity)) nearest = { above, changed };
    }
    return nearest;
  }
}

/** What liveness depends on in one block. */
interface BlockEffect {
  readonly stamp: object;
  readonly segments: readonly LaneEffect[];
  readonly phis: readonly MachineInstr[];
}

export class Liveness {
  readonly lanes: LaneNumbering;
  private height = 0;
  private shape: object | undefined;
  /** By the segment's identity. */
  private known = new WeakMap<object, LaneEffect>();
  /** These three go by block index. */
  private effects: readonly BlockEffect[] = [];
  private entries: readonly WordTrie[] = [];
  private exits: readonly WordTrie[] = [];

  constructor(fn: MachineFunction) {
    this.lanes = new LaneNumbering(fn);
  }

  update(fn: MachineFunction): this {
    const resized = this.lanes.update(fn);
    for (const instruction of resized.flatMap(({ instructions }) => instructions))
      this.known.delete(instruction.block.segments[segmentAt(instruction)]!.identity);
    const height = heightFor(this.lanes.keyCount);
    if (height !== this.height) this.known = new WeakMap();
    const old = this.shape === fn.shape && height === this.height && resized.length === 0 ? this.effects : undefined;
    this.height = height;
    // Until the effects are whole, since reading them may pause.
    this.shape = undefined;
    this.effects = fn.blocks.map((block, index) =>
      old?.[index]!.stamp === block.stamp ? old[index] : this.effectOf(block),
    );
    this.shape = fn.shape;
    if (!old?.every((effect, index) => this.keepsSolution(index, effect))) this.solve(fn);
    return this;
  }

  private effectOf(block: MachineBasicBlock): BlockEffect {
    const segments = block.segments.map(({ identity, start, end }) =>
      getOrCreate(this.known, identity, () => {
        mayPause(identity);
        return new LaneEffect(block.instructions.slice(start, end), this.lanes);
      }),
    );
    return { stamp: block.stamp, segments, phis: phisOf(block) };
  }

  /** It does if the block reads the same lanes from above as before, and lets the same live ones through. */
  private keepsSolution(index: number, old: BlockEffect): boolean {
    const effect = this.effects[index]!;
    if (effect === old) return true;
    const isSame = (a: WordTrie, b: WordTrie): boolean => differingKeys(a, b, this.height, Infinity)!.length === 0;
    return (
      effect.phis.length === old.phis.length &&
      effect.phis.every((phi, at) => phi === old.phis[at]) &&
      isSame(this.passUp(old, 0), this.passUp(effect, 0)) &&
      isSame(this.entries[index]!, this.passUp(effect, this.exits[index]!))
    );
  }

  private passUp({ segments }: BlockEffect, below: WordTrie): WordTrie {
    return segments.reduceRight((live, effect) => effect.passUp(live, this.height), below);
  }

  private solve(fn: MachineFunction): void {
    const entries = (this.entries = fn.blocks.map((): WordTrie => 0));
    const exits = (this.exits = fn.blocks.map((): WordTrie => 0));
    for (const { value, block } of this.effects.flatMap(({ phis }) => phis).flatMap(phiInputsOf)) {
      const index = fn.blockByNumber.get(block.number)?.index;
      if (index === undefined || value.isUndef) continue;
      this.lanes.visitOperand(
        value,
        (key, bits) => (exits[index] = changeWord(exits[index]!, this.height, key, 0, bits)),
      );
    }

    // Unreachable blocks come last; within the rest, postorder settles all but loops in one sweep.
    const order = [...new Set([...depthFirstOrder(fn).postorder, ...fn.blocks.toReversed()])];
    solveDataFlow<WordTrie>({
      direction: 'backward',
      worklist: inSweeps(order),
      transfer: ({ index }) => (entries[index] = this.passUp(this.effects[index]!, exits[index]!)),
      join: ({ index }, live) => exits[index] !== (exits[index] = unite(exits[index]!, live)),
    });
  }

  /** Before the block's PHIs, so without their results and inputs. */
  liveIn(block: MachineBasicBlock): WordTrie {
    return this.entries[block.index]!;
  }

  /** With what the PHIs of its successors take from it. */
  liveOut(block: MachineBasicBlock): WordTrie {
    return this.exits[block.index]!;
  }

  /** One for each of its segments. It is another array when the block, or the size or file of any register, has changed. */
  effectsOf(block: MachineBasicBlock): readonly LaneEffect[] {
    return this.effects[block.index]!.segments;
  }

  wordOf(live: WordTrie, key: number): number {
    return wordAt(live, this.height, key);
  }

  /** Reserved registers are among them. */
  unitsAt(point: Point): RegUnitSet {
    const live = this.liveAt(point);
    const units = RegUnitSet.empty(this.lanes.isa.unitCount);
    units.words.forEach((_, key, words) => (words[key] = this.wordOf(live, key)));
    return units;
  }

  private liveAt(point: Point): WordTrie {
    const { block, index } = point;
    if (index === 0) return this.liveIn(block);
    const position = segmentAt(point);
    if (position === block.segments.length) return this.liveOut(block);
    const rest = new LaneEffect(block.instructions.slice(index, block.segments[position]!.end), this.lanes);
    return rest.passUp(this.effectsOf(block)[position]!.liveOut, this.height);
  }
}

const lastLivenessOf = perBody((fn) => new Liveness(fn));

export const livenessOf = perFunction((fn) => lastLivenessOf(fn).update(fn));

/** The position, in its block, of the segment that holds the instruction after the point. */
export function segmentAt({ block, index }: Point): number {
  return partitionPoint(block.segments, ({ end }) => end <= index);
}

/** The 32-bit registers that have a unit in the set, in the order of their units. */
export function dwordRegistersOf(isa: Isa, units: RegUnitSet): Register[] {
  const registers: Register[] = [];
  for (let unit = 0; unit < isa.unitCount; unit += 2) {
    // A reserved register such as `$private_rsrc_reg` has no parts.
    const register = units.has(unit) || units.has(unit + 1) ? isa.registerAt(unit, unit + 2) : undefined;
    if (register) registers.push(register);
  }
  return registers;
}

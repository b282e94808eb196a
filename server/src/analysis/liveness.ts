// Which 16-bit lanes of which registers a later instruction may still read. It follows the data alone, and
// believes neither `liveins:` lines nor `killed` and `dead` flags. After an edit it reads the edited segment alone,
// and passes through the others only as far as the live lanes differ.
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
import { changeWord, hasSameWords, heightFor, unite, wordAt, type WordTrie } from './word-trie.ts';

/** A loop's block is entered with a few different sets before they settle. */
const MOST_TRANSFERS = 4;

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

  /** Gives what is live above it. To compare sets costs more than a short block does. */
  passUp(below: WordTrie, height: number, comparesSets: boolean): WordTrie {
    const { keys, written, read, transfers } = this;
    const known =
      transfers.find((each) => each.below === below) ??
      (comparesSets ? transfers.find((each) => hasSameWords(each.below, below)) : undefined);
    this.liveOut = known?.below ?? below;
    if (known) return known.above;
    let above = below;
    for (let at = 0; at < keys.length; at++) above = changeWord(above, height, keys[at]!, written[at]!, read[at]!);
    this.transfers = [{ below, above }, ...transfers.slice(0, MOST_TRANSFERS - 1)];
    return above;
  }
}

export class Liveness {
  readonly lanes: LaneNumbering;
  private height = 0;
  /** By the segment's identity. */
  private known = new WeakMap<object, LaneEffect>();
  /** These three go by block index. */
  private effects: readonly (readonly LaneEffect[])[] = [];
  private entries: readonly WordTrie[] = [];
  private exits: readonly WordTrie[] = [];

  constructor(fn: MachineFunction) {
    this.lanes = new LaneNumbering(fn);
  }

  update(fn: MachineFunction): this {
    const { lanes } = this;
    for (const { occurrences } of lanes.update(fn))
      for (const { instruction } of occurrences)
        this.known.delete(instruction.block.segments[segmentAt(instruction)]!.identity);
    const height = heightFor(lanes.keyCount);
    if (height !== this.height) this.known = new WeakMap();
    this.height = height;
    const effects = (this.effects = fn.blocks.map(({ segments, instructions }) =>
      segments.map(({ identity, start, end }) =>
        getOrCreate(this.known, identity, () => new LaneEffect(instructions.slice(start, end), lanes)),
      ),
    ));
    const entries = (this.entries = fn.blocks.map((): WordTrie => 0));
    const exits = (this.exits = phiReads(fn, lanes, height));

    // Unreachable blocks come last; within the rest, postorder settles all but loops in one sweep.
    const order = [...new Set([...depthFirstOrder(fn).postorder, ...fn.blocks.toReversed()])];
    solveDataFlow<WordTrie>({
      direction: 'backward',
      worklist: inSweeps(order),
      transfer: ({ index }) =>
        (entries[index] = effects[index]!.reduceRight(
          (live, effect, _, all) => effect.passUp(live, height, all.length > 1),
          exits[index]!,
        )),
      join: ({ index }, live) => exits[index] !== (exits[index] = unite(exits[index]!, live)),
    });
    return this;
  }

  /** Before the block's PHIs, so without their results and inputs. */
  liveIn(block: MachineBasicBlock): WordTrie {
    return this.entries[block.index]!;
  }

  /** With what the PHIs of its successors take from it. */
  liveOut(block: MachineBasicBlock): WordTrie {
    return this.exits[block.index]!;
  }

  /** One for each of its segments. */
  effectsOf(block: MachineBasicBlock): readonly LaneEffect[] {
    return this.effects[block.index]!;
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
    return rest.passUp(this.effectsOf(block)[position]!.liveOut, this.height, false);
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

function phiReads(fn: MachineFunction, lanes: LaneNumbering, height: number): WordTrie[] {
  const reads: WordTrie[] = fn.blocks.map(() => 0);
  for (const { value, block } of fn.blocks.flatMap(phisOf).flatMap(phiInputsOf)) {
    const index = fn.blockByNumber.get(block.number)?.index;
    if (index === undefined || value.isUndef) continue;
    lanes.visitOperand(value, (key, bits) => (reads[index] = changeWord(reads[index]!, height, key, 0, bits)));
  }
  return reads;
}

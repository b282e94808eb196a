// Which 16-bit lanes of which registers a later instruction may still read. It follows the data alone, and
// believes neither `liveins:` lines nor `killed` and `dead` flags.
import {
  perFunction,
  type MachineBasicBlock,
  type MachineInstr,
  type MachineFunction,
} from '../mir/machine-function.ts';
import type { Register, RegisterFile } from '../target/register.ts';
import { getOrCreate } from '../support/get-or-create.ts';
import type { LaneBitmask } from '../target/lane-bitmask.ts';
import { inSweeps, solveDataFlow } from './data-flow.ts';
import { forEachWordOfRange, laneNumberingOf, type LaneNumbering, type WordVisitor } from './lanes.ts';
import { phiInputsOf, phisOf } from './phis.ts';
import { depthFirstOrder } from './traversal.ts';
import { changeWord, forEachWord, heightFor, unite, type WordTrie } from './word-trie.ts';

/** What is live at one point. `stepBack` moves that point up through a block. */
export class LiveSet {
  /** The 32-bit registers with a live lane, physical and virtual together. EXEC, VCC and the like are `other`. */
  readonly dwords: Record<RegisterFile, number> = { vgpr: 0, agpr: 0, scalar: 0, other: 0 };
  private readonly lanes: LaneNumbering;
  private readonly words = new Map<number, number>();

  constructor(lanes: LaneNumbering, trie: WordTrie) {
    this.lanes = lanes;
    forEachWord(trie, this.add);
  }

  /** From just after the instruction to just before it. */
  stepBack({ operation }: MachineInstr): void {
    this.lanes.visitWrites(operation, this.remove);
    this.lanes.visitReads(operation, this.add);
  }

  /** Whether any lane of it is live. */
  has({ firstUnit, endUnit }: Register): boolean {
    let isLive = false;
    forEachWordOfRange(firstUnit, endUnit, (key, bits) => (isLive ||= ((this.words.get(key) ?? 0) & bits) !== 0));
    return isLive;
  }

  /** The 32-bit registers with a live lane, in the order of their units. Reserved ones are among them. */
  physicalRegisters(): Register[] {
    const registers: Register[] = [];
    for (let key = 0; key < this.lanes.firstVirtualKey; key++) {
      for (let unit = key * 32, word = this.words.get(key) ?? 0; word !== 0; unit += 2, word >>>= 2) {
        // A reserved register such as `$private_rsrc_reg` has no parts.
        const register = word & 3 ? this.lanes.isa.registerAt(unit, unit + 2) : undefined;
        if (register) registers.push(register);
      }
    }
    return registers;
  }

  forEachWord(visit: WordVisitor): void {
    this.words.forEach((bits, key) => visit(key, bits));
  }

  /** The live lanes by name. */
  virtualRegisters(): Map<string, LaneBitmask> {
    const registers = new Map<string, LaneBitmask>();
    for (const [key, word] of this.words) {
      const name = this.lanes.virtualRegisterAt(key)?.name;
      if (name) registers.set(name, (registers.get(name) ?? 0n) | (BigInt(word >>> 0) << (key % 2 ? 32n : 0n)));
    }
    return registers;
  }

  private readonly add = (key: number, bits: number): void => this.change(key, 0, bits);
  private readonly remove = (key: number, bits: number): void => this.change(key, bits, 0);

  private change(key: number, clear: number, set: number): void {
    const old = this.words.get(key) ?? 0;
    const word = (old & ~clear) | set;
    if (word === 0) this.words.delete(key);
    else this.words.set(key, word);
    for (let changed = dwordsOf(old) ^ dwordsOf(word); changed !== 0; changed &= changed - 1) {
      this.dwords[this.lanes.fileAt(key, 31 - Math.clz32(changed & -changed))] += set ? 1 : -1;
    }
  }
}

/** One bit, the lower, for each pair of lanes that has a live one. */
export function dwordsOf(word: number): number {
  return (word | (word >>> 1)) & 0x55555555;
}

export class Liveness {
  private readonly lanes: LaneNumbering;
  /** By block index. */
  private readonly entries: WordTrie[];
  private readonly exits: WordTrie[];

  constructor(fn: MachineFunction) {
    const lanes = (this.lanes = laneNumberingOf(fn));
    const height = heightFor(lanes.keyCount);
    const entries: WordTrie[] = (this.entries = fn.blocks.map(() => 0));
    const exits = (this.exits = phiReads(fn, lanes, height));
    const effects = fn.blocks.map((block) => effectOf(block, lanes));

    // Unreachable blocks come last; within the rest, postorder settles all but loops in one sweep.
    const order = [...new Set([...depthFirstOrder(fn).postorder, ...fn.blocks.toReversed()])];
    solveDataFlow<WordTrie>({
      direction: 'backward',
      worklist: inSweeps(order),
      transfer({ index }) {
        let live = exits[index]!;
        for (const [key, { written, read }] of effects[index]!) live = changeWord(live, height, key, written, read);
        return (entries[index] = live);
      },
      join: ({ index }, live) => exits[index] !== (exits[index] = unite(exits[index]!, live)),
    });
  }

  /** Before the block's PHIs, so without their results and inputs. Each call gives a new set. */
  liveIn(block: MachineBasicBlock): LiveSet {
    return new LiveSet(this.lanes, this.entries[block.index]!);
  }

  /** With what the PHIs of its successors take from it. Each call gives a new set. */
  liveOut(block: MachineBasicBlock): LiveSet {
    return new LiveSet(this.lanes, this.exits[block.index]!);
  }
}

export const livenessOf = perFunction((fn) => new Liveness(fn));

interface Effect {
  written: number;
  /** Read before the block writes them. */
  read: number;
}

function effectOf({ instructions }: MachineBasicBlock, lanes: LaneNumbering): Map<number, Effect> {
  const effects = new Map<number, Effect>();
  const at = (key: number): Effect => getOrCreate(effects, key, () => ({ written: 0, read: 0 }));
  const read = (key: number, bits: number): void => {
    const effect = at(key);
    effect.read |= bits & ~effect.written;
  };
  const write = (key: number, bits: number): void => {
    at(key).written |= bits;
  };
  for (const { operation } of instructions) {
    lanes.visitReads(operation, read);
    lanes.visitWrites(operation, write);
  }
  return effects;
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

// Where each 32-bit register is live, over slots that number the function's instructions in the order of the text.
// Instruction N reads at slot 2N and writes at 2N + 1.
import type { MachineFunction } from '../mir/machine-function.ts';
import type { ParsedInstr } from '../mir/parsed-instr.ts';
import { getOrCreate } from '../support/get-or-create.ts';
import { dwordsOf, type LaneNumbering } from './lanes.ts';
import { livenessOf } from './liveness.ts';
import type { VirtualRegister } from './virtual-registers.ts';
import { forEachWord } from './word-trie.ts';

/** Pairs of a first slot and an exclusive end, in no order. */
export type LiveRange = readonly number[];

const DWORDS_PER_WORD = 16;

export class LiveRanges {
  /** By half the number of the first lane, which for a physical register is its first unit. */
  readonly byDword = new Map<number, number[]>();
  /** By block index, and one more for the function's end. */
  readonly blockStarts: number[] = [0];
  private readonly lanes: LaneNumbering;
  /** The live lanes, by word. */
  private readonly words: Int32Array;
  private slot = 0;

  constructor(fn: MachineFunction) {
    const liveness = livenessOf(fn);
    const lanes = (this.lanes = liveness.lanes);
    this.words = new Int32Array(lanes.keyCount);
    for (const block of fn.blocks) {
      const { instructions } = block;
      const start = this.blockStarts.at(-1)!;
      this.blockStarts.push((this.slot = start + 2 * instructions.length));
      forEachWord(liveness.liveOut(block), this.add);
      for (let index = instructions.length - 1; index >= 0; index--)
        this.stepBack(instructions[index]!.operation, start + 2 * index);
      this.slot = start;
      forEachWord(liveness.liveIn(block), this.remove);
    }
  }

  /** The key in `byDword` of the first dword of a virtual register. */
  firstDwordOfVirtual({ id }: VirtualRegister): number {
    return this.lanes.firstKeyOf(id) * DWORDS_PER_WORD;
  }

  private stepBack(operation: ParsedInstr, slot: number): void {
    const { lanes } = this;
    const { opcode, operands } = operation;
    if (opcode.isBundle) return;
    let isEarlyClobber = false;
    // A result that nothing reads needs a register too.
    this.slot = slot + 2;
    for (let index = 0; index < operands.length; index++) {
      const operand = operands[index]!;
      if ((operand.kind !== 'virtual' && operand.kind !== 'physical') || !operand.isDef) continue;
      isEarlyClobber ||= operand.isEarlyClobber || (opcode.operands[index]?.isEarlyClobber ?? false);
      lanes.visitOperand(operand, this.add);
    }
    this.slot = isEarlyClobber ? slot : slot + 1;
    lanes.visitWrites(operation, this.remove);
    this.slot = slot + 1;
    lanes.visitReads(operation, this.add);
  }

  private readonly add = (key: number, bits: number): void => this.change(key, this.words[key]! | bits);
  private readonly remove = (key: number, bits: number): void => this.change(key, this.words[key]! & ~bits);

  /** Going backward, a range's end comes first. */
  private change(key: number, word: number): void {
    for (let changed = dwordsOf(this.words[key]!) ^ dwordsOf(word); changed !== 0; changed &= changed - 1) {
      const bit = changed & -changed;
      const range = getOrCreate(this.byDword, key * DWORDS_PER_WORD + ((31 - Math.clz32(bit)) >> 1), newRange);
      if (dwordsOf(word) & bit) range.push(this.slot, this.slot);
      else range[range.length - 2] = this.slot;
    }
    this.words[key] = word;
  }
}

const newRange = (): number[] => [];

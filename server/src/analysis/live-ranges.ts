// Where each 32-bit register is live, over slots that number the function's instructions in the order of the text.
// Instruction N reads at slot 2N and writes at 2N + 1.
import type { MachineFunction, MachineInstr } from '../mir/machine-function.ts';
import type { Steps } from '../support/in-steps.ts';
import { dwordsOf, type LaneNumbering } from './lanes.ts';
import { livenessOf, type LaneEffect } from './liveness.ts';
import { forEachWord } from './word-trie.ts';

export const DWORDS_PER_WORD = 16;
export const NO_PIECE = 0;

/** Going backward through a segment, four numbers each: a slot in it, a word's key, and the lanes that end and begin. */
const changesOf = new WeakMap<LaneEffect, Int32Array>();

/** For each word of lanes, a list of pieces: ranges of slots in which the same dwords of it are live. */
export class LiveRanges {
  /** By block index, and one more for the function's end. */
  readonly blockStarts: number[] = [0];
  readonly lanes: LaneNumbering;
  /** By key. */
  readonly firstPiece: Int32Array;
  /** These four go by piece. `dwords` is as from `dwordsOf`, and an end is exclusive. */
  readonly next: number[] = [NO_PIECE];
  readonly dwords: number[] = [0];
  readonly starts: number[] = [0];
  readonly ends: number[] = [0];
  /** The live lanes, by key. */
  private readonly words: Int32Array;

  private constructor(lanes: LaneNumbering) {
    this.lanes = lanes;
    this.firstPiece = new Int32Array(lanes.keyCount);
    this.words = new Int32Array(lanes.keyCount);
  }

  /** It reads the operands of only those segments that an edit made. */
  static *of(fn: MachineFunction): Steps<LiveRanges> {
    const liveness = livenessOf(fn);
    const ranges = new LiveRanges(liveness.lanes);
    for (const block of fn.blocks) {
      const { instructions, segments } = block;
      const top = ranges.blockStarts.at(-1)!;
      const bottom = top + 2 * instructions.length;
      ranges.blockStarts.push(bottom);
      forEachWord(liveness.liveOut(block), (key, bits) => ranges.change(bottom, key, 0, bits));
      for (let position = segments.length - 1; position >= 0; position--) {
        const [{ start, end }, effect] = [segments[position]!, liveness.effectsOf(block)[position]!];
        if (!changesOf.has(effect)) changesOf.set(effect, findChanges(instructions.slice(start, end), liveness.lanes));
        ranges.replay(changesOf.get(effect)!, top + 2 * start);
        yield;
      }
      forEachWord(liveness.liveIn(block), (key, bits) => ranges.change(top, key, bits, 0));
    }
    return ranges;
  }

  private replay(changes: Int32Array, top: number): void {
    for (let at = 0; at < changes.length; at += 4)
      this.change(top + changes[at]!, changes[at + 1]!, changes[at + 2]!, changes[at + 3]!);
  }

  /** Going backward, a piece's end comes first. */
  private change(slot: number, key: number, clear: number, set: number): void {
    const old = dwordsOf(this.words[key]!);
    const now = dwordsOf((this.words[key] = (this.words[key]! & ~clear) | set));
    if (now === old) return;
    if (old !== 0) this.starts[this.firstPiece[key]!] = slot;
    if (now === 0) return;
    this.firstPiece[key] = this.next.push(this.firstPiece[key]!) - 1;
    this.dwords.push(now);
    this.starts.push(slot);
    this.ends.push(slot);
  }
}

/** The number, within its word, of the first of these dwords. */
export function firstDwordOf(dwords: number): number {
  return (31 - Math.clz32(dwords & -dwords)) >> 1;
}

function findChanges(instructions: readonly MachineInstr[], lanes: LaneNumbering): Int32Array {
  const changes: number[] = [];
  let slot = 0;
  const add = (key: number, bits: number): unknown => changes.push(slot, key, 0, bits);
  const remove = (key: number, bits: number): unknown => changes.push(slot, key, bits, 0);
  for (let offset = instructions.length - 1; offset >= 0; offset--) {
    const { operation, opcode } = instructions[offset]!;
    if (opcode.isBundle) continue;
    let isEarlyClobber = false;
    // A result that nothing reads needs a register too.
    slot = 2 * offset + 2;
    for (const [index, operand] of operation.operands.entries()) {
      if ((operand.kind !== 'virtual' && operand.kind !== 'physical') || !operand.isDef) continue;
      isEarlyClobber ||= operand.isEarlyClobber || (opcode.operands[index]?.isEarlyClobber ?? false);
      lanes.visitOperand(operand, add);
    }
    slot = 2 * offset + Number(!isEarlyClobber);
    lanes.visitWrites(operation, remove);
    slot = 2 * offset + 1;
    lanes.visitReads(operation, add);
  }
  return Int32Array.from(changes);
}

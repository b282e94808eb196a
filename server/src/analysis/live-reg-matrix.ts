import type { MachineFunction } from '../mir/machine-function.ts';
import { bitsOfRange } from '../target/reg-units.ts';
import { DWORDS_PER_WORD, firstDwordOf, NO_PIECE, type LiveRanges } from './live-ranges.ts';

/** For each physical dword, a bit for each slot at which it is taken. A register is given by the first of its two keys. */
export class LiveRegMatrix {
  private readonly rows: (Int32Array | undefined)[];
  private readonly width: number;
  private readonly live: LiveRanges;

  constructor(fn: MachineFunction, live: LiveRanges) {
    const { unitCount } = fn.isa;
    this.live = live;
    this.width = (live.blockStarts.at(-1)! >> 5) + 1;
    this.rows = Array.from({ length: live.lanes.firstVirtualKey * DWORDS_PER_WORD });
    for (let key = 0; key < live.lanes.firstVirtualKey; key += 2) this.assign(key, 2 * key * DWORDS_PER_WORD);
    // What a call clobbers is taken between its reads and the next instruction.
    fn.instructions.forEach(({ operation: { mask } }, index) => {
      for (let unit = 0; mask && unit < unitCount; unit += 2)
        if (!mask.preservesDwordAt(unit)) this.occupy(unit >> 1, 2 * index + 1, 2 * index + 2);
    });
  }

  isFree(key: number, firstUnit: number): boolean {
    const { firstPiece, next, dwords, starts, ends } = this.live;
    for (let word = 0; word < 2; word++) {
      const base = (firstUnit >> 1) + word * DWORDS_PER_WORD;
      for (let piece = firstPiece[key + word]!; piece !== NO_PIECE; piece = next[piece]!) {
        for (let left = dwords[piece]!; left !== 0; left &= left - 1)
          if (this.isTaken(base + firstDwordOf(left), starts[piece]!, ends[piece]!)) return false;
      }
    }
    return true;
  }

  assign(key: number, firstUnit: number): void {
    const { firstPiece, next, dwords, starts, ends } = this.live;
    for (let word = 0; word < 2; word++) {
      const base = (firstUnit >> 1) + word * DWORDS_PER_WORD;
      for (let piece = firstPiece[key + word]!; piece !== NO_PIECE; piece = next[piece]!) {
        for (let left = dwords[piece]!; left !== 0; left &= left - 1)
          this.occupy(base + firstDwordOf(left), starts[piece]!, ends[piece]!);
      }
    }
  }

  private isTaken(dword: number, first: number, end: number): boolean {
    const row = this.rows[dword];
    for (let at = first >> 5; row && first < end && at << 5 < end; at++)
      if (row[at]! & bitsOfRange(at, first, end)) return true;
    return false;
  }

  private occupy(dword: number, first: number, end: number): void {
    const row = (this.rows[dword] ??= new Int32Array(this.width));
    for (let at = first >> 5; first < end && at << 5 < end; at++) row[at]! |= bitsOfRange(at, first, end);
  }
}

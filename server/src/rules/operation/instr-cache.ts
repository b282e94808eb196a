// Which instructions the verifier must see again after an edit.
import { SegmentCache } from '../../analysis/check-cache.ts';
import { virtualRegistersOf } from '../../analysis/virtual-registers.ts';
import type { MachineFunction, MachineInstr } from '../../mir/machine-function.ts';
import { Reads, recording } from '../../mir/reads.ts';

/**
 * It skips the segments that are as they were, but for single instructions: those with a problem, and those that name a
 * register whose attributes changed. One register may be named in every segment.
 */
export class InstrCache {
  private body: object | undefined;
  private segments = new SegmentCache();
  private unsettled = new Set<MachineInstr>();
  /** Of the index of virtual registers. */
  private version = 0;

  /** `visit` returns true when it found something. The order is not that of the text. */
  visit(fn: MachineFunction, visit: (instruction: MachineInstr) => boolean): void {
    const due = this.takeDue(fn);
    const found = new Set<MachineInstr>();
    // `due` is right after each instruction, since the walk may pause.
    const visitInSegment = (instruction: MachineInstr): boolean => {
      if (visit(instruction)) {
        found.add(instruction);
        due.add(instruction);
      } else if (due.size > 0) due.delete(instruction);
      return false;
    };
    for (const block of fn.blocks) this.segments.visit(fn, block, visitInSegment);
    for (const instruction of due) {
      const { block, index } = instruction;
      if (found.has(instruction)) continue;
      const isGone = fn.blocks[block.index] !== block || block.at(index) !== instruction;
      // Its segment's record lacks what it reads now.
      const reads = new Reads();
      if (isGone || !(recording(reads, () => visit(instruction)) || reads.hasCode || reads.hasCfg))
        due.delete(instruction);
    }
  }

  private takeDue(fn: MachineFunction): Set<MachineInstr> {
    if (this.body !== fn.lasting) {
      // Its instructions are new objects, even in a segment that was kept.
      this.body = fn.lasting;
      this.segments = new SegmentCache();
      this.unsettled.clear();
      this.version = 0;
    }
    if (!fn.hasVirtualRegisters) return this.unsettled;
    const registers = virtualRegistersOf(fn);
    for (const { occurrences } of registers.redeclaredSince(this.version))
      for (const { instruction } of occurrences) this.unsettled.add(instruction);
    this.version = registers.version;
    return this.unsettled;
  }
}

// Searches a block for what changed a register. A block without its `liveins:` has a search for each of hundreds.
import type { MachineBasicBlock, MachineInstr } from '../../../mir/machine-function.ts';
import { RegisterFlag, type PhysicalOperand } from '../../../mir/operand.ts';
import { perSegment } from '../../../mir/per-segment.ts';
import type { Isa } from '../../../target/isa.ts';
import { RegUnitSet } from '../../../target/reg-units.ts';
import type { Register } from '../../../target/register.ts';

export const NO_READ = RegisterFlag.undef | RegisterFlag.internal;

export function isKill({ flags }: PhysicalOperand): boolean {
  return (flags & (RegisterFlag.killed | NO_READ)) === RegisterFlag.killed;
}

export class RegisterChanges {
  private readonly summaryOf;

  constructor({ unitCount }: Isa) {
    this.summaryOf = perSegment((operations) => {
      const [written, killed] = [RegUnitSet.empty(unitCount), RegUnitSet.empty(unitCount)];
      for (const { reads, writes, mask } of operations) {
        for (let at = 0; at < writes.length; at++) written.add(writes[at]!.register);
        for (let at = 0; at < reads.length; at++) if (isKill(reads[at]!)) killed.add(reads[at]!.register);
        if (mask) killed.fill(true);
      }
      return { written, killed };
    });
  }

  isWrittenIn(block: MachineBasicBlock, register: Register): boolean {
    return block.segments.some((segment) => this.summaryOf(block, segment).written.overlaps(register));
  }

  /** Goes up from `end` through the calls and the instructions that name the register, until `find` has an answer. */
  findAbove<T>(
    block: MachineBasicBlock,
    end: number,
    register: Register,
    find: (instruction: MachineInstr) => T | undefined,
  ): T | undefined {
    const { segments, instructions } = block;
    for (let position = segments.length - 1; position >= 0; position--) {
      const segment = segments[position]!;
      if (segment.start >= end) continue;
      const { written, killed } = this.summaryOf(block, segment);
      if (!written.overlaps(register) && !killed.overlaps(register)) continue;
      for (let index = Math.min(end, segment.end) - 1; index >= segment.start; index--) {
        const { operation } = instructions[index]!;
        if (!operation.mask && !operation.writesRegister(register) && !operation.readsRegister(register)) continue;
        const found = find(instructions[index]!);
        if (found !== undefined) return found;
      }
    }
    return undefined;
  }
}

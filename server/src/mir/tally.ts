import type { Opcode } from '../target/opcode.ts';
import type { ParsedInstr } from './parsed-instr.ts';

/** Counts what a function's instructions hold, so that an edit need only add and take away its own. */
export class Tally {
  /** By opcode id. */
  private readonly counts: (number | undefined)[] = [];
  private readonly seen: Opcode[] = [];
  private virtual = 0;

  count({ opcode, hasVirtualRegisters }: ParsedInstr, change: 1 | -1): void {
    if (this.counts[opcode.id] === undefined) this.seen.push(opcode);
    this.counts[opcode.id] = (this.counts[opcode.id] ?? 0) + change;
    if (hasVirtualRegisters) this.virtual += change;
  }

  get opcodes(): Opcode[] {
    return this.seen.filter(({ id }) => this.counts[id]! > 0);
  }

  get hasVirtualRegisters(): boolean {
    return this.virtual > 0;
  }
}

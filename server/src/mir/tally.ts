import type { Opcode } from '../target/opcode.ts';
import type { Line } from '../frontend/mir/line-reader.ts';
import type { MachineFunction } from './machine-function.ts';

type Summary = Pick<
  MachineFunction,
  'opcodes' | 'hasVirtualRegisters' | 'hasOperandsInWords' | 'hasBlockComments' | 'leastIndent'
>;

/** Counts what a body's lines hold, so that an edit need only add and take away its own. */
export class Tally {
  /** By opcode id. */
  private readonly counts: (number | undefined)[] = [];
  private readonly seen: Opcode[] = [];
  private readonly indents = new Map<number, number>();
  private virtual = 0;
  private inWords = 0;
  private comments = 0;

  count({ statements, indent, openComment }: Line, change: 1 | -1): void {
    this.indents.set(indent, (this.indents.get(indent) ?? 0) + change);
    if (openComment !== undefined) this.comments += change;
    for (let index = 0; index < statements.length; index++) {
      const statement = statements[index]!;
      if (statement.kind !== 'operation') continue;
      const { opcode } = statement;
      if (this.counts[opcode.id] === undefined) this.seen.push(opcode);
      this.counts[opcode.id] = (this.counts[opcode.id] ?? 0) + change;
      if (statement.hasVirtualRegisters) this.virtual += change;
      if (statement.hasWords) this.inWords += change;
    }
  }

  summary(): Summary {
    return {
      opcodes: this.seen.filter(({ id }) => this.counts[id]! > 0),
      hasVirtualRegisters: this.virtual > 0,
      hasOperandsInWords: this.inWords > 0,
      hasBlockComments: this.comments > 0,
      leastIndent: [...this.indents].reduce(
        (least, [indent, count]) => (count > 0 ? Math.min(least, indent) : least),
        Infinity,
      ),
    };
  }
}

import type { Integer } from '../../mir/operand.ts';
import { partitionPoint } from '../../support/partition-point.ts';
import { readExpression, type SymbolLookup, type Value } from './expression.ts';
import { AsmError, attempt, Scanner } from './scanner.ts';
import type { Place } from './statement.ts';

export interface Assignment {
  /** It holds from the statement with this index on. */
  readonly from: number;
  /** A string is an expression that names something that comes later. */
  readonly value: Value | string;
  /** Undefined for a symbol that the assembler defines. */
  readonly place: Place | undefined;
}

/** Bounds the work on definitions that name each other. */
const MOST_DEFERRED = 200;

/** Every value that `.set` and `=` gave each symbol, so that a statement can be read after the file was. */
export class SymbolTable {
  readonly assignments = new Map<string, Assignment[]>();

  set(name: string, assignment: Assignment): void {
    const earlier = this.assignments.get(name);
    if (!earlier) this.assignments.set(name, [assignment]);
    else earlier[earlier.length - Number(earlier.at(-1)!.from === assignment.from)] = assignment;
  }

  /** As the statement with this index sees them. A symbol that is set only later has its first value. */
  at(index: number): (name: string) => Integer | undefined {
    let budget = 0;
    const valueOf = (name: string): Value => {
      const all = this.assignments.get(name);
      const value = all?.[Math.max(0, partitionPoint(all, ({ from }) => from <= index) - 1)]!.value;
      if (typeof value !== 'string') return value;
      return budget-- > 0 ? evaluate(value, valueOf) : undefined;
    };
    return (name) => {
      budget = MOST_DEFERRED;
      return valueOf(name);
    };
  }
}

/** Undefined also for what is not an expression. */
export function evaluate(text: string, symbols: SymbolLookup): Value {
  const scanner = new Scanner(text);
  const value = attempt(() => readExpression(scanner, symbols));
  return value instanceof AsmError || !scanner.isAtEnd ? undefined : value;
}

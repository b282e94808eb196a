// Cuts what follows a mnemonic into operands and modifiers, before any opcode is chosen.
import type { Register } from '../../target/register.ts';
import { SrcMods } from '../../target/si-defines.ts';
import type { Span } from '../../text/source.ts';
import {
  FLOAT,
  floatOf,
  isFunctionName,
  readExpression,
  readPrimary,
  seesOperator,
  STRING,
  unknownValue,
  type SymbolLookup,
  type Value,
} from './expression.ts';
import type { RegisterNames } from './registers.ts';
import { AsmError, type Scanner } from './scanner.ts';

const WRAPPERS: Readonly<Record<string, number>> = {
  neg: SrcMods.neg,
  abs: SrcMods.abs,
  sext: SrcMods.sext,
  lit: 0,
  lit64: 0,
};

/**
 * `word`: a lone name, which may be a flag or a symbol. `keyword`: `name:item`. `list`: `[items]`.
 * `call`: `name(items)`. `calls`: a run of them, such as `vmcnt(0) & lgkmcnt(0)`.
 */
type Kind = 'register' | 'integer' | 'float' | 'word' | 'keyword' | 'list' | 'call' | 'calls';

/** With their defaults, in the order of `hwreg()`. */
const HWREG_FIELDS = { id: 0, offset: 0, size: 32 };

const NONE: readonly never[] = [];

export class WrittenOperand implements Span {
  readonly kind: Kind;
  /** The statement. */
  readonly source: string;
  /** Without source modifiers. */
  readonly start: number;
  end: number;
  /** In lower case. */
  name = '';
  value: Value = undefined;
  /** The registers that it can mean; for a list, the tuple of its items. */
  registers: readonly Register[] = NONE;
  items: readonly WrittenOperand[] = NONE;
  /** `SrcMods` bits. */
  modifiers = 0;

  constructor(kind: Kind, scanner: Scanner, start: number) {
    this.kind = kind;
    this.source = scanner.text;
    this.start = start;
    this.end = scanner.tokenEnd;
  }

  get text(): string {
    return this.source.slice(this.start, this.end);
  }

  /** Throws unless it is a known integer within the bounds. */
  integer(least = -Infinity, most = Infinity): number {
    if (this.kind !== 'integer' && this.kind !== 'word') throw new AsmError('Expected an integer', this);
    if (this.value === undefined) throw unknownValue(this.source, this);
    if (this.value < least || this.value > most)
      throw new AsmError(`${this.value} is not within ${least} to ${most}`, this);
    return Number(this.value);
  }
}

export class OperandReader {
  private readonly scanner: Scanner;
  private readonly names: RegisterNames;
  private readonly symbols: SymbolLookup;

  constructor(scanner: Scanner, names: RegisterNames, symbols: SymbolLookup) {
    this.scanner = scanner;
    this.names = names;
    this.symbols = symbols;
  }

  /** Up to the end, or the `::` of a dual instruction. Commas are optional. */
  readInto(operands: WrittenOperand[]): void {
    const { scanner } = this;
    while (!scanner.isAtEnd && !scanner.sees('::')) {
      const operand = this.read(true);
      const last = operands.at(-1);
      if (operand.kind !== 'call') operands.push(operand);
      else if (last?.kind === 'calls') Object.assign(last, { end: operand.end, items: [...last.items, operand] });
      else operands.push(this.make('calls', operand.start, { items: [operand] }));
      if (!scanner.take(',') && operand.kind === 'call' && (scanner.next === '&' || scanner.next === '|'))
        scanner.advance(1);
    }
  }

  /** Between the bars of `|x|` there are no binary operators. */
  private read(takesRegisters: boolean, isInBars = false): WrittenOperand {
    const { scanner } = this;
    const start = scanner.position;
    scanner.enter();
    const operand = this.readNamed(takesRegisters, isInBars) ?? this.readPunctuated(takesRegisters);
    scanner.leave();
    if (operand) return operand;
    scanner.rewind(start);
    const value = (isInBars ? readPrimary : readExpression)(scanner, this.symbols);
    const integer = new WrittenOperand('integer', scanner, start);
    integer.value = value;
    return integer;
  }

  private readPunctuated(takesRegisters: boolean): WrittenOperand | undefined {
    const { scanner } = this;
    const { next, position: start } = scanner;
    if (scanner.take('[')) {
      const items = this.readItems(']', takesRegisters);
      const tuple = this.names.joined(items.map((item) => item.registers[0]));
      return this.make('list', start, { items, registers: tuple ? [tuple] : NONE });
    }
    if (takesRegisters && scanner.take('{')) return this.readHwregFields(start);
    if (takesRegisters && scanner.take('|')) {
      const operand = this.read(true, true);
      scanner.expect('|');
      operand.modifiers |= SrcMods.abs;
      return operand;
    }
    if (next === '"' && !takesRegisters && scanner.match(STRING)) return this.make('word', start, {});
    const isNegated = scanner.take('-');
    const float = scanner.match(FLOAT);
    if (float !== undefined) return this.make('float', start, { value: floatOf(float) * (isNegated ? -1 : 1) });
    if (!isNegated || !takesRegisters || scanner.peek(/[\d(]/y)) return undefined;
    const operand = this.read(true);
    if (operand.registers.length === 0 && operand.modifiers === 0) return undefined;
    operand.modifiers ^= SrcMods.neg;
    return operand;
  }

  private readNamed(takesRegisters: boolean, isInBars: boolean): WrittenOperand | undefined {
    const { scanner, symbols } = this;
    const start = scanner.position;
    const text = scanner.next === '.' && scanner.peek(FLOAT) ? undefined : scanner.identifier();
    if (text === undefined) return undefined;
    const name = text.toLowerCase();
    // A symbol such as `S1` keeps its meaning: the assembler knows registers only in lower case.
    if (takesRegisters && (name === text || symbols(text) === undefined)) {
      const registers = this.names.read(name, start, scanner, symbols);
      if (registers) {
        const operand = new WrittenOperand('register', scanner, start);
        operand.name = name;
        operand.registers = registers;
        return operand;
      }
    }
    if (!scanner.sees('::') && scanner.take(':')) {
      const valueStart = scanner.position;
      const dimension = scanner.match(/[123]d\w*/iy)?.toLowerCase();
      const item = dimension ? this.make('word', valueStart, { name: dimension }) : this.read(false);
      return this.make('keyword', start, { name, items: [item] });
    }
    if (scanner.next === '(' && !isFunctionName(text)) return this.readCall(name, start);
    if (scanner.next === '(' || scanner.next === '@' || (!isInBars && seesOperator(scanner))) {
      scanner.rewind(start);
      return undefined;
    }
    const value = symbols(text);
    return typeof value === 'object'
      ? this.make('register', start, { registers: value })
      : this.make('word', start, { name, value });
  }

  private readCall(name: string, start: number): WrittenOperand {
    this.scanner.advance(1);
    if (!Object.hasOwn(WRAPPERS, name)) return this.make('call', start, { items: this.readItems(')', false), name });
    const operand = this.read(true);
    this.scanner.expect(')');
    operand.modifiers |= WRAPPERS[name]!;
    return operand;
  }

  /** `{id: 1, size: 4}` is `hwreg(1, 0, 4)`. */
  private readHwregFields(start: number): WrittenOperand {
    const fields = this.readItems('}', false);
    const stray = fields.find(({ kind, name }) => kind !== 'keyword' || !Object.hasOwn(HWREG_FIELDS, name));
    if (stray) throw new AsmError('Expected id:, offset: or size:', stray);
    const items = Object.entries(HWREG_FIELDS).map(
      ([key, value]) => fields.find(({ name }) => name === key)?.items[0] ?? this.make('integer', start, { value }),
    );
    return this.make('call', start, { name: 'hwreg', items });
  }

  private readItems(closer: string, takesRegisters: boolean): WrittenOperand[] {
    const items: WrittenOperand[] = [];
    if (this.scanner.take(closer)) return items;
    do items.push(this.read(takesRegisters));
    while (this.scanner.take(','));
    this.scanner.expect(closer);
    return items;
  }

  private make(kind: Kind, start: number, fields: Partial<WrittenOperand>): WrittenOperand {
    return Object.assign(new WrittenOperand(kind, this.scanner, start), fields);
  }
}

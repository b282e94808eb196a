// Changes the parts of an instruction that only MIR writes down. The rest of the line keeps its spelling.
import type { MachineInstr } from '../../mir/machine-function.ts';
import type { MemoryOperand } from '../../mir/memory-operand.ts';
import type { InstrPart, MachineOperand, RegisterOperand, VirtualOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { Span, TextEdit } from '../../text/source.ts';
import { replaceSpan } from './lines.ts';
import { commaAfter, printMemOperand, printOperand } from './print.ts';

export type FlagName = 'implicit' | 'internal' | 'dead' | 'killed' | 'undef' | 'debug-use' | 'renamable';

export class InstrEditor {
  private readonly line: number;
  private readonly operation: ParsedInstr;
  private readonly edits: TextEdit[];

  /** It adds to `edits`. */
  constructor({ line, operation }: MachineInstr, edits: TextEdit[]) {
    this.line = line;
    this.operation = operation;
    this.edits = edits;
  }

  setFlag(operand: RegisterOperand, flag: FlagName): void {
    const { start, end } = this.operation.spanOf(operand.flagsSpan);
    const renamable = flag === 'killed' && operand.isRenamable && spanOfFlag(this.operation, operand, 'renamable');
    this.insert(flag === 'implicit' ? start : renamable ? renamable.start : end, `${flag} `);
  }

  /** The operand must have the flag. */
  clearFlag(operand: RegisterOperand, flag: FlagName): void {
    this.clearInstrFlag(spanOfFlag(this.operation, operand, flag));
  }

  /** An instruction's flag, such as `nsw`. */
  clearInstrFlag({ start, end }: Span): void {
    this.write({ start, end: end + this.operation.text.slice(end).search(/\S/) }, '');
  }

  /** A class, a bank or `_`. */
  setRegClass(operand: VirtualOperand, name: string): void {
    if (operand.registerClass) this.write(operand.registerClass, name);
    else this.append(operand.valueSpan, `:${name}`);
  }

  setType(operand: VirtualOperand, type: string): void {
    if (operand.type) this.write(operand.type, type);
    else this.append(operand, `(${type})`);
  }

  /** The operand must have an index. */
  setSubReg({ subregister }: VirtualOperand, name: string): void {
    this.write(subregister!, name);
  }

  /** The operand must have a `tied-def`. */
  untie(operand: RegisterOperand): void {
    const { end } = this.operation.spanOf(operand);
    this.write({ start: this.operation.text.lastIndexOf('(', end - 1), end }, '');
  }

  /** Before an operand right of the opcode, or else after all. */
  addOperands(added: readonly MachineOperand[], before?: MachineOperand): void {
    const { operation } = this;
    const text = added.map((operand) => printOperand(operand)).join(', ');
    if (before) return this.insert(operation.spanOf(before).start, `${text}, `);
    const { operandsEnd, opcodeWord } = operation;
    this.insert(operandsEnd, `${operandsEnd > opcodeWord.end ? ',' : ''} ${text}${commaAfter(operation)}`);
  }

  /** Of those right of the opcode. Each goes with the comma before it or, at the start, after it. */
  removeOperands(unwanted: readonly MachineOperand[]): void {
    const { operation } = this;
    const all = operation.operands.filter((operand) => !operation.isBeforeOpcode(operand));
    const spans = all.map((operand) => operation.spanOf(operand));
    const firstKept = all.findIndex((operand) => !unwanted.includes(operand));
    for (const [index, { start, end }] of spans.entries()) {
      if (index < firstKept) this.write({ start, end: spans[index + 1]!.start }, '');
      else if (unwanted.includes(all[index]!))
        this.write({ start: (spans[index - 1] ?? operation.opcodeWord).end, end }, '');
    }
  }

  /** For an instruction that has none. */
  addMemOperand(access: MemoryOperand): void {
    this.append(this.operation, ` :: ${printMemOperand(access)}`);
  }

  setAccess(access: MemoryOperand, verb: 'load' | 'store'): void {
    const text = this.operation.textOf(access).replace(/\b(?:load\s+store|load|store)\b/, verb);
    this.write(access, text.replace(/(?<=\s)(?:from|into|on)(?=\s)/, verb === 'load' ? 'from' : 'into'));
  }

  /** The operand must name one. */
  setAddrSpace(access: MemoryOperand, space: number): void {
    this.write(access, this.operation.textOf(access).replace(/(?<=, *addrspace\s+)\d+/, `${space}`));
  }

  setSize({ size }: MemoryOperand, type: string): void {
    this.write(size, type);
  }

  /** For a repair of text that llc's parser does not read, and that no operand describes. */
  write(part: InstrPart, text: string): void {
    this.edits.push(replaceSpan(this.line, this.operation.spanOf(part), text));
  }

  private insert(column: number, text: string): void {
    this.write({ start: column, end: column }, text);
  }

  private append(part: InstrPart, text: string): void {
    this.insert(this.operation.spanOf(part).end, text);
  }
}

/** The operand must have the flag. */
export function spanOfFlag(operation: ParsedInstr, operand: RegisterOperand, flag: FlagName): Span {
  const at = operation.textOf(operand.flagsSpan).search(`(?<![\\w-])${flag}(?![\\w-])`);
  const start = operation.spanOf(operand).start + at;
  return { start, end: start + flag.length };
}

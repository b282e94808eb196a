// The string of an INLINEASM as AsmPrinter hands it to the assembler, and the way back to the line of MIR.
import { unescape } from '../../ir/names.ts';
import { inlineAsmOperands } from '../../mir/inline-asm.ts';
import type { MachineOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { hex } from '../../target/immediates/named-numbers.ts';
import type { Position, Range, Span, Word } from '../../text/source.ts';
import { ENCODABLE_VGPRS, printRegister } from '../asm/registers.ts';
import { AsmError } from '../asm/scanner.ts';

const TOKEN = /\\(?:\\|[\da-fA-F]{2})|\$(?:\d+|\{[^}]*\}|.?)|./gs;
const PLACEHOLDER = /^\$(?:(\d+)|\{(\d+)(?::(\w))?\})$/;
const SPECIALS: Readonly<Record<string, string>> = { $$: '$', '${:uid}': '0', '${:comment}': ';', '${:private}': '.L' };

export class InlineAsmText {
  /** With the operands put in. A virtual register stands as `${0}`. */
  readonly lines: readonly string[];
  /** llc leaves the quotes off a single word. */
  readonly isQuoted: boolean;
  /** For each character of `lines` and each line's end, the column of the escape or placeholder that it comes from. */
  private readonly columns: number[] = [];
  private readonly lineStarts: number[] = [];

  /** Throws an AsmError for a placeholder that has no value. */
  constructor(operation: ParsedInstr, string: Word) {
    this.isQuoted = operation.text[string.start] === '"';
    const [start, end] = [string.start + Number(this.isQuoted), string.end - Number(this.isQuoted)];
    const operands = inlineAsmOperands(operation);
    let text = '';
    for (const { 0: token, index } of operation.text.slice(start, end).matchAll(TOKEN)) {
      const word = { text: token, start: start + index, end: start + index + token.length };
      const piece = token.startsWith('$') ? (SPECIALS[token] ?? printPlaceholder(word, operands)) : unescape(token);
      text += piece;
      while (this.columns.length < text.length) this.columns.push(word.start);
    }
    this.columns.push(end);
    this.lines = text.split(/[\r\n]/);
    let offset = 0;
    for (const line of this.lines) {
      this.lineStarts.push(offset);
      offset += line.length + 1;
    }
  }

  /** The columns of the line of MIR that a range of `lines` comes from. It splits no placeholder. */
  spanOf(range: Range): Span {
    const { columns } = this;
    const offsetOf = ({ line, character }: Position): number =>
      Math.min((this.lineStarts[line] ?? Infinity) + character, columns.length - 1);
    let end = offsetOf(range.end);
    while (columns[end] === columns[end - 1]) end++;
    return { start: columns[offsetOf(range.start)]!, end: columns[end]! };
  }
}

/** Assembly as it stands between the quotes. */
export function escapeAssembly(text: string): string {
  return text.replace(/[^ -~]|["$\\]/g, (character) =>
    character === '$' ? '$$' : `\\${character.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`,
  );
}

/** As AMDGPUAsmPrinter::PrintAsmOperand. */
function printPlaceholder(word: Word, operands: readonly (MachineOperand | undefined)[]): string {
  const [, plain, number = plain, modifier = 'r'] = PLACEHOLDER.exec(word.text) ?? [];
  const operand = operands[Number(number)];
  if (!operand) throw new AsmError(`There is no operand ${word.text}`, word);
  if (operand.kind === 'immediate') {
    const value = BigInt(operand.value);
    if (modifier === 'r') return value >= -16n && value <= 64n ? String(value) : hex(BigInt.asUintN(64, value));
    if (modifier === 'c' || modifier === 'n') return String(modifier === 'c' ? value : -value);
  } else if (operand.kind === 'virtual') {
    if (modifier === 'r') return `\${${Number(number)}}`;
  } else if (operand.kind !== 'physical' || operand.register.index >= ENCODABLE_VGPRS)
    throw new AsmError(`${word.text} is neither a number nor a register that an instruction can name`, word);
  else if (modifier === 'r') return printRegister(operand.register);
  throw new AsmError(`llc has no modifier '${modifier}' for this operand`, word);
}

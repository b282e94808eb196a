import type { MachineBasicBlock, MachineInstr, Origin } from '../../mir/machine-function.ts';
import type { MachineOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { OpcodeName } from '../../target/names.ts';
import { rangeOn, type Range, type Span, type TextEdit } from '../../text/source.ts';
import { deleteInstruction, indentOf, insertAfter, insertBefore, insertLinesBelow, replaceSpan } from './lines.ts';
import { printInstruction, printOperand, commaAfter, newMemoryOf, trailerOf } from './print.ts';

/** The origin of the instructions that are statements of a MIR body. It follows its function through patches. */
export class MirOrigin implements Origin {
  lines: readonly string[];
  readonly bundleEnds = new Map<MachineInstr, number>();

  constructor(lines: readonly string[]) {
    this.lines = lines;
  }

  rangeOf({ line }: MachineInstr, part: Span): Range {
    return rangeOn(line, part);
  }

  print(this: void, operation: ParsedInstr): string {
    return printInstruction(operation);
  }

  insertBefore(instruction: MachineInstr, added: readonly ParsedInstr[]): TextEdit {
    return insertBefore(this, instruction, added.map(this.print));
  }

  insertAfter(instruction: MachineInstr, added: readonly ParsedInstr[]): TextEdit {
    return insertAfter(this, instruction, added.map(this.print));
  }

  insertAtStart(block: MachineBasicBlock, added: readonly ParsedInstr[]): TextEdit {
    const [first] = block.instructions;
    if (first) return this.insertBefore(first, added);
    const indent = indentOf(this, block.lastLine) + (block.lastLine === block.line ? '  ' : '');
    const texts = added.map((operation) => indent + printInstruction(operation));
    return insertLinesBelow(this, block.lastLine, texts);
  }

  remove(instruction: MachineInstr): TextEdit {
    return deleteInstruction(this, instruction);
  }

  replace({ line, operation }: MachineInstr, replacement: ParsedInstr): TextEdit {
    if (replacement.text !== '') return replaceSpan(line, operation, printInstruction(replacement));
    const { start, operandsEnd, flags } = operation;
    const comma = replacement.operands.length > 0 ? commaAfter(operation) : '';
    if (newMemoryOf(replacement).length === 0)
      return replaceSpan(line, { start, end: operandsEnd }, printInstruction(replacement, flags, comma));
    return replaceSpan(line, operation, printInstruction(replacement, flags, comma + trailerOf(operation)));
  }

  replaceOpcode({ line, operation }: MachineInstr, name: OpcodeName): TextEdit {
    return replaceSpan(line, operation.opcodeWord, name);
  }

  replaceOperand({ line, operation }: MachineInstr, old: MachineOperand, replacement: MachineOperand): TextEdit {
    return replaceSpan(line, operation.spanOf(old), printOperand(replacement, operation.isBeforeOpcode(old)));
  }
}

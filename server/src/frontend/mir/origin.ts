import type { MachineBasicBlock, MachineInstr, Origin } from '../../mir/machine-function.ts';
import type { MachineOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { rangeOn, type Range, type Span, type TextEdit } from '../../text/source.ts';
import { deleteInstruction, indentOf, insertAfter, insertBefore, insertLinesBelow, replaceSpan } from './lines.ts';
import { printInstruction, printOperand } from './print.ts';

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

  print(operation: ParsedInstr): string {
    return printInstruction(operation);
  }

  insertBefore(instruction: MachineInstr, added: readonly ParsedInstr[]): TextEdit {
    return insertBefore(this, instruction, added.map(printInstruction));
  }

  insertAfter(instruction: MachineInstr, added: readonly ParsedInstr[]): TextEdit {
    return insertAfter(this, instruction, added.map(printInstruction));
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

  /** The debug location and the memory operands stay. */
  replace({ line, operation }: MachineInstr, replacement: ParsedInstr): TextEdit {
    const { start, opcodeWord, operandsEnd, text } = operation;
    const hasAnnotation = /^\s*,?\s*[a-z]/.test(text.slice(operandsEnd));
    const needsComma = hasAnnotation && operandsEnd === opcodeWord.end && replacement.operands.length > 0;
    const end = replacement.text === '' ? operandsEnd : operation.end;
    return replaceSpan(
      line,
      { start, end },
      printInstruction(replacement) + (needsComma && end === operandsEnd ? ',' : ''),
    );
  }

  replaceOperand({ line, operation }: MachineInstr, old: MachineOperand, replacement: MachineOperand): TextEdit {
    return replaceSpan(line, old, printOperand(replacement, old.start < operation.opcodeWord.start));
  }
}

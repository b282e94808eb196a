// Where the instructions of an expanded function are written: in a string, or as the statements that they copy.
import type { MachineBasicBlock, MachineInstr, Origin } from '../../mir/machine-function.ts';
import type { MachineOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { OpcodeName } from '../../target/names.ts';
import { rangeOn, type Range, type Span, type TextEdit } from '../../text/source.ts';
import { EditRefused } from '../asm/origin.ts';
import { printInstruction } from '../mir/print.ts';
import type { AssembledBody } from './body.ts';
import { escapeAssembly } from './text.ts';

interface InString {
  readonly body: AssembledBody;
  /** Of the body's own function. */
  readonly inner: MachineInstr;
}

export class ExpandedOrigin implements Origin {
  /** For each instruction, the statement that it copies, or the INLINEASM that holds it. */
  readonly hosts = new Map<MachineInstr, MachineInstr>();
  readonly inStrings = new Map<MachineInstr, InString>();
  /** How to insert at the start of a block that has no instruction. */
  readonly blockStarts = new Map<MachineBasicBlock, (added: readonly ParsedInstr[]) => TextEdit>();

  rangeOf(instruction: MachineInstr, part: Span): Range {
    const { body, inner } = this.inStrings.get(instruction) ?? {};
    return body
      ? rangeOn(instruction.line, body.text.spanOf(inner!.range(part)))
      : this.hostOf(instruction).range(part);
  }

  print(operation: ParsedInstr): string {
    return printInstruction(operation);
  }

  /** What goes before or after all of a string is a statement beside it, where llc's later passes see it. */
  insertBefore(instruction: MachineInstr, added: readonly ParsedInstr[]): TextEdit {
    const { inner } = this.inStrings.get(instruction) ?? {};
    const isFirst = inner?.index === 0 && inner.block.index === 0 && inner.block.predecessors.length === 0;
    return this.write(instruction, (own) => own.origin.insertBefore(own, added), isFirst);
  }

  insertAfter(instruction: MachineInstr, added: readonly ParsedInstr[]): TextEdit {
    const { inner } = this.inStrings.get(instruction) ?? {};
    const isLast = inner !== undefined && !inner.next && !inner.block.next;
    return this.write(instruction, (own) => own.origin.insertAfter(own, added), isLast);
  }

  insertAtStart(block: MachineBasicBlock, added: readonly ParsedInstr[]): TextEdit {
    const [first] = block.instructions;
    return first ? this.insertBefore(first, added) : this.blockStarts.get(block)!(added);
  }

  remove(instruction: MachineInstr): TextEdit {
    return this.write(instruction, (own) => own.origin.remove(own));
  }

  replace(instruction: MachineInstr, replacement: ParsedInstr): TextEdit {
    return this.rewrite(instruction, (own) => own.origin.replace(own, replacement));
  }

  replaceOpcode(instruction: MachineInstr, name: OpcodeName): TextEdit {
    return this.rewrite(instruction, (own) => own.origin.replaceOpcode(own, name));
  }

  replaceOperand(instruction: MachineInstr, old: MachineOperand, replacement: MachineOperand): TextEdit {
    return this.rewrite(instruction, (own) => own.origin.replaceOperand(own, old, replacement));
  }

  private hostOf(instruction: MachineInstr): MachineInstr {
    return this.hosts.get(instruction)!;
  }

  private rewrite(instruction: MachineInstr, editOf: (own: MachineInstr) => TextEdit): TextEdit {
    if (this.inStrings.has(instruction) && instruction.operation.hasVirtualRegisters)
      throw new EditRefused('the instruction has a register that is not allocated yet');
    return this.write(instruction, editOf);
  }

  private write(instruction: MachineInstr, editOf: (own: MachineInstr) => TextEdit, isBeside = false): TextEdit {
    const inString = this.inStrings.get(instruction);
    if (!inString || isBeside) return editOf(this.hostOf(instruction));
    const { text } = inString.body;
    if (!text.isQuoted) throw new EditRefused('the text of the INLINEASM has no quotes');
    const { range, newText } = editOf(inString.inner);
    return { range: rangeOn(instruction.line, text.spanOf(range)), newText: escapeAssembly(newText) };
  }
}

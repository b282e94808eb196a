// What a fix is, and how one that changes instructions is built.
import { operandOf, type OperandLike } from '../mir/build-mi.ts';
import type { MachineBasicBlock, MachineFunction, MachineInstr, Origin } from '../mir/machine-function.ts';
import { PhysicalOperand, VirtualOperand, type MachineOperand, type RegisterOperand } from '../mir/operand.ts';
import type { ParsedInstr } from '../mir/parsed-instr.ts';
import type { OpcodeName } from '../target/names.ts';
import type { Register } from '../target/register.ts';
import type { TextEdit } from '../text/source.ts';
import { InstrEditor } from '../frontend/mir/instr-editor.ts';
import { MirOrigin } from '../frontend/mir/origin.ts';
import { EditRefused } from '../frontend/asm/origin.ts';
import { BlockEditor } from '../frontend/mir/block-editor.ts';

export interface FixOptions {
  /** It adds safety and keeps the meaning, so a plain `fix` and fix-all apply it. */
  readonly isSafe?: boolean;
  /** It stays right beside the other such fixes of its group. Otherwise the function is analysed again after it. */
  readonly isIndependent?: boolean;
  /** It changes text that other functions, or other places in this one, are made from. So it is applied alone. */
  readonly isFileWide?: boolean;
  /** Fixes of one function that share a key are one fix, offered by several findings. */
  readonly key?: string;
}

export interface Fix extends FixOptions {
  readonly title: string;
  /** Computed only when asked for. The lines are the function's own. */
  readonly edits: () => readonly TextEdit[];
}

export type BuildFix = (fix: FixBuilder) => unknown;

/** `build` runs when the edits are asked for. */
export function buildFix(title: string, build: BuildFix, options?: FixOptions): Fix {
  return { ...options, title, edits: () => editsOf(build) };
}

export function editsOf(build: BuildFix): TextEdit[] {
  const builder = new FixBuilder();
  build(builder);
  return builder.edits;
}

/**
 * Changes the instruction that `at` last named, as MachineIRBuilder does. It writes through that instruction's
 * origin, so it knows no syntax. New instructions come from `buildMI`.
 */
export class FixBuilder {
  readonly edits: TextEdit[] = [];
  private instruction!: MachineInstr;

  at(instruction: MachineInstr): this {
    this.instruction = instruction;
    return this;
  }

  /** Within the instruction's bundle, if it is in one. */
  insertBefore(...added: readonly ParsedInstr[]): this {
    return added.length === 0 ? this : this.add(this.instruction.origin.insertBefore(this.instruction, added));
  }

  /** After a bundle's last member they land outside the bundle. */
  insertAfter(...added: readonly ParsedInstr[]): this {
    return added.length === 0 ? this : this.add(this.instruction.origin.insertAfter(this.instruction, added));
  }

  /** Before the block's instruction with this index, or at its end. It needs no `at`. */
  insertInto(fn: MachineFunction, block: MachineBasicBlock, index: number, ...added: readonly ParsedInstr[]): this {
    const [above, below] = [block.instructions[index - 1], block.instructions[index]];
    if (below) return this.at(below).insertBefore(...added);
    if (above) return this.at(above).insertAfter(...added);
    return added.length === 0 ? this : this.add(fn.origin.insertAtStart(block, added));
  }

  /** Its flags and debug location stay, and its memory operands unless the replacement has some. */
  replace(replacement: ParsedInstr): this {
    return this.add(this.instruction.origin.replace(this.instruction, replacement));
  }

  erase(): this {
    return this.add(this.instruction.origin.remove(this.instruction));
  }

  /** For an opcode with the same operands. */
  setOpcode(name: OpcodeName): this {
    return this.add(this.instruction.origin.replaceOpcode(this.instruction, name));
  }

  setOperand(operand: MachineOperand, value: OperandLike): this {
    return this.add(this.instruction.origin.replaceOperand(this.instruction, operand, operandOf(value)));
  }

  /** A string is a virtual register's name. The operand's flags and suffixes stay. */
  setReg(operand: RegisterOperand, register: Register | string): this {
    const isVirtual = typeof register === 'string';
    return this.setOperand(
      operand,
      isVirtual ? new VirtualOperand(operand, register) : new PhysicalOperand(operand, register, register),
    );
  }

  /** The instruction's flags, classes, implicit operands and memory operands. Other syntaxes have none to edit. */
  get mir(): InstrEditor {
    requireMir(this.instruction.origin);
    return new InstrEditor(this.instruction, this.edits);
  }

  /** Successors, live-ins and new blocks, which are MIR's alone too. It needs no `at`. */
  inBlock(fn: MachineFunction, block: MachineBasicBlock): BlockEditor {
    requireMir(fn.origin);
    return new BlockEditor(fn, block, this.edits);
  }

  /** Edits that are worked out already, such as those of a move or of the header. */
  add(...edits: readonly TextEdit[]): this {
    for (const edit of edits) this.edits.push(edit);
    return this;
  }
}

function requireMir(origin: Origin): void {
  if (!(origin instanceof MirOrigin)) throw new EditRefused('it can be written only in MIR');
}

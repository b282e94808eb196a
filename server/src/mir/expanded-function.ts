import { MachineFunction, type FunctionCode, type MachineInstr } from './machine-function.ts';

/** A function with the instructions of its inline assembly in the place of each INLINEASM that could be read. */
export class ExpandedFunction extends MachineFunction {
  /** As the file has it, and as llc sees it. */
  readonly written: MachineFunction;
  private readonly hosts: ReadonlyMap<MachineInstr, MachineInstr>;
  private readonly writtenNumbers: ReadonlyMap<number, number>;

  constructor(
    written: MachineFunction,
    code: FunctionCode,
    hosts: ReadonlyMap<MachineInstr, MachineInstr>,
    writtenNumbers: ReadonlyMap<number, number>,
  ) {
    super(written, written.isa, code);
    this.written = written;
    this.hosts = hosts;
    this.writtenNumbers = writtenNumbers;
  }

  /** The instruction of `written` that it copies, or the INLINEASM that holds it. */
  hostOf(instruction: MachineInstr): MachineInstr {
    return this.hosts.get(instruction)!;
  }

  isInString(instruction: MachineInstr): boolean {
    return this.hostOf(instruction).operation !== instruction.operation;
  }

  /** A branch in a string cuts its block into several. */
  writtenNumberOf(block: number): number {
    return this.writtenNumbers.get(block) ?? block;
  }
}

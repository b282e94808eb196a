import {
  perFunction,
  type MachineBasicBlock,
  type MachineInstr,
  type MachineFunction,
} from '../mir/machine-function.ts';
import { isRegisterOperand, type RegisterOperand, type BlockReference } from '../mir/operand.ts';
import type { ParsedInstr } from '../mir/parsed-instr.ts';
import type { Span } from '../text/source.ts';

/** Spans the value and its block. */
export class PhiInput implements Span {
  readonly value: RegisterOperand;
  readonly block: BlockReference;
  private readonly operation: ParsedInstr;

  constructor(operation: ParsedInstr, value: RegisterOperand, block: BlockReference) {
    this.operation = operation;
    this.value = value;
    this.block = block;
  }

  // To find a column takes a walk along the line.
  get start(): number {
    return this.operation.spanOf(this.value).start;
  }
  get end(): number {
    return this.operation.spanOf(this.block).end;
  }
}

/** The PHIs at the top of the block. */
export function phisOf({ instructions }: MachineBasicBlock): MachineInstr[] {
  const end = instructions.findIndex(({ opcode }) => !opcode.isPhi);
  return instructions.slice(0, end < 0 ? undefined : end);
}

/** The well-formed pairs. */
export function phiInputsOf({ operation }: MachineInstr): PhiInput[] {
  const { operands } = operation;
  const inputs: PhiInput[] = [];
  for (let index = 1; index < operands.length; index += 2) {
    const [value, block] = [operands[index], operands[index + 1]];
    if (isRegisterOperand(value) && block?.kind === 'block') inputs.push(new PhiInput(operation, value, block));
  }
  return inputs;
}

export const firstPhiOf = perFunction((fn) =>
  fn.hasVirtualRegisters && fn.opcodes.some(({ isPhi }) => isPhi)
    ? fn.instructions.find(({ opcode }) => opcode.isPhi)
    : undefined,
);

/** As llc sees it: `noPhis: false` counts too. */
export function hasPhis(fn: MachineFunction): boolean {
  return fn.info.noPhis === false || firstPhiOf(fn) !== undefined;
}

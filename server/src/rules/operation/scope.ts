import {
  virtualRegistersOf,
  type RegisterAttributes,
  type VirtualRegisters,
} from '../../analysis/virtual-registers.ts';
import type { MachineFunction } from '../../mir/machine-function.ts';
import type { VirtualOperand } from '../../mir/operand.ts';
import { recording } from '../../mir/reads.ts';
import { localNamesOf, type LocalNames } from '../../ir/module.ts';
import type { FunctionContext } from '../rule.ts';

/** What a check of an instruction may read in one version of its function. */
export class Scope {
  readonly context: FunctionContext;
  readonly fn: MachineFunction;
  private registers: VirtualRegisters | undefined;

  constructor(context: FunctionContext) {
    this.context = context;
    this.fn = context.fn;
  }

  /** Of an operand of the instruction in hand. No read is recorded: `InstrCache` follows each register's attributes. */
  registerOf({ name }: VirtualOperand): RegisterAttributes {
    return (
      (this.registers ??= recording(undefined, () => virtualRegistersOf(this.fn))).get(name) ?? unknownRegister(name)
    );
  }

  /** Undefined when the file has IR that lacks this function. */
  get irNames(): LocalNames | undefined {
    const { ir, hasIr } = this.context;
    return ir || !hasIr ? localNamesOf(ir) : undefined;
  }
}

/** Completion and fixes verify instructions that are not in the function yet. Nothing is concluded of a new register. */
function unknownRegister(name: string): RegisterAttributes {
  const classAndType = { className: undefined, registerClass: undefined, type: undefined };
  return { ...classAndType, name, isUncertain: true, isDeclared: false, isDefined: false };
}

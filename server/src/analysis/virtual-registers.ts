import { perFunction, type MachineInstr } from '../mir/machine-function.ts';
import type { VirtualOperand } from '../mir/operand.ts';
import type { RegisterDeclaration } from '../mir/function-info.ts';

export interface Occurrence {
  readonly instruction: MachineInstr;
  readonly operand: VirtualOperand;
}

export interface VirtualRegister {
  /** Without the `%`. */
  readonly name: string;
  /** Both in the order of the text. */
  readonly defs: Occurrence[];
  readonly uses: Occurrence[];
  /** Its row under the header's `registers:`. */
  declaration: RegisterDeclaration | undefined;
  /** The first class, bank or `_` that it is given anywhere. */
  className: string | undefined;
  /** The first GlobalISel type that it is given. */
  type: string | undefined;
  /** A broken line names it, and may define or annotate it. */
  isUncertain: boolean;
}

/** Every virtual register that the function declares or names. */
export const virtualRegistersOf = perFunction((fn): ReadonlyMap<string, VirtualRegister> => {
  const registers = new Map<string, VirtualRegister>();
  const named = (name: string): VirtualRegister => {
    let register = registers.get(name);
    if (!register) {
      register = {
        name,
        defs: [],
        uses: [],
        declaration: undefined,
        className: undefined,
        type: undefined,
        isUncertain: false,
      };
      registers.set(name, register);
    }
    return register;
  };

  for (const row of fn.info.virtualRegisters) {
    const register = named(row.name);
    register.declaration ??= row;
    register.className ??= row.registerClass?.value;
  }
  for (const instruction of fn.instructions) {
    const { operation } = instruction;
    if (operation.partial) for (const name of operation.partial.virtualNames) named(name).isUncertain = true;
    if (!operation.hasVirtualRegisters) continue;
    for (const operand of operation.operands) {
      if (operand.kind !== 'virtual') continue;
      const register = named(operand.name);
      (operand.isDef ? register.defs : register.uses).push({ instruction, operand });
      register.className ??= operand.registerClass?.text;
      register.type ??= operand.type?.text;
    }
  }
  return registers;
});

// llc renumbers registers, blocks and stack objects when it prints a function, so two versions may spell one
// instruction differently. Every naming here is one to one: a wrong guess can fail to match, but hides nothing.
import { virtualRegistersOf } from '../virtual-registers.ts';
import type { MachineFunction } from '../../mir/machine-function.ts';
import { isRegisterOperand, type MachineOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';

export interface Naming {
  readonly fn: MachineFunction;
  readonly isAsWritten?: boolean;
  register(name: string): string;
  block(number: number): number;
  stack(number: number): number;
}

/** Enough to tell apart the registers of any but the most repetitive code. */
const ROUNDS = 6;

export function asWritten(fn: MachineFunction): Naming {
  return { fn, isAsWritten: true, register: (name) => name, block: (number) => number, stack: (number) => number };
}

/** As llc would print it: everything is numbered in the order of its first mention. */
export function asPrinted(fn: MachineFunction): Naming {
  const names = [...virtualRegistersOf(fn).keys()];
  const numbers = new Map(names.map((name, index) => [name, /^\d+$/.test(name) ? String(index) : name]));
  const stack = [...fn.info.objects.stack.keys()];
  return {
    fn,
    register: (name) => numbers.get(name)!,
    block: (number) => fn.blockByNumber.get(number)?.index ?? -1,
    stack: (number) => stack.indexOf(number),
  };
}

/** Names each register after the instructions that mention it, whatever their order. */
export function byRole(fn: MachineFunction): Naming {
  const printed = asPrinted(fn);
  const registers = [...virtualRegistersOf(fn).values()];
  let colours = new Map<string, number>();
  for (let round = 0; round < ROUNDS; round++) {
    const naming = { ...printed, register: (name: string) => String(colours.get(name)) };
    const hashes = new Map(fn.instructions.map((each) => [each, hashOf(keyOf(each.operation, naming))]));
    const colourOf = ({ defs, uses }: (typeof registers)[number]): number =>
      [...defs, ...uses].reduce((sum, { instruction, operand }) => {
        const position = instruction.operation.operands.indexOf(operand);
        return instruction.opcode.isDebug ? sum : (sum + hashOf(`${hashes.get(instruction)} ${position}`)) | 0;
      }, 0);
    colours = new Map(registers.map((register) => [register.name, colourOf(register)]));
  }
  const counts = new Map<number, number>();
  const names = new Map<string, string>();
  for (const [name, colour] of colours) {
    counts.set(colour, (counts.get(colour) ?? 0) + 1);
    names.set(name, `${colour}#${counts.get(colour)}`);
  }
  return { ...printed, register: (name) => names.get(name)! };
}

/** Equal for instructions that do the same, whatever their flags, classes, memory operands and layout. */
export function keyOf(operation: ParsedInstr, naming: Naming): string {
  if (operation.isBroken) return operation.textOf(operation).replace(/\b(?:killed|dead|undef)\s|\s/g, '');
  let key = operation.opcode.name;
  for (const operand of operation.operands) {
    const role = !isRegisterOperand(operand) ? '' : (operand.isDef ? '=' : '') + (operand.isImplicit ? '~' : '');
    key += ` ${role}${keyOfOperand(operation, operand, naming)}`;
  }
  return operation.fetchesInactive ? `${key} fi` : key;
}

function keyOfOperand(operation: ParsedInstr, operand: MachineOperand, naming: Naming): string {
  switch (operand.kind) {
    case 'virtual':
      return `%${naming.register(operand.name)}.${operand.subregister?.text ?? ''}`;
    case 'physical':
      return operand.register.name;
    case 'no-register':
      return '_';
    case 'immediate':
      return String(operand.value);
    case 'subreg':
      return String(naming.fn.isa.subregisterIndex(operand.name.text)?.id);
    case 'block':
      return `bb.${naming.block(operand.number)}`;
    case 'stack':
      return `stack.${naming.stack(operand.number)}`;
    case 'fixed-stack': {
      // Each printing reverses their numbers.
      const row = naming.fn.info.objects['fixed-stack'].get(operand.number);
      return `fixed.${row?.offset ?? 0}.${row?.size ?? 0}`;
    }
    case 'metadata':
      return '!';
    default:
      return operation.textOf(operand).replaceAll(' ', '');
  }
}

/** FNV-1a */
function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash ^ (hash >>> 15);
}

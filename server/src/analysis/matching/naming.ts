// llc renumbers registers, blocks and stack objects when it prints a function, so two versions may spell one
// instruction differently. Every naming here is one to one: a wrong guess can fail to match, but hides nothing.
import { virtualRegistersOf, type VirtualRegister } from '../virtual-registers.ts';
import type { MachineFunction, MachineInstr } from '../../mir/machine-function.ts';
import { isRegisterOperand, type MachineOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { forEachInSteps, type Steps } from '../../support/in-steps.ts';

export interface Naming {
  readonly fn: MachineFunction;
  readonly register: (name: string) => string;
  readonly block: (number: number) => number;
  readonly stack: (number: number) => number;
}

/** Enough to tell apart the registers of any but the most repetitive code. */
const ROUNDS = 6;

export function asWritten(fn: MachineFunction): Naming {
  return { fn, register: (name) => name, block: (number) => number, stack: (number) => number };
}

/** As llc would print it: everything is numbered in the order of its first mention. */
export function asPrinted(fn: MachineFunction): Naming {
  const names = [...virtualRegistersOf(fn).keys()];
  const numbers = new Map(names.map((name, index) => [name, /^\d+$/.test(name) ? String(index) : name]));
  const stack = [...fn.info.objects.stack.keys()];
  return {
    ...byLayout(asWritten(fn)),
    register: (name) => numbers.get(name)!,
    stack: (number) => stack.indexOf(number),
  };
}

export function byLayout(naming: Naming): Naming {
  return { ...naming, block: (number) => naming.fn.blockByNumber.get(number)?.index ?? -1 };
}

/** It is not one to one, so it only tells which instructions another naming could pair. */
export function withoutNames({ fn }: Naming): Naming {
  return { fn, register: () => '', block: () => 0, stack: () => 0 };
}

/** Whether its key depends on the naming. */
export function hasNames({ hasVirtualRegisters, blocks, operands }: ParsedInstr): boolean {
  return hasVirtualRegisters || blocks.length > 0 || operands.some(({ kind }) => kind === 'stack');
}

/**
 * Names some registers of two versions after the instructions that mention them, whatever their order. One whose role
 * the other version lacks keeps its name.
 */
export function* byRole(
  namings: readonly [Naming, Naming],
  registers: readonly [readonly VirtualRegister[], readonly VirtualRegister[]],
): Steps<[Naming, Naming]> {
  const [old, now] = [yield* rolesOf(namings[0], registers[0]), yield* rolesOf(namings[1], registers[1])];
  const rename = (naming: Naming, own: Map<string, string>, others: Set<string>): Naming => ({
    ...naming,
    register: (name) => (others.has(own.get(name)!) ? own.get(name)! : naming.register(name)),
  });
  return [rename(namings[0], old, new Set(now.values())), rename(namings[1], now, new Set(old.values()))];
}

export function mentionsOf(registers: readonly VirtualRegister[]): MachineInstr[] {
  const mentions = new Set<MachineInstr>();
  for (const { defs, uses } of registers) for (const { instruction } of [...defs, ...uses]) mentions.add(instruction);
  return [...mentions];
}

/** By name. Each round hashes a register's instructions with the hashes that their registers had in the last. */
function* rolesOf(naming: Naming, registers: readonly VirtualRegister[]): Steps<Map<string, string>> {
  const places = new Map(registers.map(({ name }, place) => [name, place]));
  const blind: Naming = { ...naming, register: (name) => (places.has(name) ? '' : naming.register(name)) };
  const instructions: { hash: number; named: number[] }[] = [];
  yield* forEachInSteps(mentionsOf(registers), ({ operation, opcode }) => {
    const named = operation.operands.flatMap((each) => (each.kind === 'virtual' ? (places.get(each.name) ?? []) : []));
    if (!opcode.isDebug) instructions.push({ hash: hashOf(keyOf(operation, blind)), named });
  });
  let colours = new Int32Array(registers.length);
  for (let round = 0; round < ROUNDS; round++) {
    const [last, next] = [colours, new Int32Array(registers.length)];
    yield* forEachInSteps(instructions, ({ hash, named }) => {
      const whole = named.reduce((sum, place) => mix(sum, last[place]!), hash);
      named.forEach((place, position) => (next[place]! += mix(whole, position)));
    });
    colours = next;
  }
  const counts = new Map<number, number>();
  const roles = new Map<string, string>();
  yield* forEachInSteps(registers, ({ name }, place) => {
    const colour = colours[place]!;
    counts.set(colour, (counts.get(colour) ?? 0) + 1);
    roles.set(name, `${colour}#${counts.get(colour)}`);
  });
  return roles;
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

function hashOf(text: string): number {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = mix(hash, text.charCodeAt(at));
  return hash;
}

function mix(hash: number, value: number): number {
  const product = Math.imul(Math.imul(hash, 0x85ebca6b) + value + 1, 0x9e3779b1);
  return product ^ (product >>> 15);
}

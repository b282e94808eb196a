// Makes instructions that stand in no text yet, as LLVM's BuildMI does. An origin prints and inserts them.
import type { OpcodeName } from '../target/names.ts';
import { Register } from '../target/register.ts';
import type { Target } from '../target/target.ts';
import {
  isRegisterOperand,
  NoRegisterOperand,
  PhysicalOperand,
  RegisterFlag,
  VirtualOperand,
  type BlockReference,
  type Immediate,
  type Integer,
  type MachineOperand,
  type OperandWord,
  type RegisterOperand,
  type RegisterParts,
  type RegisterSuffixes,
  type Constant,
  type NamedReference,
} from './operand.ts';
import { ParsedInstr } from './parsed-instr.ts';
import type { MemoryOperand } from './memory-operand.ts';
import { bitsOfType } from './generic-type.ts';

export type OperandLike = MachineOperand | Register | Integer;

/**
 * The explicit operands come in the descriptor's order, and its first `defCount` are definitions. The descriptor's
 * implicit operands are added; give one of them to set its flags, such as `dead`.
 */
export function buildMI(
  target: Target,
  name: OpcodeName,
  given: readonly OperandLike[] = [],
  memory: readonly MemoryOperand[] = [],
): ParsedInstr {
  const { isa } = target;
  const opcode = isa.opcode(name);
  if (!opcode) throw new Error(`The tables have no opcode ${name}`);
  const operands: MachineOperand[] = [];
  const extra: RegisterOperand[] = [];
  for (const operand of given.map(operandOf)) {
    if (!isRegisterOperand(operand)) operands.push({ ...operand, from: 0, to: 0 });
    else if (operand.isImplicit) extra.push(withFlags(operand, operand.flags));
    else operands.push(withFlags(operand, operand.flags | (operands.length < opcode.defCount ? RegisterFlag.def : 0)));
  }
  const addImplicit = (written: Register, flags: number): void => {
    const register = written === isa.special.vcc ? target.vcc : written;
    const isDef = (flags & RegisterFlag.def) !== 0;
    const at = extra.findIndex(
      (each) => each.kind === 'physical' && each.isDef === isDef && [each.register, each.written].includes(register),
    );
    operands.push(new PhysicalOperand(unplaced(at < 0 ? flags : extra.splice(at, 1)[0]!.flags), register, written));
  };
  for (const register of opcode.implicitDefs) addImplicit(register, RegisterFlag.implicit | RegisterFlag.def);
  for (const register of opcode.implicitUses) addImplicit(register, RegisterFlag.implicit);
  const parts = {
    start: 0,
    end: 0,
    opcode: { text: name, start: 0, end: 0 },
    flags: [],
    operandsEnd: 0,
    memory,
    opensBundle: false,
  };
  return new ParsedInstr('', parts, opcode, [...operands, ...extra]);
}

export function operandOf(value: OperandLike): MachineOperand {
  if (typeof value !== 'object') return immediateOperand(value);
  return value instanceof Register ? physicalOperand(value) : value;
}

export function immediateOperand(value: Integer): Immediate {
  return { kind: 'immediate', from: 0, to: 0, value };
}

export function blockOperand({ number }: { readonly number: number }): BlockReference {
  return { kind: 'block', from: 0, to: 0, number, irName: undefined };
}

export function subRegOperand(name: string): NamedReference {
  return { kind: 'subreg', from: 0, to: 0, name: wordOf(name), offset: 0 };
}

export function integerConstant(bits: number, literal: string): Constant {
  return { kind: 'integer-constant', from: 0, to: 0, type: `i${bits}`, literal };
}

type MemOperandParts = Pick<
  MemoryOperand,
  'loads' | 'stores' | 'flags' | 'pointer' | 'offset' | 'align' | 'addressSpace'
>;

/** An access that is not atomic. `size` is a type, or `unknown-size`. */
export function memOperand(size: string, parts: Partial<MemOperandParts>): MemoryOperand {
  // prettier-ignore
  return {
    from: 0, to: 0, loads: false, stores: false, flags: [], syncScope: undefined, ordering: undefined, size: wordOf(size),
    bits: bitsOfType(size), pointer: undefined, offset: 0, align: undefined, addressSpace: 0, metadata: [], ...parts,
  };
}

/** One of `operation`'s, for another instruction. */
export function copyMemOperand(operation: ParsedInstr, access: MemoryOperand): MemoryOperand {
  return { ...access, from: 0, to: 0, spelling: operation.textOf(access) };
}

export function physicalOperand(register: Register, flags = 0): PhysicalOperand {
  return new PhysicalOperand(unplaced(flags), register, register);
}

export function virtualOperand(
  name: string,
  flags = 0,
  { subregister, registerClass, type }: { subregister?: string; registerClass?: string; type?: string } = {},
): VirtualOperand {
  const [index, annotation, typed] = [subregister, registerClass, type].map((text) =>
    text ? wordOf(text) : undefined,
  );
  const suffixes = { subregister: index, registerClass: annotation, type: typed, tiedDef: undefined };
  return new VirtualOperand(unplaced(flags, suffixes), name);
}

/** A copy with these flags in place of its own. */
export function withFlags(operand: RegisterOperand, flags: number, suffixes = operand.suffixes): RegisterOperand {
  const parts = unplaced(flags, suffixes);
  if (operand.kind === 'physical') return new PhysicalOperand(parts, operand.register, operand.written);
  return operand.kind === 'virtual' ? new VirtualOperand(parts, operand.name) : new NoRegisterOperand(parts);
}

/** The operand's register alone, as an implicit operand. */
export function implicitOperand(operand: RegisterOperand, flags = 0, tiedDef?: number): RegisterOperand {
  const suffixes = { subregister: undefined, registerClass: undefined, type: undefined, tiedDef };
  return withFlags(operand, RegisterFlag.implicit | flags, suffixes);
}

function unplaced(flags: number, suffixes?: RegisterSuffixes): RegisterParts {
  return { from: 0, to: 0, nameFrom: 0, nameTo: 0, flags, suffixes };
}

function wordOf(text: string): OperandWord {
  return { text, from: 0, to: 0 };
}

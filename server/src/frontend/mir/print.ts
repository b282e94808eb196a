// Spells instructions and operands as llc's MIR printer does.
import {
  isRegisterOperand,
  RegisterFlag,
  type Integer,
  type MachineOperand,
  type PlainOperand,
  type RegisterOperand,
  type BlockReference,
  type ObjectReference,
} from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { Word } from '../../text/source.ts';
import { REGISTER_FLAGS } from './registers.ts';
import type { MemoryOperand } from '../../mir/memory-operand.ts';

const ROLE = RegisterFlag.implicit | RegisterFlag.def;

/**
 * An instruction that was read from MIR keeps its spelling, with its memory operands and debug location. Any other
 * gets the `flags`, and the `trailer` after its operands.
 */
export function printInstruction(operation: ParsedInstr, flags: readonly Word[] = [], trailer = ''): string {
  if (operation.text !== '') return operation.textOf(operation);
  const { operands, opcode } = operation;
  const first = operands.findIndex((each) => !isRegisterOperand(each) || !each.isDef || each.isImplicit);
  const count = first < 0 ? operands.length : first;
  const texts = operands.map((operand, index) => printOperand(operand, index < count));
  const results = count > 0 ? `${texts.slice(0, count).join(', ')} = ` : '';
  const code = `${results}${flags.map(({ text }) => `${text} `).join('')}${opcode.name} ${texts.slice(count).join(', ')}`;
  const memory = newMemoryOf(operation).map(printMemOperand).join(', ');
  return code.trimEnd() + trailer + (memory && ` :: ${memory}`);
}

/** Those from `memOperand`, which stand in no text yet. */
export function newMemoryOf({ memory }: ParsedInstr): MemoryOperand[] {
  return memory.filter(({ to }) => to === 0);
}

/** What is written between the operands and the memory operands, such as `, debug-location !7`. */
export function trailerOf(operation: ParsedInstr): string {
  const { text, operandsEnd, memory, end } = operation;
  return text.slice(operandsEnd, memory[0] ? operation.spanOf(memory[0]).start : end).replace(/\s*::\s*$/, '');
}

/** A debug location follows operands after a comma, and a bare opcode without one. */
export function commaAfter({ opcodeWord, operandsEnd, text }: ParsedInstr): string {
  return operandsEnd === opcodeWord.end && /^\s*[a-z]/.test(text.slice(operandsEnd)) ? ',' : '';
}

export function printMemOperand(access: MemoryOperand): string {
  if (access.spelling) return access.spelling;
  const { loads, stores, size, pointer, offset, align, addressSpace } = access;
  const words = [
    ...access.flags.map(({ text }) => (/^(?!amdgpu)[a-z-]+$/.test(text) ? text : `"${text}"`)),
    loads && 'load',
    stores && 'store',
    size.text === 'unknown-size' ? size.text : `(${size.text})`,
    pointer && (loads && stores ? 'on' : loads ? 'from' : 'into'),
    pointer?.kind === 'word' && pointer.text.startsWith('"') && 'custom',
    pointer && printPlain(pointer) + (pointer.kind === 'global' ? '' : printOffset(offset)),
  ];
  // The flat space is named only where nothing else is known of the address.
  const space = addressSpace !== 0 || (!pointer && !align) ? `, addrspace ${addressSpace}` : '';
  return `(${words.filter(Boolean).join(' ')}${align ? `, align ${align}` : ''}${space})`;
}

/** A result stands left of the `=`, where `def` goes without saying. */
export function printOperand(operand: MachineOperand, isResult = false): string {
  if (isRegisterOperand(operand)) return printRegister(operand, isResult);
  if (operand.kind === 'mask') return operand.mask.name;
  const flags = operand.targetFlags?.map(({ text }) => text).join(', ');
  return (flags ? `target-flags(${flags}) ` : '') + printPlain(operand);
}

function printRegister(operand: RegisterOperand, isResult: boolean): string {
  const role = isResult ? 0 : operand.flags & ROLE;
  const flags = [...REGISTER_FLAGS].filter(([, bits]) => (bits & ROLE ? bits === role : operand.flags & bits));
  const { subregister, registerClass, type, tiedDef } = operand.suffixes ?? {};
  return [
    ...flags.map(([word]) => `${word} `),
    operand.kind === 'virtual' ? `%${operand.name}` : operand.kind === 'physical' ? String(operand.written) : '$noreg',
    subregister && `.${subregister.text}`,
    registerClass && `:${registerClass.text}`,
    tiedDef === undefined ? type && `(${type.text})` : `(tied-def ${tiedDef})`,
  ].join('');
}

function printPlain(operand: PlainOperand): string {
  switch (operand.kind) {
    case 'immediate':
      return String(operand.value);
    case 'integer-constant':
    case 'float-constant':
      return `${operand.type} ${operand.literal}`;
    case 'block':
      return `%bb.${operand.number}${printIrName(operand)}`;
    case 'stack':
    case 'fixed-stack':
    case 'const':
    case 'jump-table':
      return `%${operand.kind}.${operand.number}${printIrName(operand)}${printOffset(operand.offset)}`;
    case 'global':
    case 'symbol':
      return `${operand.kind === 'global' ? '@' : '&'}${printName(operand.name.text)}${printOffset(operand.offset)}`;
    case 'ir':
    case 'ir-block':
    case 'subreg':
      return `%${operand.kind}.${printName(operand.name.text)}`;
    case 'form':
      if (operand.name === 'mcsymbol') return `<mcsymbol ${printName(operand.argument.text)}>`;
      return `${operand.name}(${operand.argument.text})`;
    default:
      return operand.text;
  }
}

function printIrName({ irName }: BlockReference | ObjectReference): string {
  return irName ? `.${irName.text}` : '';
}

function printOffset(offset: Integer): string {
  return offset > 0 ? ` + ${offset}` : offset < 0 ? ` - ${-offset}` : '';
}

function printName(name: string): string {
  if (/^(?:\d+|[A-Za-z_.$-][\w.$-]*)$/.test(name)) return name;
  const escape = (byte: string): string => `\\${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
  return `"${name.replace(/["\\]|[^ -~\u0100-\uffff]/g, escape)}"`;
}

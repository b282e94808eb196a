import { reachingDefinitions, trackVirtual, type Access } from '../../analysis/reaching-definitions.ts';
import { virtualRegistersOf, type Occurrence } from '../../analysis/virtual-registers.ts';
import type { MachineFunction } from '../../mir/machine-function.ts';
import { isRegisterOperand } from '../../mir/operand.ts';
import type { Isa } from '../../target/isa.ts';
import type { Register, RegisterClass } from '../../target/register.ts';
import { counted } from '../../support/wording.ts';
import { scalarAt } from '../../frontend/mir/header.ts';
import type { LaneBitmask } from '../../target/lane-bitmask.ts';
import { numberedOperands, opcodeOf, operandsOf, type Cursor } from '../cursor.ts';
import { bulleted, code, paragraphs } from '../markdown.ts';
import { declarationOf } from '../mentions.ts';
import { definitionsOf, isEntry, type PhysicalUse } from '../physical-register.ts';
import { describeInstruction } from './lines.ts';
import { asMir } from '../../frontend/mir/mir-function.ts';

export function describeRegister(isa: Isa, register: Register): string {
  const registerClass = classOf(isa, register);
  const facts = [registerClass && code(registerClass.name), counted(register.bits, 'bit')].filter(Boolean);
  return `**${code(register.shortName)}** · ${facts.join(', ')}`;
}

export function describePhysical(cursor: Cursor, use: PhysicalUse): string {
  const { register } = use;
  const head = describeRegister(cursor.context.target.isa, register);
  if (use.role === 'write') return paragraphs(head, describeSlot(cursor));

  const { accesses, entered } = definitionsOf(cursor, use);
  const fromEntry = [...entered].filter(([block]) => isEntry(block)).reduce((all, [, parts]) => all | parts, 0n);
  const partOf = (parts: LaneBitmask): string => describeParts(cursor.context.target.isa, register, parts);
  const sources = [
    ...(fromEntry ? [`${partOf(fromEntry)}the function's entry`] : []),
    ...accesses.map((access) => `${partOf(access.lanes)}${describeWrite(cursor, access)}`),
  ];
  return paragraphs(
    head,
    describeSlot(cursor),
    isUndef(cursor) ? UNDEF : bulleted('Its value comes from', sources, String),
  );
}

export function describeVirtual(cursor: Cursor, name: string): string {
  const { fn, target } = cursor.context;
  const occurrences = occurrencesOf(fn, name);
  const className =
    scalarAt(declarationOf(asMir(fn), 'virtual', name), 'class')?.value ??
    occurrences.find(({ operand }) => operand.registerClass)?.operand.registerClass!.text;
  const type = occurrences.find(({ operand }) => operand.type)?.operand.type!.text;
  const bits = target.isa.registerClass(className ?? '')?.bits;
  const defs = occurrences.filter(({ operand }) => operand.isDef);
  const facts = [
    className !== '_' && code(className ?? ''),
    code(type ?? ''),
    bits && counted(bits, 'bit'),
    counted(occurrences.length - defs.length, 'use'),
  ];
  const head = `**${code(`%${name}`)}** · ${facts.filter(Boolean).join(', ')}`;

  const { operand, instruction } = cursor;
  if (isUndef(cursor)) return paragraphs(head, describeSlot(cursor), UNDEF);
  // A PHI reads in another block, and one definition needs no search.
  const isRead = instruction && !instruction.opcode.isPhi && operand?.kind === 'virtual' && !operand.isDef;
  const reaching =
    isRead && defs.length > 1 && reachingDefinitions(trackVirtual(fn, operand, bits ?? 1024), instruction);
  const writers = [...new Set((reaching ? reaching.accesses : defs).map((each) => each.instruction))];
  const list = bulleted(isRead ? 'Its value comes from' : 'Written by', writers, (each) =>
    describeInstruction(cursor, each),
  );
  return paragraphs(
    head,
    describeSlot(cursor),
    list || (reaching ? 'No definition reaches this use.' : 'It has no definition.'),
  );
}

/** "Operand `src0` of `V_ADD_F32_e32`, which takes `vs_32`" */
export function describeSlot({ instruction, operand, context }: Cursor): string | undefined {
  const opcode = instruction && opcodeOf(instruction.operation);
  const position = instruction && numberedOperands(instruction.operation).find(([, each]) => each === operand)?.[0];
  const info = position === undefined ? undefined : opcode?.operands[position];
  if (!opcode || !info?.name) return undefined;
  const registerClass = isRegisterOperand(operand) ? context.target.classOf(info) : undefined;
  return `Operand ${code(info.name)} of ${code(opcode.name)}${registerClass ? `, which takes ${code(registerClass.name)}` : ''}`;
}

/** With those on half-typed lines. */
function occurrencesOf(fn: MachineFunction, name: string): Occurrence[] {
  const found: Occurrence[] = [];
  for (const instruction of virtualRegistersOf(fn).get(name)?.instructions ?? []) {
    for (const operand of operandsOf(instruction.operation)) {
      if (operand.kind === 'virtual' && operand.name === name) found.push({ instruction, operand });
    }
  }
  return found;
}

const UNDEF = 'It is marked `undef`: the value does not matter here.';

function isUndef({ operand }: Cursor): boolean {
  return isRegisterOperand(operand) && operand.isUndef && !operand.isDef;
}

function describeWrite(cursor: Cursor, { instruction, span }: Access): string {
  const { operation } = instruction;
  const isClobber = operation.operands.some(
    (operand) => operand.kind === 'mask' && operation.spanOf(operand).start === span.start,
  );
  return `${isClobber ? 'clobbered by ' : ''}${describeInstruction(cursor, instruction)}`;
}

/** "`v[2:3]`: " for some parts of a tuple; empty for all of it. */
function describeParts(isa: Isa, register: Register, parts: LaneBitmask): string {
  const bits = parts.toString(2).split('').reverse().join('');
  const runs = Array.from(bits.matchAll(/1+/g), ({ index, 0: run }) => {
    const [first, end] = [register.firstUnit + index, register.firstUnit + index + run.length];
    const part = isa.registerAt(first, end);
    if (part) return part === register ? '' : code(part.shortName);
    const ends = [isa.registerAt(first & ~1, (first & ~1) + 2), isa.registerAt((end - 1) & ~1, ((end - 1) & ~1) + 2)];
    return ends.map((word) => code(word?.shortName ?? '?')).join(' to ');
  }).join(', ');
  return runs && `${runs}: `;
}

/** The plain class of its file and width, and not one of the many subsets that LLVM derives. */
function classOf(isa: Isa, register: Register): RegisterClass | undefined {
  const prefixes = { vgpr: ['vgpr', 'vreg'], agpr: ['agpr', 'areg'], scalar: ['sgpr', 'ttmp', 'sreg'], other: [] };
  return prefixes[register.file]
    .map((prefix) => isa.registerClass(`${prefix}_${register.bits}`))
    .find((candidate) => candidate?.contains(register));
}

// Rewrites what earlier releases of LLVM spelled differently. An operand list changes only where its meaning is certain.
import type { MachineInstr, MachineFunction } from '../mir/machine-function.ts';
import { isRegisterOperand, type MachineOperand, type RegisterOperand } from '../mir/operand.ts';
import type { ParsedInstr } from '../mir/parsed-instr.ts';
import { RENAMED_OPCODES } from '../release/dialect.ts';
import type { Schema } from '../release/function-schema.ts';
import type { Release } from '../release/release.ts';
import type { OpcodeName } from '../target/names.ts';
import type { Opcode } from '../target/opcode.ts';
import type { Isa } from '../target/isa.ts';
import type { Register } from '../target/register.ts';
import { nodeAt, type YamlEntry, type YamlNode } from '../frontend/mir/header.ts';
import type { TextEdit } from '../text/source.ts';
import { deleteKey } from './header.ts';
import { replaceSpan } from '../frontend/mir/lines.ts';
import { asMir } from '../frontend/mir/mir-function.ts';

/** The source modifier of a packed operand that is read as it is. */
const OP_SEL_1 = '8';
const RENAMED_KEYS = new Map([['hasEHCatchret', 'hasEHContTarget']]);
const DROPPED_KEYS = ['scratchWaveOffsetReg'];

/** `fn` was read by `release`. */
export function upgrade(fn: MachineFunction, release: Release): TextEdit[] {
  return [...upgradeInParts(fn, release)].flat();
}

/** For a caller that does other things in between. */
export function* upgradeInParts(fn: MachineFunction, release: Release): Generator<TextEdit[], void> {
  const liveIns = fn.blocks.flatMap(({ liveInLists }) =>
    liveInLists.flatMap(({ line, item }) =>
      item.entries.filter(({ start }) => fn.lines[line]![start] === '%').map(({ start }) => toDollar(line, start)),
    ),
  );
  yield* upgradeHeader(fn, asMir(fn).header);
  yield expiredKeys(asMir(fn).header, release.schema, release).map((entry) => dropEntry(fn, entry));
  yield liveIns;
  for (const each of fn.instructions) yield upgradeLine(fn, each, release.previous?.isa);
}

function expiredKeys(node: YamlNode, schema: Schema | undefined, release: Release): YamlEntry[] {
  if (node.kind !== 'mapping' || schema?.kind !== 'mapping') return [];
  return node.entries.flatMap((entry) => {
    const { until = Infinity } = schema.lifetimes.get(entry.key.value) ?? {};
    return until <= release.major ? [entry] : expiredKeys(entry.value, schema.keys.get(entry.key.value), release);
  });
}

/** On a line of its own, or among others in braces. */
function dropEntry(fn: MachineFunction, entry: YamlEntry): TextEdit {
  const { line, character: start } = entry.key.range.start;
  const [before, rest] = [fn.lines[line]!.slice(0, start), fn.lines[line]!.slice(start)];
  if (before.trim() === '' && !/^[^#]*[,}]/.test(rest)) return deleteKey(fn, entry);
  return replaceSpan(line, { start, end: start + /^[^,}#]*(?:,\s*)?/.exec(rest)![0].length }, '');
}

function toDollar(line: number, start: number): TextEdit {
  return replaceSpan(line, { start, end: start + 1 }, '$');
}

function* upgradeHeader(fn: MachineFunction, node: YamlNode): Generator<TextEdit[], void> {
  if (node.kind === 'scalar') {
    const isRegister = node.value.startsWith('%') && fn.isa.register(node.value.slice(1));
    yield isRegister ? [toDollar(node.range.start.line, node.range.start.character)] : [];
  } else if (node.kind === 'sequence') for (const item of node.items) yield* upgradeHeader(fn, item);
  else {
    for (const entry of node.entries) {
      const edits = upgradeEntry(fn, entry);
      yield* edits ? [edits] : upgradeHeader(fn, entry.value);
    }
  }
}

/** Undefined where only the value may change. */
function upgradeEntry(fn: MachineFunction, entry: YamlEntry): TextEdit[] | undefined {
  const { key, value } = entry;
  const { line, character } = key.range.end;
  const isAlone = fn.lines[line]!.trimStart().startsWith(key.value);
  const renamed = RENAMED_KEYS.get(key.value);
  if (renamed && !nodeAt(asMir(fn).header, renamed)) return [{ range: key.range, newText: renamed }];
  if (DROPPED_KEYS.includes(key.value) && isAlone) return [deleteKey(fn, entry)];
  if (!/^(?:save|restore)Point$/.test(key.value) || value.kind !== 'scalar') return undefined;
  const written = /^(\s*:\s*)(?:'[^']*'|"[^"]*")/.exec(fn.lines[line]!.slice(character));
  if (!written) return [];
  const span = { start: character + written[1]!.length, end: character + written[0].length };
  return [replaceSpan(line, span, value.value === '' ? '[]' : `[ { point: '${value.value}' } ]`)];
}

function upgradeLine(
  fn: MachineFunction,
  { operation, opcode, line }: MachineInstr,
  earlier: Isa | undefined,
): TextEdit[] {
  const { isa } = fn;
  if (operation.isBroken) {
    const renamed = RENAMED_OPCODES[operation.opcodeWord.text as OpcodeName];
    return renamed && isa.opcode(renamed) ? [replaceSpan(line, operation.opcodeWord, renamed)] : [];
  }
  const span = { start: operation.start, end: operation.operandsEnd };
  if (opcode.isInlineAsm || operation.textOf(span).includes('/*')) {
    const sigils = operation.operands.filter((each): each is RegisterOperand => hasOldSigil(operation, each));
    return [
      ...sigils.map(({ nameSpan }) => toDollar(line, operation.spanOf(nameSpan).start)),
      ...renumberAsmClasses(isa, operation, line),
    ];
  }
  const { results, sources, implicit } = upgradeOperands(operation, earlier?.opcode(opcode.name as string));
  const words = [...operation.flags.map(({ text }) => text), opcode.name, [...sources, ...implicit].join(', ')];
  const text = `${results.length > 0 ? `${results.join(', ')} = ` : ''}${words.join(' ')}`.trimEnd();
  const isSame = text.replace(/\s/g, '') === operation.textOf(span).replace(/\s/g, '');
  return isSame ? [] : [replaceSpan(line, span, text)];
}

function hasOldSigil(operation: ParsedInstr, operand: MachineOperand): boolean {
  return isRegisterOperand(operand) && operand.kind !== 'virtual' && operation.textOf(operand.nameSpan).startsWith('%');
}

function upgradeOperands(
  operation: ParsedInstr,
  earlier: Opcode | undefined,
): Record<'results' | 'sources' | 'implicit', string[]> {
  const { opcode, explicit, operands } = operation;
  const isLeft = (operand: MachineOperand): boolean => operation.isBeforeOpcode(operand);
  const spell = (operand: MachineOperand): string =>
    isRegisterOperand(operand) && hasOldSigil(operation, operand)
      ? `${operation.textOf(operand.flagsSpan)}$${operation.textOf(operand.bareSpan).slice(1)}`
      : operation.textOf(operand);
  const implicit = operands
    .filter((operand) => !explicit.includes(operand))
    .map((operand) => (isLeft(operand) ? spell(operand).replace(/implicit(?!-)/, 'implicit-def') : spell(operand)));
  const missing = (wanted: readonly Register[], present: ParsedInstr['reads'], flag: string): string[] =>
    wanted
      .filter((register) => !opcode.isCall && !present.some(({ written }) => written.overlaps(register)))
      .map((register) => `${flag} ${register.toString()}`);
  const written = explicit.filter((operand) => !isLeft(operand)).map(spell);
  const isEarlier = earlier?.operands.length === explicit.length && explicit.length !== opcode.operands.length;
  return {
    results: explicit.filter(isLeft).map(spell),
    sources: isEarlier ? byName(earlier, opcode, written) : fitted(operation, written),
    implicit: [
      ...missing(opcode.implicitDefs, operation.writes, 'implicit-def'),
      ...missing(opcode.implicitUses, operation.reads, 'implicit'),
      ...implicit,
    ],
  };
}

/** An operand that is new becomes 0. One that is gone must have had no effect, or the list stays as it is. */
function byName(earlier: Opcode, opcode: Opcode, written: readonly string[]): string[] {
  // Its operands have no names. The first said what the rest of the register holds.
  if (opcode.name === 'SUBREG_TO_REG') return written.slice(1);
  const old = new Map(earlier.operands.slice(earlier.defCount).map(({ name }, at) => [name, written[at]!]));
  const isLost = ([name, text]: [string, string]): boolean =>
    opcode.operandIndex(name) < 0 && text !== '0' && !(name.endsWith('_modifiers') && text === OP_SEL_1);
  if (old.size < written.length || [...old].some(isLost)) return [...written];
  return opcode.operands.slice(opcode.defCount).map(({ name }) => old.get(name) ?? '0');
}

/** Modifiers have come, gone and been merged, which changes nothing as long as they are 0. */
function fitted({ opcode, explicit }: ParsedInstr, written: readonly string[]): string[] {
  const slots = opcode.operands.slice(opcode.defCount);
  const sources = [...written];
  const [result] = explicit;
  if (opcode.isVariadic || explicit.length - written.length !== opcode.defCount) return sources;
  if (sources.length < slots.length && slots[0]!.name === 'old' && result?.kind === 'physical')
    sources.unshift(`undef ${result.written.toString()}`);
  const kept = Math.min(sources.length, slots.length);
  const offset = slots.findIndex(({ name }) => name === 'offset');
  const areZeros = sources.slice(offset < 0 ? kept : offset + 1).every((source) => source === '0');
  const areModifiers = slots.slice(kept).every(({ classSlot }) => classSlot < 0);
  const isInPlace = slots.slice(0, kept).every(({ type }, at) => type !== 'register' || !/^-?\d/.test(sources[at]!));
  return areZeros && areModifiers && isInPlace ? slots.map((_, at) => sources[at] ?? '0') : sources;
}

/** The number of a class changes between releases; the comment that llc prints after it still names it. */
function renumberAsmClasses(isa: Isa, operation: ParsedInstr, line: number): TextEdit[] {
  return operation.operands.flatMap((operand) => {
    if (operand.kind !== 'immediate') return [];
    const name = /^\s*\/\*\s*reg(?:use|def|def-ec):(\w+)/.exec(
      operation.text.slice(operation.spanOf(operand).end),
    )?.[1];
    const found = name === undefined ? undefined : isa.registerClass(name.toLowerCase());
    const value = found && ((found.id + 1) << 16) | (Number(operand.value) & 0xffff);
    return value && value !== operand.value ? [replaceSpan(line, operation.spanOf(operand), String(value))] : [];
  });
}

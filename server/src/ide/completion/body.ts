// What can stand at a place in a function's body.
import { virtualRegistersOf } from '../../analysis/virtual-registers.ts';
import { encodeImmediate, readableValues } from '../../target/immediates/index.ts';
import type { Opcode } from '../../target/opcode.ts';
import type { Register, RegisterClass } from '../../target/register.ts';
import { plainClassNames } from '../../target/register-classes.ts';
import { OBJECT_LISTS } from '../../frontend/mir/function-info.ts';
import type { FunctionContext } from '../../rules/rule.ts';
import { idOf, itemsAt } from '../../frontend/mir/header.ts';
import { instructionFlagsOf } from '../../release/dialect.ts';
import { localNamesOf } from '../../ir/module.ts';
import { REGISTER_FLAGS } from '../../frontend/mir/registers.ts';
import type { Cursor } from '../cursor.ts';
import { positionOf, type Typing } from '../typing.ts';
import { suggestOpcodes } from './opcodes.ts';
import { classOfSlot, definitionsAbove, fits, registersOf } from './registers.ts';
import { firstFew, suggestAll, type Suggestion, type Suggestions } from './suggestion.ts';
import { asMir } from '../../frontend/mir/mir-function.ts';

const MOST_NAMES = 200;
const USUAL_CLASSES = ['vgpr_32', 'agpr_32', 'sreg_32', 'sreg_64', 'vreg_64', 'sgpr_128', 'vreg_128'];
const MEMORY_WORDS =
  `load store from into volatile non-temporal invariant dereferenceable unknown-size align addrspace syncscope
  monotonic acquire release acq_rel seq_cst`.split(/\s+/);

export function completeInBody(cursor: Cursor, typing: Typing): Suggestions {
  const { word, prefix, before } = typing;
  const register = /^%(?!(?:bb|ir|ir-block|subreg|stack|fixed-stack|const|jump-table)\.)([\w-]+)\./.exec(prefix);
  if (register) {
    return {
      span: { start: word.start + register[0].length, end: word.end },
      items: subregisters(cursor.context, register[1]!),
    };
  }
  if (/%[\w.-]+:$/.test(before)) return { span: word, items: suggestClasses(cursor.context) };
  return { span: word, items: itemsAtWord(cursor, typing), isIncomplete: true };
}

function itemsAtWord(cursor: Cursor, typing: Typing): Suggestion[] {
  const { context } = cursor;
  const { target } = context;
  const { prefix, before, word } = typing;
  const opcode = typing.opcode && target.isa.opcode(typing.opcode.text);
  const position = opcode && !/implicit[\w\s-]*$/.test(before) ? positionOf(typing, opcode.defCount) : -1;
  const slot = opcode?.operands[position];
  const slotClass = slot && classOfSlot(slot, target);
  if (/^\s*successors:/.test(before) || slot?.type === 'pc-relative') return blocks(context, prefix);
  if (prefix.startsWith('$') || /^\s*liveins:/.test(before)) return physicalRegisters(context, slotClass, prefix);
  if (prefix.startsWith('@')) return matching(context.globals.keys(), '@', prefix, 'name');
  if (prefix.startsWith('%')) return [...virtualRegisters(cursor, slotClass, prefix), ...references(context, prefix)];
  if (before.includes('::')) return suggestAll('keyword', MEMORY_WORDS);
  if (/target-flags\([^)]*$/.test(before)) return suggestAll('keyword', target.isa.operandTargetFlags);
  if (/^\d/.test(prefix) || /^\s*bb\./.test(before + prefix)) return [];

  const registerFlags = suggestAll('keyword', REGISTER_FLAGS.keys());
  if (!typing.opcode) {
    const lists = before.trim() === '' ? suggestAll('keyword', ['successors: ', 'liveins: ']) : [];
    const flags = before.includes('=')
      ? suggestAll('keyword', instructionFlagsOf(context.release.major))
      : registerFlags;
    return [...suggestOpcodes(cursor, typing), ...lists, ...flags];
  }
  if (word.start < typing.opcode.start && before.includes('='))
    return suggestAll('keyword', instructionFlagsOf(context.release.major));
  if (slot && !slotClass && slot.type === 'immediate') return readableImmediates(context, opcode!, position);
  const registers = slotClass && prefix === '' ? operandsFor(cursor, slotClass) : [];
  return [...registers, ...registerFlags, ...(slot ? [] : suggestAll('name', target.isa.registerMaskNames()))];
}

function operandsFor(cursor: Cursor, slotClass: RegisterClass): Suggestion[] {
  const { context } = cursor;
  return context.fn.hasVirtualRegisters
    ? virtualRegisters(cursor, slotClass, '%')
    : physicalRegisters(context, slotClass, '$');
}

function physicalRegisters(
  { target }: FunctionContext,
  slotClass: RegisterClass | undefined,
  prefix: string,
): Suggestion[] {
  const { isa } = target;
  const classes = slotClass ? [slotClass] : USUAL_CLASSES.map((name) => isa.registerClass(name)!);
  const special = slotClass
    ? []
    : [isa.special.exec, isa.special.vcc, isa.special.scc, isa.special.mode, isa.special.m0];
  const all = new Set([...special, ...classes.flatMap((each) => registersOf(each, target))]);
  // `$v4` finds `$vgpr4`.
  const typed = prefix.slice(1).replace(/^([vas])(?=\d)/, '$1gpr');
  // Each family has its share, or the VGPRs would crowd out the rest.
  const counts = new Map<string, number>();
  const isShown = ({ name, family }: Register): boolean =>
    name.startsWith(typed) && counts.set(family, (counts.get(family) ?? 0) + 1).get(family)! <= MOST_NAMES / 2;
  return [...all]
    .filter(isShown)
    .map((register) => ({ label: register.toString(), kind: 'register', detail: register.shortName }));
}

function virtualRegisters(
  { context, line }: Cursor,
  slotClass: RegisterClass | undefined,
  prefix: string,
): Suggestion[] {
  const { fn, target } = context;
  const isWanted = (name: string): boolean => `%${name}`.startsWith(prefix);
  const near = definitionsAbove(fn, line).filter(({ name }) => isWanted(name));
  const suits = (each: (typeof near)[number]): boolean => !slotClass || fits(each, slotClass, target);
  // One of another class may still suit by a subregister.
  const ranked = [...near.filter(suits), ...near.filter((each) => !suits(each))];
  const others = firstFew(
    fn.hasVirtualRegisters ? virtualRegistersOf(fn).values() : [],
    MOST_NAMES,
    ({ name, defs }) => defs.length > 0 && isWanted(name),
  );
  const classes = new Map([...ranked, ...others].map(({ name, className }) => [name, className]));
  return Array.from(classes, ([name, detail]): Suggestion => ({ label: `%${name}`, kind: 'register', detail })).slice(
    0,
    MOST_NAMES,
  );
}

function blocks({ fn }: FunctionContext, prefix: string): Suggestion[] {
  const isWanted = (number: number): boolean => number >= 0 && `%bb.${number}`.includes(prefix);
  return firstFew(fn.blocks, MOST_NAMES, ({ number }) => isWanted(number)).map(({ number, label }) => ({
    label: `%bb.${number}`,
    kind: 'block',
    detail: label?.irName?.text,
  }));
}

function references(context: FunctionContext, prefix: string): Suggestion[] {
  const { fn, ir, target } = context;
  const objects = Object.entries(OBJECT_LISTS).flatMap(([kind, path]) =>
    matching(
      itemsAt(asMir(fn).header, ...path).flatMap((row) => idOf(row) ?? []),
      `%${kind}.`,
      prefix,
      'name',
    ),
  );
  const indices = prefix.startsWith('%su') ? target.isa.subregisterIndices().map(({ name }) => name) : [];
  const values = ir && prefix.startsWith('%i') ? localNamesOf(ir).values.keys() : [];
  return [
    ...blocks(context, prefix),
    ...objects,
    ...matching(indices, '%subreg.', prefix, 'name'),
    ...matching(values, '%ir.', prefix, 'name'),
  ];
}

function matching(names: Iterable<string>, sigil: string, prefix: string, kind: Suggestion['kind']): Suggestion[] {
  const isWanted = (name: string): boolean => /^[\w.$-]+$/.test(name) && (sigil + name).startsWith(prefix);
  return suggestAll(
    kind,
    firstFew(names, MOST_NAMES, isWanted).map((name) => sigil + name),
  );
}

function subregisters({ fn, target: { isa } }: FunctionContext, name: string): Suggestion[] {
  const own = isa.registerClass(virtualRegistersOf(fn).get(name)?.className ?? '');
  return isa
    .subregisterIndices()
    .filter((index) => own?.supports(index) ?? true)
    .sort((a, b) => Number(a.bits === 16) - Number(b.bits === 16) || a.bits - b.bits || a.offset - b.offset)
    .map(({ name: label, bits }) => ({ label, kind: 'value', detail: `${bits} bits` }));
}

export function suggestClasses({ target: { isa } }: FunctionContext): Suggestion[] {
  const classes = plainClassNames(isa).map((name) => isa.registerClass(name)!);
  return [
    ...classes
      .filter(({ isAllocatable }) => isAllocatable)
      .map(({ name, bits }): Suggestion => ({ label: name, kind: 'class', detail: `${bits} bits` })),
    ...[...isa.registerBanks, '_'].map((label): Suggestion => ({ label, kind: 'class', detail: 'GlobalISel bank' })),
  ];
}

function readableImmediates({ target, hasGpu }: FunctionContext, opcode: Opcode, position: number): Suggestion[] {
  return (hasGpu ? readableValues(target) : []).flatMap((label): Suggestion[] => {
    const value = encodeImmediate(target, opcode, position, label);
    return value === undefined
      ? []
      : [{ label, kind: 'value', detail: `${value} on ${target.name}`, template: [String(value)] }];
  });
}

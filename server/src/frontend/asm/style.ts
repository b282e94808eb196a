// Writes new and changed instructions as the file writes its own.
import { buildMI } from '../../mir/build-mi.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { perObject } from '../../support/memoize.ts';
import { DEPCTR_FIELDS, depctrMask, type DepctrField } from '../../target/depctr.ts';
import { oneOf } from '../../target/names.ts';
import type { Target } from '../../target/target.ts';
import { COUNTERS, decodeWait, isCounterWait } from '../../target/waitcnt.ts';
import type { Assembler } from './assembler.ts';
import { printAssembly } from './print.ts';
import { ENCODABLE_VGPRS, printRegister } from './registers.ts';
import { AsmError } from './scanner.ts';
import type { Statement } from './statement.ts';

const BETWEEN_COUNTS = /(?<=cnt\([^()]*\))[ \t]*[&,]?[ \t]*(?=[a-z]+cnt\()/i;
const COUNT = /\b(\w+)\s*\((?:[^()]|\([^()]*\))*\)/g;
const hasNamedCounts = oneOf('S_WAITCNT S_WAITCNT_DEPCTR');

/** The mnemonic's case and the tab behind it follow the neighbour; what parts two counts follows the file. */
export function printInStyle(
  operation: ParsedInstr,
  { table, target }: Assembler,
  neighbour?: Pick<Statement, 'text' | 'start'>,
  lines?: readonly string[],
): string {
  const printed = printAssembly(operation, table, target) ?? operation.opcode.name;
  const [, model = '', gap] = /^(\w+)(\t)?/.exec(neighbour?.text.slice(neighbour.start) ?? '') ?? [];
  const isUpper = model !== '' && model === model.toUpperCase();
  const text = printed.replace(
    /^(\w+)( ?)/,
    (_, mnemonic: string, blank: string) => (isUpper ? mnemonic.toUpperCase() : mnemonic) + (blank && (gap ?? blank)),
  );
  return lines ? text.replace(new RegExp(BETWEEN_COUNTS, 'gi'), () => separatorOf(lines)) : text;
}

const separatorOf = perObject((lines: readonly string[]) => {
  const example = lines.find((line) => /^\s*s_waitcnt\s/i.test(line) && BETWEEN_COUNTS.test(line));
  return (example && BETWEEN_COUNTS.exec(example)![0]) || ' ';
});

/** A message with MIR's opcodes and registers spelt as mnemonics and as `v[0:1]`. */
export function inAssemblyTerms(message: string, { table, target }: Assembler): string {
  return message.replace(/\$[a-z]\w*|\b[A-Z]+_[A-Z]\w*/g, (name) => {
    const register = name.startsWith('$') ? target.isa.register(name.slice(1)) : undefined;
    if (register) return register.index < ENCODABLE_VGPRS ? printRegister(register) : register.shortName;
    const opcode = target.isa.opcode(name);
    return (opcode && table.formOf(target.encoding(opcode) ?? opcode)?.mnemonic.replace('::', ' :: ')) ?? name;
  });
}

/** The new text of a statement. Counts that stay the same keep their order and their expressions. */
export function rewriteInStyle(old: ParsedInstr, replacement: ParsedInstr, assembler: Assembler): string {
  const { table, target } = assembler;
  const written = old.textOf(old);
  const fresh = printInStyle(replacement, assembler, old);
  if (replacement.opcode !== old.opcode) return fresh;
  const head = /^\w+\s*/.exec(written)![0];
  const countsOf = (text: string): Map<string, string> =>
    new Map(Array.from(text.matchAll(COUNT), ([whole, name]) => [name!, whole]));
  const [own, before, after] = [countsOf(written), countsOf(printAssembly(old, table, target) ?? ''), countsOf(fresh)];
  const plain = head + fresh.replace(/^\w+\s*/, '');
  if (own.size === 0 || after.size === 0 || !hasNamedCounts(old.opcode)) return plain;
  const names = [...new Set([...own.keys(), ...after.keys()])].filter((name) => after.has(name));
  const separator = /(?<=\))\s*[&,]?\s*(?=\w)/.exec(written)?.[0] || ' ';
  const kept = names.map(
    (name) => (before.get(name) === after.get(name) ? own.get(name) : undefined) ?? after.get(name),
  );
  return assembler.match(plain) instanceof AsmError ? fresh : head + kept.join(separator);
}

/** Its operands have a name that they lose when they are printed anew. */
export function hasSymbols(written: ParsedInstr, { table, target }: Assembler): boolean {
  const namesOf = (text: string): string[] =>
    text
      .toLowerCase()
      .match(/\b[a-z_][\w.$]*/g)
      ?.slice(1) ?? [];
  const printed = namesOf(printAssembly(written, table, target) ?? '');
  return namesOf(written.textOf(written)).some((name) => !printed.includes(name));
}

/** What, put before `old`, makes the two as strong as `replacement`. Undefined unless that is a stronger wait or NOP. */
export function paddingBetween(old: ParsedInstr, replacement: ParsedInstr, target: Target): ParsedInstr | undefined {
  const [before, after] = [old, replacement].map((each) => each.immediate('simm16') ?? 0) as [number, number];
  const { opcode } = old;
  if (isCounterWait(opcode) && isCounterWait(replacement.opcode)) {
    const [was, is] = [decodeWait(target, opcode, before), decodeWait(target, replacement.opcode, after)];
    return COUNTERS.every((counter) => (is[counter] ?? Infinity) <= (was[counter] ?? Infinity))
      ? replacement
      : undefined;
  }
  if (opcode !== replacement.opcode) return undefined;
  if (opcode.name === 'S_NOP') return after > before ? buildMI(target, 'S_NOP', [after - before - 1]) : undefined;
  const masks = Object.keys(DEPCTR_FIELDS).map((field) => depctrMask(field as DepctrField));
  return opcode.name === 'S_WAITCNT_DEPCTR' && masks.every((mask) => (after & mask) <= (before & mask))
    ? replacement
    : undefined;
}

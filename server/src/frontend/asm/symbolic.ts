// Immediates that are written as calls: waits, hwreg, sendmsg, s_delay_alu, gpr_idx and swizzle.
import { counted } from '../../support/wording.ts';
import { depctrNoWait } from '../../target/depctr.ts';
import { formatDelayAlu } from '../../target/immediates/delay-alu.ts';
import { decodeImmediate, encodeImmediate } from '../../target/immediates/index.ts';
import { formatSendmsg } from '../../target/immediates/sendmsg.ts';
import { isSetGprIdx } from '../../target/opcode-lists.ts';
import type { Opcode } from '../../target/opcode.ts';
import type { Target } from '../../target/target.ts';
import { counterLimit, decodeWait, encodeWait, type Counter, type Waitcnt } from '../../target/waitcnt.ts';
import { AsmError } from './scanner.ts';
import type { WrittenOperand } from './written-operand.ts';

/** s_waitcnt keeps these names on gfx12. */
const WAITCNT_FIELDS = new Map<string, Counter>([
  ['vmcnt', 'load'],
  ['expcnt', 'exp'],
  ['lgkmcnt', 'ds'],
]);
const INDEX_MODES = ['src0', 'src1', 'src2', 'dst'];

/** `opcode` is the pseudo. */
export function parseCalls(calls: WrittenOperand, opcode: Opcode, position: number, target: Target): number {
  const [first] = calls.items as [WrittenOperand];
  if (opcode.name === 'S_WAITCNT') return parseWaitcnt(calls.items, target);
  if (opcode.name === 'S_DELAY_ALU') return calls.items.reduce((value, call) => value | parseDelay(call), 0);
  if (isSetGprIdx(opcode) && first.name === 'gpr_idx')
    return first.items.reduce((value, mode) => value | (1 << indexIn(INDEX_MODES, mode)), 0);
  const kind = decodeImmediate(target, opcode, position, 0)?.kind;
  if (kind === 'sendmsg' && first.name === kind && calls.items.length === 1) return parseSendmsg(first, target);
  if (kind !== 'depctr' && (kind !== 'hwreg' || first.name !== kind))
    throw new AsmError(`This operand is not written with ${first.name}()`, first);
  const isName = (item: WrittenOperand): boolean => item.name.startsWith('hw_reg_') && item.value === undefined;
  const text = calls.items
    .map(({ name, items }) => `${name}(${items.map((item) => (isName(item) ? item.name : item.integer(0))).join()})`)
    .join(' ');
  const value = encodeImmediate(target, opcode, position, text);
  if (value !== undefined) return value;
  const isUnknownName = first.items.some(isName) && first.items.length <= 1;
  throw new AsmError(`${target.name} has no ${calls.text}`, calls, isUnknownName ? 'unavailable' : 'invalid');
}

/** Undefined for a value that only a number spells. */
export function printCalls(value: number, opcode: Opcode, position: number, target: Target): string | undefined {
  if (opcode.name === 'S_WAITCNT' || opcode.nonSoft === 'S_WAITCNT') {
    const counts = decodeWait(target, opcode, value);
    const awaited = [...WAITCNT_FIELDS].filter(([, counter]) => counts[counter]! < counterLimit(target, counter));
    const shown = awaited.length > 0 ? awaited : [...WAITCNT_FIELDS];
    return shown.map(([name, counter]) => `${name}(${counts[counter]})`).join(' ');
  }
  if (isSetGprIdx(opcode) && opcode.operands[position]?.type === 'immediate' && value >> 4 === 0)
    return `gpr_idx(${INDEX_MODES.filter((_, bit) => (value >> bit) & 1)
      .join()
      .toUpperCase()})`;
  const { kind, text } = decodeImmediate(target, opcode, position, value) ?? {};
  if (kind === 'depctr') return (value & depctrNoWait(target)) === depctrNoWait(target) ? undefined : text;
  if (kind === 'sendmsg')
    return value >> (target.generation >= 11 ? 8 : 10) === 0 && !(target.generation < 11 && value & 128)
      ? text
      : undefined;
  if (kind === 'delayAlu') return value >> 11 === 0 && value !== 0 ? text : undefined;
  return kind === 'hwreg' ? text : undefined;
}

function parseWaitcnt(calls: readonly WrittenOperand[], target: Target): number {
  const counts: Waitcnt = {};
  for (const call of calls) {
    const counter = WAITCNT_FIELDS.get(call.name.replace(/_sat$/, ''));
    if (!counter) throw new AsmError(`s_waitcnt takes vmcnt, expcnt and lgkmcnt, not ${call.name}`, call);
    const [count] = argumentsOf(call, 1);
    counts[counter] = count!.integer(0, call.name.endsWith('_sat') ? Infinity : counterLimit(target, counter));
  }
  return encodeWait(target, 'S_WAITCNT', counts);
}

function parseDelay(call: WrittenOperand): number {
  const text = `${call.name}(${argumentsOf(call, 1)[0]!.name.toUpperCase()})`;
  if (/^(?:instid[01]\(NO_DEP|instskip\(SAME)\)$/.test(text)) return 0;
  const shift = call.name === 'instid0' ? 0 : call.name === 'instskip' ? 4 : 7;
  for (let code = 1; code < 16; code++) if (formatDelayAlu(code << shift) === text) return code << shift;
  throw new AsmError(`s_delay_alu has no ${call.text}`, call);
}

function parseSendmsg(call: WrittenOperand, target: Target): number {
  const wordsOf = (value: number): string[] => formatSendmsg(target, value).toLowerCase().split(/\W+/).slice(1);
  const field = (at: number, count: number, candidates: (code: number) => number[]): number => {
    const item = call.items[at];
    if (!item || item.kind !== 'word' || item.value !== undefined) return item?.integer(0, count - 1) ?? 0;
    for (let code = 0; code < count; code++)
      if (candidates(code).some((value) => wordsOf(value)[at] === item.name)) return code;
    throw new AsmError(`${target.name} has no ${item.text} here`, item, 'unavailable');
  };
  // Some messages have a name only together with an operation.
  const id = field(0, target.generation >= 11 ? 256 : 16, (code) =>
    target.generation >= 11 ? [code] : [code, code | 16],
  );
  return id | (field(1, 8, (code) => [id | (code << 4)]) << 4) | (field(2, 4, () => []) << 8);
}

/** The offset of ds_swizzle_b32. */
export function parseSwizzle(call: WrittenOperand): number {
  const [mode, first, second] = call.items;
  const masks = (and: number, or: number, xor: number): number => and | (or << 5) | (xor << 10);
  const counts = { quad_perm: 4, bitmask_perm: 1, broadcast: 2, swap: 1, reverse: 1, fft: 1, rotate: 2 };
  if (call.name !== 'swizzle' || !mode || !Object.hasOwn(counts, mode.name))
    throw new AsmError('Expected a number or swizzle(MODE, ...)', call);
  const name = mode.name as keyof typeof counts;
  argumentsOf(call, 1 + counts[name]);
  switch (name) {
    case 'quad_perm':
      return 0x8000 | packed(call.items.slice(1), 2);
    case 'broadcast':
      return masks(32 - first!.integer(2, 32), second!.integer(0, 31), 0);
    case 'swap':
      return masks(31, 0, first!.integer(1, 16));
    case 'reverse':
      return masks(31, 0, first!.integer(2, 32) - 1);
    case 'fft':
      return 0xe000 | first!.integer(0, 31);
    case 'rotate':
      return 0xc000 | (first!.integer(0, 1) << 10) | (second!.integer(0, 31) << 5);
    case 'bitmask_perm': {
      if (!/^"[01pi]{5}"$/.test(first!.text)) throw new AsmError('Expected five of 0, 1, p and i in quotes', first!);
      const bits = (set: string): number =>
        parseInt(
          first!.text.slice(1, -1).replace(/./g, (each) => String(Number(set.includes(each)))),
          2,
        );
      return masks(bits('pi'), bits('1'), bits('i'));
    }
  }
}

/** The first item gives the lowest bits. */
export function packed(items: readonly WrittenOperand[], bits: number): number {
  return items.reduce((value, item, at) => value | (item.integer(0, 2 ** bits - 1) << (at * bits)), 0);
}

export function indexIn(names: readonly string[], item: WrittenOperand): number {
  const index = names.indexOf(item.name);
  if (index < 0) throw new AsmError(`Expected one of ${names.join(', ').toUpperCase()}`, item);
  return index;
}

function argumentsOf(call: WrittenOperand, count: number): readonly WrittenOperand[] {
  if (call.items.length === count) return call.items;
  throw new AsmError(`${call.name}() takes ${counted(count, 'value')} here`, call);
}

// The counters of outstanding memory operations, and the instructions that wait for them.
import { decodeDepctrField, DEPCTR_FIELDS, depctrNoWait, encodeDepctrField } from './depctr.ts';
import type { ByOpcode, OpcodeName } from './names.ts';
import type { Opcode } from './opcode.ts';
import type { Target } from './target.ts';

/** By gfx12's names. Before it, `load` is vmcnt, `ds` is lgkmcnt and `store` is vscnt. */
const MEMORY_COUNTERS = ['load', 'store', 'exp', 'ds', 'sample', 'bvh', 'km', 'x', 'async', 'tensor'] as const;
type MemoryCounter = (typeof MEMORY_COUNTERS)[number];
/** The fields of S_WAITCNT_DEPCTR that expert scheduling mode leaves to the program. */
export const EXPERT_COUNTERS = ['va_vdst', 'vm_vsrc'] as const;
export const COUNTERS = [...MEMORY_COUNTERS, ...EXPERT_COUNTERS] as const;
export type Counter = (typeof COUNTERS)[number];

/** AMDGPU::Waitcnt: how many operations may stay outstanding on each counter that a wait names. */
export type Waitcnt = Partial<Record<Counter, number>>;

/** Where a count lies in the immediate, low bits first. */
type Field = readonly (readonly [shift: number, width: number])[];
type Layout = Readonly<Partial<Record<Counter, Field>>>;

const WHOLE: Field = [[0, 16]];
const GFX6: Layout = { load: [[0, 4]], exp: [[4, 3]], ds: [[8, 4]] };
// prettier-ignore
const GFX9: Layout = { ...GFX6, load: [[0, 4], [14, 2]] };
const GFX10: Layout = { ...GFX9, ds: [[8, 6]] };
const GFX11: Layout = { load: [[10, 6]], exp: [[0, 3]], ds: [[4, 6]] };

const FIXED_LAYOUTS: ByOpcode<Layout> = {
  S_WAITCNT_VMCNT: { load: WHOLE },
  S_WAITCNT_VSCNT: { store: WHOLE },
  S_WAITCNT_EXPCNT: { exp: WHOLE },
  S_WAITCNT_LGKMCNT: { ds: WHOLE },
  S_WAIT_LOADCNT_DSCNT: { load: [[8, 6]], ds: [[0, 6]] },
  S_WAIT_STORECNT_DSCNT: { store: [[8, 6]], ds: [[0, 6]] },
  ...Object.fromEntries(MEMORY_COUNTERS.map((counter) => [singleWait(counter), { [counter]: WHOLE }])),
};

const OLD_NAMES: Partial<Record<Counter, string>> = { load: 'vmcnt', ds: 'lgkmcnt', store: 'vscnt' };

function isExpertCounter(counter: Counter): counter is (typeof EXPERT_COUNTERS)[number] {
  return counter === 'va_vdst' || counter === 'vm_vsrc';
}

/** As in assembly: `lgkmcnt` on gfx942, `dscnt` on gfx1200. */
export function counterName(target: Target, counter: Counter): string {
  if (isExpertCounter(counter)) return counter;
  return (target.generation < 12 && OLD_NAMES[counter]) || `${counter}cnt`;
}

/** The most that the counter holds. A wait for this count waits for nothing. */
export function counterLimit({ generation }: Target, counter: Counter): number {
  if (isExpertCounter(counter)) return (1 << DEPCTR_FIELDS[counter].width) - 1;
  if (counter === 'exp' || counter === 'bvh') return 7;
  if (counter === 'km') return 31;
  return (counter === 'load' && generation < 9) || (counter === 'ds' && generation < 10) ? 15 : 63;
}

/** Whether the opcode's last operand holds counts. The `_soft` forms are included. */
export function isCounterWait(opcode: Opcode): boolean {
  const name = opcode.nonSoft ?? opcode.name;
  return name === 'S_WAITCNT' || Object.hasOwn(FIXED_LAYOUTS, name);
}

/** SIInstrInfo::isWaitcnt: it waits for memory operations, with or without counts. */
export function isWaitcnt(opcode: Opcode): boolean {
  return isCounterWait(opcode) || opcode.name === 'S_WAIT_IDLE' || opcode.name === 'S_WAITCNT_lds_direct';
}

/**
 * Every field of a counter wait, also those at their limit; none for another opcode. `value` is the immediate, or
 * the spelling of later LLVM, such as `.Vmcnt_1_Lgkmcnt_0`.
 */
export function decodeWait(target: Target, opcode: Opcode, value: number | string): Waitcnt {
  return countsIn(target, opcode.nonSoft ?? opcode.name, value);
}

function countsIn(target: Target, opcode: OpcodeName | '', value: number | string): Waitcnt {
  const counts: Waitcnt = {};
  for (const [counter, field] of fieldsOf(target, opcode)) {
    counts[counter] = typeof value === 'number' ? extract(field, value) : countInMnemonic(target, counter, value);
  }
  return counts;
}

/** The immediate for an opcode, by its name. A counter that `counts` leaves out is not waited for. */
export function encodeWait(target: Target, opcode: OpcodeName | '', counts: Waitcnt): number {
  if (opcode === 'S_WAITCNT_DEPCTR') return tightenDepctr(depctrNoWait(target), counts);
  let immediate = 0;
  for (const [counter, field] of fieldsOf(target, opcode)) {
    let rest = Math.min(counts[counter] ?? Infinity, counterLimit(target, counter));
    for (const [shift, width] of field) {
      immediate |= (rest & ((1 << width) - 1)) << shift;
      rest >>= width;
    }
  }
  return immediate;
}

/** The immediate of an S_WAITCNT_DEPCTR that also waits for `counts`. */
export function tightenDepctr(immediate: number, counts: Waitcnt): number {
  return EXPERT_COUNTERS.reduce((value, counter) => {
    const count = Math.min(decodeDepctrField(value, counter), counts[counter] ?? Infinity);
    return encodeDepctrField(value, counter, count);
  }, immediate);
}

/** The counters that are really waited for. */
export function awaitedCounters(target: Target, counts: Waitcnt): Counter[] {
  return COUNTERS.filter((counter) => (counts[counter] ?? Infinity) < counterLimit(target, counter));
}

/** "vmcnt(1) lgkmcnt(0)"; empty when nothing is waited for. */
export function describeCounts(target: Target, counts: Waitcnt): string {
  return awaitedCounters(target, counts)
    .map((counter) => `${counterName(target, counter)}(${counts[counter]})`)
    .join(' ');
}

export interface WaitInstruction {
  readonly opcode: OpcodeName;
  readonly immediate: number;
}

/** The fewest instructions that wait for `counts`, in llc's order. */
export function waitsFor(target: Target, counts: Waitcnt): WaitInstruction[] {
  const awaited = awaitedCounters(target, counts);
  const left = new Set(MEMORY_COUNTERS.filter((counter) => awaited.includes(counter)));
  const opcodes: OpcodeName[] = [];
  if (target.generation < 12) {
    const hasStore = left.delete('store');
    if (left.size > 0) opcodes.push('S_WAITCNT');
    if (hasStore) opcodes.push('S_WAITCNT_VSCNT');
  } else {
    const partner = left.has('ds') ? (['load', 'store'] as const).find((counter) => left.has(counter)) : undefined;
    if (partner) {
      opcodes.push(partner === 'load' ? 'S_WAIT_LOADCNT_DSCNT' : 'S_WAIT_STORECNT_DSCNT');
      left.delete(partner);
      left.delete('ds');
    }
    const first = (['load', 'ds', 'exp'] as const).filter((counter) => left.delete(counter));
    opcodes.push(...[...first, ...left].map(singleWait));
    if (awaited.some(isExpertCounter)) opcodes.push('S_WAITCNT_DEPCTR');
  }
  return opcodes.map((opcode) => ({ opcode, immediate: encodeWait(target, opcode, counts) }));
}

function singleWait(counter: MemoryCounter): OpcodeName {
  return `S_WAIT_${counter.toUpperCase() as Uppercase<MemoryCounter>}CNT`;
}

function fieldsOf({ generation }: Target, opcode: OpcodeName | ''): [Counter, Field][] {
  const combined = generation < 9 ? GFX6 : generation === 9 ? GFX9 : generation === 10 ? GFX10 : GFX11;
  return Object.entries((opcode === 'S_WAITCNT' ? combined : FIXED_LAYOUTS[opcode]) ?? {}) as [Counter, Field][];
}

function extract(field: Field, immediate: number): number {
  return field.reduceRight((high, [shift, width]) => (high << width) | ((immediate >> shift) & ((1 << width) - 1)), 0);
}

function countInMnemonic(target: Target, counter: Counter, mnemonic: string): number {
  const words = mnemonic.toLowerCase().split(/[\W_]+/);
  const at = words.findIndex((word) => word === `${counter}cnt` || word === OLD_NAMES[counter]);
  const count = at < 0 ? NaN : Number(words[at + 1]);
  return Number.isInteger(count) ? count : counterLimit(target, counter);
}

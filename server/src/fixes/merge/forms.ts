// Which instruction does the work of two accesses, if any does.
import type { Opcode } from '../../target/opcode.ts';
import type { RegisterClass, SubregisterIndex } from '../../target/register.ts';
import type { Target } from '../../target/target.ts';
import { accessOf, type Access } from './accesses.ts';

export interface Form {
  readonly opcode: Opcode;
  /** The immediates that it does not share with the lower access, by operand name. */
  readonly offsets: Readonly<Record<string, number>>;
  /** Bytes to add to the base first. */
  readonly rebase: number;
}

const LARGEST_DS_OFFSET = 255;

/** `low` has the smaller offset. Undefined unless one instruction is right on all the GPUs. */
export function formOf(low: Access, high: Access, targets: readonly Target[]): Form | undefined {
  const forms = targets.map((target) => {
    const [a, b] = [accessOf(low.operation, target), accessOf(high.operation, target)];
    const form = a && b && (a.family === 'ds' ? pairedForm(a, b, target) : wideForm(a, b, target));
    return form && target.supports(form.opcode) ? form : undefined;
  });
  if (forms.includes(undefined)) return undefined;
  // Where only one GPU needs the early-clobber form, it does no harm on the others.
  const form = forms.find((each) => each!.opcode.name.endsWith('_ec')) ?? forms[0]!;
  return form.rebase && new Set(targets.map(addsWithoutCarry)).size > 1 ? undefined : form;
}

export function addsWithoutCarry(target: Target): boolean {
  return target.has('add-no-carry-insts');
}

/** The class for a new data register of that many dwords. */
export function dataClassOf({ family }: Access, dwords: number, targets: readonly Target[]): RegisterClass {
  const bits = dwords * 32;
  const alignment = targets.some((target) => target.has('vgpr-align2')) ? '_align2' : '';
  const scalar = dwords === 2 ? 'sreg_64_xexec' : `sgpr_${bits}`;
  const vector = dwords === 1 ? 'vgpr_32' : `vreg_${bits}${alignment}`;
  return targets[0]!.isa.registerClass(family === 'scalar' ? scalar : vector)!;
}

export function partAt(firstDword: number, dwords: number, { isa }: Target): SubregisterIndex {
  return isa.subregisterIndex(Array.from({ length: dwords }, (_, at) => `sub${firstDword + at}`).join('_'))!;
}

/** In bytes. Without `align`, a memory operand is aligned to its size, as far as its offset allows. */
export function alignmentOf({ memory, operation, dwords }: Access): number {
  const base = Number(/\bbasealign\s+(\d+)/.exec(operation.textOf(memory))?.[1] ?? Infinity);
  const natural = 2 ** Math.ceil(Math.log2((memory.bits ?? dwords * 32) / 8));
  const offset = Number(memory.offset);
  return Math.max(1, Math.min(memory.align ?? natural, base, offset & -offset || Infinity));
}

function pairedForm(low: Access, high: Access, { isa }: Target): Form | undefined {
  const size = low.dwords * 4;
  const [first, second] = [low.offset / size, high.offset / size];
  if (first === second || first < 0 || !Number.isInteger(first) || !Number.isInteger(second)) return undefined;
  for (const base of [0, first]) {
    for (const stride of [64, 1]) {
      const [offset0, offset1] = [(first - base) / stride, (second - base) / stride];
      if (!Number.isInteger(offset0) || !Number.isInteger(offset1) || offset1 > LARGEST_DS_OFFSET) continue;
      const opcode = isa.opcode(`${low.prefix}2${stride > 1 ? 'ST64' : ''}_B${size * 8}${low.suffix}`);
      return opcode && { opcode, offsets: { offset0, offset1 }, rebase: base * size };
    }
  }
  return undefined;
}

function wideForm(low: Access, high: Access, target: Target): Form | undefined {
  const dwords = low.dwords + high.dwords;
  if (low.offset + low.dwords * 4 !== high.offset || !hasWidth(low, high, target)) return undefined;
  const isMixed = low.prefix !== high.prefix;
  // Flat offsets are unsigned on some GPUs, and ignored on others.
  if (isMixed && (low.offset < 0 || (low.offset > 0 && target.has('flat-segment-offset-bug')))) return undefined;
  const prefix = isMixed ? low.prefix.replace('GLOBAL', 'FLAT') : low.prefix;
  // A load that faults half way is replayed, so it must not have overwritten its address.
  const clobbers = low.family === 'scalar' && target.xnack && alignmentOf(low) < dwords * 4;
  const { buffer } = low.operation.opcode.forms;
  const name = buffer ? buffer.widths[dwords - 1] : `${prefix}_DWORDX${dwords}${low.suffix}${clobbers ? '_ec' : ''}`;
  const opcode = name === undefined ? undefined : target.isa.opcode(name);
  return opcode && { opcode, offsets: {}, rebase: 0 };
}

function hasWidth(low: Access, high: Access, target: Target): boolean {
  const dwords = low.dwords + high.dwords;
  if (low.family !== 'scalar') return dwords <= 4 && (dwords !== 3 || target.generation > 6);
  if (![2, 3, 4, 8].includes(dwords)) return false;
  // A tuple of SGPRs must start on a multiple of its size, rounded up to 2 or 4.
  return low.dwords % Math.min(4, 2 ** Math.ceil(Math.log2(high.dwords))) === 0;
}

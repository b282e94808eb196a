// The loads and stores that can take part in a merge.
import { baseOperandsOf, byteOffsetOf, hasIndirectOffsets, isOrdered } from '../../analysis/dependence/memory.ts';
import { valueKeyOf, type MachineOperand, type VirtualOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { Opcode } from '../../target/opcode.ts';
import type { Target } from '../../target/target.ts';
import type { MemoryOperand } from '../../mir/memory-operand.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import { trailerOf } from '../../frontend/mir/print.ts';

export type Family = 'ds' | 'scalar' | 'buffer' | 'flat';

/** An opcode's name, cut around its width: LLVM links the widths of one operation only for buffers. */
interface Shape {
  readonly family: Family;
  readonly prefix: string;
  readonly dwords: number;
  readonly suffix: string;
}

export interface Access extends Shape {
  readonly operation: ParsedInstr;
  readonly isStore: boolean;
  /** Equal for accesses that differ only in offset, width and data. */
  readonly group: string;
  /** In bytes. */
  readonly offset: number;
  /** What is loaded or stored. */
  readonly data: VirtualOperand;
  readonly memory: MemoryOperand;
}

const SHAPES: readonly (readonly [Family, RegExp])[] = [
  ['ds', /^(DS_(?:READ|WRITE))_B(32|64)(_gfx9|)$/],
  ['scalar', /^(S_(?:BUFFER_)?LOAD)_DWORD(?:X(\d))?((?:_SGPR)?_IMM)(?:_ec)?$/],
  ['flat', /^((?:GLOBAL|FLAT)_(?:LOAD|STORE))_DWORD(?:X(\d))?(_SADDR|)$/],
];
/** The one-dword forms that SILoadStoreOptimizer lists. */
const BUFFER_BASE = /^BUFFER_(?:LOAD|STORE)_DWORD(?:_VBUFFER)?_[A-Z\d]+(?:_exact)?$/;
const PRIVATE_ADDRESS_SPACE = 5;
export const DATA_OPERANDS = ['vdst', 'sdst', 'vdata', 'data0'];

const shapes = new WeakMap<Opcode, Shape | undefined>();
const accesses = new WeakMap<Target, WeakMap<ParsedInstr, Access | undefined>>();

export function accessOf(operation: ParsedInstr, target: Target): Access | undefined {
  const known = getOrCreate(accesses, target, () => new WeakMap());
  return getOrCreate(known, operation, () => describe(operation, target));
}

/** Far quicker than `accessOf`, and the same for all accesses of one group. Undefined for what is no access. */
export function roughGroupOf(operation: ParsedInstr): string | undefined {
  if (!shapeOf(operation.opcode)) return undefined;
  return baseOperandsOf(operation).findLast((operand) => operand.kind === 'virtual')?.name ?? '';
}

function shapeOf(opcode: Opcode): Shape | undefined {
  if (shapes.has(opcode)) return shapes.get(opcode);
  const { elements = 0, widths: [base = ''] = [] } = opcode.forms.buffer ?? {};
  let shape: Shape | undefined;
  if (BUFFER_BASE.test(base)) shape = { family: 'buffer', prefix: base, suffix: '', dwords: elements };
  for (const [family, pattern] of SHAPES) {
    const [, prefix, width = '1', suffix = ''] = pattern.exec(opcode.name) ?? [];
    if (prefix) shape = { family, prefix, suffix, dwords: Number(width) / (family === 'ds' ? 32 : 1) };
  }
  shapes.set(opcode, shape);
  return shape;
}

function describe(operation: ParsedInstr, target: Target): Access | undefined {
  const { opcode, operands, explicit } = operation;
  const shape = shapeOf(opcode);
  const [memory] = operation.memory;
  if (!shape || !memory || operation.memory.length > 1 || isOrdered(memory)) return undefined;
  const hasPlainOperands =
    explicit.length === opcode.operands.length && operands.length === explicit.length + opcode.implicitUses.length;
  if (!hasPlainOperands || !/^(?:\s*,?\s*debug-location .*)?$/.test(trailerOf(operation))) return undefined;
  // A buffer on the stack is swizzled by its resource.
  const isSwizzled = shape.family === 'buffer' && memory.addressSpace === PRIVATE_ADDRESS_SPACE;
  if (isSwizzled || operation.immediate('gds') || hasIndirectOffsets(operation, target)) return undefined;

  const offset = byteOffsetOf(operation, target);
  const data = DATA_OPERANDS.map((name) => operation.named(name)).find(Boolean);
  const base = baseOperandsOf(operation);
  const isSteady = (operand: MachineOperand): boolean =>
    operand.kind === 'virtual' ||
    operand.kind === 'immediate' ||
    (operand.kind === 'physical' && operand.register === target.isa.special.null);
  if (offset === undefined || offset % 4 !== 0 || data?.kind !== 'virtual' || !base.every(isSteady)) return undefined;
  const kind = shape.family === 'ds' ? opcode.name : `${shape.prefix.replace('GLOBAL', 'FLAT')}${shape.suffix}`;
  const group = [kind, operation.immediate('cpol'), ...base.map(valueKeyOf)].join();
  return { ...shape, operation, isStore: opcode.mayStore, group, offset, data, memory };
}

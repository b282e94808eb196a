// Numbers the 16-bit lanes of a function's registers: the physical units first, then 64 for each virtual register.
import type { MachineFunction } from '../mir/machine-function.ts';
import type { ParsedInstr } from '../mir/parsed-instr.ts';
import type { Isa } from '../target/isa.ts';
import type { RegisterFile, RegisterMask } from '../target/register.ts';
import { parseType } from '../mir/generic-type.ts';
import type { VirtualOperand, MachineOperand } from '../mir/operand.ts';
import { getOrCreate } from '../support/get-or-create.ts';
import { laneMaskOf, type LaneBitmask } from '../target/lane-bitmask.ts';
import { bitsOfRange, RegUnitSet } from '../target/reg-units.ts';
import {
  virtualRegistersOf,
  type ClassAndType,
  type VirtualRegister,
  type VirtualRegisters,
} from './virtual-registers.ts';

/** Gets the lanes from `32 * key` on, one bit each. */
export type WordVisitor = (key: number, bits: number) => void;

const LANES_PER_REGISTER = 64;

function forEachWordOfRange(first: number, end: number, visit: WordVisitor): void {
  for (let key = first >>> 5; key << 5 < end; key++) visit(key, bitsOfRange(key, first, end));
}

const clobberedByMask = new WeakMap<RegisterMask, RegUnitSet>();

/** The physical units that a call with this mask may change. */
export function clobberedUnits(isa: Isa, mask: RegisterMask): RegUnitSet {
  return getOrCreate(clobberedByMask, mask, () => {
    const units = RegUnitSet.empty(isa.unitCount);
    for (let unit = 0; unit < isa.unitCount; unit++) if (!mask.preservesDwordAt(unit & ~1)) units.addUnit(unit);
    return units;
  });
}

/** One bit, the lower, for each pair of lanes that has one set. */
export function dwordsOf(word: number): number {
  return (word | (word >>> 1)) & 0x55555555;
}

/** For sets that span all the registers of a function. A register keeps its lanes across edits. */
export class LaneNumbering {
  readonly isa: Isa;
  /** Keys below this are words of physical units. */
  readonly firstVirtualKey: number;
  private readonly registers: VirtualRegisters;
  private version = 0;
  /** Both by the register's id. */
  private readonly laneCounts: number[] = [];
  private readonly files: RegisterFile[] = [];

  constructor(fn: MachineFunction) {
    this.isa = fn.isa;
    this.firstVirtualKey = Math.ceil(this.isa.unitCount / LANES_PER_REGISTER) * 2;
    this.registers = virtualRegistersOf(fn);
  }

  get keyCount(): number {
    return this.firstKeyOf(this.registers.idCount);
  }

  firstKeyOf(id: number): number {
    return this.firstVirtualKey + 2 * id;
  }

  /** Gives the registers that have another size or register file now. */
  update(fn: MachineFunction): VirtualRegister[] {
    const registers = virtualRegistersOf(fn);
    for (let id = this.laneCounts.length; id < registers.idCount; id++) this.measure(registers.byId(id)!);
    const resized = registers.redeclaredSince(this.version).filter((register) => this.measure(register));
    this.version = registers.version;
    return resized;
  }

  /** Gives whether its size or file changed. */
  private measure(register: VirtualRegister): boolean {
    const { id, className = '_' } = register;
    const count = Math.min(Math.ceil((bitsOfRegister(this.isa, register) || 32) / 16), LANES_PER_REGISTER);
    const file = fileOfClass(this.isa, className);
    const isSame = id < this.files.length && this.laneCounts[id] === count && this.files[id] === file;
    this.laneCounts[id] = count;
    this.files[id] = file;
    return !isSame;
  }

  fileAt(key: number, bit: number): RegisterFile {
    if (key >= this.firstVirtualKey) return this.files[(key - this.firstVirtualKey) >> 1]!;
    const family = this.isa.registerAt(key * 32 + bit, key * 32 + bit + 2)?.family;
    return family === 'vgpr' || family === 'agpr' ? family : family === 'sgpr' ? 'scalar' : 'other';
  }

  /** The lanes that an operand names. */
  visitOperand(operand: MachineOperand, visit: WordVisitor, isWhole = false): void {
    if (operand.kind === 'physical') forEachWordOfRange(operand.register.firstUnit, operand.register.endUnit, visit);
    if (operand.kind !== 'virtual') return;
    const { id } = this.registers.get(operand.name)!;
    const first = this.firstKeyOf(id) * 32;
    const end = first + this.laneCounts[id]!;
    const part = isWhole ? undefined : operand.subregister && this.isa.subregisterIndex(operand.subregister.text);
    if (!part) forEachWordOfRange(first, end, visit);
    else forEachWordOfRange(first + part.offset / 16, Math.min(end, first + (part.offset + part.bits) / 16), visit);
  }

  /** The lanes whose earlier value ends here. An `undef` write of a part ends the other lanes too. */
  visitWrites({ operands, opcode, mask }: ParsedInstr, visit: WordVisitor): void {
    if (opcode.isBundle) return;
    if (mask) clobberedUnits(this.isa, mask).words.forEach((bits, key) => visit(key, bits));
    for (const operand of operands) {
      if ((operand.kind === 'physical' || operand.kind === 'virtual') && operand.isDef) {
        this.visitOperand(operand, visit, operand.isUndef);
      }
    }
  }

  /** A bundle's members speak for its header, and a PHI reads at the ends of its predecessors instead. */
  visitReads({ operands, opcode }: ParsedInstr, visit: WordVisitor): void {
    if (opcode.isBundle || opcode.isDebug || opcode.isPhi) return;
    for (const operand of operands) {
      if ((operand.kind === 'physical' || operand.kind === 'virtual') && !operand.isDef && !operand.isUndef) {
        this.visitOperand(operand, visit);
      }
    }
  }
}

/** A class of both VGPRs and AGPRs counts as VGPRs, and so does a generic register with no bank yet. */
function fileOfClass(isa: Isa, name: string): RegisterFile {
  const found = isa.registerClass(name);
  if (found) return found.hasVGPRs ? 'vgpr' : found.hasAGPRs ? 'agpr' : 'scalar';
  return name === 'agpr' ? 'agpr' : name === 'sgpr' || name === 'vcc' ? 'scalar' : 'vgpr';
}

/** Those of its subregister index, or else `whole`. */
export function lanesOfOperand(isa: Isa, { subregister }: VirtualOperand, whole: LaneBitmask): LaneBitmask {
  const index = subregister && isa.subregisterIndex(subregister.text);
  return index ? laneMaskOf(index) : whole;
}

/** By its class, or else by its GlobalISel type. */
export function bitsOfRegister(isa: Isa, { className, type }: ClassAndType): number | undefined {
  return isa.registerClass(className ?? '_')?.bits ?? (type === undefined ? undefined : parseType(type)?.bits);
}

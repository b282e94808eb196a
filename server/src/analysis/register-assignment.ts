// A forecast of register allocation. It assigns in the order of LLVM's greedy allocator, to a copy's register or else
// to the first that is free, but never evicts or splits.
import type { IrFunction } from '../ir/module.ts';
import { calleeSavedMaskOf, isEntryFunction } from '../mir/calling-convention.ts';
import type { MachineFunction } from '../mir/machine-function.ts';
import type { MachineOperand } from '../mir/operand.ts';
import type { ParsedInstr } from '../mir/parsed-instr.ts';
import { getOrCreate } from '../support/get-or-create.ts';
import { partitionPoint } from '../support/partition-point.ts';
import type { Isa } from '../target/isa.ts';
import { bitsOfRange } from '../target/reg-units.ts';
import type { Register } from '../target/register.ts';
import type { Target } from '../target/target.ts';
import { bitsOfRegister } from './lanes.ts';
import { LiveRanges, type LiveRange } from './live-ranges.ts';
import { loopsOf } from './loops.ts';
import { FAMILIES } from './pressure.ts';
import { ReservedRegisters } from './reserved-registers.ts';
import { virtualRegistersOf, type VirtualRegister } from './virtual-registers.ts';

export interface Assignment {
  /** By name. One that is never live, or for which no register is free, is missing. */
  readonly registers: ReadonlyMap<string, Register>;
  /** Where VGPRs that found no place would wait. */
  readonly spilledToAgprs: readonly Register[];
  /** Some register found no place, so llc will split or spill. */
  readonly isOverBudget: boolean;
}

interface AllocationOrder {
  readonly registers: readonly Register[];
  /** The same ones, by first unit. */
  readonly byUnit: ReadonlyMap<number, Register>;
  /** The class's AllocationPriority. */
  readonly priority: number;
}

interface Interval {
  readonly register: VirtualRegister;
  readonly order: AllocationOrder;
  /** For each dword. */
  readonly ranges: readonly LiveRange[];
  readonly priority: number;
}

/** The register of a copy's other operand, less `offset` units, would make the copy an identity. */
interface Hint {
  readonly other: string | Register;
  readonly offset: number;
  readonly weight: number;
}

const NO_RANGE: LiveRange = [];
/** Classes of this many dwords or more have GlobalPriority. */
const WIDE_TUPLE = 16;
const LOOP_WEIGHT = 8;

/** For one function on one GPU. It lasts across edits. */
export class RegisterAssigner {
  private readonly target: Target;
  private readonly ir: IrFunction | undefined;
  private readonly orders = new Map<string, AllocationOrder>();
  private reserved: ReservedRegisters | undefined;
  private last: { fn: MachineFunction; assignment: Assignment } | undefined;

  constructor(target: Target, ir: IrFunction | undefined) {
    this.target = target;
    this.ir = ir;
  }

  assignmentOf(fn: MachineFunction): Assignment {
    if (this.last?.fn !== fn) this.last = { fn, assignment: this.assign(fn) };
    return this.last.assignment;
  }

  private assign(fn: MachineFunction): Assignment {
    const registers = new Map<string, Register>();
    const spilledToAgprs: Register[] = [];
    if (!fn.hasVirtualRegisters) return { registers, spilledToAgprs, isOverBudget: false };
    const live = new LiveRanges(fn);
    const matrix = new LiveRegMatrix(fn, live);
    const hints = hintsOf(fn);
    const intervals = virtualRegistersOf(fn)
      .values()
      .flatMap((register) => this.intervalOf(fn, register, live, hints) ?? []);
    let isOverBudget = false;
    for (const { register, order, ranges } of intervals.sort((a, b) => b.priority - a.priority)) {
      const isFree = (candidate: Register | undefined): boolean => !!candidate && matrix.isFree(candidate, ranges);
      const hinted = (hints.get(register.name) ?? []).map(({ other, offset }) => {
        const partner = typeof other === 'string' ? registers.get(other) : other;
        return partner && order.byUnit.get(partner.firstUnit - offset);
      });
      const chosen = hinted.find(isFree) ?? order.registers.find(isFree);
      isOverBudget ||= !chosen;
      const isVgpr = order.registers[0]?.file === 'vgpr';
      const taken = chosen ?? (isVgpr ? this.orderOf(fn, 'agpr', ranges.length).registers.find(isFree) : undefined);
      if (!taken) continue;
      if (chosen) registers.set(register.name, chosen);
      else spilledToAgprs.push(taken);
      ranges.forEach((range, dword) => matrix.occupy((taken.firstUnit >> 1) + dword, range));
    }
    return { registers, spilledToAgprs, isOverBudget };
  }

  /** The priority is DefaultPriorityAdvisor's: a physical hint, the class, then long global ranges before early local ones. */
  private intervalOf(
    fn: MachineFunction,
    register: VirtualRegister,
    live: LiveRanges,
    hints: ReadonlyMap<string, readonly Hint[]>,
  ): Interval | undefined {
    const dwords = Math.min(32, Math.ceil((bitsOfRegister(fn.isa, register) || 32) / 32));
    const ranges: LiveRange[] = [];
    let [first, end, size] = [Infinity, 0, 0];
    for (let dword = 0; dword < dwords; dword++) {
      const range = live.byDword.get(live.firstDwordOfVirtual(register) + dword) ?? NO_RANGE;
      let length = 0;
      for (let at = 0; at < range.length; at += 2) {
        first = Math.min(first, range[at]!);
        end = Math.max(end, range[at + 1]!);
        length += range[at + 1]! - range[at]!;
      }
      size = Math.max(size, length);
      ranges.push(range);
    }
    if (size === 0) return undefined;
    const order = this.orderOf(fn, register.className ?? '_', dwords);
    const { blockStarts } = live;
    const next = partitionPoint(blockStarts, (start) => start <= first);
    const isInOneBlock = first > blockStarts[next - 1]! && end < blockStarts[next]!;
    const isGlobal = !isInOneBlock || dwords >= WIDE_TUPLE || size > 4 * order.registers.length;
    const hasPreference = typeof hints.get(register.name)?.[0]?.other === 'object';
    const rank = (Number(hasPreference) * 32 + order.priority) * 2 + Number(isGlobal);
    const own = !isGlobal ? blockStarts.at(-1)! - first : isInOneBlock ? end - first : size;
    return { register, order, ranges, priority: rank * 2 ** 32 + own };
  }

  /** VGPRs come before AGPRs, and callee-saved registers last. A generic register goes by its bank. */
  private orderOf(fn: MachineFunction, className: string, dwords: number): AllocationOrder {
    return getOrCreate(this.orders, `${className} ${dwords}`, () => {
      const { target, ir } = this;
      const { isa } = target;
      const reserved = (this.reserved ??= new ReservedRegisters(fn.info, target, ir));
      const found = isa.registerClass(className);
      const bank = className === 'agpr' ? 'agpr' : className === 'sgpr' || className === 'vcc' ? 'sgpr' : 'vgpr';
      const members =
        found && found.bits >= 32 ? found.members() : tuplesOf(isa, found?.hasSGPRs ? 'sgpr' : bank, dwords);
      const saved = isEntryFunction(ir) ? undefined : calleeSavedMaskOf(target, ir);
      const isSaved = ({ firstUnit, endUnit }: Register): boolean =>
        !!saved && (saved.preservesDwordAt(firstUnit) || saved.preservesDwordAt(endUnit - 2));
      const families: readonly string[] = ['vcc', ...FAMILIES];
      const usable = families
        .flatMap((family) => members.filter((member) => member.family === family))
        .filter((member) => reserved.reasonFor(member) === undefined);
      const registers = [...usable.filter((each) => !isSaved(each)), ...usable.filter(isSaved)];
      const isOfBothFiles = found?.hasVGPRs && found.hasAGPRs;
      const priority = (dwords > WIDE_TUPLE ? 15 : Math.min(dwords - 1, 14)) + (isOfBothFiles ? 0 : 16);
      return { registers, byUnit: new Map(registers.map((each) => [each.firstUnit, each])), priority };
    });
  }
}

function tuplesOf(isa: Isa, family: string, dwords: number): Register[] {
  const tuples: Register[] = [];
  for (let index = 0, first; (first = isa.register(`${family}${index}`)); index++) {
    const tuple = isa.registerAt(first.firstUnit, first.firstUnit + 2 * dwords);
    if (tuple) tuples.push(tuple);
  }
  return tuples;
}

/** For each physical dword, a bit for each slot at which it is taken. */
class LiveRegMatrix {
  private readonly rows: (Int32Array | undefined)[] = [];
  private readonly width: number;

  constructor(fn: MachineFunction, live: LiveRanges) {
    this.width = (live.blockStarts.at(-1)! >> 5) + 1;
    const { unitCount } = fn.isa;
    for (const [dword, range] of live.byDword) if (2 * dword < unitCount) this.occupy(dword, range);
    // What a call clobbers is taken between its reads and the next instruction.
    fn.instructions.forEach(({ operation: { mask } }, index) => {
      for (let unit = 0; mask && unit < unitCount; unit += 2)
        if (!mask.preservesDwordAt(unit)) this.occupy(unit >> 1, [2 * index + 1, 2 * index + 2]);
    });
  }

  isFree({ firstUnit }: Register, ranges: readonly LiveRange[]): boolean {
    for (let dword = 0; dword < ranges.length; dword++) {
      const [row, range] = [this.rows[(firstUnit >> 1) + dword], ranges[dword]!];
      for (let at = 0; row && at < range.length; at += 2) {
        const first = range[at]!;
        const end = range[at + 1]!;
        for (let key = first >> 5; first < end && key << 5 < end; key++)
          if (row[key]! & bitsOfRange(key, first, end)) return false;
      }
    }
    return true;
  }

  occupy(dword: number, range: LiveRange): void {
    const row = (this.rows[dword] ??= new Int32Array(this.width));
    for (let at = 0; at < range.length; at += 2) {
      const first = range[at]!;
      const end = range[at + 1]!;
      for (let key = first >> 5; first < end && key << 5 < end; key++) row[key]! |= bitsOfRange(key, first, end);
    }
  }
}

/** The physical hints first, then those of the copies that run most often. */
function hintsOf(fn: MachineFunction): Map<string, Hint[]> {
  const hints = new Map<string, Hint[]>();
  for (const { operation, block } of fn.instructions) {
    const copy = copyOf(fn.isa, operation);
    if (!copy) continue;
    const weight = LOOP_WEIGHT ** (loopsOf(fn).get(block)?.depth ?? 0);
    for (const [own, other] of [copy, [copy[1], copy[0]] as const]) {
      // llc takes a hint from a virtual register only for the same part of both.
      if (typeof own.register !== 'string' || (typeof other.register === 'string' && own.part !== other.part)) continue;
      getOrCreate(hints, own.register, () => []).push({
        other: other.register,
        offset: own.offset - other.offset,
        weight,
      });
    }
  }
  const isPhysical = ({ other }: Hint): number => Number(typeof other !== 'string');
  for (const list of hints.values()) list.sort((a, b) => isPhysical(b) - isPhysical(a) || b.weight - a.weight);
  return hints;
}

export interface CopyOperand {
  /** A virtual register's name, or a physical register. */
  readonly register: string | Register;
  readonly part: string | undefined;
  /** Of that part, in units. */
  readonly offset: number;
}

/** The destination and the source, if it is a COPY between registers. */
export function copyOf(isa: Isa, { opcode, explicit }: ParsedInstr): readonly [CopyOperand, CopyOperand] | undefined {
  if (opcode.name !== 'COPY') return undefined;
  const describe = (operand: MachineOperand | undefined): CopyOperand | undefined => {
    if (operand?.kind === 'physical') return { register: operand.register, part: undefined, offset: 0 };
    if (operand?.kind !== 'virtual') return undefined;
    const part = operand.subregister?.text;
    return { register: operand.name, part, offset: part ? (isa.subregisterIndex(part)?.offset ?? 0) / 16 : 0 };
  };
  const [to, from] = [describe(explicit[0]), describe(explicit[1])];
  return to && from && [to, from];
}

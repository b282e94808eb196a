// A forecast of register allocation. It assigns in the order of LLVM's greedy allocator, to a copy's register or else
// to the first that is free, but never evicts or splits.
import type { IrFunction } from '../ir/module.ts';
import { calleeSavedMaskOf, isEntryFunction } from '../mir/calling-convention.ts';
import { instructionsWith, type MachineFunction } from '../mir/machine-function.ts';
import type { MachineOperand } from '../mir/operand.ts';
import type { ParsedInstr } from '../mir/parsed-instr.ts';
import { getOrCreate } from '../support/get-or-create.ts';
import { forEachInSteps, type Steps } from '../support/in-steps.ts';
import { countUpTo } from '../support/partition-point.ts';
import { commonEnds } from '../text/line-list.ts';
import type { Isa } from '../target/isa.ts';
import type { Register } from '../target/register.ts';
import type { Target } from '../target/target.ts';
import { bitsOfRegister } from './lanes.ts';
import { DWORDS_PER_WORD, firstDwordOf, LiveRanges, NO_PIECE } from './live-ranges.ts';
import { LiveRegMatrix } from './live-reg-matrix.ts';
import { livenessOf } from './liveness.ts';
import { loopsOf } from './loops.ts';
import { FAMILIES } from './pressure.ts';
import { ReservedRegisters } from './reserved-registers.ts';
import { virtualRegistersOf, type VirtualRegister } from './virtual-registers.ts';
import { resumable } from '../support/resumable.ts';

export interface Assignment {
  /** By the virtual register's id. One that is never live, or for which no register is free, is missing. */
  readonly registers: readonly (Register | undefined)[];
  /** Where VGPRs that found no place would wait. */
  readonly spilledToAgprs: readonly Register[];
  /** Some register found no place, so llc will split or spill. */
  readonly isOverBudget: boolean;
}

interface AllocationOrder {
  readonly registers: readonly Register[];
  /** The same ones, by first unit. */
  readonly byUnit: ReadonlyMap<number, Register>;
  readonly dwords: number;
  /** The class's AllocationPriority. */
  readonly priority: number;
}

interface Interval {
  readonly register: VirtualRegister;
  readonly order: AllocationOrder;
  readonly priority: number;
}

/** The register of a copy's other operand, less `offset` units, would make the copy an identity. */
interface Hint {
  /** A virtual register's id, or a physical register. */
  readonly other: number | Register;
  readonly offset: number;
  readonly weight: number;
}

const NO_ASSIGNMENT: Assignment = { registers: [], spilledToAgprs: [], isOverBudget: false };
const NO_HINTS: readonly Hint[] = [];
/** Classes of this many dwords or more have GlobalPriority. */
const WIDE_TUPLE = 16;
const LOOP_WEIGHT = 8;

/** For one function on one GPU. It lasts across edits. */
export class RegisterAssigner {
  private readonly target: Target;
  private readonly ir: IrFunction | undefined;
  private readonly orders = new Map<string, AllocationOrder>();
  private reserved: ReservedRegisters | undefined;
  private last: { inputs: readonly object[]; version: number; assignment: Assignment } | undefined;
  private readonly byClass = new Map<string, AllocationOrder>();
  /** By dword of the register in hand: the slots at which it is live. */
  private readonly lengths = new Int32Array(2 * DWORDS_PER_WORD);

  constructor(target: Target, ir: IrFunction | undefined) {
    this.target = target;
    this.ir = ir;
  }

  /** An edit that changes no instruction, edge or class keeps it. Any other may move every register. */
  *assignmentOf(fn: MachineFunction): Steps<Assignment> {
    if (!fn.hasVirtualRegisters) return NO_ASSIGNMENT;
    const [registers, liveness] = [virtualRegistersOf(fn), yield* resumable(() => livenessOf(fn))];
    const inputs = [registers, fn.shape, ...fn.blocks.flatMap((block) => [block, ...liveness.effectsOf(block)])];
    const { last } = this;
    const isSame = last?.inputs.length === inputs.length && commonEnds(last.inputs, inputs).prefix === inputs.length;
    const isKept = isSame && registers.changedSince(last.version).length === 0;
    const assignment = isKept ? last.assignment : yield* this.assign(fn);
    this.last = { inputs, version: registers.version, assignment };
    return assignment;
  }

  private *assign(fn: MachineFunction): Steps<Assignment> {
    const virtual = virtualRegistersOf(fn);
    const registers = Array.from<Register | undefined>({ length: virtual.idCount });
    const spilledToAgprs: Register[] = [];
    const live = yield* LiveRanges.of(fn);
    const matrix = new LiveRegMatrix(fn, live);
    const hints = hintsOf(fn);
    const intervals: Interval[] = [];
    yield* forEachInSteps(registers, (_, id) => {
      const interval = this.intervalOf(fn, virtual.byId(id)!, live, hints.get(id) ?? NO_HINTS);
      if (interval) intervals.push(interval);
    });
    intervals.sort((a, b) => b.priority - a.priority || virtual.compare(a.register, b.register));
    let isOverBudget = false;
    yield* forEachInSteps(intervals, ({ register: { id }, order }) => {
      const key = live.lanes.firstKeyOf(id);
      const isFree = (candidate: Register | undefined): boolean =>
        !!candidate && matrix.isFree(key, candidate.firstUnit);
      const hinted = hints.get(id)?.map(({ other, offset }) => {
        const partner = typeof other === 'number' ? registers[other] : other;
        return partner && order.byUnit.get(partner.firstUnit - offset);
      });
      const chosen = (registers[id] = hinted?.find(isFree) ?? order.registers.find(isFree));
      isOverBudget ||= !chosen;
      const isVgpr = order.registers[0]?.file === 'vgpr';
      const taken = chosen ?? (isVgpr ? this.orderOf(fn, 'agpr', order.dwords).registers.find(isFree) : undefined);
      if (taken && !chosen) spilledToAgprs.push(taken);
      if (taken) matrix.assign(key, taken.firstUnit);
    });
    return { registers, spilledToAgprs, isOverBudget };
  }

  /** The priority is DefaultPriorityAdvisor's: a physical hint, the class, then long global ranges before early local ones. */
  private intervalOf(
    fn: MachineFunction,
    register: VirtualRegister,
    { lanes, firstPiece, next, dwords, starts, ends, blockStarts }: LiveRanges,
    hints: readonly Hint[],
  ): Interval | undefined {
    const key = lanes.firstKeyOf(register.id);
    if (firstPiece[key] === NO_PIECE && firstPiece[key + 1] === NO_PIECE) return undefined;
    const order = this.orderOfRegister(fn, register);
    const { lengths } = this;
    let first = blockStarts[blockStarts.length - 1]!;
    let end = 0;
    for (let word = 0; word < 2; word++) {
      for (let piece = firstPiece[key + word]!; piece !== NO_PIECE; piece = next[piece]!) {
        first = Math.min(first, starts[piece]!);
        end = Math.max(end, ends[piece]!);
        for (let left = dwords[piece]!; left !== 0; left &= left - 1)
          lengths[word * DWORDS_PER_WORD + firstDwordOf(left)]! += ends[piece]! - starts[piece]!;
      }
    }
    let size = 0;
    for (let dword = 0; dword < order.dwords; lengths[dword++] = 0) size = Math.max(size, lengths[dword]!);
    if (size === 0) return undefined;
    const below = countUpTo(blockStarts, first);
    const isInOneBlock = first > blockStarts[below - 1]! && end < blockStarts[below]!;
    const isGlobal = !isInOneBlock || order.dwords >= WIDE_TUPLE || size > 4 * order.registers.length;
    const hasPreference = typeof hints[0]?.other === 'object';
    const rank = (Number(hasPreference) * 32 + order.priority) * 2 + Number(isGlobal);
    const own = !isGlobal ? blockStarts[blockStarts.length - 1]! - first : isInOneBlock ? end - first : size;
    return { register, order, priority: rank * 2 ** 32 + own };
  }

  private orderOfRegister(fn: MachineFunction, register: VirtualRegister): AllocationOrder {
    const { className = '_', type } = register;
    return getOrCreate(this.byClass, type ? `${className} ${type}` : className, () =>
      this.orderOf(fn, className, Math.min(32, Math.ceil((bitsOfRegister(fn.isa, register) || 32) / 32))),
    );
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
      return { registers, byUnit: new Map(registers.map((each) => [each.firstUnit, each])), dwords, priority };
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

/** The physical hints first, then those of the copies that run most often. */
function hintsOf(fn: MachineFunction): Map<number, Hint[]> {
  const hints = new Map<number, Hint[]>();
  const idOf = (name: string): number => virtualRegistersOf(fn).get(name)!.id;
  for (const { operation, block } of instructionsWith(fn, ({ name }) => name === 'COPY')) {
    const copy = copyOf(fn.isa, operation);
    if (!copy) continue;
    const weight = LOOP_WEIGHT ** (loopsOf(fn).get(block)?.depth ?? 0);
    for (const [own, other] of [copy, [copy[1], copy[0]] as const]) {
      // llc takes a hint from a virtual register only for the same part of both.
      if (typeof own.register !== 'string' || (typeof other.register === 'string' && own.part !== other.part)) continue;
      getOrCreate(hints, idOf(own.register), () => []).push({
        other: typeof other.register === 'string' ? idOf(other.register) : other.register,
        offset: own.offset - other.offset,
        weight,
      });
    }
  }
  const isPhysical = ({ other }: Hint): number => Number(typeof other !== 'number');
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

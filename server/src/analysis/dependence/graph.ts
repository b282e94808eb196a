import type { Block, Instruction } from '../../ir/machine-function.ts';
import type { Register } from '../../isa/register.ts';
import type { Target } from '../../isa/target.ts';
import { isPositionExport } from '../exports.ts';
import { closure } from '../traversal.ts';
import type { GraphContext } from './context.ts';
import { effectsOf, sharesLanes, type Effects, type Lanes, type RegisterAccess } from './effects.ts';
import { nameOfSharedMemory, overlapOf, type Overlap } from './memory.ts';

export type Reason =
  /** `true`: write, then read. `anti`: read, then write. `output`: two writes. */
  | { readonly kind: 'true' | 'anti' | 'output'; readonly register: string }
  | { readonly kind: 'memory'; readonly memory: string; readonly overlap: Overlap }
  | { readonly kind: 'side-effect' | 'boundary' | 'fixed'; readonly barrier: Instruction }
  | { readonly kind: 'export' };

/** `earlier` must stay above `later`. */
export interface Dependence {
  readonly earlier: Instruction;
  readonly later: Instruction;
  readonly reason: Reason;
}

export type Direction = 'up' | 'down';

/**
 * The dependences among a block's instructions. Edges are worked out when asked for, not stored: memory
 * alone can give a quadratic number. Each pair is judged by itself and no edge stands in for another, so
 * lifting an instruction's edges, as clustering does for exports, loses no order among the rest.
 */
export class DependenceGraph {
  readonly block: Block;
  private readonly target: Target;
  private readonly liveOut = new Map<Register, boolean>();

  constructor(block: Block, context: GraphContext | Target) {
    this.block = block;
    this.target = 'fn' in context ? context.target : context;
  }

  effects({ operation }: Instruction): Effects {
    return effectsOf(operation, this.target);
  }

  /**
   * The direct edge. Offsets are compared as if the base were unchanged: where it is rewritten between
   * the two, a path through that write orders them.
   */
  edge(earlier: Instruction, later: Instruction): Dependence | undefined {
    const reason = this.registerReason(earlier, later) ?? this.orderReason(earlier, later, true);
    return reason && { earlier, later, reason };
  }

  /**
   * The edge that stops `mover` on its way to the index `limit`, which it would pass too. `isLifted` names
   * instructions whose edges do not count.
   */
  blocker(
    mover: Instruction,
    direction: Direction,
    limit = direction === 'up' ? 0 : this.block.instructions.length - 1,
    isLifted?: (other: Instruction) => boolean,
  ): Dependence | undefined {
    const step = direction === 'up' ? -1 : 1;
    for (let index = mover.index + step; index * step <= limit * step; index += step) {
      const other = this.block.instructions[index]!;
      if (isLifted?.(other)) continue;
      const edge = step < 0 ? this.edge(other, mover) : this.edge(mover, other);
      if (edge) return edge;
    }
    return undefined;
  }

  /** A scheduling region ends at each such instruction. */
  endsRegion(instruction: Instruction): boolean {
    const { ordering } = this.effects(instruction);
    const { opcode, operation } = instruction;
    const isCallOrExec = opcode.isCall || operation.writesRegister(this.target.isa.special.exec);
    return ordering === 'fixed' || ordering === 'boundary' || isCallOrExec;
  }

  /** Any reason but the registers that operands name. */
  orderReason(earlier: Instruction, later: Instruction, isBaseStable: boolean): Reason | undefined {
    const [a, b] = [this.effects(earlier), this.effects(later)];
    if (a.memory && b.memory) {
      const overlap = overlapOf(a.memory, b.memory, isBaseStable);
      return overlap && { kind: 'memory', memory: nameOfSharedMemory(a.memory, b.memory), overlap };
    }
    if (a.ordering === 'none' && b.ordering === 'none') return undefined;
    if (earlier.opcode.isPhi && later.opcode.isPhi) return undefined;
    if (a.ordering === 'export' && b.ordering === 'export') {
      return isPositionExport(earlier.operation) === isPositionExport(later.operation) ? { kind: 'export' } : undefined;
    }
    const [own, other] = [this.barrierReason(earlier, later), this.barrierReason(later, earlier)];
    // Keeping a scheduler out is the weakest reason.
    return own && (own.kind !== 'boundary' || !other) ? own : other;
  }

  /**
   * Whether the written lanes may be read after the instruction `last`. Nearly every scalar instruction
   * writes SCC, often with no `dead` flag, so the two condition registers are followed beyond the block.
   */
  isLiveAfter(last: Instruction, write: RegisterAccess): boolean {
    const isRead = this.nextAccess(this.block, last.index + 1, write);
    if (isRead !== undefined || write.operand?.kind !== 'physical') return isRead ?? true;
    const { register, isDead } = write.operand;
    const { scc, vcc } = this.target.isa.special;
    return register === scc || vcc.contains(register) ? this.isLiveOut(register, write) : !isDead;
  }

  private registerReason(earlier: Instruction, later: Instruction): Reason | undefined {
    const [a, b] = [this.effects(earlier), this.effects(later)];
    for (const write of a.writes) {
      for (const read of b.reads) if (sharesLanes(write, read)) return { kind: 'true', register: read.name };
    }
    for (const write of b.writes) {
      // `undef` on a part discards the other parts.
      const isWhole = write.space !== '' && write.operand!.isUndef;
      for (const read of a.reads) {
        if (isWhole ? read.space === write.space : sharesLanes(read, write))
          return { kind: 'anti', register: read.name };
      }
      for (const first of a.writes) {
        if (sharesLanes(first, write) && this.isLiveAfter(later, write))
          return { kind: 'output', register: write.name };
      }
    }
    return undefined;
  }

  private barrierReason(barrier: Instruction, passer: Instruction): Reason | undefined {
    const { ordering } = this.effects(barrier);
    if (ordering === 'fixed' || ordering === 'boundary') return { kind: ordering, barrier };
    const other = this.effects(passer);
    // A NOP beside an export covers a hazard of its own.
    if (ordering === 'padding' && other.ordering === 'export') return { kind: 'side-effect', barrier };
    if (ordering !== 'side-effect') return undefined;
    const { mask } = barrier.operation;
    const isClobbered = ({ operand }: RegisterAccess): boolean =>
      operand?.kind === 'physical' && !operand.isImplicit && mask!.clobbers(operand.register);
    const isHeld =
      other.memory !== undefined ||
      other.ordering === 'side-effect' ||
      other.ordering === 'export' ||
      (mask !== undefined && (other.reads.some(isClobbered) || other.writes.some(isClobbered)));
    return isHeld ? { kind: 'side-effect', barrier } : undefined;
  }

  /** True for a read, false for a write of all the lanes, undefined when the block ends first. */
  private nextAccess({ instructions }: Block, from: number, lanes: Lanes): boolean | undefined {
    for (let index = from; index < instructions.length; index++) {
      const instruction = instructions[index]!;
      const { reads, writes } = this.effects(instruction);
      if (instruction.operation.isBroken || reads.some((read) => sharesLanes(read, lanes))) return true;
      if (writes.some(({ space, first, end }) => space === lanes.space && first <= lanes.first && lanes.end <= end)) {
        return false;
      }
    }
    return undefined;
  }

  private isLiveOut(register: Register, lanes: Lanes): boolean {
    let isLive = this.liveOut.get(register);
    if (isLive !== undefined) return isLive;
    isLive = this.block.hasUnknownEdges;
    closure(this.block.successors, (block) => {
      const access = isLive || this.nextAccess(block, 0, lanes);
      isLive ||= access === true;
      return access === undefined ? block.successors : [];
    });
    this.liveOut.set(register, isLive);
    return isLive;
  }
}

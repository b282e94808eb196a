import type { MachineBasicBlock, MachineInstr } from '../../mir/machine-function.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import type { Register } from '../../target/register.ts';
import type { Target } from '../../target/target.ts';
import { aliasAnalysisOf } from '../alias/alias-analysis.ts';
import { isVector as isVectorRegister } from '../counters/waitcnt-info.ts';
import { isPositionExport } from '../exports.ts';
import { oncePerBlock, startAt, walkPaths } from '../path-walk.ts';
import type { GraphContext } from './context.ts';
import {
  effectsOf,
  inIndexMode,
  isSchedulingBoundary,
  sharesLanes,
  type Effects,
  type LaneRange,
  type RegisterAccess,
} from './effects.ts';
import { indexedInstructionsOf } from './index-mode.ts';
import { nameOfSharedMemory, overlapOf, type Overlap } from './memory.ts';
import { pcRelativeSequencesOf } from './pc-relative.ts';
import { WaitEdges } from './waits.ts';

export type Reason =
  /** `true`: write, then read. `anti`: read, then write. `output`: two writes. `undef`: the first discards the other lanes. */
  | { readonly kind: 'true' | 'anti' | 'output' | 'undef'; readonly register: string }
  | { readonly kind: 'memory'; readonly memory: string; readonly overlap: Overlap }
  | { readonly kind: 'side-effect' | 'mode' | 'boundary' | 'fixed' | 'pc-relative'; readonly barrier: MachineInstr }
  /** The wait would cover less. It may stand in another block. */
  | { readonly kind: 'wait'; readonly wait: MachineInstr }
  | { readonly kind: 'export' };

/** `earlier` must stay above `later`. */
export interface Dependence {
  readonly earlier: MachineInstr;
  readonly later: MachineInstr;
  readonly reason: Reason;
}

export type Direction = 'up' | 'down';

/**
 * The dependences among a block's instructions. Edges are worked out when asked for, not stored: memory
 * alone can give a quadratic number. Each pair is judged by itself and no edge stands in for another, so
 * lifting an instruction's edges, as clustering does for exports, loses no order among the rest.
 */
export class DependenceGraph {
  readonly block: MachineBasicBlock;
  private readonly context: GraphContext;
  private readonly target: Target;
  private readonly indexed: ReadonlySet<MachineInstr>;
  private readonly liveOut = new Map<Register, boolean>();
  private waitEdges: WaitEdges | undefined;

  constructor(block: MachineBasicBlock, context: GraphContext) {
    this.block = block;
    this.context = context;
    this.target = context.target;
    this.indexed = indexedInstructionsOf(context.fn);
  }

  /** With what the modes at its place add. */
  effects(instruction: MachineInstr): Effects {
    const effects = effectsOf(instruction.operation, this.target);
    return this.indexed.has(instruction) ? inIndexMode(effects, this.target) : effects;
  }

  /**
   * The direct edge, for an edit that hands `undef` flags over. Offsets are compared as if the base were unchanged:
   * where it is rewritten between the two, a path through that write orders them.
   */
  edge(earlier: MachineInstr, later: MachineInstr): Dependence | undefined {
    const reason =
      this.registerReason(earlier, later) ?? this.orderReason(earlier, later, true) ?? this.placeReason(earlier, later);
    return reason && { earlier, later, reason };
  }

  /**
   * Whether a fix must keep two instructions in order. The order of the text is its fault, so the edges through the
   * register that `isFault` accepts do not count, nor does a terminator's claim to the end of the block.
   */
  holdsFix(earlier: MachineInstr, later: MachineInstr, isFault?: (register: LaneRange) => boolean): boolean {
    if (this.registerReason(earlier, later, isFault) ?? this.undefReason(earlier, later)) return true;
    if (earlier.opcode.isTerminator) {
      const isBoundary = this.effects(later).ordering === 'boundary';
      return isBoundary || (later.opcode.isCall && this.meetsCallee(later, this.effects(earlier)));
    }
    return (this.orderReason(earlier, later, true) ?? this.placeReason(earlier, later)) !== undefined;
  }

  /** Whether instructions can move above the terminators of `tail` that they follow. An early exit belongs there. */
  canRiseAbove(strays: readonly MachineInstr[], tail: readonly MachineInstr[]): boolean {
    const terminators = tail.filter(({ opcode }) => opcode.isTerminator);
    return strays.every(
      (stray) =>
        stray.opcode.name === 'SI_EARLY_TERMINATE_SCC0' ||
        terminators.every((passed) => passed.index > stray.index || !this.holdsFix(passed, stray)),
    );
  }

  /** A wait whose number allows for this access, so that it cannot be taken out or merged away. */
  waitThatCounts(access: MachineInstr): MachineInstr | undefined {
    return this.waits.thatCounts(access);
  }

  /**
   * The edge that stops `mover`, with its flags as they are, on its way to the index `limit`, which it would pass
   * too. `isLifted` names instructions whose edges do not count.
   */
  blocker(
    mover: MachineInstr,
    direction: Direction,
    limit = direction === 'up' ? 0 : this.block.instructions.length - 1,
    isLifted?: (other: MachineInstr) => boolean,
  ): Dependence | undefined {
    const step = direction === 'up' ? -1 : 1;
    for (let index = mover.index + step; index * step <= limit * step; index += step) {
      const other = this.block.instructions[index]!;
      if (isLifted?.(other)) continue;
      const [earlier, later] = step < 0 ? [other, mover] : [mover, other];
      const reason = this.edge(earlier, later)?.reason ?? this.undefReason(earlier, later);
      if (reason) return { earlier, later, reason };
    }
    return undefined;
  }

  /** A scheduling region ends at each such instruction. */
  endsRegion(instruction: MachineInstr): boolean {
    const { ordering } = this.effects(instruction);
    const { opcode, operation } = instruction;
    const isCallOrExec = opcode.isCall || operation.writesRegister(this.target.isa.special.exec);
    return ordering === 'fixed' || ordering === 'boundary' || isCallOrExec || isSchedulingBoundary(operation);
  }

  /** Memory, barriers and modes. */
  orderReason(earlier: MachineInstr, later: MachineInstr, isBaseStable: boolean): Reason | undefined {
    const [a, b] = [this.effects(earlier), this.effects(later)];
    if (a.memory && b.memory) {
      const overlap = overlapOf(a.memory, b.memory, isBaseStable, aliasAnalysisOf(this.context.ir));
      return overlap && { kind: 'memory', memory: nameOfSharedMemory(a.memory, b.memory), overlap };
    }
    if (a.ordering === 'none' && b.ordering === 'none') return undefined;
    if (earlier.opcode.isPhi && later.opcode.isPhi) return undefined;
    if (a.ordering === 'export' && b.ordering === 'export') {
      return isPositionExport(earlier.operation) === isPositionExport(later.operation) ? { kind: 'export' } : undefined;
    }
    return this.barrierReason(earlier, later) ?? this.barrierReason(later, earlier);
  }

  /**
   * Whether these of the written lanes may be read after the instruction `last`. Nearly every scalar instruction
   * writes SCC, often with no `dead` flag, so the two condition registers are followed beyond the block.
   */
  isLiveAfter(last: MachineInstr, write: RegisterAccess, lanes: LaneRange = write): boolean {
    const isVector =
      write.operand?.kind === 'virtual' || (write.operand !== undefined && isVectorRegister(write.operand.register));
    const isRead = this.nextAccess(this.block, last.index + 1, lanes, isVector);
    if (isRead !== undefined || write.operand?.kind !== 'physical') return isRead ?? true;
    const { register, isDead } = write.operand;
    const { scc, vcc } = this.target.isa.special;
    return register === scc || vcc.contains(register) ? this.isLiveOut(register, write) : !isDead;
  }

  private get waits(): WaitEdges {
    return (this.waitEdges ??= new WaitEdges(this.context));
  }

  private registerReason(
    earlier: MachineInstr,
    later: MachineInstr,
    isIgnored?: (register: LaneRange) => boolean,
  ): Reason | undefined {
    const [a, b] = [this.effects(earlier), this.effects(later)];
    for (const write of a.writes) {
      if (isIgnored?.(write)) continue;
      for (const read of b.reads) if (sharesLanes(write, read)) return { kind: 'true', register: read.name };
    }
    for (const write of b.writes) {
      if (isIgnored?.(write)) continue;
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

  /** Below the write of another part, an `undef` write would discard that part. */
  private undefReason(earlier: MachineInstr, later: MachineInstr): Reason | undefined {
    const { writes } = this.effects(later);
    const first = this.effects(earlier).writes.find(
      ({ space, operand }) => space !== '' && operand!.isUndef && writes.some((write) => write.space === space),
    );
    return first && { kind: 'undef', register: `%${first.space}` };
  }

  /** What counts instructions: the number of a wait, or the offset of a relocation. */
  private placeReason(earlier: MachineInstr, later: MachineInstr): Reason | undefined {
    const sequences = pcRelativeSequencesOf(this.context.fn);
    const first = (sequences.get(earlier) ?? sequences.get(later))?.[0];
    // A bundle is passed as a whole.
    const isInside = first && (!first.bundle || (earlier.bundle === first.bundle && later.bundle === first.bundle));
    if (isInside && !earlier.opcode.isMeta && !later.opcode.isMeta) return { kind: 'pc-relative', barrier: first };
    const wait = this.waits.between(earlier, later);
    return wait && { kind: 'wait', wait };
  }

  private barrierReason(barrier: MachineInstr, passer: MachineInstr): Reason | undefined {
    const { ordering } = this.effects(barrier);
    if (ordering === 'fixed' || ordering === 'boundary') return { kind: ordering, barrier };
    const other = this.effects(passer);
    // A NOP beside an export covers a hazard of its own.
    if (ordering === 'padding' && other.ordering === 'export') return { kind: 'side-effect', barrier };
    if (ordering === 'mode' && this.runsUnderExec(passer)) return { kind: 'mode', barrier };
    if (ordering !== 'side-effect' && ordering !== 'mode') return undefined;
    const isHeld =
      other.memory !== undefined ||
      ['side-effect', 'mode', 'export'].includes(other.ordering) ||
      (barrier.opcode.isCall && this.meetsCallee(barrier, other));
    return isHeld ? { kind: 'side-effect', barrier } : undefined;
  }

  /** A callee runs under EXEC and MODE and on the stack, and gives them back as it found them. */
  private meetsCallee({ operation: { mask } }: MachineInstr, { reads, writes }: Effects): boolean {
    const { isa } = this.target;
    const kept = [isa.special.exec, isa.special.mode, isa.register('sgpr32')!];
    const isKept = ({ first, end }: LaneRange): boolean =>
      kept.some((each) => each.firstUnit < end && first < each.endUnit);
    const isClobbered = ({ first, end }: LaneRange): boolean => {
      const register = isa.registerAt(first, end);
      return !mask || !register || mask.clobbers(register);
    };
    return (
      writes.some((write) => write.space === '' && (isKept(write) || isClobbered(write))) ||
      reads.some((read) => read.space === '' && !isKept(read) && isClobbered(read))
    );
  }

  /** It is, or will become, a vector instruction. */
  private runsUnderExec(instruction: MachineInstr): boolean {
    const { opcode } = instruction;
    if (opcode.isSALU || opcode.isSMEM) return false;
    return opcode.isVALU || this.effects(instruction).reads.some((read) => this.isExec(read));
  }

  private isExec({ space, first, end }: LaneRange): boolean {
    const { exec } = this.target.isa.special;
    return space === '' && first < exec.endUnit && exec.firstUnit < end;
  }

  /** True for a read, false for a write of all the lanes, undefined when the block ends first. */
  private nextAccess(
    { instructions }: MachineBasicBlock,
    from: number,
    lanes: LaneRange,
    isVector = false,
  ): boolean | undefined {
    for (let index = from; index < instructions.length; index++) {
      const instruction = instructions[index]!;
      if (!this.mayAccess(instruction, lanes, isVector)) continue;
      const { reads, writes } = this.effects(instruction);
      if (instruction.operation.isBroken || reads.some((read) => sharesLanes(read, lanes))) return true;
      if (writes.some(({ space, first, end }) => space === lanes.space && first <= lanes.first && lanes.end <= end)) {
        return false;
      }
      // Under another EXEC mask, a write leaves some of the wave's values in place.
      if (isVector && writes.some((write) => this.isExec(write))) return true;
    }
    return undefined;
  }

  /** Spares a search through a long block the effects of every instruction. `orExec` counts a write of EXEC too. */
  private mayAccess(instruction: MachineInstr, lanes: LaneRange, orExec: boolean): boolean {
    const { operation, opcode } = instruction;
    if (operation.isBroken || opcode.isInlineAsm || this.isExec(lanes) || this.indexed.has(instruction)) return true;
    if (orExec && operation.writesRegister(this.target.isa.special.exec)) return true;
    const { space, first, end } = lanes;
    return operation.operands.some((each) =>
      each.kind === 'physical'
        ? space === '' && each.register.firstUnit < end && first < each.register.endUnit
        : each.kind === 'virtual' && each.name === space,
    );
  }

  private isLiveOut(register: Register, lanes: LaneRange): boolean {
    return getOrCreate(this.liveOut, register, () => {
      let isLive = this.block.hasUnknownEdges;
      walkPaths([startAt({ block: this.block, index: this.block.instructions.length }, true)], {
        direction: 'forward',
        visited: oncePerBlock(),
        through: ({ block, index }) => {
          const access = isLive || this.nextAccess(block, index, lanes);
          isLive ||= access === true;
          return access === undefined || undefined;
        },
      });
      return isLive;
    });
  }
}

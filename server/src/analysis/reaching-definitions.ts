// Follows a register's value along the CFG, lane by lane, from one place. It needs no analysis of the whole function.
import type { MachineBasicBlock, MachineFunction, MachineInstr } from '../mir/machine-function.ts';
import { isRegisterOperand, type InstrPart, type PhysicalOperand, type VirtualOperand } from '../mir/operand.ts';
import type { ParsedInstr } from '../mir/parsed-instr.ts';
import { groupBy } from '../support/group-by.ts';
import { partitionPoint } from '../support/partition-point.ts';
import type { Isa } from '../target/isa.ts';
import { coveredLanes, laneMaskOf, type LaneBitmask } from '../target/lane-bitmask.ts';
import type { Register, RegisterMask } from '../target/register.ts';
import type { Span } from '../text/source.ts';
import { lanesOfOperand } from './lanes.ts';
import { startAt, walkPaths, withNewLanes, type Point } from './path-walk.ts';
import { virtualRegistersOf } from './virtual-registers.ts';

/** A register whose value is followed. */
export interface TrackedRegister {
  readonly lanes: LaneBitmask;
  readonly isPhysical: boolean;
  /** Those that may read or write it. */
  instructionsIn(block: MachineBasicBlock): readonly MachineInstr[];
  lanesOf(operand: PhysicalOperand | VirtualOperand): LaneBitmask;
  clobberedBy(mask: RegisterMask): LaneBitmask;
}

export interface Access {
  readonly instruction: MachineInstr;
  /** The register's name, or the mask of a call that clobbers it. */
  readonly span: Span;
  /** Those of the register that flow through it. */
  readonly lanes: LaneBitmask;
}

export interface Reach {
  /** In the order of the text. */
  readonly accesses: readonly Access[];
  /** The blocks at whose start the value is there, each with the lanes that are. */
  readonly entered: ReadonlyMap<MachineBasicBlock, LaneBitmask>;
}

export function trackPhysical(isa: Isa, register: Register): TrackedRegister {
  const lanes = coveredLanes(register, register);
  // Nearly every instruction reads `$exec` whole, and arithmetic on big integers is slow.
  const lanesOf = (other: Register): LaneBitmask => (other === register ? lanes : coveredLanes(register, other));
  return {
    lanes,
    isPhysical: true,
    instructionsIn: (block) => block.instructions,
    lanesOf: (operand) => (operand.kind === 'physical' ? lanesOf(operand.register) : 0n),
    clobberedBy: (mask) => clobberedLanes(isa, register, mask),
  };
}

/** `bits` is the whole register's width. */
export function trackVirtual(fn: MachineFunction, use: VirtualOperand, bits: number): TrackedRegister {
  const whole = laneMaskOf({ bits });
  const lanesOf: TrackedRegister['lanesOf'] = (operand) =>
    operand.kind === 'virtual' && operand.name === use.name ? lanesOfOperand(fn.isa, operand, whole) : 0n;
  const byBlock = groupBy(virtualRegistersOf(fn).get(use.name)?.instructions ?? [], ({ block }) => block);
  const instructionsIn = (block: MachineBasicBlock): readonly MachineInstr[] => byBlock.get(block) ?? NONE;
  return { lanes: lanesOf(use), isPhysical: false, instructionsIn, lanesOf, clobberedBy: () => 0n };
}

/** The writes whose values are in the register at a point. */
export function reachingDefinitions(tracked: TrackedRegister, point: Point): Reach {
  const found = new Accesses();
  const entered = new Map<MachineBasicBlock, LaneBitmask>();
  walkPaths([startAt(point, tracked.lanes)], {
    direction: 'backward',
    visited: withNewLanes(),
    through({ block, index, state }) {
      let open = state;
      const instructions = tracked.instructionsIn(block);
      for (let at = countAbove(instructions, index) - 1; at >= 0 && open; at--)
        open = passWrites(tracked, instructions[at]!, open, found);
      if (open) entered.set(block, open | (entered.get(block) ?? 0n));
      return open || undefined;
    },
  });
  return { accesses: found.sorted(), entered };
}

/** The reads of the values that are in the given lanes at the given points. */
export function reachedUses(
  tracked: TrackedRegister,
  starts: readonly (Point & { readonly lanes: LaneBitmask })[],
): Reach {
  const found = new Accesses();
  const entered = new Map<MachineBasicBlock, LaneBitmask>();
  walkPaths(
    starts.map((start) => startAt(start, start.lanes)),
    {
      direction: 'forward',
      visited: withNewLanes(entered),
      through({ block, index, state }) {
        let open = state;
        const instructions = tracked.instructionsIn(block);
        for (let at = countAbove(instructions, index); at < instructions.length && open; at++) {
          const instruction = instructions[at]!;
          for (const operand of registerOperands(tracked, instruction.operation, false)) {
            const read = tracked.lanesOf(operand);
            const flowing = read === open ? read : read && read & open;
            if (flowing && !operand.isUndef) found.add(instruction, operand.nameSpan, flowing);
          }
          open = passWrites(tracked, instruction, open);
        }
        return open || undefined;
      },
    },
  );
  return { accesses: found.sorted(), entered };
}

function countAbove(instructions: readonly MachineInstr[], index: number): number {
  return partitionPoint(instructions, (each) => each.index < index);
}

/** Gives the lanes that the instruction leaves alone. */
function passWrites(
  tracked: TrackedRegister,
  instruction: MachineInstr,
  open: LaneBitmask,
  found?: Accesses,
): LaneBitmask {
  const { operation } = instruction;
  let left = open;
  for (const operand of registerOperands(tracked, operation, true)) {
    const written = tracked.lanesOf(operand);
    if (!written || isBookkeeping(operation, operand)) continue;
    if (written & left) found?.add(instruction, operand.nameSpan, written & left);
    // `undef %0.sub0 = ...` ends the values of the other lanes too.
    left = operand.kind === 'virtual' && operand.isUndef ? 0n : left & ~written;
  }
  if (!operation.mask) return left;
  const clobbered = left & tracked.clobberedBy(operation.mask);
  const mask = operation.operands.find(({ kind }) => kind === 'mask')!;
  if (clobbered) found?.add(instruction, mask, clobbered);
  return left & ~clobbered;
}

const NONE: readonly never[] = [];

/** A bundle's header only repeats the operands of its members. */
function registerOperands(
  tracked: TrackedRegister,
  operation: ParsedInstr,
  isDef: boolean,
): readonly (PhysicalOperand | VirtualOperand)[] {
  if (operation.opcode.isBundle && operation.opensBundle) return NONE;
  if (tracked.isPhysical && !operation.partial) return isDef ? operation.writes : operation.reads;
  return (operation.partial ?? operation).operands.filter(
    (operand): operand is PhysicalOperand | VirtualOperand =>
      isRegisterOperand(operand) && operand.kind !== 'no-register' && operand.isDef === isDef,
  );
}

/** llc marks a write of one part with an `implicit-def` of the whole tuple, which writes nothing more. */
function isBookkeeping(operation: ParsedInstr, operand: PhysicalOperand | VirtualOperand): boolean {
  if (operand.kind !== 'physical' || !operand.isImplicit || operation.opcode.isMeta) return false;
  return operation.writes.some((other) => !other.isImplicit && operand.register.contains(other.register));
}

/** A call may preserve some registers of a tuple. */
function clobberedLanes(isa: Isa, register: Register, mask: RegisterMask): LaneBitmask {
  let lanes = 0n;
  for (let unit = register.firstUnit & ~1; unit < register.endUnit; unit += 2) {
    const word = isa.registerAt(unit, unit + 2) ?? register;
    if (mask.clobbers(word) && !isPreservedByConvention(isa, word)) lanes |= coveredLanes(register, word);
  }
  return lanes;
}

/** No mask lists these, yet a call returns with them as they were. */
function isPreservedByConvention({ special }: Isa, register: Register): boolean {
  return (
    special.exec.overlaps(register) ||
    register === special.mode ||
    (register.family === 'sgpr' && register.index === 32)
  );
}

/** Several paths may lead to one operand, each with other lanes. */
class Accesses {
  private readonly all: Access[] = [];

  add(instruction: MachineInstr, part: InstrPart, lanes: LaneBitmask): void {
    this.all.push({ instruction, span: instruction.operation.spanOf(part), lanes });
  }

  sorted(): Access[] {
    const compare = (a: Access, b: Access): number =>
      a.instruction.line - b.instruction.line || a.span.start - b.span.start;
    const merged: Access[] = [];
    for (const access of this.all.sort(compare)) {
      const same = merged.length > 0 && compare(merged.at(-1)!, access) === 0 ? merged.pop() : undefined;
      merged.push(same ? { ...access, lanes: same.lanes | access.lanes } : access);
    }
    return merged;
  }
}

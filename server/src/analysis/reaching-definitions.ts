// Follows a register's value along the CFG, part by part, from one place. It needs no analysis of the whole function.
import type { MachineBasicBlock, MachineInstr } from '../mir/machine-function.ts';
import { isRegisterOperand, type PhysicalOperand, type VirtualOperand } from '../mir/operand.ts';
import type { ParsedInstr } from '../mir/parsed-instr.ts';
import type { Isa } from '../target/isa.ts';
import type { Register, RegisterMask } from '../target/register.ts';
import type { Span } from '../text/source.ts';

/** A register whose value is followed. Its parts are 16 bits each, and a set of them is a bit mask. */
export interface Subject {
  readonly parts: bigint;
  readonly isPhysical: boolean;
  partsOf(operand: PhysicalOperand | VirtualOperand): bigint;
  clobberedBy(mask: RegisterMask): bigint;
}

/** Between two instructions: before the one at `index`. */
export interface Point {
  readonly block: MachineBasicBlock;
  readonly index: number;
}

export interface Access {
  readonly instruction: MachineInstr;
  /** The register's name, or the mask of a call that clobbers it. */
  readonly span: Span;
  /** Those of the subject that flow through it. */
  readonly parts: bigint;
}

export interface Reach {
  /** In the order of the text. */
  readonly accesses: readonly Access[];
  /** The blocks at whose start the value is there, each with the parts that are. */
  readonly entered: ReadonlyMap<MachineBasicBlock, bigint>;
}

export function physicalSubject(isa: Isa, register: Register): Subject {
  const parts = partsOfRegister(register, register);
  // Nearly every instruction reads `$exec` whole, and arithmetic on big integers is slow.
  const partsOf = (other: Register): bigint => (other === register ? parts : partsOfRegister(register, other));
  return {
    parts,
    isPhysical: true,
    partsOf: (operand) => (operand.kind === 'physical' ? partsOf(operand.register) : 0n),
    clobberedBy: (mask) => clobberedParts(isa, register, mask),
  };
}

/** The parts of `subject` that `other` covers. */
export function partsOfRegister(subject: Register, other: Register): bigint {
  if (!subject.overlaps(other)) return 0n;
  const first = Math.max(subject.firstUnit, other.firstUnit);
  return partRange(first - subject.firstUnit, Math.min(subject.endUnit, other.endUnit) - first);
}

/** `bits` is the whole register's width. */
export function virtualSubject(isa: Isa, use: VirtualOperand, bits: number): Subject {
  const whole = partRange(0, Math.ceil(bits / 16));
  const partsOf: Subject['partsOf'] = (operand) => {
    if (operand.kind !== 'virtual' || operand.name !== use.name) return 0n;
    const index = operand.subregister && isa.subregisterIndex(operand.subregister.text);
    return index ? partRange(index.offset / 16, index.bits / 16) : whole;
  };
  return { parts: partsOf(use), isPhysical: false, partsOf, clobberedBy: () => 0n };
}

/** The writes whose values are in the subject at a point. */
export function reachingDefinitions(subject: Subject, point: Point): Reach {
  const found = new Accesses();
  const entered = new Map<MachineBasicBlock, bigint>();
  const seenAtEnd = new Map<MachineBasicBlock, bigint>();
  for (const pending = [{ ...point, parts: subject.parts }]; pending.length > 0;) {
    const { block, index, parts } = pending.pop()!;
    let open = parts;
    for (let at = index - 1; at >= 0 && open; at--) open = passWrites(subject, block.instructions[at]!, open, found);
    if (!open) continue;
    addParts(entered, block, open);
    for (const before of block.predecessors) {
      const fresh = addParts(seenAtEnd, before, open);
      if (fresh) pending.push({ block: before, index: before.instructions.length, parts: fresh });
    }
  }
  return { accesses: found.sorted(), entered };
}

/** The reads of the values that are in the given parts at the given points. */
export function reachedUses(subject: Subject, starts: readonly (Point & { readonly parts: bigint })[]): Reach {
  const found = new Accesses();
  const entered = new Map<MachineBasicBlock, bigint>();
  for (const pending = [...starts]; pending.length > 0;) {
    const { block, index, parts } = pending.pop()!;
    let open = parts;
    for (let at = index; at < block.instructions.length && open; at++) {
      const instruction = block.instructions[at]!;
      for (const operand of registerOperands(subject, instruction.operation, false)) {
        const read = subject.partsOf(operand);
        const flowing = read === open ? read : read && read & open;
        if (flowing && !operand.isUndef) found.add(instruction, operand.nameSpan, flowing);
      }
      open = passWrites(subject, instruction, open);
    }
    for (const after of block.successors) {
      const fresh = open && addParts(entered, after, open);
      if (fresh) pending.push({ block: after, index: 0, parts: fresh });
    }
  }
  return { accesses: found.sorted(), entered };
}

/** Gives the parts that the instruction leaves alone. */
function passWrites(subject: Subject, instruction: MachineInstr, open: bigint, found?: Accesses): bigint {
  const { operation } = instruction;
  let left = open;
  for (const operand of registerOperands(subject, operation, true)) {
    const written = subject.partsOf(operand);
    if (!written || isBookkeeping(operation, operand)) continue;
    if (written & left) found?.add(instruction, operand.nameSpan, written & left);
    // `undef %0.sub0 = ...` ends the values of the other parts too.
    left = operand.kind === 'virtual' && operand.isUndef ? 0n : left & ~written;
  }
  if (!operation.mask) return left;
  const clobbered = left & subject.clobberedBy(operation.mask);
  const mask = operation.operands.find(({ kind }) => kind === 'mask')!;
  if (clobbered) found?.add(instruction, mask, clobbered);
  return left & ~clobbered;
}

const NONE: readonly never[] = [];

/** A bundle's header only repeats the operands of its members. */
function registerOperands(
  subject: Subject,
  operation: ParsedInstr,
  isDef: boolean,
): readonly (PhysicalOperand | VirtualOperand)[] {
  if (operation.opcode.isBundle && operation.opensBundle) return NONE;
  if (subject.isPhysical && !operation.partial) return isDef ? operation.writes : operation.reads;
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
function clobberedParts(isa: Isa, register: Register, mask: RegisterMask): bigint {
  let parts = 0n;
  for (let unit = register.firstUnit & ~1; unit < register.endUnit; unit += 2) {
    const word = isa.registerAt(unit, unit + 2) ?? register;
    if (mask.clobbers(word) && !isPreservedByConvention(isa, word)) parts |= partsOfRegister(register, word);
  }
  return parts;
}

/** No mask lists these, yet a call returns with them as they were. */
function isPreservedByConvention({ special }: Isa, register: Register): boolean {
  return (
    special.exec.overlaps(register) ||
    register === special.mode ||
    (register.family === 'sgpr' && register.index === 32)
  );
}

function partRange(first: number, count: number): bigint {
  return ((1n << BigInt(count)) - 1n) << BigInt(first);
}

/** Gives the parts that are new. */
function addParts(byBlock: Map<MachineBasicBlock, bigint>, block: MachineBasicBlock, parts: bigint): bigint {
  const known = byBlock.get(block) ?? 0n;
  byBlock.set(block, known | parts);
  return parts & ~known;
}

/** Several paths may lead to one operand, each with other parts. */
class Accesses {
  private readonly all: Access[] = [];

  add(instruction: MachineInstr, span: Span, parts: bigint): void {
    this.all.push({ instruction, span, parts });
  }

  sorted(): Access[] {
    const compare = (a: Access, b: Access): number =>
      a.instruction.line - b.instruction.line || a.span.start - b.span.start;
    const merged: Access[] = [];
    for (const access of this.all.sort(compare)) {
      const same = merged.length > 0 && compare(merged.at(-1)!, access) === 0 ? merged.pop() : undefined;
      merged.push(same ? { ...access, parts: same.parts | access.parts } : access);
    }
    return merged;
  }
}

// Follows physical registers through each block as llc's verifier does: from the `liveins:` line, by the flags.
import { clobberedUnits } from '../../../analysis/lanes.ts';
import { ReservedRegisters } from '../../../analysis/reserved-registers.ts';
import { BlockCache, ScanCache } from '../../../analysis/check-cache.ts';
import { calleeSavedMaskOf } from '../../../mir/calling-convention.ts';
import type { MachineBasicBlock, MachineInstr, MachineFunction, Segment } from '../../../mir/machine-function.ts';
import { RegisterFlag, type PhysicalOperand } from '../../../mir/operand.ts';
import { tracksLiveness } from '../../../mir/properties.ts';
import { perSubtarget } from '../../../model/context.ts';
import type { Isa } from '../../../target/isa.ts';
import type { Register } from '../../../target/register.ts';
import { withMembers } from '../../../mir/bundles.ts';
import { RegUnitSet } from '../../../target/reg-units.ts';
import type { FunctionContext } from '../../rule.ts';
import { isKill, NO_READ, RegisterChanges } from './changes.ts';

export interface PhysicalPlace {
  readonly instruction: MachineInstr;
  readonly operand: PhysicalOperand;
}

interface Faults {
  /** The first of each series of reads that find nothing live. */
  readonly undefinedReads: PhysicalPlace[];
  readonly renamableReserved: PhysicalPlace[];
}

export interface PhysicalScan extends Faults {
  /** By block index; undefined for a block with a broken line. */
  readonly exits: readonly (Exit | undefined)[];
}

interface Exit {
  /** Of the segments that have any. */
  readonly faults: readonly Faults[];
  readonly live: RegUnitSet;
  /** Every live-in of its successors is live. */
  readonly coversLiveIns: boolean;
}

const { renamable: RENAMABLE, dead: DEAD } = RegisterFlag;

/** The analysis of one function on one GPU. It lasts while the header stays the same. */
class Scanner {
  readonly reserved: ReservedRegisters;
  readonly changes: RegisterChanges;
  private readonly isa: Isa;
  private readonly isTracked: boolean;
  private readonly pristine: RegUnitSet;
  private readonly cache = new ScanCache<RegUnitSet, Faults | undefined>(
    { copy: (set) => set.copy(), equals: (a, b) => a.equals(b) },
    (faults) => faults !== undefined,
  );
  private readonly exits = new BlockCache<Exit | undefined>();
  /** Of the segment in hand. */
  private faults: Faults | undefined;

  constructor(context: FunctionContext) {
    const { fn, target, ir, hasGpu } = context;
    this.reserved = new ReservedRegisters(fn.info, target, ir, hasGpu);
    this.changes = new RegisterChanges(target.isa);
    this.isa = target.isa;
    this.isTracked = tracksLiveness(fn);
    this.pristine = pristineUnits(context);
  }

  scan(fn: MachineFunction): PhysicalScan {
    const scanBlock = (block: MachineBasicBlock): Exit | undefined => {
      if (block.isBroken || !block.label) return undefined;
      const entry = this.pristine.copy();
      for (const { item } of block.liveInLists) for (const { register } of item.entries) entry.add(register);
      const { exit: live, results } = this.cache.scan(fn, block, entry, (state, segment) =>
        this.run(state, block, segment),
      );
      return { faults: results.filter((each) => each !== undefined), live, coversLiveIns: coversLiveIns(block, live) };
    };
    const exits = fn.blocks.map((block) => this.exits.get(fn, block, scanBlock));
    const faults = exits.filter((exit) => exit?.faults.length).flatMap((exit) => exit!.faults);
    return {
      undefinedReads: faults.flatMap((each) => each.undefinedReads),
      renamableReserved: faults.flatMap((each) => each.renamableReserved),
      exits,
    };
  }

  private run(live: RegUnitSet, block: MachineBasicBlock, { start, end }: Segment): Faults | undefined {
    this.faults = undefined;
    for (let index = start; index < end; index++) {
      const instruction = block.at(index)!;
      if (instruction.bundle) continue;
      if (instruction.operation.opensBundle) {
        const members = withMembers(instruction);
        for (const member of members) this.checkReads(live, member);
        for (const member of members) this.endValues(live, member);
        for (const member of members) this.startValues(live, member);
      } else {
        this.checkReads(live, instruction);
        this.endValues(live, instruction);
        this.startValues(live, instruction);
      }
    }
    return this.faults;
  }

  private addFault(kind: keyof Faults, instruction: MachineInstr, operand: PhysicalOperand): void {
    (this.faults ??= { undefinedReads: [], renamableReserved: [] })[kind].push({ instruction, operand });
  }

  private checkReads(live: RegUnitSet, instruction: MachineInstr): void {
    const { reads } = instruction.operation;
    for (let index = 0; index < reads.length; index++) {
      const operand = reads[index]!;
      const { register, flags } = operand;
      // llc ignores the flag on the sources of a VALU instruction.
      if (flags & RENAMABLE && !instruction.opcode.isVALU) this.checkRenamable(instruction, operand);
      if (flags & NO_READ || !this.isTracked || live.overlaps(register)) continue;
      if (this.reserved.mayInclude(register)) continue;
      if (instruction.opcode.isDebug || isWithinImplicitOperand(instruction, register)) continue;
      if (isInLiveTuple(this.changes, instruction, register)) continue;
      this.addFault('undefinedReads', instruction, operand);
      live.add(register);
    }
  }

  private endValues(live: RegUnitSet, { operation: { reads, writes, mask }, opcode }: MachineInstr): void {
    for (let index = 0; index < reads.length; index++) {
      if (isKill(reads[index]!) && !opcode.isDebug) live.remove(reads[index]!.register);
    }
    for (let index = 0; index < writes.length; index++) {
      if (writes[index]!.flags & DEAD) live.remove(writes[index]!.register);
    }
    if (mask) live.removeAll(clobberedUnits(this.isa, mask));
  }

  private startValues(live: RegUnitSet, instruction: MachineInstr): void {
    const { writes } = instruction.operation;
    for (let index = 0; index < writes.length; index++) {
      const operand = writes[index]!;
      if (operand.flags & RENAMABLE) this.checkRenamable(instruction, operand);
      if (!(operand.flags & DEAD)) live.add(operand.register);
    }
  }

  private checkRenamable(instruction: MachineInstr, operand: PhysicalOperand): void {
    if (this.reserved.reasonFor(operand.register) !== undefined)
      this.addFault('renamableReserved', instruction, operand);
  }
}

function coversLiveIns({ successors }: MachineBasicBlock, live: RegUnitSet): boolean {
  for (const { liveInLists } of successors) {
    for (const { item } of liveInLists)
      for (const { register } of item.entries) if (!live.overlaps(register)) return false;
  }
  return true;
}

const scannerOf = perSubtarget((context: FunctionContext) => new Scanner(context));

export function reservedRegistersOf(context: FunctionContext): ReservedRegisters {
  return scannerOf(context).reserved;
}

export function registerChangesOf(context: FunctionContext): RegisterChanges {
  return scannerOf(context).changes;
}

/** One pass serves the liveness rules and `renamable`, since reaching the operands is most of its cost. */
export function scanPhysical(context: FunctionContext): PhysicalScan {
  return scannerOf(context).scan(context.fn);
}

export function liveInsOf({ liveInLists }: MachineBasicBlock): Register[] {
  return liveInLists.flatMap(({ item }) => item.entries.map(({ register }) => register));
}

/** llc then checks only the wider operand. */
function isWithinImplicitOperand({ operation: { reads, writes } }: MachineInstr, register: Register): boolean {
  return [...reads, ...writes].some(
    (other) => other.isImplicit && other.register !== register && other.register.contains(register),
  );
}

/** llc's live set holds whole registers, so a tuple stays in it when its parts are killed one by one. */
function isInLiveTuple(changes: RegisterChanges, reader: MachineInstr, read: Register): boolean {
  if (read.bits <= 32) return false;
  const ended: Register[] = [];
  const isStillLive = (defined: Register): boolean => {
    const [first, end] = [Math.max(defined.firstUnit, read.firstUnit), Math.min(defined.endUnit, read.endUnit)];
    return end - first > 2 && !ended.some((other) => other.firstUnit <= first && end <= other.endUnit);
  };
  let head = reader.bundle ?? reader;
  const isLive = changes.findAbove(reader.block, head.index, read, (at) => {
    if (at.index >= head.index) return undefined;
    head = at.bundle ?? at;
    const operations = withMembers(head).map(({ operation }) => operation);
    if (operations.some(({ writes }) => writes.some((each) => !each.isDead && isStillLive(each.register)))) return true;
    for (const { reads, writes, mask } of operations) {
      for (const each of [...reads.filter(isKill), ...writes.filter(({ isDead }) => isDead)]) {
        if (each.register.overlaps(read)) ended.push(each.register);
      }
      if (mask?.clobbers(read)) return false;
    }
    return ended.some((other) => other.contains(read)) ? false : undefined;
  });
  return isLive ?? liveInsOf(reader.block).some(isStillLive);
}

/** Once the prologue is in, the callee-saved registers that it does not save keep the caller's values throughout. */
function pristineUnits({ fn: { info }, target, ir }: FunctionContext): RegUnitSet {
  const { isa } = target;
  const pristine = RegUnitSet.empty(isa.unitCount);
  const registerIn = (name: string | undefined): Register | [] => (name && isa.register(name)) || [];
  const objects = [...info.objects.stack.values(), ...info.objects['fixed-stack'].values()];
  const saved = objects.flatMap((object) => registerIn(object.calleeSavedRegister));
  if (saved.length === 0 && !info.isCalleeSavedInfoValid) return pristine;
  const mask = calleeSavedMaskOf(target, ir);
  if (info.calleeSavedRegisters) {
    for (const register of info.calleeSavedRegisters.flatMap(registerIn)) pristine.add(register);
  } else if (mask) {
    pristine.fill(true);
    pristine.removeAll(clobberedUnits(isa, mask));
  }
  for (const register of saved) pristine.remove(register);
  return pristine;
}

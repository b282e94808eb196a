// Follows physical registers through each block as llc's verifier does: from the `liveins:` line, by the flags.
import { withMembers } from '../../../analysis/block-end.ts';
import { clobberedUnits } from '../../../analysis/lanes.ts';
import { ReservedRegisters } from '../../../analysis/reserved-registers.ts';
import { RunMemo } from '../../../analysis/run-memo.ts';
import { callingConventionOf } from '../../../ir/calling-convention.ts';
import type { Block, Instruction } from '../../../ir/machine-function.ts';
import type { PhysicalOperand } from '../../../ir/operand.ts';
import type { Register } from '../../../isa/register.ts';
import { booleanAt, itemsAt, nodeAt, scalarAt } from '../../../syntax/header.ts';
import { RegisterFlag } from '../../../syntax/tree.ts';
import type { FunctionContext } from '../../rule.ts';
import { addUnits, emptyUnitSet, hasAnyUnit, removeUnits, UNIT_SET, type UnitSet } from './unit-set.ts';

export interface PhysicalPlace {
  readonly instruction: Instruction;
  readonly operand: PhysicalOperand;
}

export interface PhysicalScan {
  /** The first of each run of reads that find nothing live. */
  readonly undefinedReads: readonly PhysicalPlace[];
  /** By block index; undefined for a block with a broken line. */
  readonly exits: readonly (UnitSet | undefined)[];
}

const NO_READ = RegisterFlag.undef | RegisterFlag.internal;

/** What lasts while the header and the GPU stay the same. */
interface Setting {
  readonly reserved: ReservedRegisters;
  /** The reserved registers met so far. */
  readonly excused: Set<Register>;
  readonly pristine: UnitSet;
  readonly runs: RunMemo<UnitSet>;
}

const createSlot = (): { setting?: Setting } => ({});

function settingOf(context: FunctionContext): Setting {
  return (context.memo(createSlot).setting ??= {
    reserved: new ReservedRegisters(context.fn.header, context.target, context.ir, context.hasGpu),
    excused: new Set(),
    pristine: pristineUnits(context),
    runs: new RunMemo(UNIT_SET),
  });
}

export function reservedRegistersOf(context: FunctionContext): ReservedRegisters {
  return settingOf(context).reserved;
}

export function scanPhysical(context: FunctionContext): PhysicalScan {
  const { isa } = context.target;
  const { reserved, excused, pristine, runs } = settingOf(context);
  const undefinedReads: PhysicalPlace[] = [];

  const checkReads = (live: UnitSet, instruction: Instruction): boolean => {
    const { reads } = instruction.operation;
    let isNotable = false;
    for (let index = 0; index < reads.length; index++) {
      const operand = reads[index]!;
      const { register } = operand;
      if (operand.flags & NO_READ || hasAnyUnit(live, register) || excused.has(register)) continue;
      if (reserved.mayInclude(register)) excused.add(register);
      else if (!instruction.opcode.isDebug && !isWithinImplicitOperand(instruction, register)) {
        isNotable = true;
        if (hasLingeringTuple(instruction, register)) continue;
        undefinedReads.push({ instruction, operand });
        addUnits(live, register);
      }
    }
    return isNotable;
  };
  const endValues = (live: UnitSet, { operation: { reads, writes, mask }, opcode }: Instruction): void => {
    for (let index = 0; index < reads.length; index++) {
      if (isKill(reads[index]!) && !opcode.isDebug) removeUnits(live, reads[index]!.register);
    }
    for (let index = 0; index < writes.length; index++) {
      if (writes[index]!.flags & RegisterFlag.dead) removeUnits(live, writes[index]!.register);
    }
    if (mask) clobberedUnits(isa, mask).forEach((bits, key) => (live[key]! &= ~bits));
  };
  const startValues = (live: UnitSet, { operation: { writes } }: Instruction): void => {
    for (let index = 0; index < writes.length; index++) {
      if (!(writes[index]!.flags & RegisterFlag.dead)) addUnits(live, writes[index]!.register);
    }
  };
  const visit = (live: UnitSet, instruction: Instruction): boolean => {
    if (instruction.bundle) return false;
    let isNotable = false;
    if (instruction.operation.opensBundle) {
      const members = withMembers(instruction);
      for (const member of members) isNotable = checkReads(live, member) || isNotable;
      for (const member of members) endValues(live, member);
      for (const member of members) startValues(live, member);
    } else {
      isNotable = checkReads(live, instruction);
      endValues(live, instruction);
      startValues(live, instruction);
    }
    return isNotable;
  };

  const entry = emptyUnitSet(isa);
  const exits = context.fn.blocks.map((block) => {
    if (block.isBroken || !block.label) return undefined;
    entry.set(pristine);
    for (const { item } of block.liveInLists) for (const { register } of item.entries) addUnits(entry, register);
    return runs.scan(block, entry, visit);
  });
  return { undefinedReads, exits };
}

export function isKill({ flags }: PhysicalOperand): boolean {
  return (flags & (RegisterFlag.killed | NO_READ)) === RegisterFlag.killed;
}

export function liveInsOf({ liveInLists }: Block): Register[] {
  return liveInLists.flatMap(({ item }) => item.entries.map(({ register }) => register));
}

/** llc then leaves the verdict to the wider operand. */
function isWithinImplicitOperand({ operation: { reads, writes } }: Instruction, register: Register): boolean {
  return [...reads, ...writes].some(
    (other) => other.isImplicit && other.register !== register && other.register.contains(register),
  );
}

/** llc's live set holds whole registers, so a tuple stays in it when its parts are killed one by one. */
function hasLingeringTuple(reader: Instruction, read: Register): boolean {
  if (read.bits <= 32) return false;
  const ended: Register[] = [];
  const lingers = (defined: Register): boolean => {
    const [first, end] = [Math.max(defined.firstUnit, read.firstUnit), Math.min(defined.endUnit, read.endUnit)];
    return end - first > 2 && !ended.some((other) => other.firstUnit <= first && end <= other.endUnit);
  };
  for (let at = (reader.bundle ?? reader).previous; at; at = (at.bundle ?? at).previous) {
    const operations = withMembers(at.bundle ?? at).map(({ operation }) => operation);
    if (operations.some(({ writes }) => writes.some((each) => !each.isDead && lingers(each.register)))) return true;
    for (const { reads, writes, mask } of operations) {
      for (const each of [...reads.filter(isKill), ...writes.filter(({ isDead }) => isDead)]) {
        if (each.register.overlaps(read)) ended.push(each.register);
      }
      if (mask?.clobbers(read)) return false;
    }
    if (ended.some((other) => other.contains(read))) return false;
  }
  return liveInsOf(reader.block).some(lingers);
}

/** Once the prologue is in, the callee-saved registers that it does not save keep the caller's values throughout. */
function pristineUnits({ fn: { header }, target, ir }: FunctionContext): UnitSet {
  const { isa } = target;
  const pristine = emptyUnitSet(isa);
  const saved = [...itemsAt(header, 'stack'), ...itemsAt(header, 'fixedStack')].flatMap(
    (object) => isa.register(scalarAt(object, 'callee-saved-register')?.value.slice(1) ?? '') ?? [],
  );
  if (saved.length === 0 && !booleanAt(header, 'frameInfo', 'isCalleeSavedInfoValid')) return pristine;
  const mask = isa.registerMask(calleeSavedMaskName(callingConventionOf(ir), target.has('gfx90a-insts')));
  if (nodeAt(header, 'calleeSavedRegisters')) {
    for (const item of itemsAt(header, 'calleeSavedRegisters')) {
      const register = isa.register(scalarAt(item)?.value.slice(1) ?? '');
      if (register) addUnits(pristine, register);
    }
  } else if (mask) pristine.set(clobberedUnits(isa, mask).map((bits) => ~bits));
  for (const register of saved) removeUnits(pristine, register);
  return pristine;
}

function calleeSavedMaskName(convention: string, hasAgprs: boolean): string {
  const suffix = hasAgprs ? '_gfx90ainsts' : '';
  if (convention.startsWith('amdgpu_gfx')) return `csr_amdgpu_si_gfx${suffix}`;
  if (convention === 'amdgpu_cs_chain_preserve') return 'csr_amdgpu_cs_chainpreserve';
  return /^(?:c|fast|cold)cc$/.test(convention) ? `csr_amdgpu${suffix}` : 'csr_amdgpu_noregs';
}

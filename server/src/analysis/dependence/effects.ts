// What one instruction reads, writes and keeps in order, wherever it stands.
import { inlineAsmBodyOf, mayHaveAsmEffect } from '../../mir/inline-asm.ts';
import type { PhysicalOperand, VirtualOperand } from '../../mir/operand.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import { ASM_EFFECTS } from '../../target/inline-asm.ts';
import { isRelativeMove } from '../../target/name-patterns.ts';
import { oneOf } from '../../target/names.ts';
import { isSetGprIdx, isSetreg } from '../../target/opcode-lists.ts';
import type { Opcode } from '../../target/opcode.ts';
import { onlyTakesTime } from '../../target/padding.ts';
import type { Register } from '../../target/register.ts';
import type { Target } from '../../target/target.ts';
import { isWaitcnt } from '../../target/waitcnt.ts';
import { isOrdered, memoryAccessOf, type MemoryAccess } from './memory.ts';

/** A range of 16-bit lanes: of one virtual register, or of the physical register units. */
export interface LaneRange {
  /** A virtual register's name; empty for physical registers. */
  readonly space: string;
  readonly first: number;
  readonly end: number;
}

export interface RegisterAccess extends LaneRange {
  /** As a message shows it. */
  readonly name: string;
  /** Undefined where no operand names it, as for the EXEC mask under which a copy runs. */
  readonly operand: PhysicalOperand | VirtualOperand | undefined;
}

/**
 * - `fixed`: nothing passes it: a PHI, a terminator, a label or the start of a clause.
 * - `boundary`: it may touch any register, so nothing passes it.
 * - `mode`: a side effect that also keeps its place among vector instructions: it changes which VGPRs they name.
 * - `side-effect`: it keeps its place among memory accesses, exports and other side effects.
 * - `export`: it keeps its place among side effects, and among the exports of its kind.
 * - `padding`: it only takes time.
 */
export type Ordering = 'fixed' | 'boundary' | 'mode' | 'side-effect' | 'export' | 'padding' | 'none';

export interface Effects {
  /** Without `undef` ones. */
  readonly reads: readonly RegisterAccess[];
  readonly writes: readonly RegisterAccess[];
  readonly memory: MemoryAccess | undefined;
  readonly ordering: Ordering;
}

/** The widest register has 1,024 bits. */
const MOST_LANES = 64;
const isSetprio = oneOf('S_SETPRIO S_SETPRIO_INC_WG');
const isHint = oneOf('SCHED_BARRIER SCHED_GROUP_BARRIER IGLP_OPT S_SETPRIO S_SETPRIO_INC_WG');
const setsVectorMode = oneOf('S_SET_VGPR_MSB S_SETVSKIP');
const isLabelOrClause = oneOf('EH_LABEL GC_LABEL ANNOTATION_LABEL DBG_LABEL S_CLAUSE');
const ASM_TOUCHES_MEMORY = ASM_EFFECTS.sideeffect | ASM_EFFECTS.mayload | ASM_EFFECTS.maystore;

const caches = new WeakMap<Target, WeakMap<ParsedInstr, Effects>>();

export function effectsOf(operation: ParsedInstr, target: Target): Effects {
  const cache = getOrCreate(caches, target, () => new WeakMap());
  return getOrCreate(cache, operation, () => describe(operation, target));
}

export function sharesLanes(a: LaneRange, b: LaneRange): boolean {
  return a.first < b.end && b.first < a.end && a.space === b.space;
}

/** NOPs, waits and scheduling hints. They compute nothing, so two versions of a function need not have the same. */
export function computesNothing(opcode: Opcode): boolean {
  return onlyTakesTime(opcode) || isHint(opcode) || opcode.name === 'S_WAITCNT_DEPCTR' || isWaitcnt(opcode);
}

/** llc's schedulers move nothing across it. It changes no value, so a user may. */
export function isSchedulingBoundary(operation: ParsedInstr): boolean {
  const { opcode } = operation;
  return isSetprio(opcode) || (opcode.name === 'SCHED_BARRIER' && operation.immediate(0) === 0);
}

/** In GPR index mode it may read and write any VGPR, by M0. */
export function inIndexMode(effects: Effects, { isa }: Target): Effects {
  return { ...effects, ordering: 'mode', reads: [...effects.reads, physicalAccess(isa.special.m0, undefined)] };
}

function describe(operation: ParsedInstr, target: Target): Effects {
  const { opcode } = operation;
  const reads: RegisterAccess[] = [];
  const writes: RegisterAccess[] = [];
  // A header only repeats the operands of its bundle.
  const operands = opcode.isDebug || opcode.isBundle ? [] : (operation.partial?.operands ?? operation.operands);
  for (const operand of operands) {
    if (operand.kind !== 'physical' && operand.kind !== 'virtual') continue;
    if (operand.kind === 'physical' && operand.register.family === target.isa.special.null.family) continue;
    const access =
      operand.kind === 'physical' ? physicalAccess(operand.register, operand) : virtualAccess(operand, target);
    if (operand.isDef) writes.push(access);
    // A PHI reads at the end of a predecessor.
    else if (!operand.isUndef && !opcode.isPhi) reads.push(access);
  }
  if (runsUnderExec(operation, writes, target)) reads.push(physicalAccess(target.isa.special.exec, undefined));
  const ordering = orderingOf(operation, target);
  const own = { reads, writes, ordering, memory: ordering === 'none' ? memoryAccessOf(operation, target) : undefined };
  return opcode.isInlineAsm ? withBody(own, operation, target) : own;
}

/** The instructions of inline assembly may do more than its operands and flags declare. */
function withBody(declared: Effects, operation: ParsedInstr, target: Target): Effects {
  const { instructions, hasBranches, problem } = inlineAsmBodyOf(operation, target);
  const { exec, mode } = target.isa.special;
  const inner = instructions.map((each) => effectsOf(each, target));
  // The operands of the instructions have no place in the line.
  const outer = (access: RegisterAccess): RegisterAccess[] =>
    access.space === ''
      ? [{ ...access, operand: undefined }]
      : [...declared.writes, ...declared.reads].filter(({ name }) => name === access.name).slice(0, 1);
  const undeclared = (kind: 'reads' | 'writes'): RegisterAccess[] => {
    const byName = new Map(inner.flatMap((each) => each[kind]).map((access) => [access.name, access]));
    for (const { name } of declared[kind]) byName.delete(name);
    return [...byName.values()].flatMap(outer);
  };
  const writes = undeclared('writes');
  // A write that is skipped, or made for some lanes only, leaves the old value.
  const mayKeep = hasBranches || instructions.some((each) => each.writesRegister(exec));
  const reads = [...undeclared('reads').filter(({ space }) => space === ''), ...(mayKeep ? writes : [])];

  const isBoundary =
    problem !== undefined ||
    instructions.some((each) => each.writesRegister(mode) || each.opcode.isReturn || isSetreg(each.opcode)) ||
    inner.some(({ ordering }) => ordering === 'boundary' || ordering === 'mode');
  const hasSideEffects = inner.some(
    ({ ordering, memory }) => memory ?? (ordering !== 'none' && ordering !== 'padding'),
  );
  const ordering = isBoundary
    ? 'boundary'
    : hasSideEffects && declared.ordering === 'none'
      ? 'side-effect'
      : declared.ordering;
  return {
    reads: [...declared.reads, ...reads],
    writes: [...declared.writes, ...writes],
    ordering,
    memory: ordering === 'none' ? declared.memory : undefined,
  };
}

function physicalAccess(register: Register, operand: PhysicalOperand | undefined): RegisterAccess {
  const name = register.bits > 64 ? register.shortName : String(register);
  return { space: '', first: register.firstUnit, end: register.endUnit, name, operand };
}

function virtualAccess(operand: VirtualOperand, { isa }: Target): RegisterAccess {
  const index = operand.subregister && isa.subregisterIndex(operand.subregister.text);
  if (!index) return { space: operand.name, first: 0, end: MOST_LANES, name: `%${operand.name}`, operand };
  const [first, end] = [index.offset / 16, (index.offset + index.bits) / 16];
  return { space: operand.name, first, end, name: `%${operand.name}.${index.name}`, operand };
}

/** Copies and generic instructions become vector instructions, but do not name EXEC yet. */
function runsUnderExec({ opcode }: ParsedInstr, writes: readonly RegisterAccess[], { isa }: Target): boolean {
  if (opcode.isSALU || opcode.isVALU || opcode.isSMEM || opcode.isMeta || opcode.isPhi) return false;
  if (opcode.implicitUses.length > 0) return false;
  const isScalar = ({ operand }: RegisterAccess): boolean => {
    if (operand?.kind !== 'virtual') return operand?.register.file === 'scalar';
    const name = operand.registerClass?.text ?? '';
    return name === 'sgpr' || isa.registerClass(name)?.hasSGPRs === true;
  };
  return writes.length === 0 ? opcode.mayStore || opcode.isInlineAsm : !writes.every(isScalar);
}

function orderingOf(operation: ParsedInstr, target: Target): Ordering {
  const { opcode } = operation;
  if (operation.isBroken || indexesUnnamedRegisters(operation)) return 'boundary';
  if (opcode.isPhi || opcode.isTerminator || isLabelOrClause(opcode)) return 'fixed';
  if (opcode.isEXP) return 'export';
  if (onlyTakesTime(opcode)) return 'padding';
  if (isHint(opcode)) return 'none';
  // Where there are VGPR MSBs, they are a field of MODE.
  const maySetMsbs = isSetreg(opcode) && target.has('1024-addressable-vgprs');
  if (isSetGprIdx(opcode) || setsVectorMode(opcode) || maySetMsbs) return 'mode';
  const isAsmBarrier = mayHaveAsmEffect(operation, ASM_TOUCHES_MEMORY);
  const hasSideEffects = opcode.hasSideEffects || opcode.isCall || isAsmBarrier || isWaitcnt(opcode);
  return hasSideEffects || operation.memory.some(isOrdered) ? 'side-effect' : 'none';
}

/** llc gives a relative move the tuple that it indexes as an implicit operand. Without that, it is any register. */
function indexesUnnamedRegisters({ opcode, operands }: ParsedInstr): boolean {
  const described = opcode.operands.length + opcode.implicitUses.length + opcode.implicitDefs.length;
  return isRelativeMove(opcode) && operands.length <= described;
}

// Gives virtual registers physical stand-ins, so that the hazard and counter models can read code before allocation.
// The stand-ins lie beyond the real register files. Two values therefore never share one by chance, and an edit leaves
// the others' as they are. Only registers that the forecast of allocation joins by a COPY share theirs.
import { bitsOfRegister } from '../../analysis/lanes.ts';
import { PAST_REGISTERS } from '../../analysis/counters/pending-event.ts';
import { copyOf, type Assignment, type CopyOperand } from '../../analysis/register-assignment.ts';
import { virtualRegistersOf, type VirtualRegister, type VirtualRegisters } from '../../analysis/virtual-registers.ts';
import { buildMI } from '../../mir/build-mi.ts';
import { instructionsWith, type MachineFunction } from '../../mir/machine-function.ts';
import { PhysicalOperand, type MachineOperand } from '../../mir/operand.ts';
import { ParsedInstr } from '../../mir/parsed-instr.ts';
import { readFact, type Fact } from '../../mir/reads.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import { forEachInSteps, type Steps } from '../../support/in-steps.ts';
import type { OpcodeName } from '../../target/names.ts';
import { Register } from '../../target/register.ts';
import type { Target } from '../../target/target.ts';

/** Stands for the physical registers, in a group that a COPY joins to one. Such a group keeps what it was assigned. */
const PHYSICAL = '$';
/** The widest register, in units. */
const WIDEST = 64;
/** Enough for the trips of a loop and for the segments near an edit. With what the models know of it, each takes 2 KB. */
const MOST_LOWERED = 2048;

/** What a virtual register has until it gets another stand-in. */
interface StandIn {
  readonly family: string;
  readonly firstUnit: number;
  readonly endUnit: number;
  /** Set where the assigned register itself stands in. */
  readonly physical: Register | undefined;
  isReplaced: boolean;
}

interface Lowered {
  readonly operations: readonly ParsedInstr[];
  readonly standIns: readonly StandIn[];
}

type Finder = (firstUnit: number, endUnit: number) => Register;

export class StandIns {
  private readonly target: Target;
  private readonly byName = new Map<string, StandIn>();
  /** By the size and the name of a group's leader. */
  private readonly bases: Map<string, number>[] = [];
  private readonly finders = new Map<string, Finder>();
  private readonly lowered = new Map<ParsedInstr, Lowered>();
  private nextUnit = PAST_REGISTERS;
  private replacements = 0;
  /** Undefined while any register may need another stand-in. */
  private last: { index: VirtualRegisters; version: number; assignment: Assignment | undefined } | undefined;

  constructor(target: Target) {
    this.target = target;
  }

  /** Without an assignment no COPY is an identity, and only the registers that an edit names are looked at. */
  *update(fn: MachineFunction, assignment: Assignment | undefined): Steps {
    if (!fn.hasVirtualRegisters) return;
    const index = virtualRegistersOf(fn);
    const { last } = this;
    const isKnown = last?.index === index && last.assignment === assignment;
    if (!isKnown) this.last = undefined;
    const assignedTo = (name: string): Register | undefined => assignment?.registers[index.get(name)?.id ?? -1];
    const leaderOf = assignment && groupsOf(fn, assignedTo);
    yield* forEachInSteps(isKnown ? index.changedSince(last.version) : index.values(), (register) => {
      const { name, id } = register;
      const assigned = assignment?.registers[id];
      const leader = assigned && leaderOf!(name);
      this.bind(name, leader ? this.inGroup(assigned, leader, assignedTo(leader)) : this.alone(register));
    });
    this.last = { index, version: index.version, assignment };
  }

  /** For each, the instructions that llc will emit for it. A cached result of them lasts while their stand-ins do. */
  lower(operations: readonly ParsedInstr[]): (readonly ParsedInstr[])[] {
    if (this.lowered.size > MOST_LOWERED) this.lowered.clear();
    const used: StandIn[] = [];
    const all = operations.map((operation) => {
      let lowered = this.lowered.get(operation);
      if (!lowered || isOutdated(lowered.standIns)) {
        const standIns = operation.operands
          .filter((each) => each.kind === 'virtual')
          .map(({ name }) => this.byName.get(name)!);
        this.lowered.set(operation, (lowered = { operations: this.lowerAnew(operation), standIns }));
      }
      used.push(...lowered.standIns);
      return lowered.operations;
    });
    readFact(this.areCurrent(used), undefined);
    return all;
  }

  private areCurrent(standIns: readonly StandIn[]): Fact<undefined, boolean> {
    let checkedAt = this.replacements;
    return () => {
      if (checkedAt !== this.replacements && isOutdated(standIns)) return false;
      checkedAt = this.replacements;
      return true;
    };
  }

  private bind(name: string, standIn: StandIn): void {
    const old = this.byName.get(name);
    const { family, firstUnit, endUnit } = old ?? {};
    if (family === standIn.family && firstUnit === standIn.firstUnit && endUnit === standIn.endUnit) return;
    this.byName.set(name, standIn);
    if (!old) return;
    old.isReplaced = true;
    this.replacements++;
  }

  private lowerAnew(operation: ParsedInstr): readonly ParsedInstr[] {
    const { opcode } = operation;
    if (opcode.isPhi || opcode.isBundle || opcode.isMeta || operation.isBroken) return [];
    const physical = operation.hasVirtualRegisters ? this.withStandIns(operation) : operation;
    const [to, from] = opcode.name === 'COPY' ? [physical.results[0], physical.sources[0]] : [];
    return to && from ? this.movesFor(to.register, from.register) : [physical];
  }

  private inGroup(assigned: Register, leader: string, widest: Register | undefined): StandIn {
    const { firstUnit, endUnit } = assigned;
    if (!widest) return { family: assigned.family, firstUnit, endUnit, physical: assigned, isReplaced: false };
    const shift = this.baseOf(leader, widest.bits / 16) - widest.firstUnit;
    const family = assigned.file === 'scalar' ? 'sgpr' : assigned.family;
    return { family, firstUnit: firstUnit + shift, endUnit: endUnit + shift, physical: undefined, isReplaced: false };
  }

  private alone(register: VirtualRegister): StandIn {
    const { isa } = this.target;
    const units = Math.min(WIDEST, 2 * Math.ceil((bitsOfRegister(isa, register) || 32) / 32));
    const found = isa.registerClass(register.className ?? '_');
    const first = this.baseOf(register.name, units);
    const family = !found || found.hasVGPRs ? 'vgpr' : found.hasAGPRs ? 'agpr' : 'sgpr';
    return { family, firstUnit: first, endUnit: first + units, physical: undefined, isReplaced: false };
  }

  private withStandIns(operation: ParsedInstr): ParsedInstr {
    const operands = operation.operands.map((operand): MachineOperand => {
      if (operand.kind !== 'virtual') return operand;
      const { family, firstUnit, endUnit, physical } = this.byName.get(operand.name)!;
      const whole = physical ?? getOrCreate(this.finders, family, finderOf)(firstUnit, endUnit);
      const index = operand.subregister && this.target.isa.subregisterIndex(operand.subregister.text);
      const register = (index && whole.subregister(index)) ?? whole;
      return new PhysicalOperand(operand, register, register);
    });
    const { text, start, end, opcodeWord, flags, operandsEnd, opensBundle } = operation;
    // An llc that starts from MIR has no alias scopes to go by, and waits for every LDS DMA before an LDS access.
    const memory = operation.memory.map((access) => ({ ...access, metadata: [] }));
    const parts = { start, end, opcode: opcodeWord, flags, operandsEnd, memory, opensBundle };
    return new ParsedInstr(text, parts, operation.opcode, operands);
  }

  /** As SIInstrInfo::copyPhysReg, without its 64-bit vector moves. */
  private movesFor(to: Register, from: Register): ParsedInstr[] {
    if (to === from) return [];
    const { target } = this;
    const isScalar = to.file !== 'vgpr' && to.file !== 'agpr';
    const bits = isScalar && to.bits % 64 === 0 ? 64 : 32;
    let name: OpcodeName = from.file === 'agpr' ? 'V_ACCVGPR_READ_B32_e64' : 'V_MOV_B32_e32';
    if (to.file === 'agpr') name = from.file === 'agpr' ? 'V_ACCVGPR_MOV_B32' : 'V_ACCVGPR_WRITE_B32_e64';
    if (isScalar) name = bits === 64 ? 'S_MOV_B64' : 'S_MOV_B32';
    return Array.from({ length: Math.ceil(to.bits / bits) }, (_, at) => {
      const part = { name: '', id: 0, offset: at * bits, bits, laneMask: 0n };
      return buildMI(target, name, [to.subregister(part) ?? to, from.subregister(part) ?? from]);
    });
  }

  /** The units are used again from the start when they run out, which takes thousands of registers. */
  private baseOf(leader: string, units: number): number {
    return getOrCreate((this.bases[units] ??= new Map()), leader, () => {
      if (this.nextUnit > PAST_REGISTERS - 3 * WIDEST)
        this.nextUnit = 2 * Math.ceil(this.target.isa.unitCount / 2) + 2 * WIDEST;
      const base = this.nextUnit;
      this.nextUnit += units;
      return base;
    });
  }
}

/** Makes the registers of one family, each once. */
function finderOf(family: string): Finder {
  const file = family === 'vgpr' || family === 'agpr' ? family : 'scalar';
  const known = new Map<number, Register>();
  const registerAt: Finder = (firstUnit, endUnit) =>
    getOrCreate(known, firstUnit * WIDEST + endUnit - firstUnit - 1, () => {
      const bits = 16 * (endUnit - firstUnit);
      const facts = { name: family, shortName: family, firstUnit, endUnit, bits, file, family, index: 0 } as const;
      return new Register(facts, registerAt);
    });
  return registerAt;
}

/** An instruction that is lowered again is another object. */
export function isSameLowered(a: ParsedInstr, b: ParsedInstr): boolean {
  if (a === b) return true;
  if (a.opcode !== b.opcode || a.text !== b.text || a.operands.length !== b.operands.length) return false;
  return a.operands.every((own, at) => {
    const other = b.operands[at]!;
    return own === other || (own.kind === 'physical' && other.kind === 'physical' && own.register === other.register);
  });
}

function isOutdated(standIns: readonly StandIn[]): boolean {
  return standIns.some(({ isReplaced }) => isReplaced);
}

/** For a register's name, the widest of those that identity copies join it to. */
function groupsOf(fn: MachineFunction, assignedTo: (name: string) => Register | undefined): (name: string) => string {
  const leaders = new Map<string, string>();
  const leaderOf = (name: string): string => {
    let leader = name;
    while (leaders.has(leader)) leader = leaders.get(leader)!;
    if (leader !== name) leaders.set(name, leader);
    return leader;
  };
  const unitOf = ({ register, offset }: CopyOperand): number =>
    ((typeof register === 'string' ? assignedTo(register) : register)?.firstUnit ?? NaN) + offset;
  const widthOf = (name: string): number => assignedTo(name)?.bits ?? Infinity;
  for (const { operation } of instructionsWith(fn, ({ name }) => name === 'COPY')) {
    const copy = copyOf(fn.isa, operation);
    if (!copy || unitOf(copy[0]) !== unitOf(copy[1])) continue;
    const [a, b] = copy.map(({ register }) => (typeof register === 'string' ? leaderOf(register) : PHYSICAL)) as [
      string,
      string,
    ];
    if (a !== b) leaders.set(...(widthOf(a) > widthOf(b) ? ([b, a] as const) : ([a, b] as const)));
  }
  return leaderOf;
}

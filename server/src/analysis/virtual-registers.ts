// What MachineRegisterInfo knows of the virtual registers. One index serves all versions of a body, and each edit
// updates the registers that it names.
import type { RegisterDeclaration } from '../mir/function-info.ts';
import {
  perBody,
  perFunction,
  type MachineBasicBlock,
  type MachineFunction,
  type MachineInstr,
} from '../mir/machine-function.ts';
import type { VirtualOperand } from '../mir/operand.ts';
import { readAll, recording } from '../mir/reads.ts';
import { mayPause } from '../support/resumable.ts';
import type { Isa } from '../target/isa.ts';
import type { RegisterClass } from '../target/register.ts';
import { commonEnds } from '../text/line-list.ts';
import { NewEntries, NO_ENTRY, UseDefLists } from './use-def-lists.ts';
import { VirtualOperands, type OperandKind, type OperandSummary } from './virtual-operands.ts';

export interface Occurrence {
  readonly instruction: MachineInstr;
  readonly operand: VirtualOperand;
}

export interface ClassAndType {
  /** The first class, bank or `_` that it is given anywhere. */
  readonly className: string | undefined;
  /** The class of that name, if it is one. */
  readonly registerClass: RegisterClass | undefined;
  /** The first GlobalISel type that it is given. */
  readonly type: string | undefined;
}

/** What a check of one instruction may know of its registers. When any of it changes, the register is redeclared. */
export interface RegisterAttributes extends ClassAndType {
  /** Without the `%`. */
  readonly name: string;
  /** A broken line names it, and may define or annotate it. */
  readonly isUncertain: boolean;
  /** It has a row under the header's `registers:`. */
  readonly isDeclared: boolean;
  readonly isDefined: boolean;
}

/** The same object in every version of the body. Only the newest version's fields are there. */
export interface VirtualRegister extends RegisterAttributes {
  /** They count from 0, and mean nothing outside this index. */
  readonly id: number;
  readonly declaration: RegisterDeclaration | undefined;
  readonly defCount: number;
  /** Those through a subregister index. */
  readonly partialDefCount: number;
  /** Those that keep nothing of an earlier value. */
  readonly startCount: number;
  /** No two blocks name it. */
  readonly isLocal: boolean;
  /** Its first instruction writes it without reading it, no PHI or bundle names it, and no flag ends it before a read. */
  readonly isLiveFromFirstDef: boolean;
  /** Those that name it, with the broken lines. */
  readonly blocks: readonly MachineBasicBlock[];
  readonly instructions: readonly MachineInstr[];
  /** All these are in the order of the text, and are made when first asked for. */
  readonly occurrences: readonly Occurrence[];
  readonly defs: readonly Occurrence[];
  readonly uses: readonly Occurrence[];
}

class Register implements VirtualRegister, OperandSummary {
  readonly id: number;
  readonly name: string;
  className: string | undefined = undefined;
  registerClass: RegisterClass | undefined = undefined;
  type: string | undefined = undefined;
  isUncertain = false;
  isDeclared = false;
  defCount = 0;
  partialDefCount = 0;
  startCount = 0;
  isLocal = true;
  isLiveFromFirstDef = false;
  made: Record<OperandKind, readonly Occurrence[] | undefined> | undefined = undefined;
  private readonly index: VirtualRegisters;

  constructor(index: VirtualRegisters, id: number, name: string) {
    this.index = index;
    this.id = id;
    this.name = name;
  }

  get isDefined(): boolean {
    return this.defCount > 0;
  }
  get declaration(): RegisterDeclaration | undefined {
    return this.index.declarationOf(this);
  }
  get blocks(): readonly MachineBasicBlock[] {
    return this.index.operandsFor(this).blocksOf(this.id);
  }
  get instructions(): readonly MachineInstr[] {
    return this.index.operandsFor(this).instructionsOf(this.id);
  }
  get occurrences(): readonly Occurrence[] {
    return this.listOf('occurrences');
  }
  get defs(): readonly Occurrence[] {
    return this.listOf('defs');
  }
  get uses(): readonly Occurrence[] {
    return this.listOf('uses');
  }

  private listOf(kind: OperandKind): readonly Occurrence[] {
    const operands = this.index.operandsFor(this);
    const made = (this.made ??= { occurrences: undefined, defs: undefined, uses: undefined });
    return (made[kind] ??= operands.occurrencesOf(this.id, kind));
  }
}

export function breaksSsa({ defCount, partialDefCount }: VirtualRegister): boolean {
  return defCount > 1 || partialDefCount > 0;
}

export class VirtualRegisters {
  /** It rises with each version of the function. */
  version = 0;
  /** The last version that changed a register's class or type. */
  classVersion = 0;
  /** How many registers `breaksSsa` holds for. */
  nonSsaCount = 0;
  private readonly isa: Isa;
  /** Both with those that an earlier version named. To hash a name costs several times as much as to read its number. */
  private readonly byNumber: (Register | undefined)[] = [];
  private readonly byName = new Map<string, Register>();
  /** These three go by id. */
  private readonly registers: Register[] = [];
  private readonly changedAt: number[] = [];
  private readonly redeclaredAt: number[] = [];
  /** Positions index `rows`. */
  private readonly declared = new UseDefLists();
  private rows: readonly RegisterDeclaration[] = [];
  private readonly operands = new VirtualOperands();
  private shape: object | undefined;
  private ordered: readonly VirtualRegister[] | undefined;
  private inspected: Register | undefined;

  constructor(isa: Isa) {
    this.isa = isa;
  }

  get(name: string): VirtualRegister | undefined {
    const number = numberOf(name);
    const register = number < 0 ? this.byName.get(name) : this.byNumber[number];
    return register && this.exists(register) ? register : undefined;
  }

  has(name: string): boolean {
    return this.get(name) !== undefined;
  }

  get idCount(): number {
    return this.registers.length;
  }

  /** An edit may have removed its last mention. */
  byId(id: number): VirtualRegister | undefined {
    return this.registers[id];
  }

  /** In the order of their first mention, the header's rows first. It visits the whole function. */
  values(): readonly VirtualRegister[] {
    if (this.ordered) return this.ordered;
    const ordered = new Set<VirtualRegister>();
    const add = (id: number): unknown => ordered.add(this.registers[id]!);
    this.declared.forEachBetween(0, Infinity, add);
    this.operands.lists.forEachBetween(0, Infinity, add);
    return (this.ordered = [...ordered]);
  }

  keys(): string[] {
    return this.values().map(({ name }) => name);
  }

  /** Sorts as `values` does. */
  readonly compare = (a: VirtualRegister, b: VirtualRegister): number => {
    const lists = a.isDeclared ? this.declared : this.operands.lists;
    return a.isDeclared === b.isDeclared ? lists.first(a.id) - lists.first(b.id) : a.isDeclared ? -1 : 1;
  };

  /** Those with an operand or a row that was added or removed, or whose `isLocal` changed. Some may be gone. */
  changedSince(version: number): VirtualRegister[] {
    return stampedAfter(this.registers, this.changedAt, version);
  }

  /** Those whose `RegisterAttributes` changed. One that was not there before is not among them. */
  redeclaredSince(version: number): VirtualRegister[] {
    return stampedAfter(this.registers, this.redeclaredAt, version);
  }

  declarationOf({ id }: VirtualRegister): RegisterDeclaration | undefined {
    const entry = this.declared.first(id);
    return entry === NO_ENTRY ? undefined : this.rows[this.declared.positionOf(entry)];
  }

  operandsFor(register: VirtualRegister): VirtualOperands {
    return register === this.inspected ? this.operands : readAll(this.operands);
  }

  /** Lets `find` read the register's operands without a record of it. They are kept only if it finds something. */
  inspect<Input, T>(
    input: Input,
    register: VirtualRegister,
    find: (input: Input, register: VirtualRegister) => T | undefined,
  ): T | undefined {
    const own = this.registers[register.id]!;
    const { made } = own;
    const outer = this.inspected;
    this.inspected = own;
    try {
      const found = this.exists(own) ? find(input, own) : undefined;
      if (found === undefined) own.made = made;
      return found;
    } finally {
      this.inspected = outer;
    }
  }

  update(fn: MachineFunction): this {
    const known = this.version > 0 ? this.registers.length : 0;
    const changed = this.version > 0 ? [] : this.readFirst(fn);
    this.version++;
    this.ordered = undefined;
    const mark = (id: number): number => {
      if (this.changedAt[id] !== this.version) changed.push(this.registers[id]!);
      this.changedAt[id] = this.version;
      return id;
    };
    this.updateRows(fn.info.virtualRegisters, mark);
    this.operands.update(fn.instructions, mark, (name) => mark(this.idOf(name)));
    // Instructions change blocks only with the shape.
    for (let id = this.shape === fn.shape ? known : 0; id < known; id++)
      if (this.registers[id]!.isLocal !== this.operands.isInOneBlock(id)) mark(id);
    this.shape = fn.shape;
    for (const register of changed) this.refresh(register, register.id >= known);
    return this;
  }

  /** Marks every register for the first version. It may pause: no one has seen the index, and its lists stay valid. */
  private readFirst({ info, instructions }: MachineFunction): Register[] {
    mayPause(this.registers.length);
    this.updateRows(info.virtualRegisters, (id) => id);
    mayPause(this.declared);
    this.operands.update(
      instructions,
      () => undefined,
      (name) => this.idOf(name),
    );
    mayPause(this.operands);
    this.changedAt.fill(1);
    return [...this.registers];
  }

  private updateRows(rows: readonly RegisterDeclaration[], mark: (id: number) => number): void {
    const old = this.rows;
    this.rows = rows;
    if (rows === old) return;
    const { prefix, suffix } = commonEnds(old, rows, isSameRow);
    this.declared.forEachBetween(prefix, old.length - suffix, mark);
    const added = new NewEntries();
    for (let at = prefix; at < rows.length - suffix; at++) added.add(mark(this.idOf(rows[at]!.name)), at, 0);
    this.declared.replace(prefix, old.length - suffix, rows.length - old.length, added);
  }

  private refresh(register: Register, isNew: boolean): void {
    const { id, className, type, isUncertain, isDeclared, isDefined } = register;
    const declaration = this.declarationOf(register);
    if (breaksSsa(register)) this.nonSsaCount--;
    this.operands.summarize(id, register, declaration?.registerClass?.value);
    if (breaksSsa(register)) this.nonSsaCount++;
    if (register.className !== className) register.registerClass = this.isa.registerClass(register.className ?? '_');
    register.isDeclared = declaration !== undefined;
    register.made = undefined;
    if (isNew) return;
    const hasOtherClass = register.className !== className || register.type !== type;
    const hasOtherFlags =
      register.isUncertain !== isUncertain || register.isDeclared !== isDeclared || register.isDefined !== isDefined;
    if (hasOtherClass) this.classVersion = this.version;
    if (hasOtherClass || hasOtherFlags) this.redeclaredAt[id] = this.version;
  }

  private idOf(name: string): number {
    const number = numberOf(name);
    let register = number < 0 ? this.byName.get(name) : this.byNumber[number];
    if (!register) {
      register = new Register(this, this.registers.length, name);
      if (number < 0) this.byName.set(name, register);
      else this.byNumber[number] = register;
      this.registers.push(register);
      this.changedAt.push(0);
      this.redeclaredAt.push(0);
    }
    return register.id;
  }

  private exists({ id, isDeclared }: Register): boolean {
    return isDeclared || this.operands.lists.first(id) !== NO_ENTRY;
  }
}

/** -1 for a name, and for a number with a leading zero or too many digits for an index. */
function numberOf(name: string): number {
  let number = name.length > 0 && name.length < 9 ? 0 : -1;
  for (let at = 0; at < name.length && number >= 0; at++) {
    const digit = name.charCodeAt(at) - 48;
    number = digit < 0 || digit > 9 || (at > 0 && number === 0) ? -1 : 10 * number + digit;
  }
  return number;
}

function isSameRow(a: RegisterDeclaration, b: RegisterDeclaration): boolean {
  return a === b || (a.name === b.name && a.registerClass?.value === b.registerClass?.value);
}

function stampedAfter(registers: readonly Register[], stamps: readonly number[], version: number): Register[] {
  const found: Register[] = [];
  for (let id = 0; id < stamps.length; id++) if (stamps[id]! > version) found.push(registers[id]!);
  return found;
}

const indexOf = perBody(({ isa }) => new VirtualRegisters(isa));

/** Every virtual register that the function declares or names. */
export const virtualRegistersOf = perFunction((fn) => indexOf(fn).update(fn));

const classVersionOf = perFunction((fn) => virtualRegistersOf(fn).classVersion);

/** For a check in a `BlockCache`, which then runs again only when some register's class or type changes. */
export function classesOf(fn: MachineFunction): (operand: VirtualOperand) => ClassAndType {
  classVersionOf(fn);
  const registers = recording(undefined, () => virtualRegistersOf(fn));
  return ({ name }) => registers.get(name)!;
}

// What MachineRegisterInfo knows of the virtual registers. One index serves all versions of a body, and each edit
// updates the registers that it names.
import type { RegisterDeclaration } from '../mir/function-info.ts';
import { perBody, perFunction, type MachineFunction, type MachineInstr } from '../mir/machine-function.ts';
import type { VirtualOperand } from '../mir/operand.ts';
import { readAll } from '../mir/reads.ts';
import { commonEnds, replaceItems } from '../text/line-list.ts';
import { NewEntries, NO_ENTRY, UseDefLists } from './use-def-lists.ts';

export interface Occurrence {
  readonly instruction: MachineInstr;
  readonly operand: VirtualOperand;
}

/** What a check of one instruction may know of its registers. When any of it changes, the register is redeclared. */
export interface RegisterAttributes {
  /** Without the `%`. */
  readonly name: string;
  /** The first class, bank or `_` that it is given anywhere. */
  readonly className: string | undefined;
  /** The first GlobalISel type that it is given. */
  readonly type: string | undefined;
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
  /** No two blocks name it. */
  readonly isLocal: boolean;
  /** All three are in the order of the text, and are made when first asked for. */
  readonly occurrences: readonly Occurrence[];
  readonly defs: readonly Occurrence[];
  readonly uses: readonly Occurrence[];
}

/** The low bits of an entry's detail. The others hold the operand's index. */
const Mention = { def: 1, partial: 2, hasClass: 4, hasType: 8, broken: 16 } as const;
const MENTION_BITS = 5;

interface Operands {
  readonly all: readonly Occurrence[];
  defs: readonly Occurrence[] | undefined;
  uses: readonly Occurrence[] | undefined;
}

class Register implements VirtualRegister {
  readonly id: number;
  readonly name: string;
  className: string | undefined = undefined;
  type: string | undefined = undefined;
  isUncertain = false;
  isDeclared = false;
  defCount = 0;
  partialDefCount = 0;
  isLocal = true;
  made: Operands | undefined = undefined;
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
  get occurrences(): readonly Occurrence[] {
    return this.index.operandsOf(this).all;
  }
  get defs(): readonly Occurrence[] {
    const operands = this.index.operandsOf(this);
    return (operands.defs ??= operands.all.filter(({ operand }) => operand.isDef));
  }
  get uses(): readonly Occurrence[] {
    const operands = this.index.operandsOf(this);
    return (operands.uses ??= operands.all.filter(({ operand }) => !operand.isDef));
  }
}

export function breaksSsa({ defCount, partialDefCount }: VirtualRegister): boolean {
  return defCount > 1 || partialDefCount > 0;
}

export class VirtualRegisters {
  /** It rises with each version of the function. */
  version = 0;
  /** How many registers `breaksSsa` holds for. */
  nonSsaCount = 0;
  /** With those that an earlier version named. */
  private readonly byName = new Map<string, Register>();
  /** These three go by id. */
  private readonly registers: Register[] = [];
  private readonly changedAt: number[] = [];
  private readonly redeclaredAt: number[] = [];
  /** Positions index `rows`. */
  private readonly declared = new UseDefLists();
  private rows: readonly RegisterDeclaration[] = [];
  /** Positions index `instructions`. */
  private readonly mentions = new UseDefLists();
  private readonly instructions: MachineInstr[] = [];
  private shape: object | undefined;
  private ordered: readonly VirtualRegister[] | undefined;
  private inspected: Register | undefined;

  get(name: string): VirtualRegister | undefined {
    const register = this.byName.get(name);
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
    this.mentions.forEachBetween(0, Infinity, add);
    return (this.ordered = [...ordered]);
  }

  keys(): string[] {
    return this.values().map(({ name }) => name);
  }

  /** Sorts as `values` does. */
  readonly compare = (a: VirtualRegister, b: VirtualRegister): number => {
    const lists = a.isDeclared ? this.declared : this.mentions;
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

  operandsOf(register: Register): Operands {
    if (register !== this.inspected) readAll(undefined);
    if (register.made) return register.made;
    const { mentions } = this;
    const all: Occurrence[] = [];
    for (let entry = mentions.first(register.id); entry !== NO_ENTRY; entry = mentions.next(entry)) {
      if (mentions.detailOf(entry) & Mention.broken) continue;
      all.push({ instruction: this.instructionAt(entry), operand: this.operandAt(entry) });
    }
    return (register.made = { all, defs: undefined, uses: undefined });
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
    this.version++;
    this.ordered = undefined;
    const known = this.registers.length;
    const changed: Register[] = [];
    const mark = (id: number): number => {
      if (this.changedAt[id] !== this.version) changed.push(this.registers[id]!);
      this.changedAt[id] = this.version;
      return id;
    };
    this.updateRows(fn.info.virtualRegisters, mark);
    this.updateMentions(fn.instructions, mark);
    // Instructions change blocks only with the shape.
    for (let id = 0; id < known && this.shape !== fn.shape; id++)
      if (this.registers[id]!.isLocal !== this.isInOneBlock(id)) mark(id);
    this.shape = fn.shape;
    for (const register of changed)
      if (this.refresh(register) && register.id < known) this.redeclaredAt[register.id] = this.version;
    return this;
  }

  private updateRows(rows: readonly RegisterDeclaration[], mark: (id: number) => number): void {
    const old = this.rows;
    this.rows = rows;
    if (rows === old) return;
    const { prefix, suffix } = commonEnds(old, rows, isSameRow);
    this.declared.forEachBetween(prefix, old.length - suffix, mark);
    const added = new NewEntries();
    for (let at = prefix; at < rows.length - suffix; at++) added.add(mark(this.idOf(rows[at]!.name)), at, 0);
    this.declared.replace(prefix, old.length - suffix, rows.length - old.length, added, this.idCount);
  }

  private updateMentions(instructions: readonly MachineInstr[], mark: (id: number) => number): void {
    const old = this.instructions;
    const { prefix, suffix } = commonEnds(old, instructions);
    const fresh = instructions.slice(prefix, instructions.length - suffix);
    this.mentions.forEachBetween(prefix, old.length - suffix, mark);
    const added = new NewEntries();
    fresh.forEach(({ operation }, offset) => {
      const position = prefix + offset;
      if (operation.partial)
        for (const name of operation.partial.virtualNames) added.add(mark(this.idOf(name)), position, Mention.broken);
      if (!operation.hasVirtualRegisters) return;
      const { operands } = operation;
      for (let index = 0; index < operands.length; index++) {
        const operand = operands[index]!;
        if (operand.kind === 'virtual') added.add(mark(this.idOf(operand.name)), position, detailOf(operand, index));
      }
    });
    this.mentions.replace(prefix, old.length - suffix, instructions.length - old.length, added, this.idCount);
    replaceItems(old, prefix, old.length - suffix, fresh);
  }

  /** Gives whether its attributes changed. */
  private refresh(register: Register): boolean {
    const { mentions } = this;
    const declaration = this.declarationOf(register);
    let className = declaration?.registerClass?.value;
    let type: string | undefined;
    let isUncertain = false;
    let defCount = 0;
    let partialDefCount = 0;
    for (let entry = mentions.first(register.id); entry !== NO_ENTRY; entry = mentions.next(entry)) {
      const detail = mentions.detailOf(entry);
      if (detail & Mention.hasClass) className ??= this.operandAt(entry).registerClass!.text;
      if (detail & Mention.hasType) type ??= this.operandAt(entry).type!.text;
      if (detail & Mention.broken) isUncertain = true;
      if (detail & Mention.def) defCount++;
      if (detail & Mention.def && detail & Mention.partial) partialDefCount++;
    }
    const isSame =
      register.className === className &&
      register.type === type &&
      register.isUncertain === isUncertain &&
      register.isDeclared === (declaration !== undefined) &&
      register.isDefined === defCount > 0;
    if (breaksSsa(register)) this.nonSsaCount--;
    register.className = className;
    register.type = type;
    register.isUncertain = isUncertain;
    register.isDeclared = declaration !== undefined;
    register.defCount = defCount;
    register.partialDefCount = partialDefCount;
    register.isLocal = this.isInOneBlock(register.id);
    register.made = undefined;
    if (breaksSsa(register)) this.nonSsaCount++;
    return !isSame;
  }

  private idOf(name: string): number {
    let register = this.byName.get(name);
    if (!register) {
      this.byName.set(name, (register = new Register(this, this.registers.length, name)));
      this.registers.push(register);
      this.changedAt.push(0);
      this.redeclaredAt.push(0);
    }
    return register.id;
  }

  private exists({ id, isDeclared }: Register): boolean {
    return isDeclared || this.mentions.first(id) !== NO_ENTRY;
  }

  private isInOneBlock(id: number): boolean {
    const first = this.mentions.first(id);
    return first === NO_ENTRY || this.instructionAt(first).block === this.instructionAt(this.mentions.last(id)).block;
  }

  private instructionAt(entry: number): MachineInstr {
    return this.instructions[this.mentions.positionOf(entry)]!;
  }

  private operandAt(entry: number): VirtualOperand {
    const { operands } = this.instructionAt(entry).operation;
    return operands[this.mentions.detailOf(entry) >> MENTION_BITS] as VirtualOperand;
  }
}

function detailOf({ isDef, suffixes }: VirtualOperand, index: number): number {
  const detail = (index << MENTION_BITS) | (isDef ? Mention.def : 0);
  if (!suffixes) return detail;
  const { subregister, registerClass, type } = suffixes;
  return (
    detail | (subregister ? Mention.partial : 0) | (registerClass ? Mention.hasClass : 0) | (type ? Mention.hasType : 0)
  );
}

function isSameRow(a: RegisterDeclaration, b: RegisterDeclaration): boolean {
  return a === b || (a.name === b.name && a.registerClass?.value === b.registerClass?.value);
}

function stampedAfter(registers: readonly Register[], stamps: readonly number[], version: number): Register[] {
  const found: Register[] = [];
  for (let id = 0; id < stamps.length; id++) if (stamps[id]! > version) found.push(registers[id]!);
  return found;
}

const indexOf = perBody(() => new VirtualRegisters());

/** Every virtual register that the function declares or names. */
export const virtualRegistersOf = perFunction((fn) => indexOf(fn).update(fn));

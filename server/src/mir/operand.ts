// Instructions share their operands, so an operand has no columns: `ParsedInstr.spanOf` finds them. No two operands of
// one instruction are the same object.
import type { Register, RegisterMask } from '../target/register.ts';
import type { Span, Word } from '../text/source.ts';

/** The text of an operand or memory operand, or part of it. It counts from a column that only the instruction knows. */
export interface OperandSpan {
  readonly from: number;
  readonly to: number;
  /** What it is a part of, unless it is a field of that. */
  readonly operand?: MachineOperand;
}

export interface OperandWord extends OperandSpan {
  readonly text: string;
}

/** An instruction's `operation`, or one of its words, operands or parts of operands. */
export type InstrPart = Span | OperandSpan;

export function operandWord({ text, start, end }: Word): OperandWord {
  return { text, from: start, to: end };
}

/** For a part that counts from `column`. What no instruction holds, such as a successor, counts from 0. */
export function spanFrom(column: number, { from, to }: OperandSpan): Span {
  return { start: column + from, end: column + to };
}

export const RegisterFlag = {
  implicit: 1,
  def: 2,
  dead: 4,
  killed: 8,
  undef: 16,
  internal: 32,
  earlyClobber: 64,
  debugUse: 128,
  renamable: 256,
} as const;

/** Spans the flags, the register and its suffixes. */
export interface RegisterParts extends OperandSpan {
  /** `RegisterFlag` bits; `def` is set for every result. */
  readonly flags: number;
  /** The register alone, with its sigil. */
  readonly nameFrom: number;
  readonly nameTo: number;
  readonly suffixes: RegisterSuffixes | undefined;
}

export interface RegisterSuffixes {
  readonly subregister: OperandWord | undefined;
  /** A class, a bank or `_`. */
  readonly registerClass: OperandWord | undefined;
  readonly type: OperandWord | undefined;
  readonly tiedDef: number | undefined;
}

/** A bigint only where a number would lose bits. */
export type Integer = number | bigint;

interface Flagged extends OperandSpan {
  /** The names within a leading `target-flags(...)`. */
  readonly targetFlags?: readonly OperandWord[];
}

export interface Immediate extends Flagged {
  readonly kind: 'immediate';
  readonly value: Integer;
  /** An operand of INLINEASM such as `regdef:VGPR_32`. */
  readonly isInWords?: boolean;
}

/** `i32 5`, `i1 true`, `float 1.0` */
export interface Constant extends Flagged {
  readonly kind: 'integer-constant' | 'float-constant';
  readonly type: string;
  readonly literal: string;
}

/** `%bb.1.name` */
export interface BlockReference extends Flagged {
  readonly kind: 'block';
  readonly number: number;
  readonly irName: OperandWord | undefined;
}

/** `%stack.0.name`, `%fixed-stack.0`, `%const.0 + 4`, `%jump-table.0` */
export interface ObjectReference extends Flagged {
  readonly kind: 'stack' | 'fixed-stack' | 'const' | 'jump-table';
  readonly number: number;
  readonly irName: OperandWord | undefined;
  readonly offset: Integer;
}

/** `@global + 4`, `&symbol`, `%ir.value`, `%ir-block.name`, `%subreg.sub0` */
export interface NamedReference extends Flagged {
  readonly kind: 'global' | 'symbol' | 'ir' | 'ir-block' | 'subreg';
  /** Spans the name with its quotes; the text is unquoted. */
  readonly name: OperandWord;
  readonly offset: Integer;
}

/** `intrinsic(@llvm.x)`, `intpred(eq)`, `blockaddress(...)`, `<mcsymbol x>`, a CFI directive, ... */
export interface Form extends Flagged {
  readonly kind: 'form';
  readonly name: string;
  readonly argument: OperandWord;
}

/** `word`: a bare name, such as a call's register mask. `mnemonic`: an immediate spelt `.id0_...`. */
export interface Text extends Flagged {
  readonly kind: 'word' | 'mnemonic' | 'metadata';
  readonly text: string;
}

export type PlainOperand = Immediate | Constant | BlockReference | ObjectReference | NamedReference | Form | Text;

abstract class RegisterOperandBase implements RegisterParts {
  readonly from: number;
  readonly to: number;
  readonly nameFrom: number;
  readonly nameTo: number;
  readonly flags: number;
  readonly suffixes: RegisterSuffixes | undefined;
  // Not getters, since nearly every check asks for these, and much of a run is over before V8 inlines anything.
  readonly isDef: boolean;
  readonly isImplicit: boolean;

  constructor(parts: RegisterParts) {
    this.from = parts.from;
    this.to = parts.to;
    this.nameFrom = parts.nameFrom;
    this.nameTo = parts.nameTo;
    this.flags = parts.flags;
    this.suffixes = parts.suffixes;
    this.isDef = (parts.flags & RegisterFlag.def) !== 0;
    this.isImplicit = (parts.flags & RegisterFlag.implicit) !== 0;
  }

  get nameSpan(): OperandSpan {
    return this.part(this.nameFrom, this.nameTo);
  }
  /** The written flags, with the blanks after them. */
  get flagsSpan(): OperandSpan {
    return this.part(this.from, this.nameFrom);
  }
  /** All but the flags. */
  get bareSpan(): OperandSpan {
    return this.part(this.nameFrom, this.to);
  }
  protected part(from: number, to: number): OperandSpan {
    return { from, to, operand: this as RegisterOperandBase as RegisterOperand };
  }
  get isDead(): boolean {
    return (this.flags & RegisterFlag.dead) !== 0;
  }
  get isKilled(): boolean {
    return (this.flags & RegisterFlag.killed) !== 0;
  }
  get isUndef(): boolean {
    return (this.flags & RegisterFlag.undef) !== 0;
  }
  get isInternal(): boolean {
    return (this.flags & RegisterFlag.internal) !== 0;
  }
  /** As written; the opcode's description can add it. */
  get isEarlyClobber(): boolean {
    return (this.flags & RegisterFlag.earlyClobber) !== 0;
  }
  get isRenamable(): boolean {
    return (this.flags & RegisterFlag.renamable) !== 0;
  }
  /** As written; the opcode's description can add ties. */
  get tiedDef(): number | undefined {
    return this.suffixes?.tiedDef;
  }
}

export class PhysicalOperand extends RegisterOperandBase {
  readonly kind = 'physical';
  /** What the instruction touches: in wave32 an implicit `$vcc` is `$vcc_lo`. */
  readonly register: Register;
  /** What the text says. */
  readonly written: Register;
  /** The list of just this operand, which instructions share too. */
  readonly alone: readonly PhysicalOperand[] = [this];

  constructor(parts: RegisterParts, register: Register, written: Register) {
    super(parts);
    this.register = register;
    this.written = written;
  }
}

export class VirtualOperand extends RegisterOperandBase {
  readonly kind = 'virtual';
  /** Without the `%`. */
  readonly name: string;
  readonly subregister: OperandWord | undefined;
  /** The class, bank or `_` that this operand is annotated with. */
  readonly registerClass: OperandWord | undefined;
  readonly type: OperandWord | undefined;

  constructor(parts: RegisterParts, name: string) {
    super(parts);
    this.subregister = parts.suffixes?.subregister;
    this.registerClass = parts.suffixes?.registerClass;
    this.type = parts.suffixes?.type;
    // `%007` is `%7`.
    this.name = name.startsWith('0') ? name.replace(/^0+(?=\d)/, '') : name;
  }

  /** The name and the subregister index, which a class follows. */
  get valueSpan(): OperandSpan {
    return this.part(this.nameFrom, this.subregister?.to ?? this.nameTo);
  }
}

/** `$noreg` or `_` */
export class NoRegisterOperand extends RegisterOperandBase {
  readonly kind = 'no-register';
}

export interface MaskOperand extends OperandSpan {
  readonly kind: 'mask';
  readonly mask: RegisterMask;
}

export type RegisterOperand = PhysicalOperand | VirtualOperand | NoRegisterOperand;
export type MachineOperand = RegisterOperand | MaskOperand | PlainOperand;

export function isRegisterOperand(operand: MachineOperand | undefined): operand is RegisterOperand {
  return operand instanceof RegisterOperandBase;
}

/** Equal for operands that have the same value, whatever their flags and wherever they stand. A register's is its name. */
export function valueKeyOf(operand: MachineOperand): string {
  if (operand.kind === 'virtual') return `%${operand.name}${operand.subregister ? `.${operand.subregister.text}` : ''}`;
  if (operand.kind === 'physical') return String(operand.register);
  if (operand.kind === 'no-register') return '$noreg';
  if (operand.kind === 'mask') return operand.mask.name;
  if (operand.kind === 'immediate') return String(operand.value);
  return JSON.stringify(operand, (key, value: unknown) =>
    key === 'from' || key === 'to' || key === 'irName' ? undefined : typeof value === 'bigint' ? String(value) : value,
  );
}

// Instructions share their operands, but no two of one instruction are the same object. An operand's span is a
// location that only the instruction's origin can turn into a place in the file.
import type { Register, RegisterMask } from '../target/register.ts';
import type { Span, Word } from '../text/source.ts';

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
export interface RegisterParts extends Span {
  /** `RegisterFlag` bits; `def` is set for every result. */
  readonly flags: number;
  /** The register alone, with its sigil. */
  readonly nameStart: number;
  readonly nameEnd: number;
  readonly suffixes: RegisterSuffixes | undefined;
}

export interface RegisterSuffixes {
  readonly subregister: Word | undefined;
  /** A class, a bank or `_`. */
  readonly registerClass: Word | undefined;
  readonly type: Word | undefined;
  readonly tiedDef: number | undefined;
}

/** A bigint only where a number would lose bits. */
export type Integer = number | bigint;

interface Flagged extends Span {
  /** The names within a leading `target-flags(...)`. */
  readonly targetFlags?: readonly Word[];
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
  readonly irName: Word | undefined;
}

/** `%stack.0.name`, `%fixed-stack.0`, `%const.0 + 4`, `%jump-table.0` */
export interface ObjectReference extends Flagged {
  readonly kind: 'stack' | 'fixed-stack' | 'const' | 'jump-table';
  readonly number: number;
  readonly irName: Word | undefined;
  readonly offset: Integer;
}

/** `@global + 4`, `&symbol`, `%ir.value`, `%ir-block.name`, `%subreg.sub0` */
export interface NamedReference extends Flagged {
  readonly kind: 'global' | 'symbol' | 'ir' | 'ir-block' | 'subreg';
  /** Spans the name with its quotes; the text is unquoted. */
  readonly name: Word;
  readonly offset: Integer;
}

/** `intrinsic(@llvm.x)`, `intpred(eq)`, `blockaddress(...)`, `<mcsymbol x>`, a CFI directive, ... */
export interface Form extends Flagged {
  readonly kind: 'form';
  readonly name: string;
  readonly argument: Word;
}

/** `word`: a bare name, such as a call's register mask. `mnemonic`: an immediate spelt `.id0_...`. */
export interface Text extends Flagged {
  readonly kind: 'word' | 'mnemonic' | 'metadata';
  readonly text: string;
}

export type PlainOperand = Immediate | Constant | BlockReference | ObjectReference | NamedReference | Form | Text;

abstract class RegisterOperandBase implements RegisterParts {
  readonly start: number;
  readonly end: number;
  readonly nameStart: number;
  readonly nameEnd: number;
  readonly flags: number;
  readonly suffixes: RegisterSuffixes | undefined;

  constructor(parts: RegisterParts) {
    this.start = parts.start;
    this.end = parts.end;
    this.nameStart = parts.nameStart;
    this.nameEnd = parts.nameEnd;
    this.flags = parts.flags;
    this.suffixes = parts.suffixes;
  }

  get nameSpan(): Span {
    return { start: this.nameStart, end: this.nameEnd };
  }
  get isDef(): boolean {
    return (this.flags & RegisterFlag.def) !== 0;
  }
  get isImplicit(): boolean {
    return (this.flags & RegisterFlag.implicit) !== 0;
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

  constructor(parts: RegisterParts, name: string) {
    super(parts);
    // `%007` is `%7`.
    this.name = name.startsWith('0') ? name.replace(/^0+(?=\d)/, '') : name;
  }

  get subregister(): Word | undefined {
    return this.suffixes?.subregister;
  }
  /** The class, bank or `_` that this operand is annotated with. */
  get registerClass(): Word | undefined {
    return this.suffixes?.registerClass;
  }
  get type(): Word | undefined {
    return this.suffixes?.type;
  }
}

/** `$noreg` or `_` */
export class NoRegisterOperand extends RegisterOperandBase {
  readonly kind = 'no-register';
}

export interface MaskOperand extends Span {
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
    key === 'start' || key === 'end' || key === 'irName'
      ? undefined
      : typeof value === 'bigint'
        ? String(value)
        : value,
  );
}

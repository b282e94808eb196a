import type { Register, RegisterMask } from '../target/register.ts';
import type { Span, Word } from '../text/source.ts';
import { RegisterFlag, type PlainOperand, type RegisterSuffixes, type RegisterSyntax } from '../frontend/mir/tree.ts';

/** Spans the flags, the register and its suffixes. */
abstract class RegisterOperandBase implements Span {
  readonly start: number;
  readonly end: number;
  /** The register alone, with its sigil. */
  readonly nameStart: number;
  readonly nameEnd: number;
  readonly flags: number;
  protected readonly suffixes: RegisterSuffixes | undefined;

  constructor(syntax: RegisterSyntax) {
    this.start = syntax.start;
    this.end = syntax.end;
    this.nameStart = syntax.nameStart;
    this.nameEnd = syntax.nameEnd;
    this.flags = syntax.flags;
    this.suffixes = syntax.suffixes;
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

  constructor(syntax: RegisterSyntax, register: Register, written: Register) {
    super(syntax);
    this.register = register;
    this.written = written;
  }
}

export class VirtualOperand extends RegisterOperandBase {
  readonly kind = 'virtual';
  /** Without the `%`. */
  readonly name: string;

  constructor(syntax: RegisterSyntax) {
    super(syntax);
    // `%007` is `%7`.
    this.name = syntax.name.startsWith('0') ? syntax.name.replace(/^0+(?=\d)/, '') : syntax.name;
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

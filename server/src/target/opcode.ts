import type { OpcodeName } from './names.ts';
import { OpcodeFlags } from './opcode-flags.ts';
import type { OpcodeForms } from './opcode-forms.ts';
import type { Register } from './register.ts';

export interface OperandInfo {
  /** LLVM's name, such as `src0`; empty if it has none. */
  readonly name: string;
  /** Such as `register`, `immediate` or `reg-imm-fp32`. tools/tables/anchors.mjs lists them all. */
  readonly type: string;
  /** For `Target.classOf`; -1 if the operand has no register class. */
  readonly classSlot: number;
  /** On a use, the position of the definition that it is tied to; otherwise -1. */
  readonly tiedTo: number;
  readonly isEarlyClobber: boolean;
}

export interface OperandList {
  readonly operands: readonly OperandInfo[];
  readonly positions: ReadonlyMap<string, number>;
}

export interface ImageInfo {
  /** `gfx6`, `gfx8`, `gfx90a`, `gfx10`, `gfx10-nsa`, `gfx11`, `gfx11-nsa`, `gfx12` or `gfx13`. */
  readonly encoding: string;
  /** The NSA form of gfx10 or gfx11. */
  readonly isNSA: boolean;
  readonly dataDwords: number;
  readonly addressDwords: number;
  readonly addressOperands: number;
  /** Address words ahead of the gradients and coordinates: offset, bias, z-compare. */
  readonly extraArgs: number;
  readonly store: boolean;
  readonly atomic: boolean;
  readonly atomicX2: boolean;
  readonly sampler: boolean;
  readonly gather4: boolean;
  readonly gradients: boolean;
  readonly g16: boolean;
  readonly coordinates: boolean;
  readonly lodOrClampOrMip: boolean;
  readonly hasD16: boolean;
  readonly msaa: boolean;
  readonly bvh: boolean;
  readonly a16: boolean;
  readonly noReturn: boolean;
  readonly pointSampleAccel: boolean;
}

export interface OpcodeFacts {
  flags: readonly string[];
  operandList: OperandList;
  defCount: number;
  size: number;
  implicitDefs: readonly Register[];
  implicitUses: readonly Register[];
  partialResult?: 'fp8' | 'fp4';
  e32?: OpcodeName;
  e64?: OpcodeName;
  nonSoft?: OpcodeName;
  mfmaBase?: string;
}

export class Opcode extends OpcodeFlags {
  /** Empty for the unknown opcode. Tables of the user's own may hold names beyond this type. */
  readonly name: OpcodeName | '';
  /** Counts up from 0 in order of first use: good for indexing a cache, but not the same from run to run. */
  readonly id: number;
  /** The explicit operands, definitions first. */
  readonly operands: readonly OperandInfo[];
  readonly defCount: number;
  readonly implicitDefs: readonly Register[];
  readonly implicitUses: readonly Register[];
  /** In bytes, without a literal. */
  readonly size: number;
  /** Set for conversions that write only the selected part of their result. */
  readonly partialResult: 'fp8' | 'fp4' | undefined;
  readonly image: ImageInfo | undefined;
  /** The name of the twin in the other encoding. */
  readonly e32: OpcodeName | undefined;
  readonly e64: OpcodeName | undefined;
  /** For a `_soft` wait, the name of the real one. */
  readonly nonSoft: OpcodeName | undefined;
  /** One name for all forms of an MFMA that differ only by `_mac` or `_vgprcd`. */
  readonly mfmaBase: string | undefined;
  private readonly positions: ReadonlyMap<string, number>;
  private readonly decodeForms: () => OpcodeForms;
  private decodedForms: OpcodeForms | undefined = undefined;

  constructor(
    name: OpcodeName | '',
    id: number,
    facts: OpcodeFacts,
    decodeForms: () => OpcodeForms,
    image?: ImageInfo,
  ) {
    super(facts.flags);
    this.name = name;
    this.id = id;
    this.operands = facts.operandList.operands;
    this.positions = facts.operandList.positions;
    this.defCount = facts.defCount;
    this.implicitDefs = facts.implicitDefs;
    this.implicitUses = facts.implicitUses;
    this.size = facts.size;
    this.partialResult = facts.partialResult;
    this.image = image;
    this.e32 = facts.e32;
    this.e64 = facts.e64;
    this.nonSoft = facts.nonSoft;
    this.mfmaBase = facts.mfmaBase;
    this.decodeForms = decodeForms;
  }

  get forms(): OpcodeForms {
    return (this.decodedForms ??= this.decodeForms());
  }

  /** The position of a named operand, or -1. */
  operandIndex(name: string): number {
    return this.positions.get(name) ?? -1;
  }
}

/** As MIR spells them. */
export function implicitOperandsOf({ implicitDefs, implicitUses }: Opcode): string[] {
  return [
    ...implicitDefs.map((register) => `implicit-def ${register.toString()}`),
    ...implicitUses.map((register) => `implicit ${register.toString()}`),
  ];
}

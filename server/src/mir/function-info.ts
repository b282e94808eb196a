// What is known of a function besides its code: LLVM's MachineFunctionProperties, MachineFrameInfo and
// SIMachineFunctionInfo. Undefined means that the source does not say.

export const PROPERTIES = [
  'isSSA',
  'noPhis',
  'noVRegs',
  'tracksRegLiveness',
  'legalized',
  'regBankSelected',
  'selected',
  'failedISel',
] as const;

export type Property = (typeof PROPERTIES)[number];

/** The fields of SIMachineFunctionInfo that reserve one register each. */
export const REGISTER_ROLES = [
  'scratchRSrcReg',
  'frameOffsetReg',
  'stackPtrOffsetReg',
  'sgprForEXECCopy',
  'longBranchReservedReg',
  'vgprForAGPRCopy',
] as const;

export type RegisterRole = (typeof REGISTER_ROLES)[number];

export type ObjectKind = 'stack' | 'fixed-stack' | 'const' | 'jump-table';

/** A stack object, constant or jump table. Registers, here and below, are names without a sigil. */
export interface NumberedObject {
  readonly name: string | undefined;
  readonly offset: number;
  readonly size: number;
  readonly alignment: number;
  readonly calleeSavedRegister: string | undefined;
}

/** The same object in each version of the function for as long as the edits are elsewhere. */
export interface RegisterDeclaration {
  readonly name: string;
  readonly registerClass: { readonly value: string } | undefined;
}

/** Where in the pipeline a dump was made. */
export interface Banner {
  /** As the banner spells it; empty for a dump that has none. */
  readonly pass: string;
  readonly isBefore: boolean;
}

export interface FunctionInfo extends Readonly<Partial<Record<Property, boolean | undefined>>> {
  readonly virtualRegisters: readonly RegisterDeclaration[];
  /** By number, in the order of their declarations. */
  readonly objects: Readonly<Record<ObjectKind, ReadonlyMap<number, NumberedObject>>>;
  readonly hasCalls?: boolean | undefined;
  readonly adjustsStack?: boolean | undefined;
  readonly isCalleeSavedInfoValid?: boolean | undefined;
  readonly maxAlignment?: number;
  readonly isEntryFunction?: boolean | undefined;
  /** The bytes of LDS that are known when it is compiled. */
  readonly ldsSize?: number | undefined;
  readonly usesDynamicLds?: boolean;
  /** The registers that the hardware fills when it starts a wave, whether or not the code reads them. */
  readonly waveDispatchRegisters?: { readonly sgpr: number; readonly vgpr: number };
  /** Of assembly, which has no IR to say so. */
  readonly maxFlatWorkGroupSize?: number | undefined;
  readonly registerRoles: Readonly<Partial<Record<RegisterRole, string | undefined>>>;
  readonly wwmReservedRegs: readonly string[];
  /** In place of the calling convention's. */
  readonly calleeSavedRegisters?: readonly string[] | undefined;
  /** Part of it could not be read, so the absence of anything proves nothing. */
  readonly isBroken?: boolean;
  readonly isPrintedByLlc?: boolean;
  /** It was read from assembly: finished code, without flags, liveness or memory operands. */
  readonly isAssembly?: boolean;
  /** A kernel descriptor's `next_free_vgpr`, `next_free_sgpr` and `accum_offset`. */
  readonly declaredRegisters?: Readonly<Record<'vgpr' | 'sgpr' | 'accumOffset', number | undefined>>;
  /** Set for a dump in a log, which is silent on the frame and the reserved registers. */
  readonly banner?: Banner | undefined;
  /** A dump that lacks some of its lines, or pasted code. */
  readonly isExcerpt?: boolean;
  /** A dump of whole-wave code, for which any VGPR may be reserved. */
  readonly mayReserveVgprs?: boolean;
}

/** Of a function whose source has only code. */
export const NO_INFO: FunctionInfo = {
  virtualRegisters: [],
  objects: { stack: new Map(), 'fixed-stack': new Map(), const: new Map(), 'jump-table': new Map() },
  registerRoles: {},
  wwmReservedRegs: [],
};

/** The yes-or-no facts of an opcode. The table lists those that hold, by these names. */
export class OpcodeFlags {
  // From the instruction's description, and the backend's lookup tables.
  /** A `G_` opcode of GlobalISel. */
  readonly isGeneric: boolean = false;
  readonly isVariadic: boolean = false;
  readonly variadicOperandsAreDefs: boolean = false;
  /** Nearly every opcode in MIR is one; see `Target.encoding`. */
  readonly isPseudo: boolean = false;
  /** Emits no code. */
  readonly isMeta: boolean = false;
  readonly isReturn: boolean = false;
  readonly isCall: boolean = false;
  readonly isBarrier: boolean = false;
  readonly isTerminator: boolean = false;
  readonly isBranch: boolean = false;
  readonly isIndirectBranch: boolean = false;
  readonly isCompare: boolean = false;
  readonly isMoveImmediate: boolean = false;
  readonly isMoveRegister: boolean = false;
  readonly isTrap: boolean = false;
  readonly mayLoad: boolean = false;
  readonly mayStore: boolean = false;
  readonly mayRaiseFPException: boolean = false;
  readonly isNotDuplicable: boolean = false;
  readonly hasSideEffects: boolean = false;
  readonly isCommutable: boolean = false;
  readonly isRematerializable: boolean = false;
  readonly isConvergent: boolean = false;
  readonly isDGEMM: boolean = false;
  /** It runs on the double-precision unit. */
  readonly isDPMACC: boolean = false;
  /** XDL by the rules of gfx942 and later. Before them, every MFMA that is not DGEMM is XDL. */
  readonly isGfx940XDL: boolean = false;
  readonly isXdlWMMA: boolean = false;
  readonly isBufferInvalidate: boolean = false;
  readonly isVOPD: boolean = false;
  readonly isTrue16: boolean = false;

  // From TSFlags.
  readonly isSALU: boolean = false;
  readonly isVALU: boolean = false;
  readonly isSOP1: boolean = false;
  readonly isSOP2: boolean = false;
  readonly isSOPC: boolean = false;
  readonly isSOPK: boolean = false;
  readonly isSOPP: boolean = false;
  readonly isVOP1: boolean = false;
  readonly isVOP2: boolean = false;
  readonly isVOPC: boolean = false;
  readonly isVOP3: boolean = false;
  readonly isVOP3P: boolean = false;
  readonly isVINTRP: boolean = false;
  readonly isSDWA: boolean = false;
  readonly isDPP: boolean = false;
  readonly isTRANS: boolean = false;
  readonly isMUBUF: boolean = false;
  readonly isMTBUF: boolean = false;
  readonly isSMEM: boolean = false;
  readonly isMIMG: boolean = false;
  readonly isVIMAGE: boolean = false;
  readonly isVSAMPLE: boolean = false;
  readonly isEXP: boolean = false;
  /** Also set for global and scratch instructions. */
  readonly isFLAT: boolean = false;
  readonly isDS: boolean = false;
  readonly isSpill: boolean = false;
  readonly isLDSDIR: boolean = false;
  readonly isVINTERP: boolean = false;
  readonly isVOPD3: boolean = false;
  readonly usesVmCnt: boolean = false;
  readonly usesExpCnt: boolean = false;
  readonly usesLgkmCnt: boolean = false;
  readonly needsWQM: boolean = false;
  readonly disablesWQM: boolean = false;
  readonly isGather4: boolean = false;
  readonly usesTensorCnt: boolean = false;
  readonly isScalarStore: boolean = false;
  readonly isFixedSize: boolean = false;
  readonly usesAsyncCnt: boolean = false;
  readonly hasVOP3OpSel: boolean = false;
  readonly maybeAtomic: boolean = false;
  readonly hasFPClamp: boolean = false;
  readonly hasIntClamp: boolean = false;
  readonly clampsLow: boolean = false;
  readonly clampsHigh: boolean = false;
  readonly isPacked: boolean = false;
  readonly isD16Buffer: boolean = false;
  readonly isFlatGlobal: boolean = false;
  readonly usesFPDPRounding: boolean = false;
  readonly isFPAtomic: boolean = false;
  readonly isMAI: boolean = false;
  readonly isDOT: boolean = false;
  readonly isFlatScratch: boolean = false;
  readonly isAtomicNoRet: boolean = false;
  readonly isAtomicRet: boolean = false;
  readonly isWMMA: boolean = false;
  readonly isTiedSourceNotRead: boolean = false;
  readonly isNeverUniform: boolean = false;
  readonly isGWS: boolean = false;
  readonly isSWMMAC: boolean = false;

  // Derived by the generator.
  readonly isImage: boolean = false;
  /** Buffer, image or FLAT. */
  readonly isVMEM: boolean = false;
  /** A buffer or FLAT load that writes to LDS. */
  readonly isLdsDma: boolean = false;
  /** MAI, but not a move to or from an AGPR. */
  readonly isMFMA: boolean = false;
  /** Its base is a 128-bit buffer descriptor. */
  readonly isBufferSMEM: boolean = false;
  readonly isPhi: boolean = false;
  readonly isInlineAsm: boolean = false;
  readonly isBundle: boolean = false;
  readonly isDebug: boolean = false;

  constructor(flags: readonly string[]) {
    for (const flag of flags) if (flag in this) Reflect.set(this, flag, true);
  }
}

import { memoize } from '../support/memoize.ts';
import { FeatureTable } from './features.ts';
import type { CheckedOpcodeName, FeatureName } from './names.ts';
import { OpcodeTable } from './opcode-table.ts';
import type { Opcode } from './opcode.ts';
import { RegisterTable } from './register-table.ts';
import type { Register, RegisterClass, RegisterMask, SubregisterIndex } from './register.ts';
import { TableFile } from './table-file.ts';

export type SpecialRegisters = Readonly<
  Record<'exec' | 'execLo' | 'execHi' | 'vcc' | 'vccLo' | 'vccHi' | 'm0' | 'scc' | 'mode' | 'null', Register>
>;

export interface Intrinsic {
  /** Touches memory, which is what `G_INTRINSIC_W_SIDE_EFFECTS` stands for. */
  readonly hasSideEffects: boolean;
  readonly isConvergent: boolean;
  readonly isOverloaded: boolean;
}

/**
 * What one LLVM build knows about AMDGPU. Rows are decoded on first use, and each gives one object, so results can be
 * compared with `===`. Lists of names are sorted.
 */
export class Isa {
  readonly llvmVersion: string;
  readonly major: number;
  /** Stands for an opcode that the tables lack: no name, no flags, no operands. */
  readonly unknownOpcode: Opcode;
  readonly unitCount: number;
  readonly special: SpecialRegisters;
  readonly registerBanks: readonly string[];
  /** What may stand in `target-flags(...)`. */
  readonly operandTargetFlags: readonly string[];
  /** What may stand in quotes in a memory operand. */
  readonly memoryTargetFlags: readonly string[];
  /** What may stand in `target-index(...)`. */
  readonly targetIndices: readonly string[];
  /** What a `Target` is decoded from. */
  readonly tables: { readonly file: TableFile; readonly opcodes: OpcodeTable; readonly features: FeatureTable };
  private readonly registers: RegisterTable;
  private readonly keys: (section: string) => readonly string[];
  private readonly intrinsicByBaseName: (name: string) => Intrinsic | undefined;

  /** Throws if the text is not a table file. */
  constructor(tables: string) {
    const file = new TableFile(tables);
    this.llvmVersion = file.llvmVersion;
    this.major = parseInt(file.llvmVersion);
    this.registers = new RegisterTable(file);
    this.tables = { file, opcodes: new OpcodeTable(file, this.registers), features: new FeatureTable(file) };
    this.keys = memoize((section) => file.keys(section));
    this.unknownOpcode = this.tables.opcodes.unknown;
    this.unitCount = file.get('count', 'units').number();
    const names = (list: string): string[] => file.find('names', list)?.rest().sort() ?? [];
    this.registerBanks = names('banks');
    this.operandTargetFlags = names('operand-flags');
    this.memoryTargetFlags = names('memory-flags');
    this.targetIndices = names('target-indices');
    const special = (name: string): Register => this.register(file.get('register', name).key)!;
    this.special = {
      exec: special('exec'),
      execLo: special('exec_lo'),
      execHi: special('exec_hi'),
      vcc: special('vcc'),
      vccLo: special('vcc_lo'),
      vccHi: special('vcc_hi'),
      m0: special('m0'),
      scc: special('scc'),
      mode: special('mode'),
      null: special('sgpr_null'),
    };
    this.intrinsicByBaseName = file.decoder('intrinsic', (row) => ({
      hasSideEffects: row.rest().includes('hasSideEffects'),
      isConvergent: row.rest().includes('isConvergent'),
      isOverloaded: row.rest().includes('isOverloaded'),
    }));
  }

  opcode<Name extends string>(name: Name & NoInfer<CheckedOpcodeName<Name>>): Opcode | undefined {
    return this.tables.opcodes.opcode(name);
  }

  opcodeNames(): readonly string[] {
    return this.keys('op');
  }

  /** In lower case, without the `$`. */
  register(name: string): Register | undefined {
    return this.registers.register(name);
  }

  registerAt(firstUnit: number, endUnit: number): Register | undefined {
    return this.registers.registerAt(firstUnit, endUnit);
  }

  /** Every register that is not a numbered VGPR, AGPR, SGPR or TTMP, nor a tuple or half of those. */
  specialRegisterNames(): readonly string[] {
    return this.keys('register');
  }

  /** In lower case. */
  registerClass(name: string): RegisterClass | undefined {
    return this.registers.registerClass(name);
  }

  registerClassById(id: number): RegisterClass | undefined {
    return this.registers.classById(String(id));
  }

  registerClassNames(): readonly string[] {
    return this.keys('class');
  }

  registerClasses(): readonly RegisterClass[] {
    return this.registerClassNames().map((name) => this.registerClass(name)!);
  }

  subregisterIndex(name: string): SubregisterIndex | undefined {
    return this.registers.subregisterIndex(name);
  }

  subregisterIndices(): readonly SubregisterIndex[] {
    return this.keys('index').map((name) => this.subregisterIndex(name)!);
  }

  registerMask(name: string): RegisterMask | undefined {
    return this.registers.mask(name);
  }

  registerMaskNames(): readonly string[] {
    return this.keys('mask');
  }

  /** With `llvm.` and without `@`. An overloaded intrinsic may carry the suffixes of its types. */
  intrinsic(name: string): Intrinsic | undefined {
    for (let end = name.length; end > 0; end = name.lastIndexOf('.', end - 1)) {
      const intrinsic = this.intrinsicByBaseName(name.slice(0, end));
      if (intrinsic) return end === name.length || intrinsic.isOverloaded ? intrinsic : undefined;
    }
    return undefined;
  }

  /** Those of AMDGPU, and those that belong to no target. */
  intrinsicNames(): readonly string[] {
    return this.keys('intrinsic');
  }

  gpuNames(): readonly string[] {
    return this.keys('gpu');
  }

  featureNames(): readonly FeatureName[] {
    return this.keys('feature') as FeatureName[];
  }
}

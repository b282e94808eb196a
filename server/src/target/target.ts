import { getOrCreate } from '../support/get-or-create.ts';
import { parseMattr } from './features.ts';
import type { Isa } from './isa.ts';
import type { FeatureName } from './names.ts';
import type { Availability } from './opcode-table.ts';
import type { Opcode, OperandInfo } from './opcode.ts';
import type { Register, RegisterClass } from './register.ts';
import type { Row } from './table-file.ts';

/** llc's options of the same names. Without `mcpu`, it is llc's generic GPU. */
export interface TargetSpec {
  triple?: string;
  mcpu?: string;
  mattr?: string;
}

export type Generation = 6 | 7 | 8 | 9 | 10 | 11 | 12 | 13;

/** What limits occupancy. Registers are counted for this wave size, and memory in bytes. */
export interface HardwareLimits {
  readonly totalVGPRs: number;
  /** With the AGPRs, where the two share a file. */
  readonly addressableVGPRs: number;
  readonly addressableArchVGPRs: number;
  readonly vgprGranule: number;
  readonly totalSGPRs: number;
  readonly addressableSGPRs: number;
  readonly sgprGranule: number;
  readonly maxWavesPerEU: number;
  readonly eusPerCU: number;
  readonly localMemory: number;
  readonly addressableLocalMemory: number;
}

const GENERATIONS: readonly [FeatureName, Generation][] = [
  ['gfx13', 13],
  ['gfx12', 12],
  ['gfx11', 11],
  ['gfx10', 10],
  ['gfx9', 9],
  ['volcanic-islands', 8],
  ['sea-islands', 7],
  ['southern-islands', 6],
];

const targetsByIsa = new WeakMap<Isa, Map<string, Target>>();

/** A GPU with its features. */
export class Target {
  readonly isa: Isa;
  readonly spec: TargetSpec;
  /** The GPU as the user spelled it, or `generic`. */
  readonly name: string;
  readonly key: string;
  readonly generation: Generation;
  readonly waveSize: 32 | 64;
  /** Supported and not switched off: code for "any" must be right with it on. */
  readonly xnack: boolean;
  readonly limits: HardwareLimits;
  private readonly gpu: number;
  private readonly features: ReadonlySet<string>;
  /** What `mattr` adds to the GPU's own features, the wave size aside. */
  private readonly addedFeatures: readonly string[];
  private readonly tables: Isa['tables'];
  /** The class ids of the slots whose class depends on the GPU and the wave size. */
  private readonly classIds = new Map<number, number>();
  private readonly classes = new Map<number, RegisterClass | undefined>();
  private readonly availabilities: (Availability | undefined)[] = [];

  /** The same object for the same options. Undefined for an unknown GPU; unknown features are ignored. */
  static get(isa: Isa, spec: TargetSpec): Target | undefined {
    const targets = getOrCreate(targetsByIsa, isa, () => new Map());
    const key = targetKey(spec);
    const gpuRow = !targets.has(key) && isa.tables.file.find('gpu', gpuNameOf(spec));
    if (gpuRow) targets.set(key, new Target(isa, spec, gpuRow));
    return targets.get(key);
  }

  private constructor(isa: Isa, spec: TargetSpec, gpuRow: Row) {
    const { tables } = isa;
    const { file } = tables;
    const mattr = spec.mattr ?? '';
    this.isa = isa;
    this.spec = { ...spec };
    this.name = spec.mcpu || 'generic';
    this.key = targetKey(spec);
    this.tables = tables;
    this.gpu = gpuRow.number();

    const ownKey = gpuRow.text();
    const features = tables.features.resolve(ownKey, isHsa(spec), mattr);
    const own = mattr ? tables.features.resolve(ownKey, isHsa(spec), '') : features;
    this.addedFeatures = [...features].filter((feature) => !own.has(feature) && !feature.startsWith('wavefrontsize'));
    const generation = GENERATIONS.find(([feature]) => features.has(feature))?.[1];
    this.generation = generation ?? (isHsa(spec) ? 7 : 6);
    const isWave32 = features.has('wavefrontsize32') || this.generation >= 10;
    this.waveSize = isWave32 && !features.has('wavefrontsize64') ? 32 : 64;
    this.features = features.add(`wavefrontsize${this.waveSize}`);
    const xnackRequest = parseMattr(mattr).findLast(({ feature }) => feature === 'xnack');
    this.xnack = this.hasOr('xnack-on-off-modes', true)
      ? this.has('xnack-support') && (xnackRequest?.isOn ?? true)
      : this.has('xnack-support') || this.has('xnack');

    const mode = file.get('mode', `${gpuRow.key}/${this.waveSize}/${features.has('cumode') ? 'cu' : 'wgp'}`);
    const firstSlot = file.get('count', 'classes').number();
    for (const pair of file.get('mode-classes', mode.text()).rest()) {
      const [slot, id] = pair.split(':');
      this.classIds.set(firstSlot + Number(slot), Number(id));
    }
    this.limits = decodeLimits(mode);
  }

  /** Those that the GPU can run. */
  get waveSizes(): readonly number[] {
    if (this.generation < 10) return [64];
    return this.generation === 12 && this.has('gfx1250-insts') ? [32] : [32, 64];
  }

  /** SIRegisterInfo::getVCC: the part of VCC that a lane mask fills. */
  get vcc(): Register {
    return this.waveSize === 32 ? this.isa.special.vccLo : this.isa.special.vcc;
  }

  /** By the names of llc's `-mattr`. */
  has(feature: FeatureName): boolean {
    return this.features.has(feature);
  }

  /** For a feature that only some releases have: `otherwise` is the answer in the rest. */
  hasOr(feature: FeatureName, otherwise: boolean): boolean {
    return this.has(feature) || (otherwise && !this.tables.features.isDefined(feature));
  }

  /** Undefined also where the GPU has no such registers, as for an AGPR operand on gfx1250. */
  classOf(operand: OperandInfo): RegisterClass | undefined {
    const slot = operand.classSlot;
    if (slot < 0) return undefined;
    let registerClass = this.classes.get(slot);
    if (!registerClass)
      this.classes.set(slot, (registerClass = this.isa.registerClassById(this.classIds.get(slot) ?? slot)));
    return registerClass;
  }

  /**
   * The latency in LLVM's scheduling model, which for an MFMA is its number of passes. Where immediates choose it
   * (the F8F6F4 forms), this is the latency with 8-bit formats, the longest.
   */
  latency(opcode: Opcode): number {
    return this.availability(opcode).latency;
  }

  /** The opcode that llc would emit. It goes by encoding family alone: `supports` says whether the GPU has it. */
  encoding(opcode: Opcode): Opcode | undefined {
    return this.availability(opcode).encoding;
  }

  /**
   * False only when the GPU is known to lack the instruction, at either wave size. The tables say which GPUs have it,
   * not why, so a feature added by `mattr` counts as enough if all of those GPUs have that feature.
   */
  supports(opcode: Opcode): boolean {
    const gpus = this.tables.opcodes.gpusOf(opcode);
    if (!gpus || gpus.has(this.gpu)) return true;
    return (
      this.encoding(opcode) !== undefined &&
      this.addedFeatures.some((added) => this.tables.features.isCommonTo(gpus, added))
    );
  }

  private availability(opcode: Opcode): Availability {
    return (this.availabilities[opcode.id] ??= this.tables.opcodes.availability(opcode, this.gpu));
  }
}

function targetKey(spec: TargetSpec): string {
  return JSON.stringify([spec.triple ?? '', spec.mcpu ?? '', spec.mattr ?? '']);
}

/** The name of the GPU's row in the table. */
function gpuNameOf(spec: TargetSpec): string {
  return spec.mcpu || (isHsa(spec) ? 'generic-hsa' : 'generic');
}

function isHsa(spec: TargetSpec): boolean {
  return spec.triple?.includes('-amdhsa') ?? false;
}

function decodeLimits(row: Row): HardwareLimits {
  return {
    totalVGPRs: row.number(),
    addressableVGPRs: row.number(),
    addressableArchVGPRs: row.number(),
    vgprGranule: row.number(),
    totalSGPRs: row.number(),
    addressableSGPRs: row.number(),
    sgprGranule: row.number(),
    maxWavesPerEU: row.number(),
    eusPerCU: row.number(),
    localMemory: row.number(),
    addressableLocalMemory: row.number(),
  };
}

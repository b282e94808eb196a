import type { Opcode } from './opcode.ts';
import { GpuValues, TableFile, type FileKind, type Row } from './table-file.ts';
import type { Target } from './target.ts';

const SCHEDULING: FileKind = { name: 'amdgpu-mir-scheduling', versions: [1] };
const MATRIX_FORMAT_BITS = [8, 6, 4] as const;

/** A pipe of LLVM's scheduling model, such as `HWVALU` or `HWXDL`. */
export interface ProcResource {
  readonly name: string;
  readonly units: number;
  /** LLVM's BufferSize: 0 holds an instruction back while the pipe is busy, and 1 is in order. */
  readonly bufferSize: number;
}

export interface SchedClass {
  /** In cycles of the model. For an MFMA, its passes. */
  readonly latency: number;
  readonly microOps: number;
  /** How long it occupies each resource, by name. */
  readonly cycles: ReadonlyMap<string, number>;
}

/** What occupancy needs beside `Target.limits`. */
export interface OccupancyLimits {
  /** LDS is allocated in multiples of this many bytes. */
  readonly ldsGranule: number;
  readonly wavesWithSGPRs: (count: number) => number;
  /** The bound that barriers and wave slots set. */
  readonly maxWorkGroupsPerCU: (flatWorkGroupSize: number) => number;
}

/** LLVM's scheduling models and occupancy limits, from `llvm-N.sched.txt`. */
export class SchedTable {
  private readonly file: TableFile;
  private readonly byGpu: GpuValues;
  private readonly classByKey: (key: string) => SchedClass;

  /** Throws if the text is not such a file. */
  constructor(text: string) {
    this.file = new TableFile(text, SCHEDULING);
    this.byGpu = new GpuValues(this.file);
    this.classByKey = this.file.sharedDecoder('class', decodeClass);
  }

  resources(target: Target): ProcResource[] {
    const [, key] = this.file.find('gpu', target.name)?.rest() ?? [];
    return (key === undefined ? [] : this.file.get('resources', key).rest()).map((field) => {
      const [name = '', units, bufferSize] = field.split(':');
      return { name, units: Number(units), bufferSize: Number(bufferSize) };
    });
  }

  /**
   * Undefined where the model has none. `formatBits` is the width of the wider input of an F8F6F4 instruction. A copy,
   * whose class depends on its registers, has a latency of 1 and no resources.
   */
  schedClass(opcode: Opcode, target: Target, formatBits: 8 | 6 | 4 = 8): SchedClass | undefined {
    const row = this.file.find('op', opcode.name);
    const gpu = this.file.find('gpu', target.name)?.number();
    if (!row || gpu === undefined) return undefined;
    const keys = this.byGpu.pick(this.file.get('classes', row.text()), gpu)?.split(',');
    return keys && this.classByKey(keys[MATRIX_FORMAT_BITS.indexOf(formatBits)] ?? keys[0]!);
  }

  /** Undefined for a GPU that this file lacks. */
  occupancyLimits(target: Target): OccupancyLimits | undefined {
    const { name, waveSize } = target;
    const row = this.file.find('mode', `${name}/${waveSize}/${target.has('cumode') ? 'cu' : 'wgp'}`);
    if (!row) return undefined;
    const ldsGranule = row.number();
    const nextList = (): ((index: number) => number) => {
      const values = this.file.get('list', row.text()).rest();
      return (index) => Number(values[index] ?? values.at(-1));
    };
    const [wavesWithSGPRs, byWaves] = [nextList(), nextList()];
    return { ldsGranule, wavesWithSGPRs, maxWorkGroupsPerCU: (size) => byWaves(Math.ceil(size / waveSize) - 1) };
  }
}

function decodeClass(row: Row): SchedClass {
  const [latency, microOps] = [row.number(), row.number()];
  const uses = row.rest().map((field) => field.split(':'));
  return { latency, microOps, cycles: new Map(uses.map(([name = '', cycles]) => [name, Number(cycles)])) };
}

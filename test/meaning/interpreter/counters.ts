// The memory operations that are still under way, and the waits that end them.
import type { Instruction } from './reader.ts';
import type { Value } from './values.ts';

export interface Outstanding {
  /** The accesses to LDS, which other waves must not meet half done. */
  readonly accesses: readonly Value[];
  /** The registers that it has yet to fill. */
  readonly lanes: readonly string[];
}

export class Counters {
  private readonly queues = { vm: [] as Outstanding[], ds: [] as Outstanding[], scalar: [] as Outstanding[] };
  private readonly generation: number;

  constructor(gpu: string) {
    this.generation = Number(gpu.slice(0, -2));
  }

  get outstanding() {
    return Object.values(this.queues).flat();
  }

  issue({ opcode, defs }: Instruction, accesses: readonly Value[]) {
    const lanes = defs.filter(({ isImplicit }) => !isImplicit).flatMap((def) => def.lanes);
    const isVector = /^(?:GLOBAL|T?BUFFER|SCRATCH|FLAT|IMAGE)_/.test(opcode);
    // From gfx10, stores have a counter of their own.
    if (isVector && (this.generation < 10 || lanes.length > 0 || opcode.includes('LOAD'))) {
      this.queues.vm.push({ accesses, lanes: opcode.startsWith('IMAGE') ? [] : lanes });
    } else if (opcode.startsWith('DS_')) this.queues.ds.push({ accesses, lanes });
    else if (/^S_(?:BUFFER_)?LOAD/.test(opcode)) this.queues.scalar.push({ accesses, lanes });
  }

  wait({ opcode, explicit }: Instruction) {
    const { vm = Infinity, ds = Infinity, scalar = Infinity } = this.decode(opcode, Number(explicit.at(-1)?.text));
    this.queues.vm.splice(0, this.queues.vm.length - vm);
    this.queues.ds.splice(0, this.queues.ds.length - ds);
    // Scalar loads return in any order.
    if (scalar === 0) this.queues.scalar.length = 0;
  }

  private decode(opcode: string, bits: number): { vm?: number; ds?: number; scalar?: number } {
    const field = (shift: number, width: number) => (bits >> shift) & ((1 << width) - 1);
    switch (opcode.replace('_soft', '')) {
      case 'S_WAITCNT': {
        const ds = this.generation >= 11 ? field(4, 6) : field(8, this.generation === 10 ? 6 : 4);
        const vm = this.generation >= 11 ? field(10, 6) : field(0, 4) + (this.generation >= 9 ? 16 * field(14, 2) : 0);
        return { vm, ds, scalar: ds };
      }
      case 'S_WAIT_LOADCNT':
        return { vm: bits };
      case 'S_WAIT_DSCNT':
        return { ds: bits };
      case 'S_WAIT_KMCNT':
        return { scalar: bits };
      case 'S_WAIT_LOADCNT_DSCNT':
        return { vm: field(8, 6), ds: field(0, 6) };
      case 'S_WAIT_STORECNT_DSCNT':
        return { ds: field(0, 6) };
      default:
        return {};
    }
  }
}

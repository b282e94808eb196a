// `undef` on a write of a part discards the other lanes, and on a read it discards the value.
import type { MachineBasicBlock, MachineInstr, MachineFunction } from '../../mir/machine-function.ts';
import type { Target } from '../../target/target.ts';
import { groupBy } from '../../support/group-by.ts';
import { bitsOfRegister } from '../lanes.ts';
import { virtualRegistersOf } from '../virtual-registers.ts';
import { effectsOf, type Lanes } from './effects.ts';

/** What one instruction does to one virtual register, with a bit for each lane. */
interface Mention {
  readonly instruction: MachineInstr;
  readonly read: bigint;
  readonly written: bigint;
  readonly discards: boolean;
}

type Place = Pick<MachineInstr, 'block' | 'index'>;

export function maskOf({ first, end }: Lanes): bigint {
  return (1n << BigInt(end)) - (1n << BigInt(first));
}

/** Follows the lanes of one virtual register through a function. */
export class LaneFlow {
  /** In the order of the text. */
  readonly mentions: readonly Mention[];
  private readonly byBlock: ReadonlyMap<MachineBasicBlock, readonly Mention[]>;

  constructor(fn: MachineFunction, name: string, target: Target) {
    const register = virtualRegistersOf(fn).get(name)!;
    const { defs, uses } = register;
    const bits = bitsOfRegister(target.isa, register);
    const existing = bits ? maskOf({ space: name, first: 0, end: Math.ceil(bits / 16) }) : -1n;
    const instructions = [...new Set([...defs, ...uses].map(({ instruction }) => instruction))];
    const union = (all: readonly Lanes[]): bigint =>
      all.reduce((mask, each) => (each.space === name ? mask | maskOf(each) : mask), 0n) & existing;
    this.mentions = instructions
      .sort((a, b) => a.block.index - b.block.index || a.index - b.index)
      .map((instruction) => {
        const { reads, writes } = effectsOf(instruction.operation, target);
        const isEmpty = /^(?:G_)?IMPLICIT_DEF$/.test(instruction.opcode.name);
        const own = writes.filter(({ space }) => space === name);
        const discards = own.some(
          ({ operand }) => operand!.isUndef || (isEmpty && operand!.kind === 'virtual' && !operand!.subregister),
        );
        return { instruction, read: union(reads), written: isEmpty && discards ? 0n : union(own), discards };
      });
    this.byBlock = groupBy(this.mentions, ({ instruction }) => instruction.block);
  }

  /** The instructions that read lanes which `write` discarded, each with those lanes. */
  *readersOfDiscarded(write: MachineInstr): Generator<[MachineInstr, bigint]> {
    const { written } = this.mentions.find(({ instruction }) => instruction === write)!;
    for (const [mention, lanes] of this.follow(write, ~written, 1)) {
      if (mention.read & lanes) yield [mention.instruction, mention.read & lanes];
    }
  }

  /** Whether some path reads a lane that `write` wrote. */
  isRead(write: MachineInstr): boolean {
    const { written } = this.mentions.find(({ instruction }) => instruction === write)!;
    for (const [{ read }, lanes] of this.follow(write, written, 1)) if (read & lanes) return true;
    return false;
  }

  /** Whether some path brings a written value of one of the lanes to just above `place`. */
  hasValue(place: Place, wanted: bigint): boolean {
    for (const [{ written }, lanes] of this.follow(place, wanted, -1)) if (written & lanes) return true;
    return false;
  }

  /** The mentions on each path, with the lanes that no write on the way has replaced. */
  private *follow(start: Place, wanted: bigint, direction: 1 | -1): Generator<[Mention, bigint]> {
    const followed = new Map<MachineBasicBlock, bigint>();
    const paths = [{ block: start.block, from: start.index, lanes: wanted }];
    for (const path of paths) {
      const own = this.byBlock.get(path.block) ?? [];
      let { lanes } = path;
      for (const mention of direction > 0 ? own : own.toReversed()) {
        if (lanes === 0n) break;
        if ((mention.instruction.index - path.from) * direction <= 0) continue;
        yield [mention, lanes];
        lanes = mention.discards ? 0n : lanes & ~mention.written;
      }
      for (const block of direction > 0 ? path.block.successors : path.block.predecessors) {
        const fresh = lanes & ~(followed.get(block) ?? 0n);
        if (fresh === 0n) continue;
        followed.set(block, lanes | (followed.get(block) ?? 0n));
        paths.push({ block, from: -direction * Infinity, lanes: fresh });
      }
    }
  }
}

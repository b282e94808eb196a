// Supplies a missing wait: it tightens the waits that are there, and inserts the rest.
import type { Point } from '../analysis/path-walk.ts';
import type { FixBuilder } from './fix.ts';
import type { ParsedInstr } from '../mir/parsed-instr.ts';
import { buildWait, buildWaits, depctrOf, waitcntOf } from '../mir/waits.ts';
import type { MachineBasicBlock, MachineFunction, MachineInstr } from '../mir/machine-function.ts';
import type { OpcodeName } from '../target/names.ts';
import { nearestReal } from '../mir/neighbours.ts';
import { isPadding } from '../target/padding.ts';
import type { Target } from '../target/target.ts';
import {
  awaitedCounters,
  COUNTERS,
  encodeWait,
  EXPERT_COUNTERS,
  isCounterWait,
  tightenDepctr,
  waitsFor,
  type Counter,
  type Waitcnt,
} from '../target/waitcnt.ts';
import type { WaitcntInfo } from '../analysis/counters/waitcnt-info.ts';
import { entryCounters } from '../model/waitcnt/entry.ts';
import { waitsAbove } from '../model/waitcnt/neighbours.ts';

/** What one of the file's other GPUs needs at the same place. */
export interface Demand {
  readonly target: Target;
  readonly counts: Waitcnt;
}

/** Only terminators may follow a terminator. */
export function placeAbove(block: MachineBasicBlock, index: number): Point {
  while (block.instructions[index - 1]?.opcode.isTerminator) index--;
  return { block, index };
}

export function countsForAll(needed: Waitcnt, others: readonly Demand[]): Waitcnt {
  return others.reduce((all, { counts }) => stricter(all, counts), { ...needed });
}

export class WaitcntGenerator {
  private readonly fix: FixBuilder;
  private readonly fn: MachineFunction;
  private readonly info: WaitcntInfo;
  private readonly others: readonly Demand[];

  constructor(fix: FixBuilder, fn: MachineFunction, info: WaitcntInfo, others: readonly Demand[]) {
    this.fix = fix;
    this.fn = fn;
    this.info = info;
    this.others = others;
  }

  /** `extra` goes after the waits. */
  at(place: Point, needed: Waitcnt, extra: readonly ParsedInstr[]): void {
    const { left, absorbed } = this.applyPreexistingWaitcnt(waitsAbove(this.info, place), needed);
    this.tightenDepctrAbove(place, left);
    const below = place.block.instructions[place.index];
    const waitexp = below?.opcode.isVINTERP ? below.operation.named('waitexp') : undefined;
    if (waitexp && left.exp !== undefined) {
      this.fix.at(below!).setOperand(waitexp, left.exp);
      delete left.exp;
    }
    this.write(place.block, new Map([[place.index, [...this.createNewWaitcnt(left), ...extra]]]), absorbed);
  }

  /** Keeps llc's order of the waits at a function's entry. */
  atEntry(waits: readonly MachineInstr[], missing: Waitcnt): void {
    const { target } = this.info;
    const block = this.fn.blocks[0]!;
    const { left, absorbed } = this.applyPreexistingWaitcnt(waits, missing);
    const rankOf = (counts: Waitcnt): number => {
      const rank = entryCounters(target).findIndex((counter) => counter in counts);
      return rank < 0 ? Infinity : rank;
    };
    const top = block.instructions.findIndex(({ opcode }) => !opcode.isMeta);
    const added = new Map<number, ParsedInstr[]>();
    for (const wait of buildWaits(target, left)) {
      const rank = rankOf(waitcntOf(wait, target));
      const earlier = waits.findLast(({ operation }) => rankOf(this.info.countsOf(operation)) < rank);
      const index = earlier ? earlier.index + 1 : top < 0 ? block.instructions.length : top;
      added.set(index, [...(added.get(index) ?? []), wait]);
    }
    this.write(block, added, absorbed);
  }

  /** Takes the counts of expert scheduling mode out of `left` if an S_WAITCNT_DEPCTR is there for them. */
  private tightenDepctrAbove({ block, index }: Point, left: Waitcnt): void {
    const below = block.instructions[index];
    if (!below || !EXPERT_COUNTERS.some((counter) => counter in left)) return;
    const isSkipped = ({ opcode, operation }: MachineInstr): boolean =>
      depctrOf(operation) === undefined && (opcode.isMeta || isPadding(opcode) || isCounterWait(opcode));
    const wait = nearestReal(below, 'previous', isSkipped);
    const old = wait && depctrOf(wait.operation);
    if (old === undefined) return;
    this.fix.at(wait!).setOperand(wait!.operation.explicit[0]!, tightenDepctr(old, left));
    for (const counter of EXPERT_COUNTERS) delete left[counter];
  }

  /** Inserts `added` by index, and removes the absorbed wait. A new one right below that takes its place. */
  private write(block: MachineBasicBlock, added: Map<number, ParsedInstr[]>, absorbed?: MachineInstr): void {
    const { fix, fn } = this;
    const heir = absorbed && added.get(absorbed.index + 1)?.shift();
    for (const [index, each] of added) fix.insertInto(fn, block, index, ...each);
    if (heir) fix.at(absorbed).replace(heir);
    else if (absorbed) fix.at(absorbed).erase();
  }

  /** Puts what it can of `needed` into `waits`. What is `left` includes the counts of the wait that is `absorbed`. */
  private applyPreexistingWaitcnt(
    waits: readonly MachineInstr[],
    needed: Waitcnt,
  ): { left: Waitcnt; absorbed: MachineInstr | undefined } {
    const left = countsForAll(needed, this.others);
    const countsOf = (wait: MachineInstr): Waitcnt => this.info.countsOf(wait.operation);
    const takers = new Map<MachineInstr, Waitcnt>();
    for (const counter of Object.keys(left) as Counter[]) {
      const wait = waits.find((each) => counter in countsOf(each));
      if (!wait) continue;
      takers.set(wait, stricter(takers.get(wait) ?? countsOf(wait), { [counter]: left[counter] }));
      delete left[counter];
    }

    // gfx12 waits for LDS and for loads or stores in one instruction.
    const partners =
      'ds' in left
        ? (['S_WAIT_LOADCNT', 'S_WAIT_STORECNT'] as const)
        : 'load' in left || 'store' in left
          ? (['S_WAIT_DSCNT'] as const)
          : [];
    const partner = partners.flatMap((name) => waits.filter((wait) => hardName(wait) === name))[0];
    const absorbed = partner && awaitedCounters(this.info.target, countsOf(partner)).length > 0 ? partner : undefined;
    if (absorbed) {
      Object.assign(left, stricter(left, takers.get(absorbed) ?? countsOf(absorbed)));
      takers.delete(absorbed);
    }
    for (const [wait, counts] of takers) {
      const { operation, opcode } = wait;
      const immediate = this.immediateOf(hardName(wait), counts, operation.immediate('simm16'));
      this.fix.at(wait).setOperand(operation.explicit.at(-1)!, immediate);
      if (opcode.nonSoft) this.fix.setOpcode(opcode.nonSoft);
    }
    return { left, absorbed };
  }

  private createNewWaitcnt(counts: Waitcnt): ParsedInstr[] {
    return waitsFor(this.info.target, counts).map(({ opcode }) =>
      buildWait(this.info.target, { opcode, immediate: this.immediateOf(opcode, counts) }),
    );
  }

  /** Where the file's GPUs lay S_WAITCNT out differently, clearing bits is the one change that loosens it for none. */
  private immediateOf(opcode: OpcodeName | '', counts: Waitcnt, old = -1): number {
    const own = encodeWait(this.info.target, opcode, counts);
    const idle = encodeWait(this.info.target, opcode, {});
    const foreign = this.others.filter(({ target }) => encodeWait(target, opcode, {}) !== idle);
    return foreign.reduce((bits, other) => bits & old & encodeWait(other.target, opcode, other.counts), own);
  }
}

function hardName({ opcode }: MachineInstr): OpcodeName | '' {
  return opcode.nonSoft ?? opcode.name;
}

function stricter(a: Waitcnt, b: Waitcnt): Waitcnt {
  const named = COUNTERS.filter((counter) => counter in a || counter in b);
  return Object.fromEntries(
    named.map((counter) => [counter, Math.min(a[counter] ?? Infinity, b[counter] ?? Infinity)]),
  );
}

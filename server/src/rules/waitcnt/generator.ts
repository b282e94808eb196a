// The edits that supply a missing wait: they tighten what is there, and insert the rest.
import type { Point } from '../../analysis/path-walk.ts';
import {
  deleteInstruction,
  indentOf,
  insertAfter,
  insertBefore,
  insertLinesBelow,
  replaceSpan,
} from '../../frontend/mir/lines.ts';
import type { MachineBasicBlock, MachineInstr, MachineFunction } from '../../mir/machine-function.ts';
import type { OpcodeName } from '../../target/names.ts';
import type { Target } from '../../target/target.ts';
import {
  awaitedCounters,
  COUNTERS,
  decodeWait,
  encodeWait,
  textOfWait,
  waitsFor,
  type Counter,
  type Waitcnt,
} from '../../target/waitcnt.ts';
import type { TextEdit } from '../../text/source.ts';
import type { WaitcntInfo } from '../../analysis/counters/waitcnt-info.ts';
import { whyUnavailable } from '../availability.ts';
import type { FunctionContext } from '../rule.ts';
import { entryCounters } from '../../model/waitcnt/entry.ts';
import { waitsAbove } from '../../model/waitcnt/neighbours.ts';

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

/** Why no wait gives the GPU in hand what is `needed` and the others their demands, if none does. */
export function whyNoWait(context: FunctionContext, needed: Waitcnt, others: readonly Demand[]): string | undefined {
  const { fn, target } = context;
  const waits = others.length > 0 ? waitsFor(target, countsForAll(needed, others)) : [];
  const stranger = others.find((other) => other.target.generation < 12 !== target.generation < 12);
  if (stranger && waits.length > 0) return 'gfx12 and earlier GPUs have no counter wait in common';
  return whyUnavailable(
    context,
    waits.map((wait) => fn.reader.operation(textOfWait(wait))),
  );
}

function countsForAll(needed: Waitcnt, others: readonly Demand[]): Waitcnt {
  return others.reduce((all, { counts }) => stricter(all, counts), { ...needed });
}

export class WaitcntGenerator {
  private readonly fn: MachineFunction;
  private readonly info: WaitcntInfo;
  private readonly others: readonly Demand[];

  constructor(fn: MachineFunction, info: WaitcntInfo, others: readonly Demand[]) {
    this.fn = fn;
    this.info = info;
    this.others = others;
  }

  /** `extra` goes after the waits. */
  at(place: Point, needed: Waitcnt, extra: readonly string[] = []): TextEdit[] {
    const { edits, left, absorbed } = this.tighten(waitsAbove(this.info, place), needed);
    const below = place.block.instructions[place.index];
    const waitexp = below?.opcode.isVINTERP ? below.operation.named('waitexp') : undefined;
    if (waitexp && left.exp !== undefined) {
      edits.push(replaceSpan(below!.line, waitexp, String(left.exp)));
      delete left.exp;
    }
    return [
      ...edits,
      ...this.write(place.block, new Map([[place.index, [...this.textsOf(left), ...extra]]]), absorbed),
    ];
  }

  /** Keeps llc's order of the waits at a function's entry. */
  atEntry(waits: readonly MachineInstr[], missing: Waitcnt): TextEdit[] {
    const { target } = this.info;
    const block = this.fn.blocks[0]!;
    const { edits, left, absorbed } = this.tighten(waits, missing);
    const rankOf = (counts: Waitcnt): number => {
      const rank = entryCounters(target).findIndex((counter) => counter in counts);
      return rank < 0 ? Infinity : rank;
    };
    const top = block.instructions.findIndex(({ opcode }) => !opcode.isMeta);
    const texts = new Map<number, string[]>();
    for (const wait of waitsFor(target, left)) {
      const rank = rankOf(decodeWait(target, target.isa.opcode(wait.opcode)!, 0));
      const earlier = waits.findLast(({ operation }) => rankOf(this.info.countsOf(operation)) < rank);
      const index = earlier ? earlier.index + 1 : top < 0 ? block.instructions.length : top;
      texts.set(index, [...(texts.get(index) ?? []), textOfWait(wait)]);
    }
    return [...edits, ...this.write(block, texts, absorbed)];
  }

  /** Inserts `texts` by index, and removes the absorbed wait. New lines right below that one take its place. */
  private write(
    block: MachineBasicBlock,
    texts: ReadonlyMap<number, readonly string[]>,
    absorbed?: MachineInstr,
  ): TextEdit[] {
    const { fn } = this;
    const heirs = absorbed?.block === block ? (texts.get(absorbed.index + 1) ?? []) : [];
    const edits = [...texts].flatMap(([index, lines]) => (lines === heirs ? [] : this.insert({ block, index }, lines)));
    if (!absorbed) return edits;
    if (heirs.length === 0) return [...edits, deleteInstruction(fn, absorbed)];
    return [...edits, replaceSpan(absorbed.line, absorbed.operation, heirs.join(`\n${indentOf(fn, absorbed.line)}`))];
  }

  /** Puts what it can of `needed` into `waits`. What is `left` includes the counts of the wait that is `absorbed`. */
  private tighten(
    waits: readonly MachineInstr[],
    needed: Waitcnt,
  ): { edits: TextEdit[]; left: Waitcnt; absorbed: MachineInstr | undefined } {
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
    const edits: TextEdit[] = [];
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
      const { line, operation, opcode } = wait;
      const immediate = this.immediateOf(hardName(wait), counts, operation.immediate('simm16'));
      if (opcode.nonSoft) edits.push(replaceSpan(line, operation.opcodeWord, opcode.nonSoft));
      edits.push(replaceSpan(line, operation.explicit.at(-1)!, String(immediate)));
    }
    return { edits, left, absorbed };
  }

  private textsOf(counts: Waitcnt): string[] {
    return waitsFor(this.info.target, counts).map(({ opcode }) =>
      textOfWait({ opcode, immediate: this.immediateOf(opcode, counts) }),
    );
  }

  /** Where the file's GPUs lay S_WAITCNT out differently, clearing bits is the one change that loosens it for none. */
  private immediateOf(opcode: OpcodeName | '', counts: Waitcnt, old = -1): number {
    const own = encodeWait(this.info.target, opcode, counts);
    const idle = encodeWait(this.info.target, opcode, {});
    const foreign = this.others.filter(({ target }) => encodeWait(target, opcode, {}) !== idle);
    return foreign.reduce((bits, other) => bits & old & encodeWait(other.target, opcode, other.counts), own);
  }

  private insert({ block, index }: Point, texts: readonly string[]): TextEdit[] {
    const { fn } = this;
    const [above, below] = [block.instructions[index - 1], block.instructions[index]];
    if (texts.length === 0) return [];
    if (below) return [insertBefore(fn, below, texts)];
    if (above) return [insertAfter(fn, above, texts)];
    const indent = indentOf(fn, block.lastLine) + (block.lastLine === block.line ? '  ' : '');
    return [
      insertLinesBelow(
        fn,
        block.lastLine,
        texts.map((text) => indent + text),
      ),
    ];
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

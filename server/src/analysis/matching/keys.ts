// Numbers the keys of instructions, so that two versions of a function are paired by comparing integers.
import type { MachineFunction, MachineInstr } from '../../mir/machine-function.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import { perSegment } from '../../mir/per-segment.ts';
import { getOrCreate } from '../../support/get-or-create.ts';
import { forEachInSteps, type Steps } from '../../support/in-steps.ts';
import type { Opcode } from '../../target/opcode.ts';
import { isWaitcnt } from '../../target/waitcnt.ts';
import { computesNothing } from '../dependence/effects.ts';
import { asWritten, keyOf, type Naming } from './naming.ts';

/** One version of a function under one naming. Its instructions count from 0 in the order of the text. */
export interface Keyed {
  readonly naming: Naming;
  /** By instruction. */
  readonly keys: Int32Array;
  /** By block: its first instruction. One more entry stands for the function's end. */
  readonly starts: Int32Array;
}

export const NOT_COMPARED = -1;

export class KeyTable {
  private readonly numbers = new Map<string, number>();
  private readonly parent: KeyTable | undefined;
  private readonly first: number;

  /** It starts with the keys that `parent` has now, and adds none to it. */
  constructor(parent?: KeyTable) {
    this.parent = parent;
    this.first = parent?.size ?? 0;
  }

  get size(): number {
    return this.first + this.numbers.size;
  }

  numberOf(operation: ParsedInstr, naming: Naming): number {
    if (!isCompared(operation)) return NOT_COMPARED;
    const key = keyOf(operation, naming);
    const inherited = this.parent?.numbers.get(key) ?? Infinity;
    return inherited < this.first ? inherited : getOrCreate(this.numbers, key, () => this.size);
  }

  /** `changed` holds every instruction that `naming` spells differently. */
  *renamed({ keys: old, starts }: Keyed, naming: Naming, changed: readonly MachineInstr[]): Steps<Keyed> {
    const keys = old.slice();
    yield* forEachInSteps(changed, ({ operation, block, index }) => {
      keys[starts[block.index]! + index] = this.numberOf(operation, naming);
    });
    return { naming, keys, starts };
  }
}

/** The keys as written, of any version of one function. Only the segments that an edit made are read. */
export class WrittenKeys {
  readonly table = new KeyTable();
  private readonly naming: Naming;
  private readonly byOperation = new WeakMap<ParsedInstr, number>();
  private hasWorked = false;

  constructor(anyVersion: MachineFunction) {
    this.naming = asWritten(anyVersion);
  }

  *of(fn: MachineFunction): Steps<Keyed> {
    const naming = asWritten(fn);
    const keys = new Int32Array(fn.instructions.length);
    const starts = new Int32Array(fn.blocks.length + 1);
    for (const block of fn.blocks) {
      const start = starts[block.index]!;
      starts[block.index + 1] = start + block.instructions.length;
      for (const segment of block.segments) {
        const { own, onFixedStack } = this.ofSegment(block, segment);
        keys.set(own, start + segment.start);
        for (const offset of onFixedStack) {
          const index = segment.start + offset;
          keys[start + index] = this.table.numberOf(block.instructions[index]!.operation, naming);
        }
        if (!this.hasWorked) continue;
        this.hasWorked = false;
        yield;
      }
    }
    return { naming, keys, starts };
  }

  /** The key of a fixed stack object comes from each version's own header. */
  private readonly ofSegment = perSegment((operations) => {
    const own = new Int32Array(operations.length);
    const onFixedStack: number[] = [];
    operations.forEach((operation, offset) => {
      const known = this.byOperation.get(operation);
      if (known !== undefined) own[offset] = known;
      else if (operation.operands.some(({ kind }) => kind === 'fixed-stack')) onFixedStack.push(offset);
      else this.byOperation.set(operation, (own[offset] = this.table.numberOf(operation, this.naming)));
    });
    this.hasWorked = true;
    return { own, onFixedStack };
  });
}

const results = new WeakMap<Opcode, boolean>();

/** False for what computes nothing. A wait is compared by what it covers, unless its count cannot be read. */
export function isCompared(operation: ParsedInstr): boolean {
  const { opcode, partial: remains } = operation;
  const own = remains?.opcode ?? opcode;
  const count = own.isSOPK && operation.physical('sdst');
  if ((remains || (count && count.register.name !== 'sgpr_null')) && isWaitcnt(own)) return true;
  let result = results.get(own);
  if (result === undefined) {
    result = !own.isDebug && !own.isBundle && own.name !== 'CFI_INSTRUCTION' && !computesNothing(own);
    results.set(own, result);
  }
  return result;
}

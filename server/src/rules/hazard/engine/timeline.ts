import type { Block, Instruction, MachineFunction } from '../../../ir/machine-function.ts';
import type { Operation } from '../../../ir/operation.ts';
import type { Opcode } from '../../../isa/opcode.ts';
import type { Target } from '../../../isa/target.ts';

/** Where a planned instruction stands beside its anchor; `self` for an instruction of the text. */
export type Side = 'self' | 'before' | 'after' | 'entry';

/** One instruction in a timeline: of the text, or planned by a fix. */
export class Step {
  operation: Operation;
  readonly opcode: Opcode;
  readonly anchor: Instruction;
  readonly side: Side;
  /** What it adds to the distance between the steps around it. */
  waitStates: number;
  /** Within the block. */
  previous: Step | undefined = undefined;
  next: Step | undefined = undefined;

  constructor(operation: Operation, anchor: Instruction, side: Side, target: Target) {
    this.operation = operation;
    this.opcode = operation.opcode;
    this.anchor = anchor;
    this.side = side;
    this.waitStates = waitStatesOf(operation, target);
  }

  get isPlanned(): boolean {
    return this.side !== 'self';
  }
}

interface Chain {
  /** Those of the text, by instruction index. */
  readonly steps: readonly Step[];
  first: Step | undefined;
  last: Step | undefined;
}

/**
 * A function as it would be with the fixes found so far. Each hazard is judged with the earlier ones
 * mended, so one cause gives one finding, and all fixes together insert no more than is needed.
 */
export class Timeline {
  private readonly target: Target;
  /** By block index. A block gets its steps when they are first asked for. */
  private readonly chains: (Chain | undefined)[];

  constructor(fn: MachineFunction, target: Target) {
    this.target = target;
    this.chains = fn.blocks.map(() => undefined);
  }

  stepOf({ block, index }: Instruction): Step {
    return this.chainOf(block).steps[index]!;
  }

  first(block: Block): Step | undefined {
    return this.chainOf(block).first;
  }

  last(block: Block): Step | undefined {
    return this.chainOf(block).last;
  }

  insertBefore(step: Step, operation: Operation): Step {
    const planned = new Step(operation, step.anchor, step.isPlanned ? step.side : 'before', this.target);
    return this.link(step.anchor.block, step.previous, planned, step);
  }

  insertAfter(step: Step, operation: Operation): Step {
    const planned = new Step(operation, step.anchor, step.isPlanned ? step.side : 'after', this.target);
    return this.link(step.anchor.block, step, planned, step.next);
  }

  /** `anchor` only says whose fix it is. */
  insertAtEntry(entry: Block, operation: Operation, anchor: Instruction): Step {
    return this.link(entry, undefined, new Step(operation, anchor, 'entry', this.target), this.first(entry));
  }

  remove({ previous, next, anchor }: Step): void {
    this.join(anchor.block, previous, next);
  }

  private chainOf(block: Block): Chain {
    const known = this.chains[block.index];
    if (known) return known;
    let last: Step | undefined;
    const steps = block.instructions.map((instruction) => {
      const step = new Step(instruction.operation, instruction, 'self', this.target);
      step.previous = last;
      if (last) last.next = step;
      return (last = step);
    });
    return (this.chains[block.index] = { steps, first: steps[0], last });
  }

  private link(block: Block, previous: Step | undefined, step: Step, next: Step | undefined): Step {
    this.join(block, previous, step);
    this.join(block, step, next);
    return step;
  }

  private join(block: Block, previous: Step | undefined, next: Step | undefined): void {
    if (previous) previous.next = next;
    else this.chainOf(block).first = next;
    if (next) next.previous = previous;
    else this.chainOf(block).last = previous;
  }
}

export function isNop(opcode: Opcode): boolean {
  return opcode.isSOPP && opcode.name === 'S_NOP';
}

/** The most wait states that one S_NOP holds: the GPU ignores the higher bits of its immediate. */
export function nopCapacity(target: Target): number {
  return target.generation < 8 ? 8 : 16;
}

/** Inline assembly counts nothing, since it may be empty. */
function waitStatesOf(operation: Operation, target: Target): number {
  const { opcode } = operation;
  if (isNop(opcode)) return ((operation.immediate(0) ?? 0) & (nopCapacity(target) - 1)) + 1;
  return opcode.isMeta || opcode.isInlineAsm || opcode.isBundle ? 0 : 1;
}

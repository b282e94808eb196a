import type { MachineBasicBlock, MachineInstr, MachineFunction } from '../../../mir/machine-function.ts';
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import type { Opcode } from '../../../target/opcode.ts';
import type { Target } from '../../../target/target.ts';

/** Where a planned instruction stands beside its anchor; `self` for an instruction of the text. */
export type Side = 'self' | 'before' | 'after' | 'entry';

/** One instruction in a timeline: of the text, or planned by a fix. */
export class Step {
  operation: ParsedInstr;
  readonly opcode: Opcode;
  readonly anchor: MachineInstr;
  readonly side: Side;
  /** What it adds to the distance between the steps around it. */
  waitStates: number;
  /** Null while the neighbour is that of the text and has not been asked for. */
  above: Step | undefined | null = undefined;
  below: Step | undefined | null = undefined;
  timeline: Timeline | undefined = undefined;

  constructor(operation: ParsedInstr, anchor: MachineInstr, side: Side, target: Target) {
    this.operation = operation;
    this.opcode = operation.opcode;
    this.anchor = anchor;
    this.side = side;
    this.waitStates = waitStatesOf(operation, target);
  }

  /** Within the block. */
  get previous(): Step | undefined {
    return this.above === null ? (this.above = this.timeline!.stepOf(this.anchor.previous!)) : this.above;
  }

  get next(): Step | undefined {
    return this.below === null ? (this.below = this.timeline!.stepOf(this.anchor.next!)) : this.below;
  }

  get isPlanned(): boolean {
    return this.side !== 'self';
  }
}

interface Chain {
  /** Those of the text. A piece is made when one of its steps is first asked for. */
  readonly pieces: (readonly Step[] | undefined)[];
  /** Null while they are those of the text. */
  first: Step | undefined | null;
  last: Step | undefined | null;
  isChanged: boolean;
}

const PIECE_BITS = 5;
const PIECE_LENGTH = 1 << PIECE_BITS;

/**
 * A function as it would be with the fixes found so far. Each hazard is judged with the earlier ones
 * mended, so one cause gives one finding, and all fixes together insert no more than is needed.
 */
export class Timeline {
  /** Rises with each change. */
  version = 0;
  private readonly target: Target;
  /** By block index. */
  private readonly chains: (Chain | undefined)[];

  constructor(fn: MachineFunction, target: Target) {
    this.target = target;
    this.chains = fn.blocks.map(() => undefined);
  }

  stepOf({ block, index }: MachineInstr): Step {
    const piece = (this.chainOf(block).pieces[index >> PIECE_BITS] ??= this.pieceAt(block, index & -PIECE_LENGTH));
    return piece[index & (PIECE_LENGTH - 1)]!;
  }

  first(block: MachineBasicBlock): Step | undefined {
    const { first } = this.chainOf(block);
    return first === null ? block.instructions[0] && this.stepOf(block.instructions[0]) : first;
  }

  last(block: MachineBasicBlock): Step | undefined {
    const { last } = this.chainOf(block);
    return last === null ? block.instructions[0] && this.stepOf(block.instructions.at(-1)!) : last;
  }

  /** Whether the block at this index differs from the text. */
  isChanged(index: number): boolean {
    return this.chains[index]?.isChanged ?? false;
  }

  noteChange(block: MachineBasicBlock): void {
    this.version++;
    this.chainOf(block).isChanged = true;
  }

  insertBefore(step: Step, operation: ParsedInstr): Step {
    const planned = new Step(operation, step.anchor, step.isPlanned ? step.side : 'before', this.target);
    return this.link(step.anchor.block, step.previous, planned, step);
  }

  insertAfter(step: Step, operation: ParsedInstr): Step {
    const planned = new Step(operation, step.anchor, step.isPlanned ? step.side : 'after', this.target);
    return this.link(step.anchor.block, step, planned, step.next);
  }

  /** `anchor` only says whose fix it is. */
  insertAtEntry(entry: MachineBasicBlock, operation: ParsedInstr, anchor: MachineInstr): Step {
    return this.link(entry, undefined, new Step(operation, anchor, 'entry', this.target), this.first(entry));
  }

  remove({ previous, next, anchor }: Step): void {
    this.join(anchor.block, previous, next);
  }

  private chainOf({ index, instructions }: MachineBasicBlock): Chain {
    return (this.chains[index] ??= {
      pieces: Array<undefined>((instructions.length >> PIECE_BITS) + 1).fill(undefined),
      first: null,
      last: null,
      isChanged: false,
    });
  }

  private pieceAt({ instructions }: MachineBasicBlock, start: number): Step[] {
    const steps: Step[] = [];
    const end = Math.min(start + PIECE_LENGTH, instructions.length);
    for (let index = start; index < end; index++) {
      const step = new Step(instructions[index]!.operation, instructions[index]!, 'self', this.target);
      const above = index > start ? steps[index - start - 1]! : undefined;
      step.timeline = this;
      step.above = above ?? (index > 0 ? null : undefined);
      step.below = index + 1 < instructions.length ? null : undefined;
      if (above) above.below = step;
      steps.push(step);
    }
    return steps;
  }

  private link(block: MachineBasicBlock, previous: Step | undefined, step: Step, next: Step | undefined): Step {
    this.join(block, previous, step);
    this.join(block, step, next);
    return step;
  }

  private join(block: MachineBasicBlock, previous: Step | undefined, next: Step | undefined): void {
    this.noteChange(block);
    if (previous) previous.below = next;
    else this.chainOf(block).first = next;
    if (next) next.above = previous;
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
function waitStatesOf(operation: ParsedInstr, target: Target): number {
  const { opcode } = operation;
  if (isNop(opcode)) return ((operation.immediate(0) ?? 0) & (nopCapacity(target) - 1)) + 1;
  return opcode.isMeta || opcode.isInlineAsm || opcode.isBundle ? 0 : 1;
}

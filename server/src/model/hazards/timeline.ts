import type { Overlay } from '../../analysis/check-cache.ts';
import type { MachineBasicBlock, MachineInstr } from '../../mir/machine-function.ts';
import type { ParsedInstr } from '../../mir/parsed-instr.ts';
import type { Opcode } from '../../target/opcode.ts';
import type { Target } from '../../target/target.ts';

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
  chain: Chain | undefined = undefined;

  constructor(operation: ParsedInstr, anchor: MachineInstr, side: Side, target: Target) {
    this.operation = operation;
    this.opcode = operation.opcode;
    this.anchor = anchor;
    this.side = side;
    this.waitStates = waitStatesOf(operation, target);
  }

  /** Within the block. The text's neighbour is always asked for, which records the read. */
  get previous(): Step | undefined {
    const { previous } = this.anchor;
    return this.above === null ? (this.above = previous && this.chain!.stepOf(previous)) : this.above;
  }

  get next(): Step | undefined {
    const { next } = this.anchor;
    return this.below === null ? (this.below = next && this.chain!.stepOf(next)) : this.below;
  }

  /** The next step, if a fix put it after the same instruction. */
  get plannedAfter(): Step | undefined {
    return this.below?.side === 'after' ? this.below : undefined;
  }

  get isPlanned(): boolean {
    return this.side !== 'self';
  }
}

const PIECE_BITS = 5;
const PIECE_LENGTH = 1 << PIECE_BITS;

/** The steps of one block, each made when it is first asked for. */
class Chain {
  /** Null while they are those of the text. */
  first: Step | undefined | null = null;
  last: Step | undefined | null = null;
  /** The index of the last instruction that has a change around it. */
  lastChange = -1;
  private readonly pieces: ((Step | undefined)[] | undefined)[] = [];
  private readonly target: Target;

  constructor(target: Target) {
    this.target = target;
  }

  stepOf(instruction: MachineInstr): Step {
    const { index, operation } = instruction;
    while (this.pieces.length <= index >> PIECE_BITS) this.pieces.push(undefined);
    const piece = (this.pieces[index >> PIECE_BITS] ??= Array<undefined>(PIECE_LENGTH));
    let step = piece[index % PIECE_LENGTH];
    if (!step) {
      step = piece[index % PIECE_LENGTH] = new Step(operation, instruction, 'self', this.target);
      step.chain = this;
      step.above = step.below = null;
    }
    return step;
  }
}

/**
 * A function as it would be with the fixes found so far. Each hazard is judged with the earlier ones
 * fixed, so one cause gives one finding, and all fixes together insert no more than is needed.
 */
export class Timeline implements Overlay {
  /** Rises with each change. */
  version = 0;
  private readonly target: Target;
  private readonly chains = new Map<MachineBasicBlock, Chain>();
  private readonly reached = new Set<MachineBasicBlock>();

  constructor(target: Target) {
    this.target = target;
  }

  stepOf(instruction: MachineInstr): Step {
    return this.chainOf(instruction.block).stepOf(instruction);
  }

  first(block: MachineBasicBlock): Step | undefined {
    const chain = this.chainOf(block);
    const written = block.at(0);
    return chain.first === null ? written && chain.stepOf(written) : chain.first;
  }

  last(block: MachineBasicBlock): Step | undefined {
    const chain = this.chainOf(block);
    const written = block.last;
    return chain.last === null ? written && chain.stepOf(written) : chain.last;
  }

  differs(block: MachineBasicBlock, first: number): boolean {
    return this.version > 0 && (this.chains.get(block)?.lastChange ?? -1) >= first;
  }

  reaches(block: MachineBasicBlock): boolean {
    return this.version > 0 && this.reached.has(block);
  }

  noteChange({ block, index }: Pick<MachineInstr, 'block' | 'index'>): void {
    this.version++;
    const chain = this.chainOf(block);
    if (chain.lastChange < 0) for (const reader of [block, ...(block.readers ?? [])]) this.reached.add(reader);
    chain.lastChange = Math.max(chain.lastChange, index);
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

  remove(step: Step): void {
    this.replace(step, undefined);
  }

  replace(step: Step, operation: ParsedInstr | undefined): void {
    this.noteChange(step.anchor);
    this.relink(step, operation);
  }

  /** Makes that change only while `ask` runs. */
  whileReplaced(step: Step, operation: ParsedInstr | undefined, ask: () => void): void {
    const { previous, next, anchor } = step;
    this.relink(step, operation);
    ask();
    this.join(anchor.block, previous, step);
    this.join(anchor.block, step, next);
  }

  private relink({ previous, next, anchor, side }: Step, operation: ParsedInstr | undefined): void {
    const step = operation && new Step(operation, anchor, side, this.target);
    this.join(anchor.block, previous, step ?? next);
    if (step) this.join(anchor.block, step, next);
  }

  private chainOf(block: MachineBasicBlock): Chain {
    let chain = this.chains.get(block);
    if (!chain) this.chains.set(block, (chain = new Chain(this.target)));
    return chain;
  }

  private link(block: MachineBasicBlock, previous: Step | undefined, step: Step, next: Step | undefined): Step {
    this.noteChange({ block, index: step.side === 'entry' ? 0 : step.anchor.index });
    this.join(block, previous, step);
    this.join(block, step, next);
    return step;
  }

  private join(block: MachineBasicBlock, previous: Step | undefined, next: Step | undefined): void {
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
export function waitStatesOf(operation: ParsedInstr, target: Target): number {
  const { opcode } = operation;
  if (isNop(opcode)) return ((operation.immediate(0) ?? 0) & (nopCapacity(target) - 1)) + 1;
  return opcode.isMeta || opcode.isInlineAsm || opcode.isBundle ? 0 : 1;
}

import { replaceItems } from '../text/line-list.ts';
import { endingOf, linkFunction, type Links } from './edges.ts';
import {
  firstFrom,
  MachineBasicBlock,
  MachineInstr,
  type FunctionCode,
  type Located,
  type MachineFunction,
  type Origin,
} from './machine-function.ts';
import type { ParsedInstr } from './parsed-instr.ts';
import { cutSegments, recutSegments } from './segments.ts';
import type { Label, LineError } from './statements.ts';
import { Tally } from './tally.ts';

/** An edit of the lines from `first` up to `end`, which hold no label, terminator, block reference or part of a bundle. */
export interface Patch {
  readonly block: MachineBasicBlock;
  readonly first: number;
  readonly end: number;
  /** How far the lines below it move. */
  readonly shift: number;
  readonly added: readonly Located<ParsedInstr>[];
  readonly errors: readonly Located<LineError>[];
}

/**
 * Owns a function's blocks and instructions, and alone changes them. A front end adds them in the order of their lines,
 * and gives the result of `finish` to a MachineFunction.
 */
export class FunctionBuilder {
  readonly origin: Origin;
  /** For the instruction that opens a bundle, the line of its `}`. */
  readonly bundleEnds: Map<MachineInstr, number>;
  private readonly blocks: MachineBasicBlock[] = [];
  private readonly blockByNumber = new Map<number, MachineBasicBlock>();
  private readonly instructions: MachineInstr[] = [];
  private readonly tally = new Tally();
  private errors = new Map<number, LineError>();
  private links: Links | undefined;

  constructor(origin: Origin, bundleEnds = new Map<MachineInstr, number>()) {
    this.origin = origin;
    this.bundleEnds = bundleEnds;
  }

  /** A line keeps its first error. */
  addError(line: number, error: LineError): void {
    if (!this.errors.has(line)) this.errors.set(line, error);
  }

  addBlock(label: Label | undefined, line: number): MachineBasicBlock {
    const block = new MachineBasicBlock(this.blocks.length, label, line);
    const last = this.blocks.at(-1);
    if (last) last.next = block;
    this.blocks.push(block);
    if (label?.number === undefined) return block;
    const { number, start, end } = label;
    if (!this.blockByNumber.has(number)) this.blockByNumber.set(number, block);
    else
      this.addError(line, { code: 'duplicate-block', message: `There is a block ${block.name} already`, start, end });
    return block;
  }

  /** At the end of the last block. */
  addInstruction(operation: ParsedInstr, line: number, origin = this.origin, bundle?: MachineInstr): MachineInstr {
    const block = this.blocks[this.blocks.length - 1]!;
    const instruction = new MachineInstr(operation, block, origin, line, bundle);
    block.instructions.push(instruction);
    block.lastLine = line;
    this.instructions.push(instruction);
    this.tally.count(operation, 1);
    if (operation.isTerminatorOrRef) block.terminatorsAndRefs.push(instruction);
    if (operation.partial) block.isBroken = true;
    return instruction;
  }

  /** Cached results stay valid for the segments that are as they were in `previous`. */
  finish(previous?: MachineFunction): FunctionCode {
    cutSegments(this.blocks, this.instructions, previous);
    return this.code();
  }

  /**
   * Changes the blocks in place, which spares the rest of a large function any work. The caller supersedes the old
   * version, and sets the block's `lastLine`.
   */
  patch({ block, first, end, shift, added, errors }: Patch): FunctionCode {
    const ending = endingOf(block);
    const isInTail = block.terminatorsAndRefs.some(({ opcode, line }) => opcode.isTerminator && line < first);
    const fresh = added.map(({ item, line }) => new MachineInstr(item, block, this.origin, line, undefined));
    const own = block.instructions;
    const [index, endIndex] = [firstFrom(own, first), firstFrom(own, end)];
    const place = firstFrom(this.instructions, first);
    for (const { operation } of own.slice(index, endIndex)) this.tally.count(operation, -1);
    for (const { operation } of fresh) this.tally.count(operation, 1);
    replaceItems(this.instructions, place, place + endIndex - index, fresh);
    replaceItems(own, index, endIndex, fresh);

    if (shift !== 0) this.moveLines(place + fresh.length, block, end, shift);
    const renumbered = fresh.length === endIndex - index ? index + fresh.length : own.length;
    for (let at = index; at < renumbered; at++) own[at]!.index = at;
    recutSegments(block, index, endIndex, fresh.length);
    const kept = [...this.errors].filter(([line]) => line < first || line >= end);
    this.errors = new Map(kept.map(([line, error]) => [line < first ? line : line + shift, error]));
    for (const { line, item } of errors) this.addError(line, item);
    this.refresh(block);
    const { fallsThrough, mayBranch } = endingOf(block);
    if (isInTail || fallsThrough !== ending.fallsThrough || mayBranch !== ending.mayBranch) this.links = undefined;
    return this.code();
  }

  private code(): FunctionCode {
    const { origin, blocks, blockByNumber, instructions, bundleEnds } = this;
    const { shape, hasUnknownEdges } = (this.links ??= linkFunction(blocks, blockByNumber, this.errors));
    const { opcodes, hasVirtualRegisters } = this.tally;
    const errors = Array.from(this.errors, ([line, item]) => ({ line, item })).sort((a, b) => a.line - b.line);
    // prettier-ignore
    return {
      origin, blocks, blockByNumber, instructions, bundleEnds, shape, hasUnknownEdges, opcodes, hasVirtualRegisters, errors,
      analyses: new Map(),
    };
  }

  /** Of what lies below the edit: the instructions from `place` on, the later blocks, and the ends of bundles. */
  private moveLines(place: number, edited: MachineBasicBlock, end: number, shift: number): void {
    const { instructions, bundleEnds } = this;
    for (let at = place; at < instructions.length; at++) instructions[at]!.line += shift;
    const move = (lists: readonly Located<unknown>[]): void => {
      for (let at = 0; at < lists.length; at++) lists[at]!.line += shift;
    };
    for (let block = edited.next; block; block = block.next) {
      block.line += shift;
      block.lastLine += shift;
      move(block.successorLists);
      move(block.liveInLists);
    }
    bundleEnds.forEach((line, opener) => line >= end && bundleEnds.set(opener, line + shift));
  }

  private refresh(block: MachineBasicBlock): void {
    const { instructions } = block;
    const lists = [...block.successorLists, ...block.liveInLists];
    const isBrokenAt = (line: number): boolean => {
      for (let at = firstFrom(instructions, line); instructions[at]?.line === line; at++)
        if (instructions[at]!.operation.isBroken) return true;
      return false;
    };
    block.isBroken = lists.some(({ item }) => item.isBroken) || [...this.errors.keys()].some(isBrokenAt);
    block.stamp = {};
  }
}

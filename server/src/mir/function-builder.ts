import { replaceItems } from '../text/line-list.ts';
import { linkFunction, relink, type Links } from './edges.ts';
import {
  firstFrom,
  MachineBasicBlock,
  MachineInstr,
  type AnalysisCache,
  type FunctionCode,
  type MachineFunction,
  type Origin,
} from './machine-function.ts';
import type { ParsedInstr } from './parsed-instr.ts';
import { cutSegments, recutSegments } from './segments.ts';
import type { Label, LineError } from './statements.ts';
import { Tally } from './tally.ts';

/** An edit of the lines from `first` up to `end`. It starts and ends outside bundles, and the last block's lists end in it. */
export interface Patch {
  readonly first: number;
  readonly end: number;
  /** How far the lines below it move. */
  readonly shift: number;
  /** What the new lines hold. Its first block has no label: it continues the one above them. */
  readonly piece: FunctionBuilder;
}

type ListOf = (block: MachineBasicBlock) => { readonly line: number }[];

const BLOCK_LISTS: readonly ListOf[] = [(block) => block.successorLists, (block) => block.liveInLists];
const INSTRUCTION_LISTS: readonly ListOf[] = [
  (block) => block.instructions,
  (block) => block.terminatorsAndRefs,
  (block) => block.brokenInstructions,
];

/**
 * Owns a function's blocks and instructions, and alone changes them. A front end adds them in the order of their lines,
 * and gives the result of `finish` to a MachineFunction.
 */
export class FunctionBuilder {
  readonly origin: Origin;
  /** For the instruction that opens a bundle, the line of its `}`. */
  readonly bundleEnds: Map<MachineInstr, number>;
  private readonly blocks: MachineBasicBlock[] = [];
  private readonly instructions: MachineInstr[] = [];
  private readonly tally = new Tally();
  private readonly lasting: AnalysisCache = new Map();
  /** Those of removed blocks. */
  private readonly freeSlots: number[] = [];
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
    const block = new MachineBasicBlock(label, line);
    block.slot = this.blocks.length;
    this.blocks.push(block);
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
    if (operation.partial) {
      block.brokenInstructions.push(instruction);
      block.isBroken = true;
    }
    return instruction;
  }

  /** Cached results stay valid for the segments that are as they were in `previous`. */
  finish(previous?: MachineFunction): FunctionCode {
    cutSegments(this.blocks, this.instructions, previous);
    return this.code();
  }

  /**
   * Changes the blocks in place, so that all that the edit did not touch keeps its identity. The caller supersedes the
   * old version, and sets `lastLine` in the blocks that hold the edit's two ends.
   */
  patch({ first, end, shift, piece }: Patch): void {
    const { blocks, instructions } = this;
    const [head, ...added] = piece.blocks as [MachineBasicBlock, ...MachineBasicBlock[]];
    const [at, atEnd] = [firstFrom(blocks, first), firstFrom(blocks, end)];
    const [place, placeEnd] = [firstFrom(instructions, first), firstFrom(instructions, end)];
    // The edit starts in `top`. What follows it in `oldBottom` goes to the end of `bottom`.
    const top = blocks[at - 1] ?? new MachineBasicBlock(undefined, first);
    const [oldBottom, bottom] = [blocks[atEnd - 1] ?? top, added.at(-1) ?? top];
    const hasLabels = oldBottom !== top || bottom !== top;
    const isChanged = (listOf: ListOf): boolean =>
      hasLabels || listOf(head).length > 0 || firstFrom(listOf(top), first) < firstFrom(listOf(top), end);
    const splice = (listOf: ListOf): void => {
      const [own, rest] = [listOf(top), listOf(oldBottom)];
      const tail = hasLabels ? rest.slice(firstFrom(rest, end)) : [];
      replaceItems(own, firstFrom(own, first), hasLabels ? own.length : firstFrom(own, end), listOf(head));
      replaceItems(listOf(bottom), listOf(bottom).length, listOf(bottom).length, tail);
    };

    if (BLOCK_LISTS.some(isChanged)) {
      BLOCK_LISTS.forEach(splice);
      top.links = { ...top.links };
    }
    if (isChanged((block) => block.instructions)) {
      const { length } = oldBottom.instructions;
      const [index, endIndex] = [firstFrom(top.instructions, first), firstFrom(oldBottom.instructions, end)];
      const above = top.segments.filter((segment) => segment.end < index);
      const below = oldBottom.segments.filter((segment) => segment.start > endIndex);
      INSTRUCTION_LISTS.forEach(splice);
      const isInPlace = !hasLabels && top.instructions.length === length;
      adopt(top, index, isInPlace ? endIndex : top.instructions.length);
      if (bottom !== top) adopt(bottom, 0, bottom.instructions.length);
      for (const block of [top, ...added])
        recutSegments(block, block === top ? above : [], block === bottom ? below : [], length);
      top.stamp = {};
    }
    for (const block of [top, bottom]) updateIsBroken(block);

    for (const { operation } of instructions.slice(place, placeEnd)) this.tally.count(operation, -1);
    for (const { operation } of piece.instructions) this.tally.count(operation, 1);
    for (const instruction of instructions.slice(place, placeEnd)) this.bundleEnds.delete(instruction);
    let slotCount = blocks.length + this.freeSlots.length;
    const removed = blocks.slice(at, atEnd);
    for (const block of removed) {
      block.retire();
      this.freeSlots.push(block.slot);
    }
    for (const block of added) block.slot = this.freeSlots.pop() ?? slotCount++;
    replaceItems(instructions, place, placeEnd, piece.instructions);
    replaceItems(blocks, at, atEnd, added);
    for (const line of this.errors.keys()) if (line >= first && line < end) this.errors.delete(line);
    this.moveLines(end, shift, place + piece.instructions.length, at + added.length);
    piece.bundleEnds.forEach((line, opener) => this.bundleEnds.set(opener, line));
    piece.errors.forEach((error, line) => this.errors.set(line, error));
    this.links = relink(blocks, this.links!, { top, removed, added });
  }

  /** Moves the lines from `first` on, which hold the instructions from `place` on and the blocks from `index` on. */
  moveLines(first: number, shift: number, place = 0, index = 0): void {
    if (shift === 0) return;
    const { blocks, instructions, bundleEnds } = this;
    for (let at = place; at < instructions.length; at++) instructions[at]!.line += shift;
    for (let at = index; at < blocks.length; at++) {
      const block = blocks[at]!;
      block.line += shift;
      block.lastLine += shift;
      for (const list of block.successorLists) list.line += shift;
      for (const list of block.liveInLists) list.line += shift;
    }
    bundleEnds.forEach((line, opener) => line >= first && bundleEnds.set(opener, line + shift));
    this.errors = new Map(Array.from(this.errors, ([line, error]) => [line < first ? line : line + shift, error]));
  }

  /** For a new version of the function. */
  code(): FunctionCode {
    const { origin, blocks, instructions, bundleEnds, lasting } = this;
    const { names, shape, hasUnknownEdges } = (this.links ??= linkFunction(blocks));
    const { blockByNumber } = names;
    const { opcodes, hasVirtualRegisters } = this.tally;
    const byLine = new Map(this.errors);
    for (const { place, error } of names.errors) if (!byLine.has(place.line)) byLine.set(place.line, error);
    const errors = Array.from(byLine, ([line, item]) => ({ line, item })).sort((a, b) => a.line - b.line);
    // prettier-ignore
    return {
      origin, blocks, blockByNumber, instructions, bundleEnds, shape, hasUnknownEdges, opcodes, hasVirtualRegisters, errors,
      lasting, analyses: new Map(),
    };
  }
}

/** Gives the block's instructions from `first` up to `end` their places in it. */
function adopt(block: MachineBasicBlock, first: number, end: number): void {
  const { instructions } = block;
  for (let index = first; index < end; index++) {
    const instruction = instructions[index]!;
    instruction.block = block;
    instruction.index = index;
  }
}

function updateIsBroken(block: MachineBasicBlock): void {
  const lists = [...block.successorLists, ...block.liveInLists];
  const isBroken = block.brokenInstructions.length > 0 || lists.some(({ item }) => item.isBroken);
  if (isBroken !== block.isBroken) block.stamp = {};
  block.isBroken = isBroken;
}

import {
  BlockNumbering,
  type BlockLinks,
  type MachineBasicBlock,
  type MachineFunction,
  type MachineInstr,
} from './machine-function.ts';
import type { BlockReference } from './operand.ts';
import { spanOfReference, type ParsedInstr } from './parsed-instr.ts';
import type { LineError } from './statements.ts';

/** It is on the line of a block, list or instruction, wherever edits move that. */
interface LinkError {
  readonly place: { readonly line: number; readonly operation?: ParsedInstr };
  readonly error: LineError;
}

export interface Links extends Pick<MachineFunction, 'blockByNumber' | 'hasUnknownEdges' | 'shape'> {
  /** Blocks that are there twice, and those that are named and do not exist. */
  readonly errors: readonly LinkError[];
  /** Any block that is named may then be meant to be this one. */
  readonly hasBrokenLabel: boolean;
}

type Exits = Pick<BlockLinks, 'successors' | 'fallsThrough' | 'hasUnknownEdges'>;

/** A block keeps its `links` if they come out the same, and the function its `shape` if all do. */
export function linkFunction(blocks: readonly MachineBasicBlock[], shape?: Links['shape']): Links {
  const names = { blockByNumber: new BlockNumbering(blocks), hasBrokenLabel: blocks.some(({ number }) => number < 0) };
  const errors: LinkError[] = [];
  blocks.forEach((block, index) => (block.index = index));
  const exits = blocks.map((block, index) => exitsOf(block, blocks[index + 1], names, errors));
  const sources = blocks.map((): MachineBasicBlock[] => []);
  blocks.forEach((block, at) => exits[at]!.successors.forEach(({ index }) => sources[index]!.push(block)));

  let isSame = true;
  blocks.forEach((block, index) => {
    const { links } = block;
    const { successors, fallsThrough, hasUnknownEdges } = exits[index]!;
    const predecessors = sources[index]!;
    const previous = index > 0 ? blocks[index - 1] : undefined;
    const next = blocks[index + 1];
    const hasSameNeighbours = links.previous === previous && links.next === next;
    if (hasSameNeighbours && areSameExits(links, exits[index]!) && areSameBlocks(links.predecessors, predecessors))
      return;
    block.links = { successors, predecessors, previous, next, fallsThrough, hasUnknownEdges };
    isSame = false;
  });
  return {
    ...names,
    errors,
    shape: shape && isSame ? shape : new Map(),
    hasUnknownEdges: names.hasBrokenLabel || exits.some((each) => each.hasUnknownEdges),
  };
}

/** Whether an edit within the block leaves the function's links as they are. */
export function keepsLinks(block: MachineBasicBlock, links: Links): boolean {
  const errors: LinkError[] = [];
  const exits = exitsOf(block, block.next, links, errors);
  return errors.length + links.errors.length === 0 && areSameExits(block.links, exits);
}

/** As in llc's parser: the written lists, or else the blocks named and the fall-through. */
function exitsOf(
  block: MachineBasicBlock,
  next: MachineBasicBlock | undefined,
  { blockByNumber, hasBrokenLabel }: Pick<Links, 'blockByNumber' | 'hasBrokenLabel'>,
  errors: LinkError[],
): Exits {
  const { number, successorLists, terminatorsAndRefs } = block;
  const isInferred = successorLists.length === 0;
  const { fallsThrough, mayBranch } = endingOf(block);
  let hasUnknownEdges = number >= 0 && blockByNumber.get(number) !== block;
  if (hasUnknownEdges) errors.push({ place: block, error: duplicateError(block) });
  const successors: MachineBasicBlock[] = [];
  const resolve = (place: LinkError['place'], reference: BlockReference, isEdge: boolean): void => {
    const found = blockByNumber.get(reference.number);
    if (isEdge && found) successors.push(found);
    else if (isEdge) hasUnknownEdges = true;
    if (found || hasBrokenLabel) return;
    const message = `There is no block bb.${reference.number}`;
    errors.push({ place, error: { code: 'undefined-block', message, ...spanOfReference(reference, place.operation) } });
  };

  for (const list of successorLists) {
    for (const entry of list.item.entries) resolve(list, entry.block, true);
    hasUnknownEdges ||= list.item.isBroken;
  }
  for (const instruction of terminatorsAndRefs)
    for (const reference of instruction.operation.blocks)
      resolve(instruction, reference, isInferred && !instruction.opcode.isPhi);
  if (isInferred && fallsThrough && next) successors.push(next);
  const mayRepeat = successors.length > 2 || successors[0] === successors[1];
  return {
    successors: mayRepeat ? [...new Set(successors)] : successors,
    fallsThrough,
    hasUnknownEdges: hasUnknownEdges || (isInferred && mayBranch),
  };
}

function duplicateError({ name, label }: MachineBasicBlock): LineError {
  return { code: 'duplicate-block', message: `There is a block ${name} already`, start: label!.start, end: label!.end };
}

function areSameExits(a: Exits, b: Exits): boolean {
  return (
    a.fallsThrough === b.fallsThrough &&
    a.hasUnknownEdges === b.hasUnknownEdges &&
    areSameBlocks(a.successors, b.successors)
  );
}

function areSameBlocks(a: readonly MachineBasicBlock[], b: readonly MachineBasicBlock[]): boolean {
  return a.length === b.length && a.every((block, at) => block === b[at]);
}

/** What the instructions that name no block say of its edges. `mayBranch`: a broken line may hide an edge. */
function endingOf(block: MachineBasicBlock): { fallsThrough: boolean; mayBranch: boolean } {
  const last = lastInstruction(block);
  const ending = last?.operation.partial ? last.operation.partial.opcode : last?.opcode;
  return {
    fallsThrough: !last || (ending !== undefined && !ending.isBarrier && !hasBarrierInBundle(last)),
    mayBranch: block.isBroken && (ending === undefined || block.brokenInstructions.some(isBrokenBranch)),
  };
}

/** Debug instructions aside. */
function lastInstruction(block: MachineBasicBlock): MachineInstr | undefined {
  return block.instructions.findLast(({ opcode }) => !opcode.isDebug);
}

function hasBarrierInBundle({ block, bundle }: MachineInstr): boolean {
  return bundle !== undefined && block.instructions.slice(bundle.index).some(({ opcode }) => opcode.isBarrier);
}

function isBrokenBranch({ operation }: MachineInstr): boolean {
  return operation.partial?.mayBranch ?? false;
}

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

export interface Links extends Pick<MachineFunction, 'hasUnknownEdges' | 'shape'> {
  readonly names: Names;
}

/** What the labels are, and what came of the references to them. */
interface Names {
  readonly blockByNumber: BlockNumbering;
  /** Any block that is named may then be meant to be this one. */
  readonly hasBrokenLabel: boolean;
  /** The numbers that are named, and maybe some that were. */
  readonly named: Set<number>;
  /** Blocks that are there twice, and those that are named and do not exist. */
  readonly errors: LinkError[];
  /** None of either, reported or not. */
  isResolved: boolean;
}

/** An edit that starts in `top`, and may take out or bring in labels below that one. */
export interface BlockEdit {
  readonly top: MachineBasicBlock;
  readonly removed: readonly MachineBasicBlock[];
  readonly added: readonly MachineBasicBlock[];
}

type Exits = Pick<BlockLinks, 'successors' | 'fallsThrough' | 'hasUnknownEdges'>;

/** A block keeps its `links` if they come out the same, and the function its `shape` if all do. */
export function relink(blocks: readonly MachineBasicBlock[], old: Links, { top, removed, added }: BlockEdit): Links {
  const { names } = old;
  const hasLabels = removed.length + added.length > 0;
  if (!hasLabels && names.isResolved) {
    const exits = exitsOf(top, top.next, names);
    if (names.isResolved && areSameExits(top.links, exits)) return old;
  }
  const keepsOtherExits =
    names.isResolved &&
    !removed.some(({ number }) => names.named.has(number)) &&
    !added.some(({ number }) => names.blockByNumber.has(number));
  const shape = hasLabels ? undefined : old.shape;
  if (!keepsOtherExits) return linkFunction(blocks, shape);
  return linkFunction(blocks, shape, new Set([top, ...added]), names.named);
}

/** With `edited`, the other blocks keep their successors, and `named` has what they name. */
export function linkFunction(
  blocks: readonly MachineBasicBlock[],
  shape?: Links['shape'],
  edited?: ReadonlySet<MachineBasicBlock>,
  named = new Set<number>(),
): Links {
  const hasBrokenLabel = blocks.some(({ number }) => number < 0);
  const names: Names = {
    blockByNumber: new BlockNumbering(blocks),
    hasBrokenLabel,
    named,
    errors: [],
    isResolved: true,
  };
  blocks.forEach((block, index) => (block.index = index));
  const exits = blocks.map((block, index) =>
    edited && !edited.has(block) ? block.links : exitsOf(block, blocks[index + 1], names),
  );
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
    names,
    shape: shape && isSame ? shape : new Map(),
    hasUnknownEdges: hasBrokenLabel || exits.some((each) => each.hasUnknownEdges),
  };
}

/** As in llc's parser: the written lists, or else the blocks named and the fall-through. */
function exitsOf(block: MachineBasicBlock, next: MachineBasicBlock | undefined, names: Names): Exits {
  const { blockByNumber, errors } = names;
  const { number, successorLists, terminatorsAndRefs } = block;
  const isInferred = successorLists.length === 0;
  const { fallsThrough, mayBranch } = endingOf(block);
  let hasUnknownEdges = number >= 0 && blockByNumber.get(number) !== block;
  if (hasUnknownEdges) errors.push({ place: block, error: duplicateError(block) });
  names.isResolved &&= !hasUnknownEdges;
  const successors: MachineBasicBlock[] = [];
  const resolve = (place: LinkError['place'], reference: BlockReference, isEdge: boolean): void => {
    const found = blockByNumber.get(reference.number);
    if (isEdge && found) successors.push(found);
    else if (isEdge) hasUnknownEdges = true;
    names.named.add(reference.number);
    names.isResolved &&= found !== undefined;
    if (found || names.hasBrokenLabel) return;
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

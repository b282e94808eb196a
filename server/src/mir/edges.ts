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
}

/** A block keeps its `links` if they come out the same, and the function its `shape` if all do. */
export function linkFunction(blocks: readonly MachineBasicBlock[], shape?: Links['shape']): Links {
  const blockByNumber = new BlockNumbering(blocks);
  const hasBrokenLabel = blocks.some((block) => block.number < 0);
  const errors: LinkError[] = [];
  const resolve = (place: LinkError['place'], reference: BlockReference): MachineBasicBlock | undefined => {
    const { number } = reference;
    const found = blockByNumber.get(number);
    if (found || hasBrokenLabel) return found;
    const span = spanOfReference(reference, place.operation);
    errors.push({ place, error: { code: 'undefined-block', message: `There is no block bb.${number}`, ...span } });
    return undefined;
  };
  blocks.forEach((block, index) => (block.index = index));
  const predecessors = blocks.map((): MachineBasicBlock[] => []);
  const all = blocks.map((block, index): BlockLinks => {
    const isDuplicate = block.number >= 0 && blockByNumber.get(block.number) !== block;
    if (isDuplicate) errors.push({ place: block, error: duplicateError(block) });
    const { fallsThrough, mayBranch } = endingOf(block);
    const [previous, next] = [index > 0 ? blocks[index - 1] : undefined, blocks[index + 1]];
    const successors: MachineBasicBlock[] = [];
    let hasUnknownEdges = isDuplicate;
    const link = (successor: MachineBasicBlock | undefined): void => {
      if (!successor) hasUnknownEdges = true;
      else if (predecessors[successor.index]!.at(-1) !== block) {
        successors.push(successor);
        predecessors[successor.index]!.push(block);
      }
    };

    // As in llc's parser: the written lists, or else the blocks named and the fall-through.
    for (const list of block.successorLists) {
      for (const entry of list.item.entries) link(resolve(list, entry.block));
      if (list.item.isBroken) link(undefined);
    }
    const isInferred = block.successorLists.length === 0;
    for (const instruction of block.terminatorsAndRefs) {
      for (const reference of instruction.operation.blocks) {
        const target = resolve(instruction, reference);
        if (isInferred && !instruction.opcode.isPhi) link(target);
      }
    }
    if (isInferred && fallsThrough && next) link(next);
    if (isInferred && mayBranch) link(undefined);
    return { successors, predecessors: predecessors[index]!, previous, next, fallsThrough, hasUnknownEdges };
  });

  const changed = blocks.filter((block, index) => !areSameLinks(block.links, all[index]!));
  for (const block of changed) block.links = all[block.index]!;
  return {
    blockByNumber,
    errors,
    shape: shape && changed.length === 0 ? shape : new Map(),
    hasUnknownEdges: hasBrokenLabel || all.some((links) => links.hasUnknownEdges),
  };
}

function duplicateError({ name, label }: MachineBasicBlock): LineError {
  return { code: 'duplicate-block', message: `There is a block ${name} already`, start: label!.start, end: label!.end };
}

function areSameLinks(a: BlockLinks, b: BlockLinks): boolean {
  return (
    a.previous === b.previous &&
    a.next === b.next &&
    a.fallsThrough === b.fallsThrough &&
    a.hasUnknownEdges === b.hasUnknownEdges &&
    areSameBlocks(a.successors, b.successors) &&
    areSameBlocks(a.predecessors, b.predecessors)
  );
}

function areSameBlocks(a: readonly MachineBasicBlock[], b: readonly MachineBasicBlock[]): boolean {
  return a.length === b.length && a.every((block, at) => block === b[at]);
}

/** What the instructions that name no block say of its edges. `mayBranch`: a broken line may hide an edge. */
export function endingOf(block: MachineBasicBlock): { fallsThrough: boolean; mayBranch: boolean } {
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

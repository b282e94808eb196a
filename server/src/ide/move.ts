// Moves the instruction on a line past its neighbour, and tells how far it could go.
import type { Reach, ReachLimit } from '@amdgpu-mir/shared';
import { DependenceGraph, type Dependence, type Direction } from '../analysis/dependence/graph.ts';
import { explainDependence } from '../analysis/dependence/wording.ts';
import { hasOwnLine, moveLines } from '../edits/reorder.ts';
import type { Instruction, MachineFunction } from '../ir/machine-function.ts';
import type { TextEdit } from '../syntax/source.ts';
import type { MirDocument } from '../workspace/document.ts';

export type Move = { readonly edits: () => TextEdit[] } | { readonly refusal: string };

/** What moves as one: an instruction, or a whole bundle. */
interface Piece {
  readonly instructions: readonly Instruction[];
  readonly first: number;
  readonly last: number;
}

/** An instruction under the cursor. */
interface Cursor {
  readonly fn: MachineFunction;
  /** The line of the file at which the function starts. */
  readonly start: number;
  readonly instruction: Instruction;
  readonly graph: DependenceGraph;
}

export function cursorAt(document: MirDocument, line: number): Cursor | undefined {
  const placed = document.functionAt(line);
  if (!placed) return undefined;
  const { fn, target } = document.contextOf(placed);
  const instruction = fn.instructions.find((each) => each.line === line - placed.start);
  return instruction && { fn, start: placed.start, instruction, graph: new DependenceGraph(instruction.block, target) };
}

/** Undefined when the line holds no instruction. */
export function moveInstruction(document: MirDocument, line: number, direction: Direction): Move | undefined {
  const cursor = cursorAt(document, line);
  if (!cursor) return undefined;
  const { fn, start, instruction } = cursor;
  const { source } = document;
  const own = pieceOf(fn, instruction);
  const step = stepPast(cursor, own, own, direction);
  if ('reason' in step) return { refusal: `Cannot move ${direction}: ${step.reason}` };
  // The neighbour's lines hop over, so that the editor's cursor stays on its instruction.
  const edits = (): TextEdit[] =>
    direction === 'up'
      ? moveLines(fn, [step], own.last + 1, [...own.instructions, ...step.instructions])
      : moveLines(fn, [{ first: own.last + 1, last: step.last }], own.first, [
          ...step.instructions,
          ...own.instructions,
        ]);
  return { edits: () => source.placeEdits(edits(), start) };
}

/** Undefined when the line holds no instruction. */
export function reachOf(document: MirDocument, line: number): Reach | undefined {
  const cursor = cursorAt(document, line);
  if (!cursor) return undefined;
  const own = pieceOf(cursor.fn, cursor.instruction);
  const limit = (direction: Direction): ReachLimit => {
    for (let steps = 0, passed = own; ; steps++) {
      const step = stepPast(cursor, own, passed, direction);
      if ('reason' in step)
        return { ...step, steps, line: cursor.start + (direction === 'up' ? passed.first : passed.last) };
      passed = step;
    }
  };
  return { up: limit('up'), down: limit('down') };
}

/** The piece beyond `passed`, if `own` may pass that too. */
function stepPast(
  { fn, start, graph }: Cursor,
  own: Piece,
  passed: Piece,
  direction: Direction,
): Piece | Pick<ReachLimit, 'reason' | 'obstacle'> {
  const { bundle } = own.instructions[0]!;
  const beyond = direction === 'up' ? passed.instructions[0]!.previous : passed.instructions.at(-1)!.next;
  if (!beyond || (bundle && beyond.bundle !== bundle)) {
    return { reason: `the ${bundle ? 'bundle' : 'block'} ${direction === 'up' ? 'starts' : 'ends'} there` };
  }
  const other = pieceOf(fn, bundle ? beyond : (beyond.bundle ?? beyond));
  const crowded = [own, other].find((piece) => !standsAlone(fn, piece));
  if (crowded) return { reason: `line ${start + crowded.first + 1} holds more than one whole instruction or bundle` };

  const dependence = direction === 'up' ? edgeBetween(graph, other, own) : edgeBetween(graph, own, other);
  if (!dependence) return other;
  const name = (each: Instruction): string =>
    own.instructions.length === 1 && each === own.instructions[0]
      ? 'this instruction'
      : `${each.operation.opcodeWord.text || 'the text'} on line ${start + each.line + 1}`;
  const obstacle = direction === 'up' ? dependence.earlier : dependence.later;
  return { reason: explainDependence(dependence, name), obstacle: start + obstacle.line };
}

function edgeBetween(graph: DependenceGraph, upper: Piece, lower: Piece): Dependence | undefined {
  for (const earlier of upper.instructions) {
    for (const later of lower.instructions) {
      const edge = graph.edge(earlier, later);
      if (edge) return edge;
    }
  }
  return undefined;
}

function pieceOf(fn: MachineFunction, head: Instruction): Piece {
  const instructions = [head];
  for (let { next } = head; next?.bundle === head; next = next.next) instructions.push(next);
  return { instructions, first: head.line, last: fn.bundleEnds.get(head) ?? instructions.at(-1)!.line };
}

function standsAlone(fn: MachineFunction, { instructions, last }: Piece): boolean {
  const head = instructions[0]!;
  if (!head.operation.opensBundle) return hasOwnLine(fn, head);
  const isClosed = fn.bodyLines[last - fn.body.start]?.statements.at(-1)?.kind === 'bundle-end';
  return isClosed && hasOwnLine(fn, head);
}

// Moves an instruction, or a run of them, past its neighbour, and tells how far it could go.
import type { Reach, ReachLimit } from '@amdgpu-mir/shared';
import { DependenceGraph, type Dependence, type Direction } from '../analysis/dependence/graph.ts';
import { explainDependence } from '../analysis/dependence/wording.ts';
import { firstCommentAbove } from '../fixes/comments.ts';
import { hasOwnLine, moveLines, type MovedLines } from '../fixes/reorder.ts';
import { membersOf } from '../mir/bundles.ts';
import type { MachineInstr, MachineFunction } from '../mir/machine-function.ts';
import type { TextEdit } from '../text/source.ts';
import type { MirDocument } from '../workspace/document.ts';
import { asMir } from '../frontend/mir/mir-function.ts';

export type Move = { readonly edits: () => TextEdit[] } | Refusal;

interface Refusal {
  readonly refusal: string;
}

interface Step {
  readonly edits: () => TextEdit[];
  /** The lines of the file that move, before they do. */
  readonly lines: MovedLines;
  /** In lines; negative for a move up. */
  readonly distance: number;
}

/** What moves as one: an instruction, a whole bundle or a run of those, with the comments above. */
interface Piece extends MovedLines {
  readonly instructions: readonly MachineInstr[];
}

/** An instruction under the cursor. */
interface Movable {
  readonly fn: MachineFunction;
  /** The line of the file at which the function starts. */
  readonly start: number;
  /** The line after its last. */
  readonly end: number;
  readonly instruction: MachineInstr;
  readonly graph: DependenceGraph;
}

/** The first instruction from `line` to `lastLine`. */
export function movableAt(document: MirDocument, line: number, lastLine = line): Movable | undefined {
  const placed = document.functionAt(line);
  if (!placed) return undefined;
  const { start, end } = placed;
  const context = document.contextOf(placed);
  const { fn } = context;
  const instruction = fn.instructions.find((each) => each.line >= line - start);
  if (!instruction || start + instruction.line > lastLine) return undefined;
  return { fn, start, end, instruction, graph: new DependenceGraph(instruction.block, context) };
}

/** Moves the instructions from `line` to `lastLine` as one. Undefined when those lines hold none. */
export function moveInstruction(
  document: MirDocument,
  line: number,
  direction: Direction,
  lastLine = line,
): Step | Refusal | undefined {
  const movable = movableAt(document, line, lastLine);
  if (!movable) return undefined;
  const { fn, start, end, instruction } = movable;
  const { source } = document;
  const refuse = (reason: string): Refusal => ({ refusal: `Cannot move ${direction}: ${reason}` });
  const { block } = instruction;
  const isSelected = (each: { line: number }): boolean => line <= start + each.line && start + each.line <= lastLine;
  if (lastLine > end || fn.blocks.some((other) => other.index > block.index && isSelected(other)))
    return refuse('the selection reaches into another block');
  const own = pieceOf(fn, instruction, line === lastLine ? instruction : block.instructions.findLast(isSelected));
  const other = stepPast(movable, own, own, direction);
  if ('reason' in other) return refuse(other.reason);

  // The neighbour's lines hop over, so that the editor's cursor stays on its instruction. What lies between the two
  // stays between them.
  const isUp = direction === 'up';
  const [upper, lower] = isUp ? [other, own] : [own, other];
  const between = { first: upper.last + 1, last: lower.first - 1 };
  const order = [...lower.instructions, ...upper.instructions];
  const edits = (): TextEdit[] =>
    isUp ? moveLines(fn, [between, other], own.last + 1, order) : moveLines(fn, [other, between], own.first, order);
  return {
    edits: () => source.placeEdits(edits(), start),
    lines: { first: start + own.first, last: start + own.last },
    distance: isUp ? other.first - own.first : other.last - own.last,
  };
}

/** Undefined when the line holds no instruction. */
export function reachOf(document: MirDocument, line: number): Reach | undefined {
  const movable = movableAt(document, line);
  if (!movable) return undefined;
  const own = pieceOf(movable.fn, movable.instruction);
  const limit = (direction: Direction): ReachLimit => {
    for (let steps = 0, passed = own; ; steps++) {
      const step = stepPast(movable, own, passed, direction);
      if ('reason' in step)
        return { ...step, steps, line: movable.start + (direction === 'up' ? passed.first : passed.last) };
      passed = step;
    }
  };
  return { up: limit('up'), down: limit('down') };
}

/** The piece beyond `passed`, if `own` may pass that too. */
function stepPast(
  { fn, start, graph }: Movable,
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
  const crowded = crowdedIn(fn, own) ?? crowdedIn(fn, other);
  if (crowded) return { reason: `line ${start + crowded.line + 1} holds more than one whole instruction or bundle` };

  const dependence = direction === 'up' ? edgeBetween(graph, other, own) : edgeBetween(graph, own, other);
  if (!dependence) return other;
  const name = (each: MachineInstr): string =>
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

/** Unless both are members of one bundle, it takes their bundles whole. */
function pieceOf(fn: MachineFunction, from: MachineInstr, to = from): Piece {
  const isInside = from.bundle !== undefined && from.bundle === to.bundle;
  const [head, tail] = isInside ? [from, to] : [from.bundle ?? from, to.bundle ?? to];
  const instructions = head.block.instructions.slice(head.index, tail.index + 1);
  instructions.push(...membersOf(tail));
  const last = fn.bundleEnds.get(tail) ?? instructions.at(-1)!.line;
  return { instructions, first: firstCommentAbove(fn, head.line), last };
}

/** The first of its instructions or bundles that shares a line with something else. */
function crowdedIn(fn: MachineFunction, { instructions }: Piece): MachineInstr | undefined {
  const isClosed = (head: MachineInstr): boolean =>
    fn.info.isAssembly === true ||
    asMir(fn).bodyLines[(fn.bundleEnds.get(head) ?? -1) - asMir(fn).body.start]?.statements.at(-1)?.kind ===
      'bundle-end';
  return instructions
    .filter(({ bundle }) => bundle === instructions[0]!.bundle)
    .find((each) => !hasOwnLine(fn, each) || (each.operation.opensBundle && !isClosed(each)));
}

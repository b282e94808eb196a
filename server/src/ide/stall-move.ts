// Finds the move that shortens a stall the most. Each candidate is made on a copy of the file, and timed there.
import { DependenceGraph } from '../analysis/dependence/graph.ts';
import { firstCommentAbove } from '../fixes/comments.ts';
import { hasOwnLine, moveLines } from '../fixes/reorder.ts';
import { isBundled } from '../mir/bundles.ts';
import type { MachineFunction, MachineInstr } from '../mir/machine-function.ts';
import { LARGE_FUNCTION } from '../model/cost/context.ts';
import { hoistsFor, type Hoist } from '../model/cost/moves.ts';
import { stallsOf } from '../model/cost/stalls.ts';
import { eventsOf, timingOf } from '../model/cost/timing.ts';
import type { Steps } from '../support/in-steps.ts';
import type { TextEdit } from '../text/source.ts';
import { Baseline } from '../workspace/baseline.ts';
import { contextsOf, resourcesIn } from '../workspace/cost.ts';
import type { MirDocument } from '../workspace/document.ts';
import { instructionsBetween } from './cursor.ts';

export interface StallMove {
  readonly title: string;
  /** Within the file. */
  readonly edits: readonly TextEdit[];
}

interface Score {
  /** Of the loop whose trip holds the block, or else of the block. */
  readonly cycles: number;
  /** For each GPU; less than any number of waves where llc may spill. */
  readonly waves: readonly number[];
}

/** Each candidate costs about one pass over the function, so a large one gets only the most promising. */
const INSTRUCTIONS_TO_TIME = 100_000;
const FEWEST_CANDIDATES = 4;
const MOST_DIFFS = 4;

/**
 * Undefined when the line does not stall, or no move gains cycles and keeps both the occupancy and `diff` clean.
 * In a large function the search takes seconds, so it runs there only if the user `hasAsked` for refactorings.
 */
export function* bestMoveAt(document: MirDocument, line: number, hasAsked = true): Steps<StallMove | undefined> {
  // Choosing may read the file again, so it comes before anything is taken from it.
  document.chooseRelease();
  const placed = document.functionAt(line);
  if (!placed) return undefined;
  const context = document.contextOf(placed);
  const { fn } = context;
  if (!hasAsked && fn.instructions.length > LARGE_FUNCTION) return undefined;
  const here = instructionsBetween(fn, line - placed.start, line - placed.start + 1);
  const block = here[0]?.block;
  const timing = block && (yield* timingOf(context));
  if (!timing) return undefined;
  const events = eventsOf(yield* timing.block(block));
  const stall = stallsOf(events).find(({ instruction, cycles }) => cycles > 0 && here.includes(instruction));
  if (!stall) return undefined;
  const canMove = (each: MachineInstr): boolean => !isBundled(each) && hasOwnLine(fn, each);
  const hoists = hoistsFor(stall, events, new DependenceGraph(block, context), canMove);

  const { source } = document;
  const copy = document.fork();
  // What the user chose not to see must still hold a move back.
  copy.settings = { ...document.settings, only: [], severity: {} };
  const position = document.outline.functions.indexOf(placed);
  const before = yield* scoreOf(document, position, block.index);
  const timed = [];
  for (const hoist of hoists.slice(0, Math.max(FEWEST_CANDIDATES, INSTRUCTIONS_TO_TIME / fn.instructions.length))) {
    yield;
    const edits = source.placeEdits(editsOf(fn, hoist), placed.start);
    copy.source = source.applyEdits(edits);
    timed.push({ hoist, edits, edited: copy.source, ...(yield* scoreOf(copy, position, block.index)) });
  }
  const gains = timed
    .filter(({ cycles, waves }) => cycles < before.cycles && waves.every((count, gpu) => count >= before.waves[gpu]!))
    .sort(
      (a, b) =>
        a.cycles - b.cycles ||
        a.hoist.moved.length - b.hoist.moved.length ||
        b.hoist.anchor.index - a.hoist.anchor.index,
    );
  // The graph knows nothing of hazards, which a move in finished code can expose.
  const baseline = new Baseline(source);
  let best: (typeof gains)[number] | undefined;
  for (let at = 0; !best && at < Math.min(gains.length, MOST_DIFFS); at++) {
    copy.source = gains[at]!.edited;
    if ((yield* baseline.diffInSteps(copy)).length === 0) best = gains[at];
  }
  if (!best) return undefined;
  const { moved, anchor } = best.hoist;
  const what = moved.length === 1 ? moved[0]!.operation.opcodeWord.text : `${moved.length} instructions`;
  const title = `Move ${what} above line ${placed.start + anchor.line + 1}: ${before.cycles} → ${best.cycles} cycles in the model`;
  return { title, edits: best.edits };
}

function* scoreOf(document: MirDocument, position: number, blockIndex: number): Steps<Score> {
  const placed = document.outline.functions[position]!;
  const context = document.contextOf(placed);
  const timing = (yield* timingOf(context))!;
  const block = context.fn.blocks[blockIndex]!;
  const waves: number[] = [];
  for (const each of contextsOf(document, placed)) {
    const { occupancy, maySpill } = yield* resourcesIn(document, placed, each);
    waves.push(maySpill ? 0 : (occupancy?.waves ?? 0));
  }
  return { cycles: ((yield* timing.loopThrough(block)) ?? (yield* timing.block(block))).cycles, waves };
}

function editsOf(fn: MachineFunction, { moved, anchor }: Hoist): TextEdit[] {
  const passed = anchor.block.instructions
    .slice(anchor.index, moved.at(-1)!.index)
    .filter((each) => !moved.includes(each));
  const ranges = moved.map(({ line }) => ({ first: firstCommentAbove(fn, line), last: line }));
  return moveLines(fn, ranges, firstCommentAbove(fn, anchor.line), [...moved, ...passed]);
}

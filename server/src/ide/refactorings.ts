// Rewrites of one function that no finding asks for. Their edits count lines within the function.
import { isTerminator } from '../analysis/block-end.ts';
import { recomputeLiveIns, recomputeSuccessors } from '../fixes/recompute.ts';
import { replaceSpan } from '../frontend/mir/lines.ts';
import { canSplitEdges, splitEdges } from '../fixes/split-edge.ts';
import { encodeImmediate } from '../target/immediates/index.ts';
import type { TextEdit } from '../text/source.ts';
import type { MirDocument } from '../workspace/document.ts';
import { spanAt, type Cursor } from './cursor.ts';
import { mentionsOfKind, type Mention } from './mentions.ts';
import { ReservedRegisters } from '../analysis/reserved-registers.ts';
import { forEachInSteps, type Steps } from '../support/in-steps.ts';

export interface Refactoring {
  readonly title: string;
  readonly edits: () => readonly TextEdit[] | Steps<readonly TextEdit[]>;
}

const READABLE = /hwreg\s*\([^()]*\)|[a-z_]+\s*\(\s*\d+\s*\)(?:[\s,&]*[a-z_]+\s*\(\s*\d+\s*\))*/i;
const MOST_EDGES = 10;

/** `S_WAITCNT lgkmcnt(0)` becomes `S_WAITCNT 49279`. GPUs that encode it differently each get their own. */
export function encodings({ context, line, instruction }: Cursor): Refactoring[] {
  const { opcode } = instruction?.operation.partial ?? {};
  const code = instruction?.operation.text.slice(0, 500).split(';', 1)[0];
  const found = opcode && context.hasGpu && READABLE.exec(code!);
  if (!found) return [];
  const span = { start: found.index, end: found.index + found[0].length };
  const gpuByValue = new Map<number, string>();
  for (const { target } of context.subtargets) {
    const value = encodeImmediate(target, opcode, opcode.operandIndex('simm16'), found[0]);
    if (value !== undefined && !gpuByValue.has(value)) gpuByValue.set(value, target.name);
  }
  return Array.from(gpuByValue, ([value, gpu]) => ({
    title: `Write ${value}, which is ${found[0]} on ${gpu}`,
    edits: () => [replaceSpan(line, span, String(value))],
  }));
}

/** Those of the block under the cursor, when that is on its label, its successors or a branch. */
export function edgeSplits({
  context: { fn, target },
  block,
  statement,
  instruction,
  operand,
  column,
}: Cursor): Refactoring[] {
  const isAtEdge =
    statement?.kind === 'label' || statement?.kind === 'successors' || (instruction && isTerminator(instruction));
  if (!block || !isAtEdge) return [];
  const named = statement?.kind === 'successors' ? spanAt(statement.entries, column)?.block : operand;
  return block.successors
    .filter(({ number }) => named?.kind !== 'block' || named.number === number)
    .slice(0, MOST_EDGES)
    .filter((join) => canSplitEdges(fn, [block], join))
    .map((join) => ({
      title: `Split the edge from ${block.name} to ${join.name}`,
      edits: () => splitEdges(fn, target, [block], join),
    }));
}

export function functionRewrites(document: MirDocument, { context, placed }: Cursor): Refactoring[] {
  const { fn } = context;
  function* renumbering(kind: 'virtual' | 'block'): Steps<TextEdit[]> {
    const mentions = yield* mentionsOfKind(document, placed, kind);
    const numbers = new Map<string, string>();
    const assign = ({ text }: Mention): void => {
      if (!numbers.has(text) && /^\d+$/.test(text)) numbers.set(text, String(numbers.size));
    };
    // Registers go by their first mention in the body, as llc numbers them, and blocks by their labels.
    const isLeading = ({ isDefinition, place }: Mention): boolean =>
      kind === 'block' ? isDefinition : place === 'body';
    yield* forEachInSteps(mentions, (each) => isLeading(each) && assign(each));
    yield* forEachInSteps(mentions, assign);
    const edits: TextEdit[] = [];
    yield* forEachInSteps(mentions, ({ line: fileLine, bare, text, place }) => {
      const [line, number] = [fileLine - placed.start, numbers.get(text) ?? text];
      if (number === text) return;
      // One edit for a line of the body halves the answer, which is encoded in one piece.
      const last = place === 'body' && edits.at(-1)?.range.start.line === line ? edits.pop() : undefined;
      const lead = last ? last.newText + placed.unit.text.lines[line]!.slice(last.range.end.character, bare.start) : '';
      edits.push(replaceSpan(line, { start: last?.range.start.character ?? bare.start, end: bare.end }, lead + number));
    });
    return edits;
  }
  // A broken line hides edges and reads.
  const isWhole = fn.blocks.length > 0 && fn.errors.length === 0;
  return [
    fn.hasVirtualRegisters && { title: 'Renumber the virtual registers', edits: () => renumbering('virtual') },
    fn.blocks.some(({ number, index }) => number !== index) &&
      isWhole && { title: 'Renumber the blocks', edits: () => renumbering('block') },
    isWhole && {
      title: 'Recompute the liveins',
      edits: () =>
        recomputeLiveIns(fn, new ReservedRegisters(context.fn.info, context.target, context.ir, context.hasGpu)),
    },
    isWhole && { title: 'Recompute the successors', edits: () => recomputeSuccessors(fn) },
  ].filter((each) => each !== false);
}

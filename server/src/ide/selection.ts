import { isRegisterOperand } from '../mir/operand.ts';
import { comparePositions, rangeOn, type Position, type Range, type Span } from '../text/source.ts';
import type { MirDocument } from '../workspace/document.ts';
import { cursorAt, partAt, spanAt, type Cursor } from './cursor.ts';
import { moduleOf, namesAt } from './mentions.ts';
import { moduleSymbol, rangeOfLines } from './symbols.ts';
import { asMir } from '../frontend/mir/mir-function.ts';

/** From the word at the position out to the file. Each holds the one before it and is larger. */
export function selectionRanges(document: MirDocument, { line, character }: Position): Range[] {
  const { lines } = document.source;
  const text = lines[line];
  if (text === undefined) return [rangeOfLines(document, 0, lines.length - 1)];
  const position = { line, character: Math.min(character, text.length) };
  const cursor = cursorAt(document, position);
  const words = Array.from(text.matchAll(/[$%@]?[\w-]+/g), ({ index, 0: word }) => ({
    start: index,
    end: index + word.length,
  }));
  const spans = [
    spanAt(words, position.character),
    ...namesAt(document, position)
      .map(({ mention }) => mention)
      .reverse(),
    ...(cursor ? spansWithinStatement(cursor) : []),
    { start: Math.max(0, text.search(/\S/)), end: text.length },
  ];
  const module = !cursor && moduleOf(document) ? moduleSymbol(document)! : undefined;
  const candidates = [
    ...spans.flatMap((span) => (span ? [rangeOn(line, span)] : [])),
    ...(cursor
      ? linesAround(cursor).map(([first, last]) =>
          rangeOfLines(document, cursor.placed.start + first, cursor.placed.start + last),
        )
      : []),
    ...(module ? [...module.children, module].map(({ range }) => range) : []),
    rangeOfLines(document, 0, lines.length - 1),
  ];
  const chain: Range[] = [];
  for (const range of candidates) {
    const inner = chain.at(-1) ?? { start: position, end: position };
    const [before, after] = [comparePositions(range.start, inner.start), comparePositions(inner.end, range.end)];
    if (before <= 0 && after <= 0 && (before < 0 || after < 0 || chain.length === 0)) chain.push(range);
  }
  return chain;
}

function spansWithinStatement({ statement, operand, column }: Cursor): (Span | undefined)[] {
  if (statement?.kind === 'liveins' || statement?.kind === 'successors')
    return [spanAt<Span>(statement.entries, column), statement];
  if (statement?.kind !== 'operation') return [statement];
  const withoutFlags = isRegisterOperand(operand) ? operand.bareSpan : undefined;
  return [withoutFlags, operand, partAt(statement, statement.memory, column), statement].map(
    (part) => part && statement.spanOf(part),
  );
}

/** The first and last lines of the bundle, the block, the body or the header's key, and the function. */
function linesAround({ context: { fn }, instruction, block, line }: Cursor): [number, number][] {
  const around: [number, number][] = [];
  const header = instruction?.bundle ?? instruction;
  const bundleEnd = header && fn.bundleEnds.get(header);
  if (bundleEnd !== undefined) around.push([header!.line, bundleEnd]);
  if (block) around.push([block.line, block.lastLine], [fn.blocks[0]!.line, fn.blocks.at(-1)!.lastLine]);
  else if (line < asMir(fn).body.key) {
    const keys = asMir(fn).header.entries.map(({ key }) => key.range.start.line);
    const next = Math.min(keys.find((key) => key > line) ?? Infinity, asMir(fn).body.key);
    around.push([keys.findLast((key) => key <= line) ?? 0, next - 1]);
  }
  return [...around, [0, fn.lines.length - 1]];
}

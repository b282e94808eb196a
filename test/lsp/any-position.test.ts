import assert from 'node:assert/strict';
import { DEFAULT_EDITOR_SETTINGS } from '@amdgpu-mir/shared';
import fc from 'fast-check';
import { functionLens, lensPlacesOf, loopLens, peakOf } from '../../server/src/ide/cost.ts';
import { foldsOfAssemblyFunction } from '../../server/src/ide/assembly/structure.ts';
import { assemblyOf } from '../../server/src/ide/cursor.ts';
import { foldsOfFunction, foldsOutsideFunctions } from '../../server/src/ide/folding.ts';
import { hover } from '../../server/src/ide/hover/index.ts';
import { inlayHints } from '../../server/src/ide/inlay-hints.ts';
import { findDefinitions, findHighlights, findReferences } from '../../server/src/ide/navigation.ts';
import { prepareRename, rename } from '../../server/src/ide/rename.ts';
import { selectionRanges } from '../../server/src/ide/selection.ts';
import { semanticTokens } from '../../server/src/ide/semantic-tokens.ts';
import { functionWithBlocks, matchingSymbols, moduleSymbol } from '../../server/src/ide/symbols.ts';
import { readExamples } from '../fixtures/format.mjs';
import { comparePositions, rangeOn } from '../../server/src/text/source.ts';
import { finish } from '../../server/src/workspace/steps.ts';
import { open } from '../support/analyse.ts';
import { NAMED } from './reading.ts';

const EVERY_HINT = {
  ...DEFAULT_EDITOR_SETTINGS.inlayHints,
  operandNames: 'all',
  registerTuples: true,
  registerPressure: true,
} as const;
const WHOLE = { start: 0, end: Infinity };
const EXAMPLES = Object.values(readExamples()).map(({ text }) => text);
const PIECES = [
  '',
  '\n',
  '%',
  '$',
  '@',
  '"',
  '{',
  '}',
  ',',
  ' = ',
  '/*',
  '*/',
  ';',
  ':',
  '---\n',
  '...\n',
  '%bb.',
  'bb.1:',
  '-1',
  '😀',
  '\r',
  '99999999999999999999',
];

const mutated = fc
  .tuple(
    fc.oneof(fc.constant(NAMED), fc.constantFrom(...EXAMPLES)),
    fc.array(fc.tuple(fc.nat(), fc.constantFrom(0, 0, 1, 5, 40, 9999), fc.constantFrom(...PIECES)), { maxLength: 3 }),
  )
  .map(([text, edits]) =>
    edits.reduce(
      (old, [at, length, piece]) =>
        old.slice(0, at % (old.length + 1)) + piece + old.slice((at % (old.length + 1)) + length),
      text,
    ),
  );

/** Everything in an answer that has the shape of a range. */
function rangesIn(value) {
  if (typeof value !== 'object' || value === null) return [];
  return value.start?.line === undefined ? Object.values(value).flatMap(rangesIn) : [value];
}

function checkEverywhere(text: string, stride: number) {
  const document = open(text);
  const { lines } = document.source;
  const symbols = [
    moduleSymbol(document) ?? [],
    document.outline.functions.map((placed) => functionWithBlocks(document, placed)),
  ].flat();
  const answers: unknown[] = [symbols, matchingSymbols(document, '')];
  const folds = foldsOutsideFunctions(document);
  for (const placed of document.outline.functions) {
    folds.push(...(assemblyOf(document) ? foldsOfAssemblyFunction : foldsOfFunction)(document, placed));
    const tokens = semanticTokens(document, placed, WHOLE).map(({ line, span }) => rangeOn(line, span));
    assert.ok(
      tokens.every((token, index) => index === 0 || comparePositions(tokens[index - 1]!.end, token.start) <= 0),
    );
    const hints = finish(inlayHints(document, placed, WHOLE, EVERY_HINT)).map(({ position }) => ({
      start: position,
      end: position,
    }));
    const lenses = lensPlacesOf(document, placed).map(({ range, header }) => ({
      range,
      title: header === undefined ? finish(functionLens(document, placed)) : finish(loopLens(document, placed, header)),
    }));
    answers.push(tokens, hints, lenses, peakOf(document, placed));
  }
  assert.ok(folds.every(({ first, last }) => first >= 0 && first < last && last < lines.length));
  // VS Code drops the whole outline for one symbol whose name lies outside it.
  for (const { range, nameRange } of symbols.flatMap((symbol) => [symbol, ...symbol.children])) {
    assert.ok(comparePositions(range.start, nameRange.start) <= 0 && comparePositions(nameRange.end, range.end) <= 0);
  }
  for (let line = 0; line <= lines.length; line++) {
    for (let character = line % stride; character <= (lines[line]?.length ?? 0) + 1; character += stride) {
      const asks = [hover, findDefinitions, findReferences, findHighlights, prepareRename, selectionRanges];
      answers.push(
        asks.map((ask) => ask(document, { line, character })),
        rename(document, { line, character }, 'fresh'),
      );
    }
  }
  for (const { start, end } of rangesIn(answers)) {
    const isInside = ({ line, character }) => character >= 0 && character <= (lines[line]?.length ?? -1);
    assert.ok(isInside(start) && isInside(end) && comparePositions(start, end) <= 0, JSON.stringify({ start, end }));
  }
}

describe('the editor features', () => {
  it('answer at any position of a damaged file, with ranges inside the text', () => {
    fc.assert(
      fc.property(mutated, (text) => checkEverywhere(text, 9)),
      { seed: 1, numRuns: 60 },
    );
  });
});

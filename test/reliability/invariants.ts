// What must hold for any text at all.
import assert from 'node:assert/strict';
import {
  GET_ASSEMBLY,
  GET_ASSUMPTIONS,
  GET_GRAPH,
  GET_MOVE,
  GET_TIMELINE,
  PASS_REQUESTS,
  REORDER_COMMANDS,
  SET_BASELINE,
} from '@amdgpu-mir/shared';
import { comparePositions } from '../../server/src/text/source.ts';
import { open } from '../support/analyse.ts';
import type { Client } from '../support/lsp.ts';
import type { Random } from './inputs.ts';

/** Finds every range in a value, however deep. */
function assertRangesInside(value, lines: readonly string[], what: string) {
  if (typeof value !== 'object' || value === null) return;
  if (typeof value.line === 'number' && typeof value.character === 'number') {
    const isInside = value.character >= 0 && value.character <= (lines[value.line]?.length ?? -1);
    assert.ok(isInside, `${what}: ${value.line}:${value.character} is outside the text`);
  }
  if (value.start?.line !== undefined)
    assert.ok(comparePositions(value.start, value.end) <= 0, `${what}: a range runs backwards`);
  for (const inner of Object.values(value)) assertRangesInside(inner, lines, what);
}

export function assertAnalysable(text: string) {
  const document = open(text);
  const { lines } = document.source;
  for (const { code, message, range, related, fixes } of document.diagnostics()) {
    assert.notEqual(code, 'verify/internal-error', message);
    assert.doesNotMatch(message, /\[object Object]|\bNaN\b/, code);
    assertRangesInside([range, related], lines, code);
    for (const fix of fixes) {
      const edits = fix
        .edits()
        .toSorted(
          (a, b) => comparePositions(a.range.start, b.range.start) || comparePositions(a.range.end, b.range.end),
        );
      assertRangesInside(edits, lines, `${code}: ${fix.title}`);
      const overlaps = edits.some(
        (edit, index) => index > 0 && comparePositions(edit.range.start, edits[index - 1].range.end) < 0,
      );
      assert.ok(!overlaps, `${code}: ${fix.title}: its edits overlap`);
    }
  }
}

const AT_A_POSITION = [
  'hover',
  'definition',
  'references',
  'documentHighlight',
  'prepareRename',
  'rename',
  'completion',
  'signatureHelp',
  'onTypeFormatting',
];
const OVER_A_RANGE = ['inlayHint', 'semanticTokens/range', 'codeAction', 'selectionRange'];
const OF_THE_FILE = ['diagnostic', 'documentSymbol', 'foldingRange', 'semanticTokens/full', 'codeLens'];
const AT_A_LINE = [GET_ASSEMBLY, GET_ASSUMPTIONS, GET_GRAPH, GET_TIMELINE, ...Object.values(PASS_REQUESTS)];
const RESOLVED = { codeAction: 'codeAction/resolve', codeLens: 'codeLens/resolve' };
/** The protocol's code for a request that is valid but cannot be met, such as a rename of nothing. */
const REQUEST_FAILED = -32803;

/** Sends every request, at random positions in and just past the text. */
export async function assertServable(client: Client, text: string, random: Random) {
  const lines = text.split(/\r\n?|\n/);
  const somewhere = () => {
    const line = random.below(lines.length + 1);
    return { line, character: random.below((lines[line]?.length ?? 0) + 2) };
  };
  const unlessRefused = (error) => (error.code === REQUEST_FAILED ? null : Promise.reject(error));
  const file = client.open(text);
  const ask = async (method: string) => {
    const [start, end] = [somewhere(), somewhere()].sort(comparePositions);
    const context = { includeDeclaration: true, diagnostics: [], triggerKind: 1 };
    const params = { position: somewhere(), range: { start, end }, positions: [somewhere()], newName: '7', context };
    const answer = await file.request(`textDocument/${method}`, params).catch(unlessRefused);
    const resolved =
      answer?.length &&
      RESOLVED[method] &&
      (await client.request(RESOLVED[method], random.pick(answer)).catch(unlessRefused));
    // These two echo the position that they were asked about.
    const isEcho = ['selectionRange', 'codeAction'].includes(method);
    assertRangesInside([isEcho ? null : answer, resolved?.edit], lines, method);
  };
  const { uri } = file;
  const execute = (command: string) =>
    client.request('workspace/executeCommand', { command, arguments: [uri, somewhere().line] });
  const move = async (direction: string) => {
    const start = somewhere();
    const answer = await client.request(GET_MOVE, { uri, selection: { start, end: start }, direction });
    assertRangesInside(answer?.edits, lines, GET_MOVE);
  };
  await Promise.all([
    ...[...AT_A_POSITION, ...OVER_A_RANGE, ...OF_THE_FILE].map(ask),
    ...AT_A_LINE.map((method) => client.request(method, { uri, line: somewhere().line })),
    ...['up', 'down'].map(move),
    execute(REORDER_COMMANDS.reach),
    client.request('workspace/symbol', { query: '' }),
  ]);
  // With a baseline that lacks a line, the diagnostics include those of `diff`.
  client.notify(SET_BASELINE, { uri, text: lines.toSpliced(somewhere().line, 1).join('\n') });
  await ask('diagnostic');
  file.close();
  client.received.length = 0;
}

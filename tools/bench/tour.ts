// Takes a server through all that an editor does with one file. The benchmarks differ in what they measure of each step.
import { readFileSync } from 'node:fs';
import { editKinds } from '../../test/conformance/lib/edit-kinds.mjs';
import { range, startServer } from '../../test/conformance/lib/server.mjs';
import { FULL_CAPABILITIES } from '../../test/support/lsp.ts';

export type Server = Awaited<ReturnType<typeof startServer>>;
export type Measure = (name: string, action: () => Promise<unknown>, server: Server) => Promise<unknown>;

const VISIBLE_LINES = 60;
const REQUEST_FAILED = -32803;
/** One of MIR, of a dump or of assembly, with a register as its first operand or its result. */
const INSTRUCTION = /^(?:\w+\t)?\s+(?:(?:\w+ )*[$%]\S+ = (?:\w+ )*V_|v_\w+ v)/;

/** The main thread's. Unlike the time on the clock, it does not grow with the machine's load. */
export const cpuMilliseconds = ({ pid }: Server) =>
  Number(readFileSync(`/proc/${pid}/schedstat`, 'utf8').split(' ')[0]) / 1e6;

/** The protocol has a server refuse this at once. */
export const ping = ({ request }: Server) => request('$/ping', {}).catch(() => undefined);

export async function tour(path: string, measure: Measure) {
  const text = readFileSync(path, 'utf8');
  const lines = text.split('\n');
  const server = await startServer(path, FULL_CAPABILITIES);
  const { uri, request } = server;
  const textDocument = { uri };
  const step = (name: string, action: () => Promise<unknown>) => measure(name, action, server);
  const diagnose = () => request('textDocument/diagnostic', { textDocument });
  const { line, edits } = placesIn(lines);
  const column = lines[line]!.search(/[$%]| v/) + 1;
  const position = { line, character: column };
  const screen = range(line, 0, line + VISIBLE_LINES, 0);
  const whole = range(0, 0, lines.length, 0);

  const ask = (name: string, method: string, params = {}) =>
    step(name, () => request(method, { textDocument, uri, line, position, ...params }).catch(unlessRefused));
  const actions = (context: object) =>
    request('textDocument/codeAction', {
      textDocument,
      range: range(line, column),
      context: { diagnostics: [], ...context },
    });
  const resolveAll = async (only: string, title = /./) => {
    for (const action of await actions({ only: [only] }))
      if (title.test(action.title)) await request('codeAction/resolve', action);
  };
  const editAll = async (prefix: string) => {
    for (const [kind, at, count, replacement] of edits)
      await step(`${prefix}: ${kind}`, async () => {
        server.replaceLines(at, count, replacement);
        await diagnose();
        server.replaceLines(at, replacement.length, lines.slice(at, at + count));
        await diagnose();
      });
  };

  await step('open: the message', () => (server.open(text), ping(server)));
  // An editor asks for these at once, before the file is checked.
  await step('open: first answers', () =>
    Promise.all([
      diagnose(),
      request('textDocument/semanticTokens/range', { textDocument, range: screen }),
      request('amdgpuMir/assumptions', { uri, line }),
      actions({ triggerKind: 2 }),
    ]),
  );
  await ask('hover', 'textDocument/hover');
  await ask('completion', 'textDocument/completion');
  await ask('signature', 'textDocument/signatureHelp');
  await ask('definition', 'textDocument/definition');
  await ask('highlights', 'textDocument/documentHighlight');
  await ask('references', 'textDocument/references', { context: { includeDeclaration: true } });
  await ask('rename', 'textDocument/rename', { newName: lines[line]![column - 1] === '%' ? 'renamed' : 'vgpr200' });
  await ask('selection', 'textDocument/selectionRange', { positions: [position] });
  await ask('folding', 'textDocument/foldingRange');
  await ask('symbols', 'textDocument/documentSymbol');
  await ask('workspace symbols', 'workspace/symbol', { query: 'f' });
  // The function's lens assigns registers at any size. Inlay hints do so only for a short function, so they come later.
  await step('lenses', async () => {
    const lenses = await request('textDocument/codeLens', { textDocument });
    const above = lenses.filter((each) => each.range.start.line <= line);
    const ofFunction = above.findLast(({ data }) => data.header === undefined);
    for (const lens of new Set([ofFunction, ...above.slice(-2)])) if (lens) await request('codeLens/resolve', lens);
  });
  await ask('inlay hints, screen', 'textDocument/inlayHint', { range: screen });
  await ask('inlay hints, file', 'textDocument/inlayHint', { range: whole });
  await ask('semantic tokens, file', 'textDocument/semanticTokens/full');
  await ask('graph', 'amdgpuMir/graph');
  await ask('timeline', 'amdgpuMir/timeline');
  await ask('assembly view', 'amdgpuMir/assembly');
  for (const name of ['passDiff', 'introducedBy', 'removedBy', 'extractDump']) await ask(name, `amdgpuMir/${name}`);
  await ask('move', 'amdgpuMir/move', { selection: range(line, 0), direction: 'down' });
  await ask('reach', 'workspace/executeCommand', { command: 'amdgpuMir.reorder.reach', arguments: [uri, line] });
  await step('code actions', () => actions({ triggerKind: 1 }));
  await step('rewrites', () => resolveAll('refactor.rewrite', /^(?!.*CHECK)/));
  await step('CHECK lines', () => resolveAll('refactor.rewrite', /CHECK/));
  await step('fix all', () => resolveAll('source.fixAll'));
  await editAll('edit');
  await ask('pin', 'workspace/executeCommand', { command: 'amdgpuMir.reorder.pin', arguments: [uri] });
  await editAll('pinned edit');
  server.stop();
}

/** A refusal, as of a rename of a physical register, is an answer too. */
function unlessRefused(error: { code: number }) {
  if (error.code !== REQUEST_FAILED) throw error;
}

/** An instruction in the middle of the largest function, or else of the file, and one edit of each kind. */
function placesIn(lines: readonly string[]) {
  const middle = (places: readonly number[]) => places[places.length >> 1]!;
  const isMir = lines.some((line) => line.startsWith('body:'));
  const { body, kinds } = isMir ? editKinds(lines) : { body: { start: 0, end: lines.length }, kinds: undefined };
  const line = middle(
    lines.flatMap((text, at) => (at >= body.start && at < body.end && INSTRUCTION.test(text) ? at : [])),
  );
  const ofAnyText = {
    'delete-line': [[line], () => [1, []]],
    'swap-lines': [[line], () => [2, [lines[line + 1], lines[line]]]],
  };
  const edits = Object.entries(kinds ?? ofAnyText)
    .filter(([, [places]]) => places.length > 0)
    .map(([kind, [places, change]]) => [kind, middle(places), ...change(middle(places))]);
  return { line, edits: edits as [kind: string, line: number, count: number, replacement: string[]][] };
}

// The server's handlers, in this process. By its clock every step ends a slice, and the test acts between two.
import assert from 'node:assert/strict';
import { mock } from 'node:test';
import { CancellationTokenSource, LSPErrorCodes } from 'vscode-languageserver';
import { FEATURES } from '../../server/src/lsp/features/index.ts';
import { OpenDocument } from '../../server/src/lsp/open-document.ts';
import { LineReader } from '../../server/src/frontend/mir/line-reader.ts';
import { SHAPES } from '../../tools/bench/inputs.ts';
import { releases } from '../support/isa.ts';
import { FULL_CAPABILITIES, rangeOf } from '../support/lsp.ts';

const TEXT = SHAPES['finished-instructions.mir'](12);
const [uri, line] = ['file:///steps.mir', 20];
const position = { line, character: 18 };
const PARAMS = {
  textDocument: { uri },
  uri,
  line,
  position,
  positions: [position],
  range: rangeOf(line, 0, line + 60, 0),
  selection: rangeOf(line, 0),
  direction: 'down',
  context: {},
  query: '',
};

/** Asks by the handler's name. `between` is called after each slice, with its number. */
function ask(name: string, text: string, between: (turn, document, source) => void = () => {}) {
  const handlers = new Map();
  const recorder = (path: string) =>
    new Proxy(() => {}, {
      get: (_, key: string) => recorder(path ? `${path}.${key}` : key),
      apply(_, __, args) {
        handlers.set(args.length > 1 ? args[0] : path, args.at(-1));
        return Promise.resolve();
      },
    });
  const [document, source] = [new OpenDocument(uri, 1, text, releases), new CancellationTokenSource()];
  const ignore = () => {};
  let turn = 0;
  const session = {
    connection: recorder(''),
    client: { capabilities: FULL_CAPABILITIES },
    documents: { get: async () => document, onDidEdit: ignore, onDidClose: ignore, onDidRefresh: ignore },
    features: FEATURES,
    host: { nextTurn: async () => between(++turn, document, source) },
  };
  for (const feature of FEATURES) feature.register?.(session);
  return handlers.get(name)(PARAMS, source.token);
}

const deleteWait = (document) => {
  const at = document.mir.source.lines.findIndex((text) => text.includes('S_WAITCNT'));
  document.update([{ range: rangeOf(at, 0, at + 1, 0), text: '' }], 2);
};

describe('between two slices', () => {
  let clock;
  beforeEach(() => {
    let time = 0;
    clock = mock.method(performance, 'now', () => (time += 100));
  });
  afterEach(() => clock.mock.restore());

  for (const name of [
    ...'Hover Completion SignatureHelp Definition References DocumentHighlight PrepareRename RenameRequest'.split(' '),
    ...'SelectionRanges FoldingRanges DocumentSymbol CodeLens CodeAction DocumentOnTypeFormatting'.split(' '),
  ]
    .map((each) => `on${each}`)
    .concat(['inlayHint.on', 'semanticTokens.on', 'semanticTokens.onRange'].map((each) => `languages.${each}`))
    .concat(['graph', 'assumptions', 'timeline', 'assembly', 'move', 'passDiff'].map((each) => `amdgpuMir/${each}`))) {
    it(`${name} stops when it is cancelled, and when an edit supersedes it`, async () => {
      for (const [stop, code] of [
        [(_, source) => source.cancel(), LSPErrorCodes.RequestCancelled],
        [deleteWait, LSPErrorCodes.ContentModified],
      ]) {
        const reads = mock.method(LineReader.prototype, 'read');
        let [turns, count] = [0, 0];
        const answer = ask(name, TEXT, (turn, document, source) => {
          turns = turn;
          if (turn === 5) stop(document, source);
          if (turn === 5) count = reads.mock.callCount();
        });
        await assert.rejects(answer, { code }).finally(() => reads.mock.restore());
        assert.ok(count > 0 && count < TEXT.split('\n').length);
        assert.deepEqual([turns, reads.mock.callCount()], [5, count]);
      }
    });
  }

  it('an edit makes the diagnostics those of the new text', async () => {
    const name = 'languages.diagnostics.on';
    let [last, edited] = [0, ''];
    const before = await ask(name, TEXT, (turn) => (last = turn));
    const answers = [];
    for (const share of [0.02, 0.4, 0.8, 0.9, 1]) {
      const { items } = await ask(name, TEXT, (turn, document) => {
        if (turn !== Math.ceil(share * last)) return;
        deleteWait(document);
        edited = document.text;
      });
      answers.push(items);
    }
    const { items } = await ask(name, edited);
    assert.notDeepEqual(items, before.items);
    for (const each of answers) assert.deepEqual(each, items);
  });
});

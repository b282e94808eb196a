import assert from 'node:assert/strict';
import fc from 'fast-check';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { OpenDocument } from '../../server/src/lsp/open-document.ts';
import { SourceText } from '../../server/src/text/source.ts';
import { EditLog } from '../../server/src/workspace/edit-log.ts';
import { isa } from '../support/isa.ts';

const SEEDED = { seed: 22, numRuns: 2000 };
const textOf = (...pieces: string[]) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((list) => list.join(''));
const documentOf = (text: string) => TextDocument.create('', '', 0, text);

describe('incremental sync', () => {
  it('agrees with the whole-text reference on any line ends and positions', () => {
    const text = textOf('a', 'bc', '😀', '\n', '\r\n', '\r');
    const position = fc.record({ line: fc.nat(8), character: fc.nat(5) });
    const change = fc.record({ range: fc.record({ start: position, end: position }), text });
    const property = fc.property(text, fc.array(fc.oneof(change, change, fc.record({ text }))), (first, changes) => {
      const document = new OpenDocument('', 1, first, isa);
      let expected = first;
      for (const each of changes) {
        document.update([each], 2);
        expected = TextDocument.update(documentOf(expected), [each], 1).getText();
        assert.deepEqual(document.mir.source.lines, expected.split(/\r\n?|\n/));
        assert.equal(document.mir.source.toString(), expected);
        assert.equal(document.size, expected.length);
      }
    });
    fc.assert(property, SEEDED);
  });
});

describe('an edit log', () => {
  it('turns any rounds of edits into one with the same result', () => {
    const text = textOf('a', 'bc', '\n', '\n');
    const round = fc.array(fc.tuple(fc.nat(4), fc.nat(3), text), { maxLength: 4 });
    const property = fc.property(text, fc.array(round, { maxLength: 4 }), (first, rounds) => {
      let source = SourceText.of(first);
      const log = new EditLog(source);
      for (const steps of rounds) {
        const document = documentOf(source.toString());
        let offset = 0;
        const edits = steps.map(([gap, length, newText]) => ({
          range: { start: document.positionAt((offset += gap)), end: document.positionAt((offset += length)) },
          newText,
        }));
        log.record(edits);
        source = source.applyEdits(edits);
      }
      assert.equal(TextDocument.applyEdits(documentOf(first), log.editsTo(source)), source.toString());
    });
    fc.assert(property, SEEDED);
  });
});

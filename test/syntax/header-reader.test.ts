import assert from 'node:assert/strict';
import fc from 'fast-check';
import { findBody } from '../../server/src/frontend/mir/body-extent.ts';
import { readHeader } from '../../server/src/frontend/mir/header-reader.ts';
import { parseYaml } from '../../server/src/frontend/mir/yaml.ts';

const HEADER = `name:            example
alignment:       4
registers:
  - { id: 0, class: vgpr_32, preferred-register: '', flags: [  ] }
  # A comment
  - { id: 117, class: vgpr_32, preferred-register: '', flags: [  ] }
  - id: 3
    class: sreg_32
liveins:
- { reg: '$vgpr0' }
- { reg: '$vgpr1' }
stack:
  - { id: 12, name: '', type: spill-slot, offset: 1024, size: 4,
      alignment: 4 }
machineFunctionInfo:
  ldsSize:         0

  wwmReservedRegs:
  - '$vgpr2'
  argumentInfo:
    dispatchPtr:     { reg: '$sgpr4_sgpr5' }
  occupancy:       8`;

/** A missing value has no place of its own. */
const dataOf = (node) =>
  node.kind === 'scalar'
    ? [node.value, node.value && node.range]
    : (node.items?.map(dataOf) ?? { entries: node.entries.map(({ key, value }) => [dataOf(key), dataOf(value)]) });

it('a first key that is indented alone is an error, as in llc', () => {
  const lines = ['---', ' name: example', 'alignment: 4'];
  assert.deepEqual(
    readHeader(lines, findBody(lines)).errors.map(({ range }) => range.start.line),
    [1],
  );
});

it('a header that is read row by row has the tree, or an error, exactly when the whole text has', () => {
  const edit = fc.record({
    at: fc.noBias(fc.nat(HEADER.length)),
    removes: fc.nat(2),
    adds: fc.constantFrom(
      '',
      '',
      ' ',
      '\t',
      '\n',
      '\n  ',
      '- ',
      ':',
      ': ',
      '#',
      '{',
      '}',
      '[',
      "'",
      '"',
      ',',
      '7',
      'x',
      '|',
    ),
  });
  const property = fc.property(fc.array(edit, { maxLength: 3 }), (edits) => {
    const text = edits.reduce(
      (old, { at, removes, adds }) => old.slice(0, at) + adds + old.slice(at + removes),
      HEADER,
    );
    const lines = text.split('\n');
    const header = readHeader(lines, findBody(lines));
    const { root } = parseYaml(text);
    // YAML allows keys that no function has, such as an empty one or one behind a row. They get an error either way.
    const hasOddKey = root?.kind === 'mapping' && root.entries.some(({ key }) => !/^\w+$/.test(key.value));
    fc.pre(!hasOddKey && !/^- .*\}.*:/m.test(text));
    assert.equal(header.errors.length === 0, root?.kind === 'mapping', text);
    if (root?.kind === 'mapping') assert.deepEqual(dataOf(header), dataOf(root), text);
  });
  fc.assert(property, { seed: 3, numRuns: Number(process.env.EDIT_RUNS ?? 1000) });
});

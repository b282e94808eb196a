import assert from 'node:assert/strict';
import { mir } from '../support/analyse.ts';
import { Client, rangeOf, type OpenFile } from '../support/lsp.ts';
import { at, NAMED, placeOf, textAt, useServer } from './reading.ts';

function tokensOf(client: Client, file: OpenFile, data: number[]) {
  const { tokenTypes, tokenModifiers } = client.capabilities.semanticTokensProvider.legend;
  const tokens: string[] = [];
  for (let [index, line, column] = [0, 0, 0]; index < data.length; index += 5) {
    const [lines, columns, length, type, bits] = data.slice(index, index + 5) as [
      number,
      number,
      number,
      number,
      number,
    ];
    [line, column] = [line + lines, lines > 0 ? columns : column + columns];
    const words = [tokenTypes[type], ...tokenModifiers.filter((_, bit) => (bits >> bit) & 1)];
    tokens.push(`${textAt(file, rangeOf(line, column, line, column + length))} ${words.join('.')}`);
  }
  return tokens;
}

describe("a file's structure", () => {
  const server = useServer();

  it('has semantic tokens for a range', async () => {
    const file = server.client.open(
      mir(
        'S_NOP 0\nundef %0.sub0:vreg_64 = nsw V_ADD_U32_e32 killed $sgpr0, $agpr1\n$vgpr0 = V_MFMA_F32_4X4X1F32_e64 1, $vg\nS_BRANCH %bb.0\nS_NOP 0',
        { mcpu: 'gfx1100' },
      ),
    );
    const { data } = await file.request('textDocument/semanticTokens/range', { range: rangeOf(6, 0, 8, 9) });
    // prettier-ignore
    assert.deepEqual(tokensOf(server.client, file, data), [
      'undef modifier', '%0 variable.modification.virtual', 'sub0 property', 'vreg_64 type', 'nsw modifier',
      'V_ADD_U32_e32 function.valu', 'killed modifier', '$sgpr0 variable.sgpr', '$agpr1 variable.agpr',
      '$vgpr0 variable.modification.vgpr', 'V_MFMA_F32_4X4X1F32_e64 function.deprecated.matrix', '1 number',
      'S_BRANCH function.control', '%bb.0 namespace',
    ]);
    assert.equal(server.client.capabilities.semanticTokensProvider.full, false);
  });

  it('has an outline of the IR, the functions and their blocks', async () => {
    const file = server.client.open(NAMED);
    const show = ({ name, detail, range, children }) => [
      `${name} ${range.start.line + 1}-${range.end.line + 1} ${detail}`.trim(),
      ...children.flatMap(show),
    ];
    assert.deepEqual((await file.request('textDocument/documentSymbol')).map(show), [
      ['LLVM IR 2-16', '@table 3-3', '@callee 4-6', '@caller 7-15'],
      ['callee 17-24 gfx900', 'bb.0 21-23 2 instructions'],
      ['caller 25-49 gfx900', 'bb.0.entry 38-42 3 instructions', 'bb.1.loop 44-48 3 instructions, loop header'],
    ]);
  });

  it('folds the IR, functions, lists, blocks, bundles and comments', async () => {
    const folds = async (text: string) =>
      (await server.client.open(text).request('textDocument/foldingRange'))
        .map(({ startLine, endLine, kind }) => `${startLine + 1}-${endLine + 1}${kind ?? ''}`)
        .join(' ');
    assert.equal(await folds(NAMED), '2-16 4-5 7-14 19-23 20-23 21-23 26-48 27-29 30-31 32-34 35-36 37-48 38-42 44-48');
    assert.equal(
      await folds(`# one\n${mir('; two\n; three\nBUNDLE {\nS_NOP 0\n}')}`),
      '1-2comment 4-11 5-11 6-11 7-8comment 9-10',
    );
  });

  it('widens a selection from the word to the file', async () => {
    const file = server.client.open(mir('bb.0:\nBUNDLE {\nS_NOP 0, implicit killed %0.sub1 ; why\n}\nS_NOP 1\nbb.1:'));
    const chain: string[] = [];
    const [first] = await file.request('textDocument/selectionRange', { positions: [file.positionOf('sub1', 1)] });
    for (let each = first; each; each = each.parent) {
      const { start, end } = each.range;
      chain.push(start.line === end.line ? textAt(file, each.range) : `${start.line + 1}-${end.line + 1}`);
    }
    const operand = 'implicit killed %0.sub1';
    assert.deepEqual(chain, [
      'sub1',
      '%0.sub1',
      operand,
      `S_NOP 0, ${operand}`,
      `S_NOP 0, ${operand} ; why`,
      '6-8',
      '5-9',
      '5-10',
      '2-11',
      '1-12',
    ]);
    const { result } = await server.ask('selectionRange', at(NAMED, '‸# RUN'), {
      positions: [{ line: 999, character: 0 }],
    });
    assert.equal(result.length, 1);
  });
});

describe('the structure, for a plain client', () => {
  const server = useServer({});

  it('has the semantic tokens of the whole file', async () => {
    const file = server.client.open(mir('liveins: $vgpr0\nS_WAITCNT 0'));
    assert.equal(server.client.capabilities.semanticTokensProvider.full, true);
    const { data } = await file.request('textDocument/semanticTokens/full');
    assert.deepEqual(tokensOf(server.client, file, data), [
      'bb.0 namespace.declaration',
      '$vgpr0 variable.vgpr',
      'S_WAITCNT function.wait',
      '0 number',
    ]);
    file.close();
  });

  it('has a flat outline', async () => {
    const file = server.client.open(mir('S_NOP 0'));
    const symbols = await file.request('textDocument/documentSymbol');
    assert.deepEqual(
      symbols.map(({ name, containerName }) => [name, containerName]),
      [
        ['example', undefined],
        ['bb.0', 'example'],
      ],
    );
    file.close();
  });

  it('finds symbols in the files that are open', async () => {
    const files = [server.client.open(NAMED), server.client.open(mir('S_NOP 0'))];
    const find = async (query: string) =>
      (await server.client.request('workspace/symbol', { query })).map(({ location }) =>
        placeOf(
          files.find(({ uri }) => uri === location.uri)!,
          location.range,
        ),
      );
    assert.deepEqual(await find('ALE'), ['19 callee', '26 caller', '3 @table', '3 example']);
    files[0]!.close();
    assert.deepEqual(await find(''), ['3 example']);
  });
});

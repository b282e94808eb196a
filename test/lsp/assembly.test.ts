import assert from 'node:assert/strict';
import { GET_ASSEMBLY, GET_GRAPH } from '@amdgpu-mir/shared';
import { inlayHints } from '../../server/src/ide/inlay-hints.ts';
import { finish } from '../../server/src/workspace/steps.ts';
import { mir, open } from '../support/analyse.ts';
import { at, placeOf, useServer } from './reading.ts';

const KERNEL = `\t.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
\t.set v_sum, 1
\t.macro twice reg
\tv_add_f32 \\reg, \\reg, \\reg
\t.endm
\t.globl sum
sum:
\tglobal_load_dword v[v_sum], v0, s[4:5]
\ts_waitcnt vmcnt(0)
.Lloop:
\tv_mov_b32 v2, v1
\ttwice v2
\tS_NOP 0
\ts_cbranch_scc0 .Lloop
\tglobal_store_dword v0, v2, s[4:5]
\ts_endpgm
`;
const INLINE = mir(
  'INLINEASM &"ds_read_b32 $0, $1\\0As_waitcnt lgkmcnt(0)", 1, 10, def $vgpr0, 9, $vgpr1\n$vgpr2 = V_MOV_B32_e32 $vgpr0, implicit $exec\n$vgpr3 = IMPLICIT_DEF',
  { mcpu: 'gfx942' },
);

describe('assembly in the editor', () => {
  const server = useServer();
  const hover = async (text: string, part: string) =>
    (await server.ask('hover', at(text, part))).result?.contents.value;
  const places = async (method: string, part: string) => {
    const { file, result } = await server.ask(method, at(KERNEL, part), { context: { includeDeclaration: true } });
    return result.map(({ range }) => placeOf(file, range));
  };
  const labels = async (typed: string) =>
    (await server.ask('completion', KERNEL.replace('S_NOP 0', `${typed}‸`))).result.items.map(({ label }) => label);

  it('has hovers on waits, registers, symbols, macros and labels', async () => {
    assert.match(
      await hover(KERNEL, 's_wait‸cnt'),
      /vmcnt\(0\)[^]*`v1` from `global_load_dword` on line 8.*`v_mov_b32` on line 11/,
    );
    assert.match(await hover(KERNEL, 'v2, v‸1'), /comes from\n- line 8.*`global_load_dword v\[v_sum\], v0, s\[4:5\]`/);
    assert.match(await hover(KERNEL, 'v[v_s‸um]'), /`v_sum`\*\* · 1 [^]*Line 2[^]*`v1`/);
    assert.match(await hover(KERNEL, 'tw‸ice v2'), /1 instruction:\n- `v_add_f32 v2, v2, v2`/);
    assert.match(await hover(KERNEL, 'scc0 .Ll‸oop'), /this block is its header/);
  });

  it('goes to definitions and references', async () => {
    assert.deepEqual(await places('definition', 'scc0 .Ll‸oop'), ['10 .Lloop']);
    assert.deepEqual(await places('definition', 'v[v_s‸um]'), ['2 v_sum']);
    assert.deepEqual(await places('definition', 'tw‸ice v2'), ['3 twice']);
    assert.deepEqual(await places('definition', 'v2, v‸1'), ['8 v[v_sum]']);
    assert.deepEqual(await places('references', '.set v_‸sum'), ['2 v_sum', '8 v_sum']);
  });

  it("completes the GPU's mnemonics, counters, modifiers and labels", async () => {
    assert.deepEqual(
      (await labels('s_wait')).filter((label) => label.startsWith('s_')),
      ['s_waitcnt'],
    );
    assert.deepEqual(await labels('s_branch '), ['sum', '.Lloop']);
    assert.ok((await labels('s_waitcnt ')).includes('lgkmcnt'));
    assert.deepEqual(await labels('ds_read_b32 v0, v1 ').then((all) => [all[0], all.at(-1)]), ['offset:', 'v_sum']);
  });

  it('has an outline, folds and a graph', async () => {
    const { file, result } = await server.ask('documentSymbol', `‸${KERNEL}`);
    assert.deepEqual(
      result.map(({ name, children }) => [name, ...children.map((each) => each.name)]),
      [['twice'], ['v_sum'], ['sum', '.Lloop']],
    );
    const folds = await file.request('textDocument/foldingRange');
    assert.deepEqual(
      folds.map(({ startLine, endLine }) => [startLine, endLine]),
      [
        [2, 3],
        [6, 15],
        [9, 15],
      ],
    );
    const graph = await file.request(GET_GRAPH, { uri: file.uri, line: 8 });
    assert.deepEqual(
      graph.blocks.map(({ label }) => label),
      ['sum', '.Lloop', 'line 15'],
    );
  });

  it('answers every request on every line, and offers nothing that is for MIR', async () => {
    const file = server.client.open(KERNEL);
    for (const [line, text] of KERNEL.split('\n').entries()) {
      const position = { line, character: Math.max(0, text.length - 1) };
      const range = { start: { line, character: 0 }, end: position };
      const ask = (method: string, params: object) => file.request(`textDocument/${method}`, params);
      for (const method of ['hover', 'completion', 'documentHighlight']) await ask(method, { position });
      await ask('selectionRange', { positions: [position] });
      assert.equal(await ask('signatureHelp', { position }), null);
      assert.deepEqual((await ask('semanticTokens/range', { range })).data, []);
      for (const { label } of await ask('inlayHint', { range })) assert.match(label, /^stall /);
      const actions = await ask('codeAction', { range, context: { diagnostics: [] } });
      assert.deepEqual(
        actions.filter(({ kind }) => kind === 'refactor.rewrite'),
        [],
      );
    }
  });

  it('has one pressure hint for a line, and a stall behind the counts', () => {
    const document = open(KERNEL.replace('\t.endm', '\ts_nop 0\n\t.endm'));
    const hintsOn = (line: number, settings) =>
      finish(inlayHints(document, document.outline.functions[0]!, { start: line, end: line + 1 }, settings)).map(
        ({ position }) => position.character,
      );
    assert.deepEqual(hintsOn(12, { registerPressure: true }), [1]);
    assert.deepEqual(hintsOn(15, { registerPressure: true }), [1]);
    assert.deepEqual(hintsOn(9, { stalls: true }), ['\ts_waitcnt vmcnt(0)'.length]);
  });

  it('has hovers within the string of an INLINEASM', async () => {
    assert.match(await hover(INLINE, 's_wait‸cnt'), /`v0` from `DS_READ_B32_gfx9`.*before `V_MOV_B32_e32`/);
    assert.match(await hover(INLINE, 'b32 ‸$0'), /^\*\*`v0`[^]*Operand `vdst`/);
    assert.match(await hover(INLINE, 'INLINE‸ASM'), /Assembly:\n- `ds_read_b32 v0, v1`\n- `s_waitcnt lgkmcnt\(0\)`/);
  });

  it('shows MIR as assembly', async () => {
    assert.match(await hover(INLINE, 'V_MOV‸_B32'), /Assembly: `v_mov_b32_e32 v2, v0`/);
    const file = server.client.open(INLINE);
    const { rows } = await file.request(GET_ASSEMBLY, { uri: file.uri, line: 0 });
    const first = INLINE.split('\n').findIndex((line) => line.includes('INLINEASM'));
    assert.deepEqual(
      rows.slice(3).map(({ text, line }) => `${line - first}${text}`),
      ['0\tds_read_b32 v0, v1', '0\ts_waitcnt lgkmcnt(0)', '1\tv_mov_b32_e32 v2, v0', '2\t; $vgpr3 = IMPLICIT_DEF'],
    );
  });
});

import assert from 'node:assert/strict';
import { mir } from '../support/analyse.ts';
import { DPP, WRITE } from '../support/samples.ts';
import { at, NAMED, textAt, useServer } from './reading.ts';

const MFMA =
  '$agpr0_agpr1_agpr2_agpr3 = V_MFMA_F32_4X4X1F32_e64 $vgpr0, $vgpr1, 0, 0, 0, 0, implicit $mode, implicit $exec';
const LOAD = '$vgpr0 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0, implicit $exec';
const OVERWRITE =
  '$vgpr0 = GLOBAL_LOAD_DWORD_SADDR $sgpr0_sgpr1, $vgpr1, 0, 0, implicit $exec\nS_WAITCNT_DEPCTR ‸65283\n$sgpr0 = S_MOV_B32 0';

describe('hover', () => {
  const server = useServer();
  const hover = async (text: string): Promise<string> => (await server.ask('hover', text)).result?.contents.value;
  const shows = async (text: string, ...parts: string[]) => {
    const markdown = await hover(text);
    for (const part of parts) assert.ok(markdown?.includes(part), `no '${part}' in:\n${markdown}`);
  };

  it('describes an opcode for the GPU', async () => {
    const text = at(mir(MFMA, { mcpu: 'gfx942' }), 'V_MF‸MA');
    await shows(
      text,
      'MFMA (VOP3)',
      '2 passes on gfx942',
      '| `vdst` | `areg_128_align2` | result |',
      '| `cbsz` | immediate |',
    );
    await shows(text, '`implicit $mode`, `implicit $exec`');
    assert.match(await hover(text), /GPUs: .*gfx9/);
    await shows(mir('S_DELAY‸_ALU 0'), 'GPUs: gfx11, gfx12');
    assert.match(
      await hover(text),
      /be the producer: .*`read-after-mfma-write`[^]*be the consumer: .*`mai-after-valu-write`/,
    );
    const { file, result } = await server.ask('hover', text);
    assert.equal(textAt(file, result.range), 'V_MFMA_F32_4X4X1F32_e64');
  });

  it('says that the GPU lacks an opcode, and claims nothing without a GPU', async () => {
    await shows(at(mir(MFMA, { mcpu: 'gfx1100' }), 'V_MF‸MA'), 'Not on gfx1100');
    assert.doesNotMatch(await hover(at(mir(MFMA, { mcpu: undefined }), 'V_MF‸MA')), /passes|Hazards|Not on/);
    await shows(mir('S_WAITCNT ‸49279', { mcpu: undefined }), 'depends on the GPU');
  });

  it('describes a half-typed instruction', async () => {
    await shows(mir('$vgpr0 = V_ADD‸_F32_e64 0, $vg'), '| `src0_modifiers` |');
    await shows(mir(`${WRITE}\n$vgpr0 = V_ADD_F32_e64 0, $vg‸pr1, `), 'Operand `src0`', 'line 6');
  });

  it('shows where each part of a tuple comes from', async () => {
    const body = `bb.0:\nliveins: $vgpr6_vgpr7\n$vgpr4_vgpr5 = IMPLICIT_DEF\nbb.1:\n$vgpr5 = COPY $vgpr0\nS_ENDPGM 0, implicit $vg‸pr4_vgpr5_vgpr6_vgpr7`;
    await shows(
      mir(body),
      '**`v[4:7]`** · `vreg_128`, 128 bits',
      "- `v[6:7]`: the function's entry\n- `v4`: line 7 in bb.0: `v[4:5] = IMPLICIT_DEF`\n- `v5`: line 9: `v5 = COPY v0`",
    );
  });

  it('shows the definitions of a virtual register that reach a use', async () => {
    const defs = 'undef %0.sub0:vreg_64 = COPY $vgpr0\n%0.sub1 = COPY $vgpr1\n%0.sub1 = COPY $vgpr2';
    const sources = async (use: string) =>
      (await hover(mir(`${defs}\nS_ENDPGM 0, implicit ${use}`))).match(/line \d+/g);
    assert.deepEqual(await sources('%‸0'), ['line 6', 'line 8']);
    assert.deepEqual(await sources('%0.s‸ub1'), ['line 8']);
    await shows(at(NAMED, 'DWORD %0, %‸1'), '**`%1`** · `vgpr_32`, 32 bits, 1 use', 'line 41 in bb.0');
  });

  it('describes a block', async () => {
    const body =
      'bb.0:\nbb.1:\nliveins: $sgpr0_sgpr1\nbb.2:\nS_CBRANCH_SCC1 %bb.1, implicit $scc\nbb.3:\nS_ENDPGM 0\nbb.4:';
    await shows(
      at(mir(body), '%b‸b.1'),
      'Predecessors: `bb.0`, `bb.2`',
      'dominator: `bb.0`',
      'is its header; depth 1',
      '`s[0:1]`',
    );
    await shows(at(mir(body), 'b‸b.2'), 'its header is `bb.1`');
    await shows(at(mir(body), 'b‸b.4'), 'unreachable');
  });

  it('says what a NOP protects', async () => {
    await shows(
      mir(`${WRITE}\nS_N‸OP 3\n${DPP}`),
      '**4 wait states**, of which gfx900 needs 2',
      'line 8 from `V_MOV_B32_e32` on line 6',
      'dpp-after-vgpr-write',
    );
    await shows(mir(`${WRITE}\nS_NOP ‸0\n${WRITE}`), 'No known hazard of gfx900 needs it');
  });

  it('says what a wait protects', async () => {
    await shows(
      mir(`${LOAD}\nS_WAITCNT ‸3952\n${DPP}`),
      '**`vmcnt(0)`**',
      '`v0` from `GLOBAL_LOAD_DWORD` on line 6: needs `vmcnt(0)` before `V_MOV_B32_dpp` on line 8',
    );
    await shows(mir(`S_WAIT‸CNT 3952\n${DPP}`), 'needs it on gfx900');
    await shows(mir(OVERWRITE, { mcpu: 'gfx1010' }), 'depctr_vm_vsrc(0)', 'Without it, on gfx1010:\n- line 8');
  });

  it('says what a wait that guards no register is for', async () => {
    const RETURN = 'S_SETPC_B64_return $sgpr30_sgpr31';
    await shows(mir(`S_WAITCNT ‸0\n${RETURN}`), "The caller's loads may be outstanding");
    const STORE = 'GLOBAL_STORE_DWORD $vgpr0_vgpr1, $vgpr2, 0, 0, implicit $exec';
    await shows(mir(`${STORE}\nS_WAITCNT ‸3952\nS_BARRIER`), '`S_BARRIER` on line 8 needs `vmcnt(0)`');
    const body = '$sgpr0 = S_MOV_B32 0\nS_WAITCNT_DEPCTR ‸65534\n$sgpr2 = S_MOV_B32 $sgpr0';
    await shows(mir(body, { mcpu: 'gfx1200' }), '`S_MOV_B32` on line 8 needs `sa_sdst(0)`');
  });

  it('finds what a wait protects in the middle of a long block', async () => {
    const filler = '$sgpr9 = S_MOV_B32 0\n'.repeat(500);
    await shows(mir(`${LOAD}\n${filler}S_WAITCNT ‸3952\n${DPP}\n${filler}`), 'line 6', 'line 508');
    await shows(mir(`${filler}${OVERWRITE}\n${filler}`, { mcpu: 'gfx1010' }), '- line 508');
    await shows(mir(`${filler}S_WAITCNT_DEPCTR ‸0`, { mcpu: 'gfx1010' }), 'within 200 instructions');
  });

  it('decodes immediates and mnemonics', async () => {
    await shows(mir('$vgpr0 = V_MOV_B32_e32 ‸1036831949, implicit $exec'), '`0x3dcccccd` · as f32 `0.1`');
    await shows(mir('S_DELAY_ALU .id‸0_VALU_DEP_1', { mcpu: 'gfx1100' }), 'instid0(VALU_DEP_1)');
  });

  it('shows what defines an IR name, a global or a stack object', async () => {
    await shows(at(NAMED, '%ir.o‸ut'), 'Line 7: `define void @caller(');
    await shows(at(NAMED, 'hi) @t‸able'), '`@table = addrspace(1) global i32 0`');
    await shows(at(NAMED, '%st‸ack.0'), 'name `buffer`, size `4`');
  });

  it("keeps the file's text from becoming Markdown", async () => {
    const attack = '` ![x](https://example.com/x.png) <img src=x> ``';
    const text = mir(`INLINEASM &"${attack}", 1, 10, def $vgpr0\nS_ENDPGM 0, implicit $vg‸pr0`);
    assert.ok((await hover(text)).endsWith(`: \`\`\` INLINEASM &"${attack}", 1, 10, v0 \`\`\``));
  });

  it('has nothing to say on a comment', async () => {
    assert.equal(await hover(mir('S_NOP 0 ; %bb.‸0')), undefined);
  });
});

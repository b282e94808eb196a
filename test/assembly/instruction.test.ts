import assert from 'node:assert/strict';
import { printAssembly } from '../../server/src/frontend/asm/print.ts';
import { AsmError } from '../../server/src/frontend/asm/scanner.ts';
import { printOperand } from '../../server/src/frontend/mir/print.ts';
import { buildMI } from '../../server/src/mir/build-mi.ts';
import { asmTable, assemblerFor } from '../support/assembler.ts';

const SYMBOLS = new Map([
  ['v_in', 4],
  ['N', 3],
  ['S1', 7],
]);
const parse = (gpu, text, options = {}) =>
  assemblerFor(gpu).parse(text, { symbols: (name) => SYMBOLS.get(name), ...options });

function asMir(gpu, text, options) {
  const parsed = parse(gpu, text, options);
  if (parsed instanceof AsmError)
    return `${parsed.kind} [${text.slice(parsed.span.start, parsed.span.end)}] ${parsed.message}`;
  return `${parsed.opcode.name} ${parsed.explicit.map((each) => printOperand(each, true)).join(', ')}`.trim();
}

describe('an instruction in assembly', () => {
  // prettier-ignore
  const READ = [
    ['gfx942', 'v_add_f32 v0, 1.0, v1', 'V_ADD_F32_e32 $vgpr0, 1065353216, $vgpr1'],
    ['gfx942', 'V_ADD_F32 V0, v1, S1', 'V_ADD_F32_e64 $vgpr0, 0, $vgpr1, 0, 7, 0, 0'],
    ['gfx942', 'v_add_f32 v0, -|v1|, abs(s2) clamp div:2', 'V_ADD_F32_e64 $vgpr0, 3, $vgpr1, 2, $sgpr2, 1, 3'],
    ['gfx942', 'v_cmp_eq_u32 0, v1', 'V_CMP_EQ_U32_e32 0, $vgpr1'],
    ['gfx942', 'v_cmp_eq_u32 s[2:3], 0, v1', 'V_CMP_EQ_U32_e64 $sgpr2_sgpr3, 0, $vgpr1'],
    ['gfx942', 'ds_read_b64 v[v_in+2:v_in+N], v[v_in] offset:N*16', 'DS_READ_B64_gfx9 $vgpr6_vgpr7, $vgpr4, 48, 0'],
    ['gfx803', 'ds_read_b32 v0, v1', 'DS_READ_B32 $vgpr0, $vgpr1, 0, 0'],
    ['gfx942', 'ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,16)', 'DS_SWIZZLE_B32 $vgpr0, $vgpr1, 16415, 0'],
    ['gfx942', 's_load_dword s0, [s2, s3]', 'S_LOAD_DWORD_IMM $sgpr0, $sgpr2_sgpr3, 0, 0'],
    ['gfx942', 's_waitcnt vmcnt(N - 2) & lgkmcnt(0)', 'S_WAITCNT 113'],
    ['gfx942', 's_waitcnt vmcnt_sat(100), lgkmcnt(0)', 'S_WAITCNT 49279'],
    ['gfx942', 's_getreg_b32 s0, hwreg(HW_REG_MODE, 0, N + 1)', 'S_GETREG_B32 $sgpr0, 6145'],
    ['gfx942', 's_getreg_b32 s0, {size: N + 1, id: 1}', 'S_GETREG_B32 $sgpr0, 6145'],
    ['gfx942', 's_setreg_b32 {id: 1}, s0', 'S_SETREG_B32 $sgpr0, -2047'],
    ['gfx942', 'v_mov_b32 v0, 0x1.8p1', 'V_MOV_B32_e32 $vgpr0, 1077936128'],
    ['gfx942', 'v_mov_b32 v0, 0x.8P+1', 'V_MOV_B32_e32 $vgpr0, 1065353216'],
    ['gfx900', 's_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 1)', 'S_SENDMSG 290'],
    ['gfx942', 'v_mov_b32 v0, v1 row_shr:1 bound_ctrl:0', 'V_MOV_B32_dpp $vgpr0, $vgpr0, $vgpr1, 273, 15, 15, 1'],
    ['gfx942', 'v_mov_b32 v0, sext(v1) src0_sel:WORD_1 dst_unused:UNUSED_PAD', 'V_MOV_B32_sdwa $vgpr0, 16, $vgpr1, 0, 6, 0, 5'],
    ['gfx942', 'v_pk_add_f16 v0, v1, v2 op_sel:[1,0] neg_hi:[0,1]', 'V_PK_ADD_F16 $vgpr0, 12, $vgpr1, 10, $vgpr2, 0, 0, 0, 0, 0'],
    ['gfx942', 'buffer_atomic_add v0, off, s[0:3], 0 sc0', 'BUFFER_ATOMIC_ADD_OFFSET_RTN $vgpr0, $vgpr0, $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 1'],
    ['gfx942', 'v_mfma_f32_4x4x1f32 acc[0:3], v0, v1, 0', 'V_MFMA_F32_4X4X1F32_e64 $agpr0_agpr1_agpr2_agpr3, $vgpr0, $vgpr1, 0, 0, 0, 0'],
    ['gfx942', 'v_mfma_f32_16x16x16bf16 v[0:3], v[4:5], v[6:7], 0', 'V_MFMA_F32_16X16X16BF16_1K_vgprcd_e64 $vgpr0_vgpr1_vgpr2_vgpr3, $vgpr4_vgpr5, $vgpr6_vgpr7, 0, 0, 0, 0'],
    ['gfx942', 's_movk_i32 s0, 0xffe0', 'S_MOVK_I32 $sgpr0, -32'],
    ['gfx1250', 'v_dual_mov_b32 v0, v4 :: v_dual_mov_b32 v2, v5', 'V_DUAL_MOV_B32_e32_X_MOV_B32_e32_e96_gfx1250 $vgpr0, $vgpr2, $vgpr4, $vgpr5'],
    ['gfx900', 'image_load v0, v1, s[0:7] dmask:0x1 unorm', 'IMAGE_LOAD_V1_V1 $vgpr0, $vgpr1, $sgpr0_sgpr1_sgpr2_sgpr3_sgpr4_sgpr5_sgpr6_sgpr7, 1, 1, 0, 0, 0, 0, 0, 0'],
    ['gfx942', 's_setreg_b32 hwreg(HW_REG_MODE), s0', 'S_SETREG_B32 $sgpr0, -2047'],
    ['gfx1100', 'v_dual_mov_b32 v0, v2 :: v_dual_add_f32 v1, s0, v3', 'V_DUAL_MOV_B32_e32_X_ADD_F32_e32_gfx11 $vgpr0, $vgpr1, $vgpr2, $sgpr0, $vgpr3'],
    ['gfx1100', 's_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(SALU_CYCLE_1)', 'S_DELAY_ALU 1169'],
    ['gfx1200', 'global_load_dword v0, v1, s[0:1] th:TH_LOAD_NT scope:SCOPE_SYS', 'GLOBAL_LOAD_DWORD_SADDR $vgpr0, $sgpr0_sgpr1, $vgpr1, 0, 25'],
    ['gfx1200', 'exp mrt0 v0, off, v1, off done', 'EXP_DONE 0, $vgpr0, $noreg, $vgpr1, $noreg, 0, 0, 5'],
    ['gfx1200', 's_wait_alu depctr_sa_sdst(0)', 'S_WAITCNT_DEPCTR 65438'],
    ['gfx942', 's_mov_b32 s0, 1 + 2 << 3 | (4 == 4) & 010', 'S_MOV_B32 $sgpr0, 9'],
  ];
  for (const [gpu, text, mir] of READ)
    it(`reads ${text}, and prints it back`, () => {
      assert.equal(asMir(gpu, text), mir);
      assert.equal(asMir(gpu, printAssembly(parse(gpu, text), asmTable, assemblerFor(gpu).target)), mir);
    });

  it('prints a true16 load as the D16 form for its half', () => {
    const { target } = assemblerFor('gfx1100');
    const print = (half) => {
      const registers = [half, 'vgpr1'].map((name) => target.isa.register(name));
      return printAssembly(buildMI(target, 'DS_READ_U16_t16', [...registers, 0, 0]), asmTable, target);
    };
    assert.equal(print('vgpr0_lo16'), 'ds_load_u16_d16 v0, v1');
    assert.equal(print('vgpr0_hi16'), 'ds_load_u16_d16_hi v0, v1');
  });

  // prettier-ignore
  const REFUSED = [
    ['gfx942', 'v_mvo_b32 v0, v1', /^invalid \[v_mvo_b32\] .* not an instruction/],
    ['gfx942', 'v_add_nc_u32 v0, v1, v2', /^unavailable \[v_add_nc_u32\] gfx942 has no/],
    ['gfx942', 'ds_read_b64 v[1:2], v0', /^invalid \[v\[1:2\]\] .* even register/],
    ['gfx942', 's_mov_b64 s[1:2], 0', /multiple of 2/],
    ['gfx942', 'v_mov_b32 v256, 0', /out of range/],
    ['gfx942', 'v_add_f32 v0, v1', /too few operands/],
    ['gfx942', 'global_load_dword v0, v[0:1], off glc', /^unavailable \[glc\]/],
    ['gfx942', 's_waitcnt lgkmcnt(16)', /\[16\] 16 is not within 0 to 15/],
    ['gfx942', 'v_mov_b32 v[BASE], 0', /^unevaluated \[BASE\]/],
    ['gfx942', 's_nop COUNT', /^unevaluated \[COUNT\]/],
    ['gfx1100', 'v_cndmask_b32_e32 v0, v1, v2, vcc', /vcc_lo \(wave32\)/],
    ['gfx942', `s_mov_b32 s0, ${'('.repeat(9999)}`, /nested more than/],
  ];
  for (const [gpu, text, pattern] of REFUSED)
    it(`refuses ${text.slice(0, 50)}`, () => assert.match(asMir(gpu, text), pattern));

  it('gives each operand its columns, and an implicit one those of the mnemonic', () => {
    const parsed = parse('gfx942', 'x: ds_write_b32 v[v_in], v2 offset:8', { start: 2 });
    const texts = parsed.operands.map((operand) => parsed.textOf(operand));
    assert.deepEqual(texts, ['v[v_in]', 'v2', 'offset:8', 'ds_write_b32', 'ds_write_b32']);
  });

  it('adds the bits of S_SET_VGPR_MSB to each operand', () => {
    const options = { vgprMsb: 0b11_00_10_01 };
    assert.equal(asMir('gfx1250', 'v_add_f32 v0, v1, v2', options), 'V_ADD_F32_e32 $vgpr768, $vgpr257, $vgpr514');
    assert.equal(asMir('gfx1250', 'ds_store_b32 v1, v2', options), 'DS_WRITE_B32_gfx9 $vgpr257, $vgpr514, 0, 0');
  });
});

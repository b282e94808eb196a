import assert from 'node:assert/strict';
import { formatScope } from '../server/src/target/immediates/fence.ts';
import { decodeImmediate, encodeImmediate } from '../server/src/target/immediates/index.ts';
import { formatAsmEffects, formatAsmFlag } from '../server/src/target/immediates/inline-asm.ts';
import { Target } from '../server/src/target/target.ts';
import { isa } from './support/isa.ts';

function operand(mcpu: string, name: string, operandName: string) {
  const opcode = isa.opcode(name)!;
  assert.ok(opcode.operandIndex(operandName) >= 0, `${name} has ${operandName}`);
  return [Target.get(isa, { mcpu })!, opcode, opcode.operandIndex(operandName)] as const;
}

describe('immediates', () => {
  // prettier-ignore
  const decoded = [
    ['gfx942', 'S_WAITCNT', 'simm16', 49279, 'lgkmcnt(0)'],
    ['gfx1100', 'S_WAITCNT', 'simm16', 49279, 'vmcnt(48) lgkmcnt(7)'],
    ['gfx900', 'S_WAITCNT_soft', 'simm16', -1, 'no wait'],
    ['gfx900', 'S_WAITCNT', 'simm16', '.Vmcnt_1_Lgkmcnt_0', 'vmcnt(1) lgkmcnt(0)'],
    ['gfx1200', 'S_WAIT_LOADCNT_DSCNT', 'simm16', 258, 'loadcnt(1) dscnt(2)'],
    ['gfx1200', 'S_WAITCNT_DEPCTR', 'simm16', 65437, 'depctr_va_vcc(0)'],
    ['gfx1100', 'S_WAITCNT_DEPCTR', 'simm16', 65534, 'depctr_sa_sdst(0)'],
    ['gfx1010', 'S_WAITCNT_DEPCTR', 'simm16', 0xff03, 'depctr_vm_vsrc(0)'],
    ['gfx1100', 'S_DELAY_ALU', 'simm16', 145, 'instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)'],
    ['gfx1100', 'S_DELAY_ALU', 'simm16', '.id0_NONE_skip_SKIP_2_id1_SALU_CYCLE_1', 'instskip(SKIP_2) | instid1(SALU_CYCLE_1)'],
    ['gfx1100', 'S_DELAY_ALU', 'simm16', 15, undefined],
    ['gfx900', 'S_SETREG_B32', 'simm16', 6145, 'hwreg(HW_REG_MODE, 0, 4)'],
    ['gfx1200', 'S_GETREG_B32', 'simm16', -2047, 'hwreg(HW_REG_WAVE_MODE)'],
    ['gfx900', 'S_GETREG_B32', 'simm16', 63508, 'hwreg(20)'],
    ['gfx900', 'S_SENDMSG', 'simm16', 3, 'sendmsg(MSG_GS_DONE, GS_OP_NOP)'],
    ['gfx1100', 'S_SENDMSG', 'simm16', 3, 'sendmsg(MSG_DEALLOC_VGPRS)'],
    ['gfx900', 'V_MOV_B32_dpp', 'dpp_ctrl', 273, 'row_shr:1'],
    ['gfx900', 'V_MOV_B32_dpp', 'dpp_ctrl', 177, 'quad_perm:[1,0,3,2]'],
    ['gfx90a', 'V_MOV_B32_dpp', 'dpp_ctrl', 337, 'row_newbcast:1'],
    ['gfx1030', 'V_MOV_B32_dpp', 'dpp_ctrl', 337, 'row_share:1'],
    ['gfx1030', 'V_MOV_B32_dpp', 'dpp_ctrl', 322, undefined],
    ['gfx900', 'V_OR_B32_sdwa', 'src1_sel', 5, 'src1_sel:WORD_1'],
    ['gfx900', 'V_OR_B32_sdwa', 'src0_modifiers', 16, 'sext'],
    ['gfx900', 'V_ADD_F32_e64', 'src1_modifiers', 3, 'neg abs'],
    ['gfx900', 'V_PK_ADD_F16', 'src0_modifiers', 8, undefined],
    ['gfx900', 'V_PK_ADD_F16', 'src0_modifiers', 6, 'neg_hi op_sel op_sel_hi:0'],
    ['gfx900', 'GLOBAL_LOAD_DWORD', 'cpol', 3, 'glc slc'],
    ['gfx942', 'GLOBAL_LOAD_DWORD', 'cpol', 19, 'sc0 nt sc1'],
    ['gfx1200', 'GLOBAL_STORE_DWORD', 'cpol', 19, 'th:TH_STORE_WB scope:SCOPE_DEV'],
    ['gfx900', 'EXP', 'tgt', 33, 'param1'],
    ['gfx1100', 'EXP', 'tgt', 33, undefined],
    ['gfx900', 'V_MUL_F32_e32', 'src0', 1036831949, '0.1'],
    ['gfx900', 'V_MUL_F32_e32', 'src0', -8388608, '-inf'],
    ['gfx900', 'V_MUL_F32_e32', 'src0', 2147483648, '-0.0'],
    ['gfx900', 'V_MUL_F32_e32', 'src0', 1333788672, '4294967296.0'],
    ['gfx900', 'V_MUL_F32_e32', 'src0', 1, undefined],
    ['gfx900', 'V_MUL_F16_e32', 'src0', -17408, '-1.0'],
    ['gfx1100', 'V_PK_MUL_F16', 'src0', 0x40003c00, '<1.0, 2.0>'],
    ['gfx900', 'V_MUL_F64_e64', 'src0', 4607182418800017408n, '1.0'],
    ['gfx900', 'V_MOV_B32_e32', 'src0', 1065353216, '1.0'],
    ['gfx900', 'V_MOV_B32_e32', 'src0', 1072693248, undefined],
  ] as const;
  for (const [mcpu, opcode, name, value, text] of decoded) {
    it(`reads ${name} ${value} of ${opcode} on ${mcpu} as ${text ?? 'nothing'}`, () => {
      assert.equal(decodeImmediate(...operand(mcpu, opcode, name), value)?.text, text);
    });
  }

  // prettier-ignore
  const encoded = [
    ['gfx942', 'S_WAITCNT', 'lgkmcnt(0)', 49279],
    ['gfx1100', 'S_WAITCNT', 'vmcnt(48) & lgkmcnt(7)', 49271],
    ['gfx803', 'S_WAITCNT', 'vmcnt(16)', undefined],
    ['gfx942', 'S_WAITCNT', 'vscnt(0)', undefined],
    ['gfx942', 'S_WAITCNT', 'vmcnt(0) vmcnt(1)', undefined],
    ['gfx942', 'S_WAITCNT', 'vmcnt(0) lgk', undefined],
    ['gfx942', 'S_WAITCNT', '', undefined],
    ['gfx1200', 'S_WAIT_LOADCNT_DSCNT', 'dscnt(2), loadcnt(1)', 258],
    ['gfx1200', 'S_WAITCNT_DEPCTR', 'va_vcc(0)', 65437],
    ['gfx1010', 'S_WAITCNT_DEPCTR', 'depctr_hold_cnt(0)', undefined],
    ['gfx900', 'S_SETREG_B32', 'hwreg(HW_REG_MODE, 0, 4)', 6145],
    ['gfx1200', 'S_SETREG_B32', 'hwreg(mode, 0, 4)', 6145],
    ['gfx900', 'S_SETREG_B32', 'hwreg(HW_REG_XCC_ID)', undefined],
    ['gfx900', 'S_SETREG_B32', 'hwreg(1, 0, 33)', undefined],
  ] as const;
  for (const [mcpu, opcode, text, value] of encoded) {
    it(`writes '${text}' for ${opcode} on ${mcpu} as ${value ?? 'nothing'}`, () => {
      assert.equal(encodeImmediate(...operand(mcpu, opcode, 'simm16'), text), value);
    });
  }

  it('reads back what it writes', () => {
    for (const mcpu of ['gfx803', 'gfx942', 'gfx1030', 'gfx1100', 'gfx1250']) {
      for (const opcode of ['S_WAITCNT', 'S_WAITCNT_DEPCTR', 'S_GETREG_B32']) {
        const place = operand(mcpu, opcode, 'simm16');
        for (let value = 0; value < 0xf000; value += 211) {
          const { text } = decodeImmediate(...place, value)!;
          if (text !== 'no wait') assert.equal(decodeImmediate(...place, encodeImmediate(...place, text)!)?.text, text);
        }
      }
    }
  });

  it("numbers the scopes that a file names before the backend's own", () => {
    assert.deepEqual(
      [1, 2, 3].map((id) => formatScope(id, [])),
      ['system', 'agent', 'workgroup'],
    );
    assert.deepEqual(
      [2, 3, 4].map((id) => formatScope(id, ['workgroup'])),
      ['workgroup', 'agent', 'wavefront'],
    );
  });

  it("spells the flags of inline assembly as llc's comments do", () => {
    assert.equal(formatAsmEffects(25), 'sideeffect mayload maystore');
    assert.deepEqual(
      [1245194, 2147483657, 262166, 12, 13, 0].map((flag) => formatAsmFlag(isa, flag)),
      ['regdef:vgpr_32', 'reguse tiedto:$0', 'mem:m', 'clobber', 'imm', undefined],
    );
  });
});

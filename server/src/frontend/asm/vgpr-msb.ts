// On gfx1250 an instruction names v0 to v255, and S_SET_VGPR_MSB gives two more bits to each of four operands.
import type { Isa } from '../../target/isa.ts';
import type { Opcode } from '../../target/opcode.ts';
import { Register } from '../../target/register.ts';
import type { MCInst, MCOperand } from './mc-inst.ts';
import { ENCODABLE_VGPRS } from './registers.ts';

const [SRC0, SRC1, SRC2, VDST] = [0, 1, 2, 3];

/** AMDGPU::getVGPRLoweringOperandTables: which two bits of the mode an operand takes. */
function fieldOf(opcode: Opcode, position: number): number | undefined {
  const { name, tiedTo } = opcode.operands[position]!;
  const half = opcode.isVOPD ? name.slice(-1) : '';
  const base = name.replace(/^vsrc/, 'src').slice(0, half ? -1 : undefined);
  // The encoding has a field for the tied source of a VOP3 instruction that has no VOP2 form.
  const hasOwnField = base === 'src2' && (opcode.isWMMA || opcode.isSWMMAC);
  if (tiedTo >= 0 && !hasOwnField) return fieldOf(opcode, tiedTo);
  if (base === 'vdst' || /^(?:old|vdst_in)$/.test(base)) return VDST;
  if (base === 'vdata') return opcode.isFLAT ? SRC1 : VDST;
  if (/^(?:src0|src0_out|vdst1|addr|vaddr0?)$/.test(base)) return SRC0;
  // v_fmamk has its literal in the place of src1.
  if (base === 'src1') return opcode.operands[position - 1]?.type.startsWith('kimm') ? SRC2 : SRC1;
  if (base === 'data0' || base === 'vaddr1') return SRC1;
  return /^(?:src2|data1|vaddr2)$/.test(base) ? SRC2 : undefined;
}

export function withVgprMsb(inst: MCInst, mode: number, isa: Isa): MCInst {
  if ((mode & 0xff) === 0) return inst;
  const operands = inst.operands.map((operand, position): MCOperand => {
    const { value } = operand;
    const field = value instanceof Register && value.file === 'vgpr' ? fieldOf(inst.form.opcode, position) : undefined;
    if (field === undefined || !(value instanceof Register) || value.index >= ENCODABLE_VGPRS) return operand;
    const units = ((mode >> (2 * field)) & 3) * 2 * ENCODABLE_VGPRS;
    return { ...operand, value: isa.registerAt(value.firstUnit + units, value.endUnit + units) ?? value };
  });
  return { ...inst, operands };
}

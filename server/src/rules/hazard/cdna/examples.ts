// Instructions that several rules' examples share.
const ACCUMULATOR = '$agpr0_agpr1_agpr2_agpr3';
const TAIL = '0, 0, 0, implicit $mode, implicit $exec';

/** An 8-pass MFMA that every GPU with MFMA has. */
export function mfma({ result = ACCUMULATOR, a = '$vgpr0', c = ACCUMULATOR } = {}): string {
  return `${result} = V_MFMA_F32_16X16X4F32_e64 ${a}, $vgpr1, ${c}, ${TAIL}`;
}

export const OTHER_TUPLE = '$agpr4_agpr5_agpr6_agpr7';
export const DGEMM = `$agpr0_agpr1 = V_MFMA_F64_4X4X4F64_e64 $vgpr0_vgpr1, $vgpr2_vgpr3, $agpr0_agpr1, ${TAIL}`;
export const READ_AGPR = '$vgpr4 = V_ACCVGPR_READ_B32_e64 $agpr0, implicit $exec';
export const WRITE_AGPR = '$agpr0 = V_ACCVGPR_WRITE_B32_e64 $vgpr2, implicit $exec';
export const WRITE_VGPR = '$vgpr4 = V_MOV_B32_e32 0, implicit $exec';
export const STORE_VGPR = 'DS_WRITE_B32_gfx9 $vgpr5, $vgpr4, 0, 0, implicit $exec';

export function lines(...instructions: readonly string[]): string {
  return instructions.join('\n');
}

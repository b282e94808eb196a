// Lists of opcodes that several layers ask about. LLVM lists these too, in its code.
import { oneOf } from './names.ts';
import type { Opcode } from './opcode.ts';

export const isSetreg = oneOf('S_SETREG_B32 S_SETREG_B32_mode S_SETREG_IMM32_B32 S_SETREG_IMM32_B32_mode');
export const isGetreg = oneOf('S_GETREG_B32 S_GETREG_B32_const');
export const isGetPc = oneOf('S_GETPC_B64 S_GETPC_B64_pseudo');
export const isSendmsg = oneOf('S_SENDMSG S_SENDMSGHALT S_SENDMSG_RTN_B32 S_SENDMSG_RTN_B64');
export const isSetGprIdx = oneOf('S_SET_GPR_IDX_ON S_SET_GPR_IDX_OFF S_SET_GPR_IDX_MODE S_SET_GPR_IDX_IDX');
export const isVectorNop = oneOf('V_NOP_e32 V_NOP_e64 V_NOP_sdwa');
export const isDivScale = oneOf('V_DIV_SCALE_F32_e64 V_DIV_SCALE_F64_e64');
export const isEndpgm = oneOf('S_ENDPGM S_ENDPGM_SAVED S_ENDPGM_ORDERED_PS_DONE');

/** llc's descriptions of these lack the read of EXEC that its verifier asks for. */
export const lacksExec = oneOf(`
  V_SWAPREL_B32 V_MOVRELSD_2_B32_e32 V_MOVRELSD_2_B32_e64 V_MOVRELSD_2_B32_sdwa
  V_MOVRELSD_2_B32_dpp V_MOVRELSD_2_B32_dpp8 V_MOVRELSD_2_B32_e64_dpp`);

/** Tail calls are included. */
export const RETURNS_TO_CALLER = `
  S_SETPC_B64_return SI_RETURN SI_WHOLE_WAVE_FUNC_RETURN
  SI_TCRETURN SI_TCRETURN_GFX SI_TCRETURN_CHAIN SI_TCRETURN_GFX_WholeWave`;

const isGdsCounter = oneOf('DS_ORDERED_COUNT DS_ADD_GS_REG_RTN DS_SUB_GS_REG_RTN');

/** SIInstrInfo::isAlwaysGDS */
export const isAlwaysGds = (opcode: Opcode): boolean => opcode.isGWS || isGdsCounter(opcode);

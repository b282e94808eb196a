// LLVM's binaries hold operand names, operand types and TSFlags as bare numbers, which change between versions.
// Each name here is tied to an instruction that is known to have it. `A|B` is an opcode that was renamed.

/** An opcode and the names of its operands, in order. */
export const OPERAND_NAMES = {
  BUFFER_ATOMIC_OR_IDXEN_RTN: 'vdata vdata_in vaddr srsrc soffset offset cpol',
  DS_BVH_STACK_RTN_B32: 'vdst addr addr_in data0 data1 offset',
  DS_PARAM_LOAD: 'vdst attr attrchan waitvdst waitvsrc',
  DS_READ2_B32: 'vdst addr offset0 offset1 gds',
  DS_READ_I8_D16: 'vdst addr offset gds vdst_in',
  EXP: 'tgt src0 src1 src2 src3 vm compr en',
  FPTRUNC_ROUND_F16_F32_PSEUDO_t16_e64: 'vdst src0_modifiers src0 clamp omod op_sel round',
  IMAGE_BVH64_INTERSECT_RAY_nsa_gfx10:
    'vdata vaddr0 vaddr1 vaddr2 vaddr3 vaddr4 vaddr5 vaddr6 vaddr7 vaddr8 vaddr9 vaddr10 vaddr11 srsrc a16',
  IMAGE_BVH8_INTERSECT_RAY_gfx12: 'vdata ray_origin_out ray_dir_out vaddr0 vaddr1 vaddr2 vaddr3 vaddr4 rsrc',
  IMAGE_SAMPLE_V1_V1: 'vdata vaddr srsrc ssamp dmask unorm cpol r128 tfe lwe da d16',
  IMAGE_SAMPLE_V1_V1_gfx12: 'vdata vaddr0 rsrc samp dmask dim unorm cpol r128 a16 tfe lwe d16',
  SI_BLOCK_SPILL_V1024_SAVE: 'vdata vaddr soffset offset mask',
  SI_CALL: 'dst src0 callee',
  SI_CS_CHAIN_TC_W32_DVGPR: 'src0 callee fpdiff exec numvgprs fbexec fbcallee',
  SI_INDIRECT_DST_V1: 'vdst src idx offset val',
  SI_SPILL_S32_SAVE: 'data addr',
  SI_TCRETURN_GFX_WholeWave: 'orig_exec src0 callee fpdiff',
  S_STORE_DWORD_IMM: 'sdata sbase offset cpol',
  S_BITSET0_B32: 'sdst src0 sdst_in',
  S_FMAAK_F32: 'sdst src0 src1 imm',
  S_NOP: 'simm16',
  TBUFFER_LOAD_FORMAT_X_IDXEN: 'vdata vaddr srsrc soffset offset format cpol swz',
  TENSOR_SAVE: 'saddr offset cpol',
  V_ADD_F16_e64: 'vdst src0_modifiers src0 src1_modifiers src1 clamp omod',
  V_BITOP3_B16_e64: 'vdst src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 bitop3 op_sel',
  V_CVT_F16_BF8_e64: 'vdst src0_modifiers src0 byte_sel op_sel',
  V_CVT_SCALE_PK8_F16_BF8_e64: 'vdst src0 src1 scale_sel',
  V_DUAL_ADD_F32_e32_X_FMA_F32_e64_e96_gfx1250:
    'vdstX vdstY src0X_modifiers src0X vsrc1X_modifiers vsrc1X src0Y_modifiers src0Y vsrc1Y_modifiers vsrc1Y ' +
    'vsrc2Y_modifiers vsrc2Y',
  V_DUAL_FMAAK_F32_X_FMAAK_F32_gfx11: 'vdstX vdstY src0X vsrc1X immX src0Y vsrc1Y imm',
  V_DUAL_FMAAK_F32_X_FMAC_F32_e32_gfx11: 'vdstX vdstY src0X vsrc1X imm src0Y vsrc1Y src2Y',
  V_DUAL_FMAC_F32_e32_X_FMAAK_F32_gfx11: 'vdstX vdstY src0X vsrc1X src2X src0Y vsrc1Y imm',
  V_DUAL_FMA_F32_e64_X_ADD_F32_e32_e96_gfx1250:
    'vdstX vdstY src0X_modifiers src0X vsrc1X_modifiers vsrc1X vsrc2X_modifiers vsrc2X src0Y_modifiers src0Y ' +
    'vsrc1Y_modifiers vsrc1Y',
  V_INTERP_P2_F16: 'vdst src0_modifiers src0 attr attrchan src2_modifiers src2 high clamp',
  V_INTERP_P2_F32_inreg: 'vdst src0_modifiers src0 src1_modifiers src1 src2_modifiers src2 clamp waitexp',
  V_MFMA_I32_4X4X4I8_e64: 'vdst src0 src1 src2 cbsz abid blgp',
  V_NOP_dpp8_gfx10: 'dpp8 fi',
  V_OR_B32_dpp: 'vdst old src0 src1 dpp_ctrl row_mask bank_mask bound_ctrl',
  V_OR_B32_sdwa: 'vdst src0_modifiers src0 src1_modifiers src1 clamp dst_sel dst_unused src0_sel src1_sel',
  V_PERMLANE16_SWAP_B32_e64: 'vdst src0_out vdst_in src0 fi bound_ctrl',
  V_PK_ADD_F16: 'vdst src0_modifiers src0 src1_modifiers src1 clamp op_sel op_sel_hi neg_lo neg_hi',
  V_SWAP_B16: 'vdst vdst1 src0 src1',
  V_SWMMAC_F16_16X16X32_F16_w32_twoaddr:
    'vdst src0_modifiers src0 src1_modifiers src1 srcTiedDef src2 index_key_16bit neg_lo neg_hi',
  V_SWMMAC_F16_16X16X32_F16_w64_twoaddr:
    'vdst src0_modifiers src0 src1_modifiers src1 srcTiedDef src2 index_key_8bit neg_lo neg_hi',
  V_SWMMAC_I32_16X16X128_IU8_w32_twoaddr:
    'vdst src0_modifiers src0 src1_modifiers src1 srcTiedDef src2 index_key_32bit clamp matrix_a_reuse ' +
    'matrix_b_reuse neg_lo',
  V_WMMA_F32_16X16X128_F8F6F4_f4_f4_w32_twoaddr:
    'vdst src0 src1 src2_modifiers src2 matrix_a_fmt matrix_b_fmt neg_lo neg_hi',
  V_WMMA_SCALE_F32_32X16X128_F4_w32_twoaddr:
    'vdst src0 src1 src2_modifiers src2 scale_src0 scale_src1 matrix_a_scale matrix_b_scale matrix_a_scale_fmt ' +
    'matrix_b_scale_fmt matrix_a_reuse matrix_b_reuse neg_lo neg_hi',
};

/** An operand type, then an opcode and the position of an operand that has it. */
export const OPERAND_TYPES = {
  unknown: ['PHI', 0],
  immediate: ['EXP', 0],
  register: ['EXP', 1],
  'pc-relative': ['S_BRANCH', 0],
  'generic-0': ['G_OR', 0],
  'generic-1': ['G_SHL', 2],
  'generic-2': ['G_MEMCPY', 2],
  'generic-imm': ['G_BZERO', 2],
  'reg-imm-int16': ['V_ADD_U16_e32', 1],
  'reg-imm-int32': ['S_OR_B32', 1],
  'reg-imm-int64': ['S_OR_B64', 1],
  'reg-imm-bf16': ['V_COS_BF16_e32', 1],
  'reg-imm-fp16': ['V_ADD_F16_e32', 1],
  'reg-imm-fp32': ['V_ADD_F32_e32', 1],
  'reg-imm-fp64': ['V_FMAAK_F64', 1],
  'reg-imm-v2int16': ['V_PK_ADD_I16', 2],
  'reg-imm-v2int32': ['V_PK_MOV_B32', 2],
  'reg-imm-v2bf16': ['V_PK_ADD_BF16', 2],
  'reg-imm-v2fp16': ['V_PK_ADD_F16', 2],
  'reg-imm-v2fp16-splat': ['V_PK_FMAC_F16_e32', 1],
  'reg-imm-noinline-v2fp16': ['V_CVT_PK_BF8_F16_gfx1250_e64', 2],
  'reg-imm-v2fp32': ['V_PK_ADD_F32', 2],
  'reg-inline-c-int16': ['V_ADD_U16_sdwa', 2],
  'reg-inline-c-int32': ['V_OR_B32_sdwa', 2],
  'reg-inline-c-int64': ['S_CBRANCH_G_FORK', 0],
  'reg-inline-c-bf16': ['V_FMA_MIXHI_BF16', 2],
  'reg-inline-c-fp16': ['V_FMA_MIX_F32', 2],
  'reg-inline-c-fp32': ['V_ADD_F32_sdwa', 2],
  'reg-inline-c-fp64': ['V_ADD_F64_e64_dpp', 5],
  'reg-inline-c-v2bf16': ['V_DOT2_F32_BF16_dpp', 5],
  'reg-inline-c-v2fp16': ['V_DOT2_F32_F16_dpp', 5],
  'reg-inline-ac-int32': ['V_MFMA_I32_4X4X4I8_e64', 3],
  'reg-inline-ac-fp32': ['V_MFMA_F32_4X4X1F32_e64', 3],
  'reg-inline-ac-fp64': ['V_MFMA_F64_4X4X4F64_e64', 3],
  'inline-split-barrier-int32': ['S_BARRIER_INIT_IMM', 0],
  'inline-c-av64-pseudo': ['AV_MOV_B64_IMM_PSEUDO', 1],
  kimm16: ['V_FMAAK_F16', 3],
  kimm32: ['S_FMAAK_F32', 3],
  kimm64: ['V_FMAAK_F64', 3],
  'input-mods': ['V_PK_ADD_F16', 1],
  'sdwa-vopc-dst': ['V_CMP_F_F16_sdwa', 0],
};

/** A TSFlags bit, an opcode that has it, and a close relative that lacks it. */
export const TARGET_FLAGS = {
  isSALU: [0, 'S_MOV_B32', 'V_MOV_B32_e32'],
  isVALU: [1, 'V_MOV_B32_e32', 'S_MOV_B32'],
  isSOP1: [2, 'S_MOV_B32', 'S_OR_B32'],
  isSOP2: [3, 'S_OR_B32', 'S_MOV_B32'],
  isSOPC: [4, 'S_CMP_EQ_U32', 'S_CMPK_EQ_U32'],
  isSOPK: [5, 'S_CMPK_EQ_U32', 'S_CMP_EQ_U32'],
  isSOPP: [6, 'S_NOP', 'S_MOV_B32'],
  isVOP1: [7, 'V_MOV_B32_e32', 'V_MOV_B32_e64'],
  isVOP2: [8, 'V_OR_B32_e32', 'V_OR_B32_e64'],
  isVOPC: [9, 'V_CMP_EQ_U32_e32', 'V_OR_B32_e32'],
  isVOP3: [10, 'V_OR_B32_e64', 'V_OR_B32_e32'],
  isVOP3P: [12, 'V_FMA_MIX_F32', 'V_FMA_F32_e64'],
  isVINTRP: [13, 'V_INTERP_P2_F32', 'V_INTERP_P2_F32_inreg'],
  isSDWA: [14, 'V_OR_B32_sdwa', 'V_OR_B32_dpp'],
  isDPP: [15, 'V_OR_B32_dpp', 'V_OR_B32_sdwa'],
  isTRANS: [16, 'V_COS_F32_e32', 'V_FRACT_F32_e32'],
  isMUBUF: [17, 'BUFFER_LOAD_FORMAT_X_IDXEN', 'TBUFFER_LOAD_FORMAT_X_IDXEN'],
  isMTBUF: [18, 'TBUFFER_LOAD_FORMAT_X_IDXEN', 'BUFFER_LOAD_FORMAT_X_IDXEN'],
  isSMEM: [19, 'S_LOAD_DWORD_IMM', 'DS_READ_B32'],
  isMIMG: [20, 'IMAGE_LOAD_V1_V1', 'IMAGE_LOAD_V1_V1_gfx12'],
  isVIMAGE: [21, 'IMAGE_LOAD_V1_V1_gfx12', 'IMAGE_SAMPLE_V1_V1_gfx12'],
  isVSAMPLE: [22, 'IMAGE_SAMPLE_V1_V1_gfx12', 'IMAGE_SAMPLE_V1_V1'],
  isEXP: [23, 'EXP', 'BUFFER_STORE_DWORD_OFFSET_exact'],
  isFLAT: [24, 'GLOBAL_LOAD_DWORD', 'BUFFER_LOAD_DWORD_OFFSET'],
  isDS: [25, 'DS_READ_B32', 'FLAT_LOAD_DWORD'],
  isSpill: [26, 'SI_SPILL_S32_SAVE', 'SCRATCH_STORE_DWORD'],
  isLDSDIR: [28, 'DS_PARAM_LOAD', 'DS_READ_B32'],
  isVINTERP: [29, 'V_INTERP_P2_F32_inreg', 'V_INTERP_P2_F32'],
  isVOPD3: [30, 'V_DUAL_ADD_F32_e32_X_ADD_F32_e32_e96_gfx1250', 'V_DUAL_ADD_F32_e32_X_ADD_F32_e32_gfx1250'],
  usesVmCnt: [32, 'GLOBAL_LOAD_DWORD', 'DS_READ_B32'],
  usesExpCnt: [33, 'EXP', 'GLOBAL_LOAD_DWORD'],
  usesLgkmCnt: [34, 'FLAT_LOAD_DWORD', 'GLOBAL_LOAD_DWORD'],
  needsWQM: [35, 'IMAGE_SAMPLE_V1_V1', 'IMAGE_SAMPLE_LZ_V1_V1'],
  disablesWQM: [36, 'BUFFER_STORE_DWORD_OFFSET_exact', 'BUFFER_STORE_DWORD_OFFSET'],
  isGather4: [37, 'IMAGE_GATHER4_V2_V1', 'IMAGE_SAMPLE_V2_V1'],
  usesTensorCnt: [38, 'TENSOR_LOAD_TO_LDS|TENSOR_LOAD_TO_LDS_d4', 'GLOBAL_LOAD_ASYNC_TO_LDS_B8'],
  isScalarStore: [39, 'S_STORE_DWORD_IMM', 'S_LOAD_DWORD_IMM'],
  isFixedSize: [40, 'S_NOP', 'S_MOV_B32'],
  usesAsyncCnt: [41, 'GLOBAL_LOAD_ASYNC_TO_LDS_B8', 'TENSOR_LOAD_TO_LDS|TENSOR_LOAD_TO_LDS_d4'],
  hasVOP3OpSel: [42, 'V_ADD_I16_e64', 'V_ADD_I32_e64'],
  maybeAtomic: [43, 'GLOBAL_LOAD_DWORD', 'PHI'],
  hasFPClamp: [45, 'V_PK_ADD_F16', 'V_PK_ADD_I16'],
  hasIntClamp: [46, 'V_PK_ADD_I16', 'V_PK_ADD_F16'],
  clampsLow: [47, 'V_ADD_F32_e64', 'V_ADD_F32_e32'],
  clampsHigh: [48, 'V_PK_ADD_F16', 'V_ADD_F16_e64'],
  isPacked: [49, 'V_PK_ADD_F16', 'V_ADD_F16_e64'],
  isD16Buffer: [50, 'BUFFER_LOAD_FORMAT_D16_X_IDXEN', 'BUFFER_LOAD_FORMAT_X_IDXEN'],
  isFlatGlobal: [51, 'GLOBAL_LOAD_DWORD', 'SCRATCH_LOAD_DWORD'],
  usesFPDPRounding: [52, 'V_ADD_F16_e32', 'V_ADD_F32_e32'],
  isFPAtomic: [53, 'FLAT_ATOMIC_FMAX', 'FLAT_ATOMIC_SMAX'],
  isMAI: [54, 'V_ACCVGPR_READ_B32_e64', 'V_DOT4_I32_I8'],
  isDOT: [55, 'V_DOT4_I32_I8', 'V_PK_ADD_I16'],
  isFlatScratch: [56, 'SCRATCH_LOAD_DWORD', 'GLOBAL_LOAD_DWORD'],
  isAtomicNoRet: [57, 'DS_OR_B32', 'DS_OR_RTN_B32'],
  isAtomicRet: [58, 'DS_OR_RTN_B32', 'DS_OR_B32'],
  isWMMA: [59, 'V_WMMA_F16_16X16X16_F16_twoaddr_w32', 'V_SWMMAC_F16_16X16X32_F16_w32_twoaddr'],
  isTiedSourceNotRead: [60, 'DS_READ_I8_D16', 'DS_READ_I8'],
  isNeverUniform: [61, 'V_WRITELANE_B32', 'V_READLANE_B32'],
  isGWS: [62, 'DS_GWS_INIT', 'DS_APPEND'],
  isSWMMAC: [63, 'V_SWMMAC_F16_16X16X32_F16_w32_twoaddr', 'V_WMMA_F16_16X16X16_F16_twoaddr_w32'],
};

/** A byte of MIMGBaseOpcodeInfo, an opcode for which it is set, and one for which it is not. */
export const IMAGE_FACTS = {
  store: [0, 'IMAGE_STORE_V1_V1', 'IMAGE_LOAD_V1_V1'],
  atomic: [1, 'IMAGE_ATOMIC_ADD_V1_V1_si', 'IMAGE_STORE_V1_V1'],
  atomicX2: [2, 'IMAGE_ATOMIC_CMPSWAP_NORTN_V2_V1_gfx10', 'IMAGE_ATOMIC_ADD_NORTN_V1_V1_gfx10'],
  sampler: [3, 'IMAGE_SAMPLE_V1_V1', 'IMAGE_LOAD_V1_V1'],
  gather4: [4, 'IMAGE_GATHER4_V2_V1', 'IMAGE_SAMPLE_V2_V1'],
  extraArgs: [5, 'IMAGE_SAMPLE_C_V1_V2', 'IMAGE_SAMPLE_V1_V2'],
  gradients: [6, 'IMAGE_SAMPLE_D_V1_V3', 'IMAGE_SAMPLE_V1_V3'],
  g16: [7, 'IMAGE_SAMPLE_D_G16_V1_V3', 'IMAGE_SAMPLE_D_V1_V3'],
  coordinates: [8, 'IMAGE_LOAD_V1_V1', 'IMAGE_GET_RESINFO_V1_V1'],
  lodOrClampOrMip: [9, 'IMAGE_LOAD_MIP_V1_V2', 'IMAGE_LOAD_V1_V2'],
  hasD16: [10, 'IMAGE_LOAD_V1_V1', 'IMAGE_LOAD_PCK_V1_V1'],
  msaa: [11, 'IMAGE_MSAA_LOAD_V2_V1_gfx11', 'IMAGE_LOAD_V2_V1_gfx11'],
  bvh: [12, 'IMAGE_BVH_INTERSECT_RAY_gfx12', 'IMAGE_LOAD_V1_V1_gfx12'],
  a16: [13, 'IMAGE_BVH_INTERSECT_RAY_a16_gfx12', 'IMAGE_BVH_INTERSECT_RAY_gfx12'],
  noReturn: [14, 'IMAGE_ATOMIC_ADD_NORTN_V1_V1_si', 'IMAGE_ATOMIC_ADD_V1_V1_si'],
  pointSampleAccel: [15, 'IMAGE_SAMPLE_LZ_V1_V1', 'IMAGE_GATHER4_V2_V1'],
};

export const IMAGE_ENCODINGS = {
  gfx6: 'IMAGE_ATOMIC_ADD_V1_V1_si',
  gfx8: 'IMAGE_ATOMIC_ADD_V1_V1_vi',
  gfx90a: 'IMAGE_LOAD_V1_V1_gfx90a',
  gfx10: 'IMAGE_LOAD_V1_V1_gfx10',
  'gfx10-nsa': 'IMAGE_LOAD_V1_V2_nsa_gfx10',
  gfx11: 'IMAGE_LOAD_V1_V1_gfx11',
  'gfx11-nsa': 'IMAGE_LOAD_V1_V2_nsa_gfx11',
  gfx12: 'IMAGE_LOAD_V1_V1_gfx12',
};

export const PARTIAL_RESULTS = { '': 'PHI', fp4: 'V_CVT_SCALEF32_SR_PK_FP4_F32_e64', fp8: 'V_CVT_SR_FP8_F32_e64' };

/** A register class's TSFlags bit, a class that has it, and one that lacks it. */
export const CLASS_FLAGS = {
  vgpr: [2, 'vgpr_32', 'agpr_32'],
  agpr: [3, 'agpr_32', 'vgpr_32'],
  sgpr: [4, 'sgpr_32', 'av_32'],
};

/** What a release adds to OPERAND_NAMES, OPERAND_TYPES and IMAGE_ENCODINGS. */
export const ADDED_IN = {
  23: {
    operandNames: {
      GLOBAL_LOAD_LDS_DWORD: 'vaddr offset cpol IsAsync',
      WAVE_REDUCE_ADD_PSEUDO_I32: 'sdst src strategy',
    },
    operandTypes: { 'reg-imm-v2fp64': ['V_PK_ADD_F64', 2], 'reg-imm-v2int64': ['V_PK_ADD_NC_U64', 2] },
    imageEncodings: { gfx13: 'IMAGE_LOAD_V1_V1_gfx13' },
  },
};

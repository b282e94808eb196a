/**
 * For each distance rule, an instruction that it is about. The hover pairs it with the instruction under the cursor to
 * tell whether that one can be the rule's producer.
 */
export const TYPICAL_CONSUMERS: Readonly<Record<string, string>> = {
  'smrd-after-valu-sgpr-write': '$sgpr2 = S_LOAD_DWORD_IMM $sgpr0_sgpr1, 0, 0',
  'smrd-buffer-after-salu-write': '$sgpr4 = S_BUFFER_LOAD_DWORD_IMM $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0',
  'vmem-after-valu-sgpr-write':
    '$vgpr1 = BUFFER_LOAD_DWORD_OFFSET $sgpr4_sgpr5_sgpr6_sgpr7, $sgpr8, 0, 0, 0, implicit $exec',
  'store-data-overwrite': '$vgpr2 = V_MOV_B32_e32 0, implicit $exec',
  'dpp-after-vgpr-write': '$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, 177, 15, 15, 0, implicit $exec',
  'dpp-after-exec-write': '$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, 177, 15, 15, 0, implicit $exec',
  'div-fmas-after-vcc-write':
    '$vgpr0 = V_DIV_FMAS_F32_e64 0, $vgpr1, 0, $vgpr2, 0, $vgpr3, 0, 0, implicit $mode, implicit $vcc, implicit $exec',
  'lane-select-after-valu-write': '$sgpr1 = V_READLANE_B32 $vgpr1, $sgpr0',
  'getreg-after-setreg': '$sgpr1 = S_GETREG_B32 1, implicit $mode',
  'setreg-after-setreg': 'S_SETREG_B32 $sgpr1, 1, implicit-def $mode, implicit $mode',
  'rfe-after-setreg-trapsts': 'S_RFE_B64 $sgpr2_sgpr3',
  'movrel-interp-after-m0-write': '$sgpr0 = S_MOVRELS_B32 $sgpr1, implicit $m0',
  'sendmsg-gds-after-m0-write': 'S_SENDMSG 3, implicit $exec, implicit $m0',
  'lds-dma-after-m0-write':
    'BUFFER_LOAD_DWORD_LDS_OFFSET $sgpr4_sgpr5_sgpr6_sgpr7, 0, 0, 0, 0, implicit $exec, implicit $m0',
  'lds-direct-after-m0-write': '$vgpr0 = V_MOV_B32_e32 $lds_direct, implicit $exec, implicit $m0',
  'trans-forwarding': '$vgpr2 = V_MOV_B32_e32 $vgpr1, implicit $exec',
  'dst-sel-forwarding': '$vgpr3 = V_MOV_B32_e32 $vgpr0, implicit $exec',
  'valu-after-valu-sgpr-write': '$vgpr1 = V_MOV_B32_e32 $sgpr0, implicit $exec',
  'readlane-after-vgpr-write': '$sgpr0 = V_READFIRSTLANE_B32 $vgpr0, implicit $exec',
  'lane-access-after-exec-write': '$sgpr0 = V_READFIRSTLANE_B32 $vgpr0, implicit $exec',
  'permlane-after-vgpr-write': '$vgpr0, $vgpr1 = V_PERMLANE16_SWAP_B32_e32 $vgpr0, $vgpr1, implicit $exec',
  'permlane-after-cmpx': '$vgpr0, $vgpr1 = V_PERMLANE16_SWAP_B32_e32 $vgpr0, $vgpr1, implicit $exec',
  'mai-after-exec-write':
    '$agpr0_agpr1_agpr2_agpr3 = V_MFMA_F32_16X16X4F32_e64 $vgpr0, $vgpr1, $agpr0_agpr1_agpr2_agpr3, 0, 0, 0, implicit $mode, implicit $exec',
  'mai-after-valu-write':
    '$agpr0_agpr1_agpr2_agpr3 = V_MFMA_F32_16X16X4F32_e64 $vgpr0, $vgpr1, $agpr0_agpr1_agpr2_agpr3, 0, 0, 0, implicit $mode, implicit $exec',
  'mfma-srcab-after-mfma-write':
    '$agpr4_agpr5_agpr6_agpr7 = V_MFMA_F32_16X16X4F32_e64 $agpr0, $vgpr1, $agpr4_agpr5_agpr6_agpr7, 0, 0, 0, implicit $mode, implicit $exec',
  'mfma-srcc-after-mfma-write':
    '$agpr4_agpr5_agpr6_agpr7 = V_MFMA_F32_16X16X4F32_e64 $vgpr0, $vgpr1, $agpr2_agpr3_agpr4_agpr5, 0, 0, 0, implicit $mode, implicit $exec',
  'read-after-mfma-write': '$vgpr4 = V_ACCVGPR_READ_B32_e64 $agpr0, implicit $exec',
  'write-after-mfma-write': '$agpr0 = V_ACCVGPR_WRITE_B32_e64 $vgpr2, implicit $exec',
  'write-after-mfma-srcc-read': '$agpr0 = V_ACCVGPR_WRITE_B32_e64 $vgpr2, implicit $exec',
  'read-after-dot-write': 'DS_WRITE_B32_gfx9 $vgpr5, $vgpr4, 0, 0, implicit $exec',
  'write-after-dot-write': '$vgpr4 = V_MOV_B32_e32 0, implicit $exec',
  'fma64-after-dgemm':
    '$vgpr4_vgpr5 = V_FMAC_F64_e32 $vgpr6_vgpr7, $vgpr6_vgpr7, $vgpr4_vgpr5, implicit $mode, implicit $exec',
  'mem-after-valu-write-and-dgemm': 'DS_WRITE_B32_gfx9 $vgpr5, $vgpr4, 0, 0, implicit $exec',
  'accvgpr-read-after-mfma-write': '$vgpr4 = V_ACCVGPR_READ_B32_e64 $agpr0, implicit $exec',
  'accvgpr-write-after-mfma-write': '$agpr0 = V_ACCVGPR_WRITE_B32_e64 $vgpr2, implicit $exec',
  'accvgpr-write-after-mfma-srcc-read': '$agpr0 = V_ACCVGPR_WRITE_B32_e64 $vgpr2, implicit $exec',
  'mfma-srcc-after-accvgpr-write':
    '$agpr0_agpr1_agpr2_agpr3 = V_MFMA_F32_16X16X4F32_e64 $vgpr0, $vgpr1, $agpr0_agpr1_agpr2_agpr3, 0, 0, 0, implicit $mode, implicit $exec',
  'mfma-srcab-after-accvgpr-write':
    '$agpr4_agpr5_agpr6_agpr7 = V_MFMA_F32_16X16X4F32_e64 $agpr0, $vgpr1, $agpr4_agpr5_agpr6_agpr7, 0, 0, 0, implicit $mode, implicit $exec',
  'accvgpr-read-after-accvgpr-write': '$vgpr4 = V_ACCVGPR_READ_B32_e64 $agpr0, implicit $exec',
  'accvgpr-write-after-accvgpr-write': '$agpr0 = V_ACCVGPR_WRITE_B32_e64 $vgpr2, implicit $exec',
  'mem-after-accvgpr-read': 'DS_WRITE_B32_gfx9 $vgpr5, $vgpr4, 0, 0, implicit $exec',
  'mem-after-valu-write-and-accvgpr': 'DS_WRITE_B32_gfx9 $vgpr5, $vgpr4, 0, 0, implicit $exec',
  'nsa-image-then-buffer':
    '$vgpr1 = BUFFER_LOAD_DWORD_OFFEN $vgpr0, $sgpr0_sgpr1_sgpr2_sgpr3, $sgpr4, 2, 0, 0, implicit $exec',
  'fp-atomic-then-denorm-mode': 'S_DENORM_MODE 3, implicit-def $mode, implicit $mode',
  'vmem-read-then-sgpr-write': '$sgpr4 = S_MOV_B32 0',
  'vcmpx-then-permlane': '$vgpr2 = V_PERMLANE16_B32_e64 0, $vgpr1, 0, $sgpr0, 0, $sgpr1, $vgpr2, 0, implicit $exec',
  'smem-read-then-valu-sgpr-write': '$sgpr0 = V_READFIRSTLANE_B32 $vgpr0, implicit $exec',
  'exec-read-then-valu-exec-write': 'V_CMPX_EQ_U32_nosdst_e32 0, $vgpr0, implicit-def $exec, implicit $exec',
  'lds-vmem-across-branch':
    '$vgpr1 = BUFFER_LOAD_DWORD_OFFEN $vgpr0, $sgpr0_sgpr1_sgpr2_sgpr3, $sgpr4, 2, 0, 0, implicit $exec',
  'vmem-then-lds-direct': '$vgpr1 = LDS_PARAM_LOAD 0, 0, 15, implicit $m0, implicit $exec',
  'trans-result-use': '$vgpr2 = V_MOV_B32_e32 $vgpr1, implicit $exec',
  'trans-coexecution': '$vgpr0 = V_MOV_B32_e32 0, implicit $exec',
  'wmma-result-into-wmma':
    'early-clobber $vgpr8_vgpr9_vgpr10_vgpr11_vgpr12_vgpr13_vgpr14_vgpr15 = V_WMMA_F32_16X16X16_F16_twoaddr_w32 8, $vgpr0_vgpr1_vgpr2_vgpr3_vgpr4_vgpr5_vgpr6_vgpr7, 8, $vgpr24_vgpr25_vgpr26_vgpr27_vgpr28_vgpr29_vgpr30_vgpr31, 8, $vgpr8_vgpr9_vgpr10_vgpr11_vgpr12_vgpr13_vgpr14_vgpr15, 0, 0, implicit $exec',
  'wmma-coexecution-wmma':
    'early-clobber $vgpr8_vgpr9_vgpr10_vgpr11_vgpr12_vgpr13_vgpr14_vgpr15 = V_WMMA_F32_16X16X32_F16_w32_twoaddr 0, $vgpr0_vgpr1_vgpr2_vgpr3_vgpr4_vgpr5_vgpr6_vgpr7, 0, $vgpr24_vgpr25_vgpr26_vgpr27_vgpr28_vgpr29_vgpr30_vgpr31, 0, $vgpr8_vgpr9_vgpr10_vgpr11_vgpr12_vgpr13_vgpr14_vgpr15, 0, 0, 0, 0, implicit $exec',
  'wmma-coexecution-valu': '$vgpr40 = V_MOV_B32_e32 $vgpr0, implicit $exec',
  'scratch-base-forwarding': '$sgpr0 = S_MOV_B32 $src_flat_scratch_base_lo',
  'tensor-after-tensor':
    'TENSOR_LOAD_TO_LDS_D2 $sgpr0_sgpr1_sgpr2_sgpr3, $sgpr4_sgpr5_sgpr6_sgpr7_sgpr8_sgpr9_sgpr10_sgpr11, 0, 0, implicit-def $tensorcnt, implicit $exec, implicit $tensorcnt',
};

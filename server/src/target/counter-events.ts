// The kinds of operation that the counters count. Only operations of one kind finish in order.
import type { Target } from './target.ts';
import { COUNTERS, type Counter } from './waitcnt.ts';

/** LLVM's InstCounterType: positions in `COUNTERS`. */
export const [LOAD_CNT, STORE_CNT, EXP_CNT, DS_CNT, SAMPLE_CNT, BVH_CNT, KM_CNT] = [0, 1, 2, 3, 4, 5, 6] as const;
export const [X_CNT, ASYNC_CNT, TENSOR_CNT, VA_VDST, VM_VSRC] = [7, 8, 9, 10, 11] as const;

/** A callee waits for these. The others guard no result, so a wait on them may be there for a fence or a hazard. */
export const RESULT_COUNTERS: readonly number[] = [LOAD_CNT, EXP_CNT, DS_CNT, SAMPLE_CNT, BVH_CNT, KM_CNT];

/** As in SIInsertWaitcnts, but as bits. */
export const WaitEventType = {
  VMEM_ACCESS: 1 << 0,
  /** It keeps its order with loads. */
  GLOBAL_INV_ACCESS: 1 << 1,
  VMEM_WRITE_ACCESS: 1 << 2,
  VMEM_SAMPLER_READ_ACCESS: 1 << 3,
  VMEM_BVH_READ_ACCESS: 1 << 4,
  LDS_ACCESS: 1 << 5,
  GDS_ACCESS: 1 << 6,
  SMEM_ACCESS: 1 << 7,
  SQ_MESSAGE: 1 << 8,
  SCC_WRITE: 1 << 9,
  /** LLVM's hasPendingFlat. Before gfx10, a flat access leaves the counter that it does not need ahead of its turn. */
  FLAT_ON_LOAD_CNT: 1 << 10,
  FLAT_ON_DS_CNT: 1 << 11,
  EXP_GPR_LOCK: 1 << 12,
  EXP_POS_ACCESS: 1 << 13,
  EXP_PARAM_ACCESS: 1 << 14,
  GDS_GPR_LOCK: 1 << 15,
  VMW_GPR_LOCK: 1 << 16,
  EXP_LDS_ACCESS: 1 << 17,
  /** An address that is not translated yet. */
  VMEM_GROUP: 1 << 18,
  SMEM_GROUP: 1 << 19,
  ASYNC_ACCESS: 1 << 20,
  TENSOR_ACCESS: 1 << 21,
  /** In expert scheduling mode: the units of the VALU, and the paths by which memory instructions read VGPRs. */
  VGPR_CSMACC_WRITE: 1 << 23,
  VGPR_DPMACC_WRITE: 1 << 24,
  VGPR_TRANS_WRITE: 1 << 25,
  VGPR_XDL_WRITE: 1 << 26,
  VGPR_LDS_READ: 1 << 27,
  VGPR_FLAT_READ: 1 << 28,
  VGPR_VMEM_READ: 1 << 29,
} as const;

const Type = WaitEventType;

export const PENDING_FLAT = Type.FLAT_ON_LOAD_CNT | Type.FLAT_ON_DS_CNT;
/** These finish in any order, even among themselves. */
export const PENDING_SMEM = Type.SMEM_ACCESS | Type.SMEM_GROUP;
/** These read EXEC when their turn comes, not when they issue. */
export const READS_EXEC_LATE = Type.EXP_GPR_LOCK | Type.EXP_POS_ACCESS | Type.EXP_PARAM_ACCESS | Type.GDS_GPR_LOCK;

/** LLVM's WaitEventMaskForInst, by the counter's position. The model follows every counter that has an event here. */
export function waitEventMasks(target: Target): number[] {
  const scalar = Type.SMEM_ACCESS | Type.SQ_MESSAGE | Type.SCC_WRITE;
  const hasKmcnt = target.generation >= 12;
  const hasCopies = target.has('gfx1250-insts');
  const masks: Partial<Record<Counter, number>> = {
    load: Type.VMEM_ACCESS | Type.GLOBAL_INV_ACCESS | Type.FLAT_ON_LOAD_CNT,
    store: Type.VMEM_WRITE_ACCESS,
    exp: READS_EXEC_LATE | Type.VMW_GPR_LOCK | Type.EXP_LDS_ACCESS,
    ds: Type.LDS_ACCESS | Type.GDS_ACCESS | Type.FLAT_ON_DS_CNT | (hasKmcnt ? 0 : scalar),
    sample: Type.VMEM_SAMPLER_READ_ACCESS,
    bvh: Type.VMEM_BVH_READ_ACCESS,
    km: hasKmcnt ? scalar : 0,
    x: Type.VMEM_GROUP | Type.SMEM_GROUP,
    async: hasCopies ? Type.ASYNC_ACCESS : 0,
    tensor: hasCopies ? Type.TENSOR_ACCESS : 0,
    ...(hasKmcnt && {
      va_vdst: Type.VGPR_CSMACC_WRITE | Type.VGPR_DPMACC_WRITE | Type.VGPR_TRANS_WRITE | Type.VGPR_XDL_WRITE,
      vm_vsrc: Type.VGPR_LDS_READ | Type.VGPR_FLAT_READ | Type.VGPR_VMEM_READ,
    }),
  };
  return COUNTERS.map((counter) => masks[counter] ?? 0);
}

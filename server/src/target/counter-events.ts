// The kinds of operation that the counters count. Only operations of one kind finish in order.
import type { Target } from './target.ts';

/** Positions in `COUNTERS`. */
export const [LOAD, STORE, EXP, DS, SAMPLE, BVH, KM, X] = [0, 1, 2, 3, 4, 5, 6, 7] as const;
export const TRACKED_COUNTERS = 8;

/** The others guard no result, so a wait on them may be there for a fence or a hazard. */
export const RESULT_COUNTERS: readonly number[] = [LOAD, EXP, DS, SAMPLE, BVH, KM];

export const Event = {
  vmem: 1 << 0,
  /** GLOBAL_INV, which keeps its order with loads. */
  invalidate: 1 << 1,
  store: 1 << 2,
  sample: 1 << 3,
  bvh: 1 << 4,
  lds: 1 << 5,
  gds: 1 << 6,
  smem: 1 << 7,
  message: 1 << 8,
  sccWrite: 1 << 9,
  /** Before gfx10, a flat access leaves the counter that it turns out not to need ahead of its turn. */
  flatOnLoad: 1 << 10,
  flatOnDs: 1 << 11,
  exportColor: 1 << 12,
  exportPosition: 1 << 13,
  exportParameter: 1 << 14,
  gdsSources: 1 << 15,
  storeSources: 1 << 16,
  ldsDirect: 1 << 17,
  vmemTranslation: 1 << 18,
  smemTranslation: 1 << 19,
} as const;

/** These read EXEC when their turn comes, not when they issue. */
export const READS_EXEC_LATE = Event.exportColor | Event.exportPosition | Event.exportParameter | Event.gdsSources;

/** The events of each counter, by its position. */
export function eventsByCounter(target: Target): number[] {
  const scalar = Event.smem | Event.message | Event.sccWrite;
  const isSplit = target.generation >= 12;
  return [
    Event.vmem | Event.invalidate | Event.flatOnLoad,
    Event.store,
    READS_EXEC_LATE | Event.storeSources | Event.ldsDirect,
    Event.lds | Event.gds | Event.flatOnDs | (isSplit ? 0 : scalar),
    Event.sample,
    Event.bvh,
    isSplit ? scalar : 0,
    Event.vmemTranslation | Event.smemTranslation,
  ];
}

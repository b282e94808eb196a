import { LATEST } from '../../release/lifetime.ts';
import { anyKnownGpu } from '../availability.ts';
import { defineRule } from '../define.ts';

export const resultRead = defineRule({
  code: 'waitcnt/result-read',
  explanation:
    'A register is read while the load that writes it may be outstanding, so the old value is read. ' +
    'The fix tightens the wait above, or inserts the weakest one that suffices.',
});

export const resultOverwritten = defineRule({
  code: 'waitcnt/result-overwritten',
  explanation:
    'A register is written while a load of it may be outstanding, so the load can land on the new value. ' +
    'Before gfx12, two vector memory loads of one kind land in order and need no wait.',
});

export const sourceOverwritten = defineRule({
  code: 'waitcnt/source-overwritten',
  explanation:
    'A register or EXEC is written while an earlier instruction may still have to read it: an export, a GDS ' +
    'operation or a gfx6 store (expcnt), or any memory access on gfx1250 (xcnt).',
});

export const ldsDma = defineRule({
  code: 'waitcnt/lds-dma',
  explanation:
    'LDS is accessed while a load straight into LDS may be outstanding. Such a load counts on vmcnt. ' +
    'Alias scopes on both memory operands can show that they do not overlap.',
});

export const asyncMark = defineRule({
  code: 'waitcnt/async-mark',
  explanation:
    'WAIT_ASYNCMARK N must be followed by a wait for the asynchronous copies above all but the last N ASYNCMARKs, on ' +
    'vmcnt, asynccnt or tensorcnt. llc waits only for those since the mark before, and so misses an older copy ' +
    'when that last group has none on its counter.',
  since: 23,
});

export const storeAfterScalarLoad = defineRule({
  code: 'waitcnt/store-after-scalar-load',
  explanation:
    'A store goes to a pointer that an outstanding scalar load reads. The two use different caches, so the load ' +
    'can see the new value.',
});

export const functionEntry = defineRule({
  code: 'waitcnt/function-entry',
  explanation:
    'A caller leaves its loads outstanding, so a function that can be called must start by waiting for all of ' +
    'them. Kernels and shaders need no such wait.',
  needs: ['whole-function'],
});

export const functionReturn = defineRule({
  code: 'waitcnt/return',
  explanation:
    'The code that a function returns to expects nothing to be outstanding, except stores on gfx10 and later.',
});

export const barrier = defineRule({
  code: 'waitcnt/barrier',
  explanation:
    'Up to gfx908 a wave cannot leave a barrier to handle a memory fault, so nothing may be outstanding at S_BARRIER.',
});

export const requiredWait = defineRule({
  code: 'waitcnt/required-wait',
  explanation:
    'Some instructions need a counter drained whatever the registers: a cache invalidate, the GS_DONE message, ' +
    'both sides of a GWS or ordered-count operation, and every access under `+precise-memory`.',
});

export const expertScheduling = defineRule({
  code: 'waitcnt/expert-scheduling',
  appliesTo: ({ generation }) => generation >= 12,
  explanation:
    'In expert scheduling mode the hardware does not order VALU and memory instructions. Any other instruction needs ' +
    'va_vdst before it uses the result of a VALU instruction or overwrites its source, and every instruction needs ' +
    'vm_vsrc before it overwrites the source of an access. The fix tightens or inserts an S_WAITCNT_DEPCTR.',
});

export const staleVccz = defineRule({
  code: 'waitcnt/stale-vccz',
  appliesTo: ({ generation }) => generation < 10,
  explanation:
    'A branch tests VCCZ when that may not match VCC. Up to gfx9 a write of half of VCC does not update it, and on ' +
    'gfx6 and gfx7 a scalar load can corrupt it. The fix waits for the load and writes VCC again.',
});

export const ldsWriteAtBarrier = defineRule({
  code: 'waitcnt/lds-write-at-barrier',
  severity: 'info',
  explanation:
    'From gfx90a on, a barrier does not wait for memory, so other waves may read LDS before this write lands. ' +
    'That is intended only when nothing reads the data until after a later barrier.',
  source: 'A public report of a lost fence on a back edge',
  certainty: 'heuristic',
  since: LATEST,
  appliesTo: anyKnownGpu,
});
